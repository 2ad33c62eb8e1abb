"""Every fit that a study allows, as numbers. Nothing is drawn or written here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache, is_shipped
from dotlab.analysis.contrasts.comparing import Contrast, compare
from dotlab.analysis.contrasts.relating import Relation, Reliable, relate, with_reliability
from dotlab.analysis.contrasts.scores import scores_of
from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import Levels, judge
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Cell, Paradigm
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.tidy import with_features
from dotlab.analysis.wording import levels_text
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.models.choice.registry import only_shipped_models
from dotlab.workers import Job

ESTIMATE_COLUMNS = ("task", "participant", "condition", "model", "method", "parameter", "estimate", "low", "high")
FINDING_COLUMNS = (
    "task", "condition", "claim", "verdict", "sentence", "quantity", "estimate", "low", "high", "test", "p_value",
    "p_holm", "claims_tested",
)  # fmt: skip
CONTRAST_COLUMNS = (
    "task", "model", "parameter", "factor", "contrast", "design", "n", "estimate", "low", "high", "p_value", "p_holm",
    "t", "df", "adjusted_for",
)  # fmt: skip


@dataclass(frozen=True)
class TaskFits:
    task: str
    paradigm: Paradigm[Any]
    cells: list[Cell[Any]]
    measures: Sequence[Reliable] = ()
    contrasts: Sequence[Contrast] = ()

    @property
    def claims_tested(self) -> int:
        return sum(finding.claim.test is not None for cell in self.cells for finding in cell.findings)


@dataclass(frozen=True)
class Fits:
    """`trials` is the tidy table. `tasks` holds each paradigm's typed fits, which the other tables restate."""

    study: Study
    trials: pd.DataFrame
    tasks: dict[str, TaskFits]
    covariates: pd.DataFrame
    relations: list[Relation]

    @cached_property
    def estimates(self) -> pd.DataFrame:
        rows = [
            self._place(cell, one.levels)
            | {"participant": one.participant, "model": one.model, "method": one.method, "parameter": one.parameter}
            | vars(one.value)
            for task in self.tasks.values()
            for cell in task.cells
            for one in task.paradigm.estimates(cell.fit)
        ]
        return _frame(rows, ESTIMATE_COLUMNS)

    @cached_property
    def findings(self) -> pd.DataFrame:
        return _frame([row for task in self.tasks.values() for row in self._finding_rows(task)], FINDING_COLUMNS)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        rows = [
            {
                "task": task.task,
                "model": one.term.scores.model,
                "parameter": one.term.scores.parameter,
                "factor": one.term.factor,
                "contrast": one.term.text,
                "design": one.term.design,
                "n": len(one.term.people),
                **vars(one.value),
                **({"t": test.value, "df": test.degrees_of_freedom[0], "p_value": test.p_value} if test else {}),
                "p_holm": one.corrected_p_value,
                "adjusted_for": ", ".join(one.term.adjusted_for),
                "source": self.study.source,
            }
            for task in self.tasks.values()
            for one in task.contrasts
            for test in [one.test]
        ]
        return _frame(rows, CONTRAST_COLUMNS)

    def _finding_rows(self, task: TaskFits) -> Iterator[dict[str, Any]]:
        for cell in task.cells:
            for finding in cell.findings:
                claim = finding.claim
                yield {
                    **self._place(cell, claim.levels),
                    "claim": claim.name,
                    "verdict": finding.verdict.word,
                    "sentence": finding.verdict.sentence,
                    "quantity": claim.quantity,
                    **(vars(claim.estimate) if claim.estimate else {}),
                    "test": str(claim.test or ""),
                    "p_value": claim.test.p_value if claim.test else np.nan,
                    "p_holm": finding.corrected_p_value,
                    "claims_tested": task.claims_tested,
                }

    def _place(self, cell: Cell[Any], own: Levels) -> dict[str, Any]:
        """`condition` names the source and the levels in one cell, and each has a column of its own too."""
        source = self.study.source
        marks = ["" if source == "real" else source, levels_text(cell.data.levels), levels_text(own, " ")]
        condition = ", ".join(filter(None, marks)) or "all"
        return {**cell.data.levels, **own, "task": cell.data.task, "condition": condition, "source": source}


