"""The power of a design's contrasts, from the people that `simulate` would give."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.contrasts.comparing import Contrast, Term, corrected, terms_of
from dotlab.analysis.contrasts.figures import power
from dotlab.analysis.contrasts.scores import scores_of
from dotlab.analysis.dataset import stream
from dotlab.analysis.figures import PAGE_IN
from dotlab.analysis.fitting import datasets_by_task
from dotlab.analysis.paradigms.paradigm import Measures, Plan, Question
from dotlab.analysis.section import Plot
from dotlab.analysis.study.loading import load_study
from dotlab.analysis.study.tidy import with_features
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.simulate import simulated_rows
from dotlab.experiments.tasks.task import Condition
from dotlab.models.statistics.testing import ALPHA
from dotlab.workers import run_all

MEANINGS = {
    "effect": "The contrast over all simulated people, who differ as the task's `population` says",
    "power": "Studies whose report shows the contrast, after correcting the task's family (share)",
    "power_uncorrected": "Studies in which its own p-value is under 0.05 (share)",
    "margin": "The usual half-width of its 95% interval",
}
_PEOPLE_PER_RUN = 4
_MOST_TRIALS = 300_000
_PEOPLE_IN_A_JOB = 20


def compared_in(config: Config, task: str) -> list[str]:
    """What the config sets against each other in this task."""
    visits = [visit for visit, tasks in config.protocol.by_visit.items() if task in tasks]
    fields = [name for name in config.analysis.compare if name in config.participants.simulated]
    return [*config.task(task).factors, *(["visit"] if len(visits) > 1 else []), *fields]


def plan_contrasts(config: Config, task: str, measures: Measures, question: Question, condition: Condition) -> Plan:
    """Many people are simulated and measured once, and each study draws its participants from them."""
    if question.search or question.effect is not None:
        raise InputError(
            f"{task} compares levels, so give each its own observer in the config, not --effect or --search."
        )
    records = []
    limits: list[int | None] = [*question.trials] or [None]
    for limit in limits:
        terms, groups, trials = _population(config, task, measures, question, condition, limit)
        jobs = [(terms, groups, people, question) for people in question.participants if people > 1]
        records += [{"trials": trials, **one} for own in run_all(_studies, jobs, "Simulating studies") for one in own]
    if not records:
        raise InputError("A contrast needs two or more participants, and levels that each of them can be fitted at.")
    table = pd.DataFrame(records)
    return Plan(records, MEANINGS, Plot("plan", "", (PAGE_IN, 0.6 + 1.9 * table.parameter.nunique()), power, (table,)))


def _population(
    config: Config, task: str, measures: Measures, question: Question, condition: Condition, limit: int | None
) -> tuple[list[Term], pd.Series, int]:
    """The contrasts, each person's group, and the trials of one person."""
    each = len(simulated_rows(config, task, 1, question.seed, condition, limit))
    count = max(min(_PEOPLE_PER_RUN * question.runs, _MOST_TRIALS // each), 2 * max(question.participants))
    numbers = [
        range(start + 1, min(start + _PEOPLE_IN_A_JOB, count) + 1) for start in range(0, count, _PEOPLE_IN_A_JOB)
    ]
    jobs = [(config, task, own, question.seed, condition, limit) for own in numbers]
    frame = pd.concat(run_all(_people, jobs, "Simulating people"), ignore_index=True)
    settings = config.task(task)
    names = dict.fromkeys(one.set_name(own) for one in settings.variants() for own in settings.conditions())
    sets = {name: config.stimulus_set(name) for name in names}
    dots = {
        key: array for name, own in sets.items() for array in own.arrays for key in (array.name, f"{name}.{array.name}")
    }
    analysis = config.analysis.model_copy(update={"compare": compared_in(config, task)})
    study, cache = load_study(frame.assign(task=settings.paradigm), analysis, dots), Cache()
    (datasets,) = datasets_by_task(study, with_features(study, analysis, cache), analysis, cache).values()
    order = study.levels | {name: list(levels) for name, levels in settings.factors.items()}
    measured = scores_of(measures, datasets, order)
    terms = [term for scores in measured for term in terms_of(scores, study.people[study.covariates])]
    groups = measured[0].groups.astype(str).sum(axis="columns") if measured else pd.Series()
    return terms, groups, each


def _people(
    config: Config, task: str, numbers: range, seed: int, condition: Condition, limit: int | None
) -> pd.DataFrame:
    stored = cache(config.stimulus_set)
    return pd.DataFrame(
        [row for n in numbers for row in simulated_rows(config, task, n, seed, condition, limit, stored)]
    )


def _studies(terms: list[Term], groups: pd.Series, people: int, question: Question) -> list[dict[str, Any]]:
    found: dict[Term, list[Contrast]] = {term: [] for term in terms}
    places = [term.people.get_indexer(groups.index) for term in terms]
    for drawn in _draws(groups, people, question):
        rows = [place[drawn][place[drawn] >= 0] for place in places]
        for contrast in corrected([(term, term.tested(own)) for term, own in zip(terms, rows, strict=True)]):
            found[contrast.term] += [contrast] if contrast.test else []
    return [
        {
            "participants": people,
            "parameter": term.scores.parameter,
            "factor": term.factor,
            "contrast": term.text,
            "effect": whole.value.estimate,
            "power": sum(one.shown for one in own) / question.runs,
            "power_uncorrected": sum(one.test.p_value < ALPHA for one in own if one.test) / question.runs,
            "margin": float(np.median([one.value.high - one.value.estimate for one in own] or np.nan)),
        }
        for term, own in found.items()
        if (whole := term.tested())
    ]


def _draws(groups: pd.Series, people: int, question: Question) -> Iterator[np.ndarray]:
    """The groups are filled in turn, as `simulate` fills them."""
    rng, members = stream(question.seed, str(people)), list(groups.groupby(groups).indices.values())
    sizes = np.bincount(np.arange(people) % len(members), minlength=len(members))
    for _ in range(question.runs):
        yield np.concatenate([rng.choice(own, size) for own, size in zip(members, sizes, strict=True)])
