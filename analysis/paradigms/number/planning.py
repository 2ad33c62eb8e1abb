"""Planning a study of number estimates."""

from typing import Any, cast

import numpy as np

from dotlab.analysis.dataset import stream
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.sizes import study_sizes, within_95
from dotlab.experiments.config import Config
from dotlab.experiments.observers.number import NumberObserver
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats
from dotlab.models.estimation.clustering import Estimates, clustering_effect, simulate_estimates
from dotlab.models.geometry.window.search import group_dots
from dotlab.workers import run_all

Record = dict[str, Any]
MEANINGS = {
    "power": "Studies that find the clustering effect (share)",
    "effect_error": "95% of estimated effects fall within this of the truth",
}


def plan(config: Config, task: str, question: Question, condition: Condition) -> Plan:
    settings = cast(Estimation, config.task(task))
    arrays = config.stimulus_set(settings.stimuli).main
    n_dots = np.array([len(array) for array in arrays], dtype=float)
    sizes = study_sizes(question, settings.stimuli, len(arrays))
    windows = settings.observer.window_deg, config.analysis.window_deg
    indices = [n_dots / [group_dots(array.xy, window).n_groups for array in arrays] for window in windows]
    jobs = [(settings, question, *indices, n_dots, *size) for size in sizes]
    return Plan(run_all(_clustering_study, jobs, "Simulating studies"), MEANINGS)


def _clustering_study(
    task: Estimation, question: Question, felt: Floats, measured: Floats, n_dots: Floats, people: int, trials: int
) -> Record:
    """`felt` is the clustering index at the observer's window, and `measured` at the analysis's."""
    rng, observer = stream(question.seed, f"{people} {trials}"), cast(NumberObserver, task.observer)
    truth = observer.effect if question.effect is None else question.effect
    found, errors = 0, []
    for _ in range(question.runs):
        shown = rng.permutation(len(n_dots))[:trials]
        own_effects = rng.normal(truth, question.spread * (people > 1), people)
        response = np.concatenate(
            [simulate_estimates(observer.law, own, n_dots[shown], felt[shown], rng) for own in own_effects]
        )
        array = np.tile(shown, people)
        study = Estimates(
            np.repeat(np.arange(people), trials), array, n_dots[array], measured[array], response.clip(*task.line)
        )
        if effect := clustering_effect(study, 200, rng):
            found += effect.found
            errors.append(effect.slope.estimate - truth)
    return {
        "participants": people,
        "trials": trials,
        "effect": truth,
        "power": found / question.runs,
        "effect_error": within_95(errors or np.nan),
    }