def _frame(rows: list[dict[str, Any]], first: tuple[str, ...]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    return frame.reindex(columns=list(dict.fromkeys([*first, "source", *frame.columns])))


def fit_study(
    study: Study, settings: AnalysisSettings, cache: Cache, fitted: Callable[[TaskFits], None] = lambda task: None
) -> Fits:
    """`fitted` is given each task as soon as it is fitted, before its contrasts."""
    trials, tasks = with_features(study, settings, cache), {}
    covariates = study.people[study.covariates]
    for name, datasets in datasets_by_task(study, trials, settings, cache).items():
        tasks[name] = task = fit_task(datasets)
        fitted(task)
        if task.paradigm.measures:
            shared = study.levels, covariates.to_dict()
            job = task.paradigm, datasets, study.levels, covariates
            measures, contrasts = _remembered(_contrasts, job, datasets, shared)
            tasks[name] = replace(task, measures=measures, contrasts=contrasts)
    leading = sorted(
        tasks.values(), key=lambda task: not (task.paradigm.measures and task.paradigm.measures.across_tasks)
    )
    return Fits(study, trials, tasks, covariates, relate({task.task: _to_relate(task) for task in leading}))


def datasets_by_task(
    study: Study, trials: pd.DataFrame, settings: AnalysisSettings, cache: Cache
) -> dict[str, list[Dataset]]:
    """Tasks come in the order of their paradigms, and a task with none is passed over."""
    tasks, peers = dict[str, list[Dataset]](), list[Dataset]()
    for paradigm in paradigms():
        for task, rows in trials[trials.paradigm == paradigm].groupby("task"):
            own = []
            for levels, part in _by_level(rows.infer_objects(), study.factors[task]):
                records = [record for name in part.session.unique() if (record := study.files[name].record)]
                own.append(
                    Dataset(task, paradigm, levels, study.source, part, study.arrays, settings, cache, records, peers)
                )
            tasks[task] = sorted(own, key=lambda data: _place(data, study))
            peers += tasks[task]
    return tasks


def _place(data: Dataset, study: Study) -> list[int]:
    orders = {factor: [*study.levels.get(factor, ()), level] for factor, level in data.levels.items()}
    return [order.index(order[-1]) for order in orders.values()]


def _contrasts(
    paradigm: Paradigm[Any], datasets: list[Dataset], levels: dict[str, list[str | float]], covariates: pd.DataFrame
) -> tuple[list[Reliable], list[Contrast]]:
    assert paradigm.measures
    measured = scores_of(paradigm.measures, datasets, levels)
    return with_reliability(paradigm, datasets, measured), compare(measured, covariates)


def _remembered[Result](
    function: Callable[..., Result], job: Job, datasets: list[Dataset], shared: object = None
) -> Result:
    """Until the trials change, or those of the peers that their paradigm looks at."""
    first, paradigm = datasets[0], paradigms()[datasets[0].paradigm]
    if not (is_shipped(paradigm.fit) and only_shipped_models()):
        return function(*job)
    peers = [peer for peer in first.peers if peer.task == first.task or peer.paradigm in paradigm.looks_at]
    return first.cache.whole(function, job, lambda: ([one.fingerprint for one in (*datasets, *peers)], shared))


def _to_relate(task: TaskFits) -> list[Reliable]:
    first = task.paradigm.measures and task.paradigm.measures.across_tasks
    whole = [one for one in task.measures if not one.scores.only_for]
    return sorted(whole, key=lambda one: (one.scores.model, one.scores.parameter) != first)


def _by_level(trials: pd.DataFrame, factors: list[str]) -> Iterator[tuple[Levels, pd.DataFrame]]:
    if not factors:
        yield {}, trials
        return
    for levels, rows in trials.groupby(factors, observed=True, sort=False):
        yield dict(zip(factors, levels, strict=True)), rows


def fit_task(datasets: list[Dataset]) -> TaskFits:
    """The claims about one task, at all its levels, are one family."""
    paradigm = paradigms()[datasets[0].paradigm]
    fits = [_remembered(paradigm.fit, (data,), [data]) for data in datasets]
    claims = [list(paradigm.claims(fit)) for fit in fits]
    findings = iter(judge([claim for own in claims for claim in own]))
    cells = [
        Cell(data, fit, [next(findings) for _ in own]) for data, fit, own in zip(datasets, fits, claims, strict=True)
    ]
    return TaskFits(datasets[0].task, paradigm, cells)
