"""Planning a study of groups: the config's observer, judged by the functions that judge real data."""

from collections import defaultdict
from typing import Any, cast

import numpy as np

from dotlab.analysis.cache import Cache
from dotlab.analysis.dataset import stream
from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.groups.claims import DURATION, POSITIONS, RULE, claims_from
from dotlab.analysis.paradigms.groups.inputs import layouts_of
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.sizes import simulate_sizes, study_sizes
from dotlab.experiments.config import Config
from dotlab.experiments.observers.groups import GroupsObserver
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.answers import answers_of, duration_levels
from dotlab.models.estimation.grouping.evidence import weigh
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SCALES, Layout, Layouts
from dotlab.models.estimation.grouping.typical import typical_scale
from dotlab.models.geometry.rules import RULES, counts_by, family_of
from dotlab.models.statistics.held_out import deal_folds

MEANINGS = {
    "own_window_error_deg": "95% of participants' own windows fall within this of the truth (°)",
    "window_error_deg": "95% of typical windows fall within this of the truth (°)",
    POSITIONS: "Studies that find that positions matter (share)",
    RULE: "Studies that name the observer's own rule (share)",
    "wrong_grouping_model": "Studies that name another rule (share)",
    DURATION: "Studies that find a change with duration (share)",
}
_RUNS_ON_ONE_CHOICE_OF_ARRAYS = 20


def plan(config: Config, task: str, question: Question, condition: Condition) -> Plan:
    settings = cast(Estimation, config.task(task))
    arrays, model = config.stimulus_set(settings.stimuli).main, cast(GroupsObserver, settings.observer).model
    sizes, layouts = study_sizes(question, settings.stimuli, len(arrays)), layouts_of(arrays, Cache())
    counts = layouts.counts[model] if model in RULES else np.array([counts_by(model, x.xy, SCALES) for x in arrays])
    jobs = [(settings, question, config.analysis.folds, layouts.each, counts, *size) for size in sizes]
    return Plan(simulate_sizes(_studies, jobs), MEANINGS)


def _studies(
    task: Estimation, question: Question, folds: int, each: list[Layout], counts: Floats, people: int, trials: int
) -> dict[str, Any]:
    """`counts` is what the observer's model makes of each array at each of SCALES."""
    rng, usual = stream(question.seed, f"{people} {trials}"), cast(GroupsObserver, task.observer)
    usual = usual.model_copy(update={"participant_sd": usual.participant_sd or question.spread})
    whole = Layouts(each)
    person, array = np.repeat(np.arange(people), trials), np.tile(np.arange(trials), people)
    shown, errors = defaultdict[str, list[bool]](list), defaultdict[str, list[float]](list)
    for run in range(question.runs):
        if run == 0 or (trials < len(each) and run % _RUNS_ON_ONE_CHOICE_OF_ARRAYS == 0):
            chosen = rng.permutation(len(each))[:trials]
            layouts, own_counts = whole.among(chosen), counts[chosen]
        observers = [usual.for_participant(rng) for _ in range(people)]
        sessions = [_session(task, one, layouts.n_dots, own_counts, rng) for one in observers]
        duration_ms, response = np.concatenate(sessions, axis=1)
        durations_ms, level = duration_levels(duration_ms)
        answers = answers_of(person, array, level, response, layouts.n_dots)
        evidence = weigh(layouts, answers, len(durations_ms), deal_folds(layouts.n_dots, folds, rng))
        positions, rule, duration = judge(claims_from(evidence, durations_ms))
        shown[POSITIONS].append(positions.shown)
        right = rule.verdict.word in (usual.model, family_of(usual.model))
        shown[RULE].append(right)
        shown["wrong_grouping_model"].append(rule.shown and not right)
        if durations_ms:
            shown[DURATION].append(duration.shown)
        if usual.model == "window" and not usual.window_by_duration_ms:
            own = evidence.windows.own
            errors["own_window_error_deg"] += [own[one].scale.estimate - observers[one].window_deg for one in own]
            typical = typical_scale(evidence.windows, with_gain=False)
            errors["window_error_deg"].append(typical.scale.estimate - usual.window_deg)
    precision = {name: _within_95(values) for name, values in errors.items()}
    return {"participants": people, "trials": trials, **precision} | {name: np.mean(x) for name, x in shown.items()}


def _session(
    task: Estimation, observer: GroupsObserver, n_dots: Floats, counts: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each array's duration and answer. Durations are dealt evenly over number, as in the task."""
    dealt: Ints = rng.permutation(len(task.durations_ms))[deal_folds(n_dots, len(task.durations_ms), rng)]
    response = np.empty(len(n_dots))
    for level, ms in enumerate(task.durations_ms):
        own, rows = observer.at_duration(ms), np.flatnonzero(dealt == level)
        places = np.rint(np.log(own.scales(len(rows), rng) / SCALES[0]) / LOG_STEP).clip(0, len(SCALES) - 1)
        response[rows] = own.report(counts[rows, places.astype(int)], task.limits, rng)
    return np.array(task.durations_ms, dtype=float)[dealt], response


def _within_95(errors: list[float]) -> float:
    """NaN if more than 5% of the fits do not settle on a window."""
    bound = np.percentile(np.nan_to_num(np.abs(errors), nan=np.inf, posinf=np.inf), 95, method="inverted_cdf")
    return float(bound) if np.isfinite(bound) else np.nan
