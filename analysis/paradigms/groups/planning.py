"""Planning a study of groups."""

from typing import Any, cast

import numpy as np

from dotlab.analysis.dataset import stream
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.sizes import study_sizes, within_95
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats
from dotlab.models.estimation.group_counts import (
    Counts,
    Predictions,
    best_index,
    count_only_predictions,
    gain_over_number,
    held_out_counts,
    held_out_number_curve,
    simulate_counts,
    summed_errors,
    window_predictions,
)
from dotlab.models.geometry.window.search import count_curve
from dotlab.models.statistics.held_out import deal_folds
from dotlab.workers import run_all

Record = dict[str, Any]
MEANINGS = {
    "own_window_error_deg": "95% of participants' own windows fall within this of the truth (°)",
    "window_error_deg": "95% of pooled windows fall within this of the truth (°)",
    "beats_count_only": "Studies whose report says that the window model beats count only (share)",
}


def plan(config: Config, task: str, question: Question, condition: Condition) -> Plan:
    settings = cast(Estimation, config.task(task))
    arrays = config.stimulus_set(settings.stimuli).main
    n_dots = np.array([len(array) for array in arrays], dtype=float)
    sizes = study_sizes(question, settings.stimuli, len(arrays))
    window = window_predictions(run_all(count_curve, [(array.xy,) for array in arrays], "Grouping arrays"))
    jobs = [(settings, question, window, n_dots, *size) for size in sizes]
    return Plan(run_all(_window_study, jobs, "Simulating studies"), MEANINGS)


def _window_study(
    task: Estimation, question: Question, window: Predictions, n_dots: Floats, people: int, trials: int
) -> Record:
    rng, truth = stream(question.seed, f"{people} {trials}"), task.observer.window_deg
    # Windows far from the truth never win, and leaving them out makes the many fits quick.
    near = np.flatnonzero(np.abs(np.log(window.grid / truth)) < 0.4 + 4 * question.spread)
    window, count_only = Predictions(window.grid[near], window.counts[:, near]), count_only_predictions(n_dots)
    count_only = Predictions(count_only.grid[::4], count_only.counts[:, ::4])
    own, pooled, wins = [], [], []
    for _ in range(question.runs):
        person, array = np.repeat(np.arange(people), trials), np.tile(rng.permutation(len(n_dots))[:trials], people)
        index = np.searchsorted(window.grid, truth * np.exp(rng.normal(0, question.spread, people))).clip(
            0, len(near) - 1
        )
        response = simulate_counts(window.counts[array, index[person]], task.observer.noise, rng).clip(*task.line)
        study, everything = Counts(person, array, response), np.ones((1, len(n_dots)))
        own.append(
            window.grid[best_index(summed_errors(window, study.where(person == 0), everything))] - window.grid[index[0]]
        )
        pooled.append(window.grid[best_index(summed_errors(window, study, everything))] - truth)
        fold = deal_folds(n_dots, 5, rng)
        predicted, *blind = (held_out_counts(model, study, fold).astype(float) for model in (window, count_only))
        gain = gain_over_number(predicted, [*blind, held_out_number_curve(n_dots, study, fold)], study, 200, rng)
        wins.append(gain.high < 0)
    found = {
        "own_window_error_deg": within_95(own),
        "window_error_deg": within_95(pooled),
        "beats_count_only": float(np.mean(wins)),
    }
    return {"participants": people, "trials": trials, **found}
