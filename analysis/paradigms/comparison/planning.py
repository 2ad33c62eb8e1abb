"""Planning a study of comparisons, with the config's observer and the very tests that `analyze` runs."""

from collections.abc import Iterator
from functools import cache
from typing import Any, cast

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import stream
from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.comparison.claims import claims
from dotlab.analysis.paradigms.comparison.conclusions import conclude
from dotlab.analysis.paradigms.comparison.observers import evidence_of, observe
from dotlab.analysis.paradigms.comparison.trials import trials_of
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.sizes import simulate_sizes, study_sizes
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.simulate import simulated_rows
from dotlab.experiments.tasks.comparison import Comparison
from dotlab.experiments.tasks.population import Population
from dotlab.experiments.tasks.task import Condition
from dotlab.stimuli.pairs.pair import cue_ratios
from dotlab.workers import run_all

MEANINGS = {
    "number_effect": "Studies that claim that choices follow number (share)",
    "size_effect": "Studies that claim an effect of Size (share)",
    "spacing_effect": "Studies that claim an effect of Spacing (share)",
    "grouping_effect": "Studies that claim a shift by any grouping (share)",
    "choice_model": "Studies that name a model (share)",
    "w_error": "Usual half-width of one participant's 95% interval of w",
    "pse_error": "Usual half-width of one participant's 95% interval of a point of equality (dots)",
}
_PEOPLE_IN_A_JOB = 20


def plan(config: Config, task: str, question: Question, condition: Condition) -> Plan:
    """Many people are simulated and fitted once, and each study draws its participants from them."""
    if question.effect is not None:
        raise InputError(f"{task} has several effects, so give them to its observer in the config, not with --effect.")
    settings = cast(Comparison, config.task(task))
    first = _people(config, task, question, condition, range(1, 2))
    sizes = study_sizes(question, settings.stimuli, len(first))
    numbers = range(1, max(question.runs, 3 * max(question.participants)) + 1)
    parts = [numbers[at : at + _PEOPLE_IN_A_JOB] for at in range(0, len(numbers), _PEOPLE_IN_A_JOB)]
    table = pd.concat(
        run_all(_people, [(config, task, question, condition, own) for own in parts], "Simulating people")
    )
    lengths = dict.fromkeys(trials for _, trials in sizes)
    jobs = [(table.groupby("participant").head(trials), question, trials) for trials in lengths]
    return Plan([record for own in simulate_sizes(_studies, jobs) for record in own], MEANINGS)


def _people(config: Config, task: str, question: Question, condition: Condition, numbers: range) -> pd.DataFrame:
    stored, rows = cache(config.stimulus_set), []
    for number in numbers:
        factor = float(np.exp(stream(question.seed, str(number)).normal(0, question.spread)))
        rows += simulated_rows(_varied(config, task, factor), task, number, question.seed, condition, None, stored)
    pairs, table = stored(config.task(task).set_name(condition)).pairs, pd.DataFrame(rows)
    place = pd.Index([pair.name for pair in pairs]).get_indexer(table.pair)
    cues = {f"dewind_{name}_a": ratios[place] for name, ratios in cue_ratios(pairs).items()}
    return table.assign(chose_a=table.response == "a", **cues, dewind_size_b=0.0, dewind_spacing_b=0.0)


def _varied(config: Config, task: str, factor: float) -> Config:
    """With an observer who is so many times as noisy, unless the task says itself how people differ."""
    settings = cast(Comparison, config.task(task))
    if settings.population != Population():
        return config
    observer = settings.observer
    weights = {name: getattr(observer, name) / factor for name in ("number", "size", "spacing")}
    varied = settings.model_copy(update={"observer": observer.model_copy(update={"w": observer.w * factor, **weights})})
    return config.model_copy(update={"tasks": config.tasks | {task: varied}})


def _studies(table: pd.DataFrame, question: Question, length: int) -> list[dict[str, Any]]:
    trials = trials_of(table)
    observers = observe(trials, profiled=("w", "pse_ratio"))
    evidence, row = evidence_of(trials, observers), np.cumsum([bool(one.strategy) for one in observers]) - 1
    intervals = {
        "w_error": [one.weber.parameters["w"] for one in observers if one.weber],
        "pse_error": [fit.parameters["pse"] for one in observers for fit in one.equalities.values()],
    }
    errors = {name: float(np.median([(i.high - i.low) / 2 for i in own])) for name, own in intervals.items() if own}

    def shown(people: int) -> Iterator[dict[str, bool]]:
        rng = stream(question.seed, f"{people} {length}")
        for _ in range(question.runs):
            drawn = rng.choice(len(observers), people, replace=False)
            weighed = row[[index for index in drawn if observers[index].strategy]]
            own = evidence[weighed] if evidence and len(weighed) else None
            findings = judge(list(claims(conclude(trials, [observers[index] for index in drawn], own))))
            made = {one.claim.name for one in findings if one.shown}
            yield {one.claim.name: one.claim.name in made for one in findings if one.claim.test}

    return [
        {"participants": people, "trials": length, **(pd.DataFrame(shown(people)).sum() / question.runs), **errors}
        for people in question.participants
    ]
