"""Planning a study of proportions: the precision of β, and how often each claim would be made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import stream
from dotlab.analysis.figures import PAGE_IN, level_colours
from dotlab.analysis.findings import Finding, judge
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.proportion.claims import claims_about
from dotlab.analysis.paradigms.proportion.rivals import Conclusions, Observers, conclude, observe
from dotlab.analysis.paradigms.proportion.searching import configured, search
from dotlab.analysis.paradigms.proportion.totals import ONE_BETA
from dotlab.analysis.paradigms.proportion.words import Kinds, attribute_text, title
from dotlab.analysis.paradigms.sizes import within_95
from dotlab.analysis.section import Plot
from dotlab.experiments.config import Config
from dotlab.experiments.session.enrolment import matching
from dotlab.experiments.tasks.proportion import Proportion
from dotlab.experiments.tasks.task import Condition, condition_label
from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.blocks import blocks_in
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.designs import draws, expected_answers, simulated_answers
from dotlab.models.choice.registry import choice_models, only_shipped_models
from dotlab.models.choice.search import best_fits, best_starts
from dotlab.workers import run_all

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEANINGS = {
    "beta_error": "95% of mean βs fall within this of the truth",
    "verdicts": "Studies that name the observer's model, from all the attribute's totals (share)",
    "wrong_verdicts": "Studies that name another model (share)",
    "beta_asymmetry": "Studies that find the two βs to differ, beyond a bias (share)",
    "choice_bias": "Studies that find a bias (share)",
}
_DRAWN = {"beta_error": "Error of the mean β", "verdicts": "True model named", "beta_asymmetry": "βs found to differ"}


@dataclass(frozen=True)
class _Pool:
    """Simulated participants of one attribute. `beta_errors` and `trials` have an entry for each condition."""

    observers: Observers
    beta_errors: list[Floats]
    trials: list[int]


def plan(config: Config, name: str, question: Question, condition: Condition) -> Plan:
    task = cast(Proportion, config.task(name))
    conditions: dict[str, list[Condition]] = {}
    for one in matching(name, task.conditions(), condition):
        conditions.setdefault(str(one["attribute"]), []).append(one)
    if question.search:
        return search(config, task, list(conditions), question)
    sizes = [(count, 1.0) for count in question.trials] or [(0, 0.25), (0, 0.5), (0, 1.0)]
    jobs = [(config, name, conditions, count, share, question) for count, share in sizes]
    by_length = run_all(_of_one_length, jobs, "Simulating studies", alone=not only_shipped_models())
    records = [record for own in by_length for record in own]
    order = [condition_label(one) for one in task.conditions()]
    records.sort(key=lambda record: order.index(record["condition"]))
    ruled_out = {f"{model}_ruled_out": f"Studies that rule out {title(model)} (share)" for model in choice_models()}
    plot = Plot("plan", "", (PAGE_IN, 0.8 + 2 * len(conditions)), _draw, (pd.DataFrame(records),))
    return Plan(records, _MEANINGS | ruled_out, plot)


def _of_one_length(
    config: Config, name: str, conditions: dict[str, list[Condition]], count: int, share: float, question: Question
) -> list[dict[str, Any]]:
    task, rng = cast(Proportion, config.task(name)), stream(question.seed, name, f"{count} {share}")
    pools = {key: _pool(config, task, own, count, share, question, rng) for key, own in conditions.items()}
    return [
        record
        for people in question.participants
        for record in _studies(task.observer.model, conditions, pools, people, question.runs, rng)
    ]


def _pool(
    config: Config,
    task: Proportion,
    conditions: Sequence[Condition],
    count: int,
    share: float,
    question: Question,
    rng: np.random.Generator,
) -> _Pool:
    """Participants are simulated once, and each study draws its own from them."""
    size = max(2 * question.runs, 3 * max(question.participants))
    scales, model = np.exp(rng.normal(0, question.spread, size)), ONE_BETA.with_lapse()
    sessions, errors, blocks = [], [], 0
    for condition in conditions:
        design = configured(config, task, condition, count, share)
        shown = str(condition["attribute"]), task.totals_in(condition), design.n_a, design.n_b
        answers = simulated_answers(design, task.observer.chances(*shown, scales), rng)
        # The truth is the β that describes the observer best, which for a binomial one is their own.
        endless = expected_answers(replace(design, trials=1000 * design.trials), task.observer.chances(*shown))
        betas, truth = (best_fits(model, one, best_starts(model, one, 2))[0][:, 0] for one in (answers, endless))
        errors.append(betas - truth)
        sessions.append(replace(answers, cues={"block": design.cues["block"] + blocks}))
        blocks += blocks_in(design)
    n_a, n_b, trials, chose_a, block = (
        np.concatenate(part, axis=-1)
        for part in zip(
            *((one.n_a, one.n_b, one.trials, one.chose_a, one.cues["block"]) for one in sessions), strict=True
        )
    )
    people = [Choices(n_a, n_b, *own, {"block": block}) for own in zip(trials, chose_a, strict=True)]
    return _Pool(observe(people), errors, [int(one.trials[0].sum()) for one in sessions])


def _studies(
    truth: str,
    conditions: dict[str, list[Condition]],
    pools: dict[str, _Pool],
    people: int,
    runs: int,
    rng: np.random.Generator,
) -> Iterator[dict[str, Any]]:
    drawn: Ints = draws(len(next(iter(pools.values())).observers.bias), people, runs, rng)
    studies = [{name: conclude(pool.observers[rows]) for name, pool in pools.items()} for rows in drawn]
    findings = [one for study in studies for one in judged(study)]
    for attribute, pool in pools.items():
        shown = [one for one in findings if one.shown and one.claim.levels["attribute"] == attribute]
        named = [one.verdict.word for one in shown if one.claim.name == "choice_model"]
        counts = {"verdicts": named.count(truth), "wrong_verdicts": len(named) - named.count(truth)}
        for claim in ("beta_asymmetry", "choice_bias"):
            counts[claim] = sum(one.claim.name == claim for one in shown)
        for model in choice_models():
            counts[f"{model}_ruled_out"] = sum(not study[attribute].standing(model).remains for study in studies)
        for condition, errors, trials in zip(conditions[attribute], pool.beta_errors, pool.trials, strict=True):
            yield {
                "condition": condition_label(condition),
                "attribute": attribute,
                "participants": people,
                "trials": trials,
                "beta_error": within_95(errors[drawn].mean(axis=1)),
            } | {name: count / runs for name, count in counts.items()}


def judged(study: dict[str, Conclusions]) -> list[Finding]:
    """The verdicts that the report would give, from the conclusions about each attribute."""
    return judge([claim for name, found in study.items() for claim in claims_about(name, Kinds(name), found)])


def _draw(figure: Figure, table: pd.DataFrame) -> None:
    """Each line is one length of session. The error of β is that at the worst total."""
    table = table.assign(length=table.groupby(["condition", "participants"]).cumcount())
    attributes = list(table.groupby("attribute", sort=False))
    for panels, (attribute, rows) in zip(figure.subplots(len(attributes), 3, squeeze=False), attributes, strict=True):
        lengths = list(rows.groupby("length"))
        for (_, own), colour in zip(lengths, level_colours(len(lengths)), strict=True):
            worst, label = (
                own.groupby("participants")[list(_DRAWN)].max(),
                "–".join(map(str, sorted({own.trials.min(), own.trials.max()}))),
            )
            for axes, (measure, words) in zip(panels, _DRAWN.items(), strict=True):
                axes.plot(worst.index, worst[measure], "o-", color=colour, label=f"{label} trials")
                axes.set(xlabel="Participants", ylabel=words, title=attribute_text(attribute), xticks=worst.index)
        panels[0].set_ylim(bottom=0)
        panels[0].legend()
        for axes in panels[1:]:
            axes.set_ylim(-0.03, 1.03)
