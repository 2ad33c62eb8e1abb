"""Every model of grouping, fitted to each participant and to all of them."""

from dataclasses import dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset, stream
from dotlab.analysis.findings import POOLED
from dotlab.models.arrays import Floats
from dotlab.models.estimation.group_counts import (
    THRESHOLDS,
    CountFit,
    Counts,
    Predictions,
    count_only_predictions,
    fit_counts,
    held_out_counts,
    held_out_number_curve,
    window_predictions,
)
from dotlab.models.geometry import code
from dotlab.models.geometry.window.search import CountCurve, count_curve
from dotlab.models.statistics.held_out import deal_folds

PARAMETERS = {"window": "window_deg", "code": "threshold", "code_fitted": "threshold", "count_only": "factor"}
LABELS = {
    "window": "Window",
    "code": "CODE",
    "code_fitted": "CODE, fitted",
    "count_only": "Count only",
    "count_curve": "Count only, any curve",
}
MIN_ARRAYS_TO_HOLD_OUT = 10


@dataclass(frozen=True)
class ArrayModels:
    curve: CountCurve
    code_counts: tuple[int, ...]
    original_code_count: int


@dataclass(frozen=True)
class ObserverFit:
    """`held_out` has each model's prediction of each trial, from the other folds of arrays."""

    fits: dict[str, CountFit]
    held_out: dict[str, tuple[float, ...]]
    by_duration: dict[float, CountFit]


@dataclass(frozen=True)
class GroupingFits:
    curves: list[CountCurve]
    models: dict[str, Predictions]
    trials: Counts
    observers: dict[str, ObserverFit]


def fit_grouping(data: Dataset) -> GroupingFits:
    measured = data.cache.run(model_array, [(array.xy,) for array in data.arrays], "Grouping arrays")
    curves, models = [one.curve for one in measured], {}
    if measured:
        original = np.array([[one.original_code_count] for one in measured], np.int16)
        models = {
            "window": window_predictions(curves),
            "code": Predictions(np.array([code.ORIGINAL_THRESHOLD]), original),
            "code_fitted": Predictions(THRESHOLDS, np.array([one.code_counts for one in measured], np.int16)),
        }
    n_dots, durations = data.per_array.n_dots.to_numpy(), data.trials.duration_ms.to_numpy()
    models["count_only"] = count_only_predictions(n_dots)
    trials, jobs = Counts(data.person, data.array, data.response), []
    for person, name in [(None, POOLED), *enumerate(data.people)]:
        rows = np.full(len(durations), True) if person is None else data.person == person
        # Only this observer's own arrays go in, so that other observers' arrays cannot change the fit.
        seen, array = np.unique(data.array[rows], return_inverse=True)
        own = Counts(data.person[rows] * (person is None), array, data.response[rows])
        own_models = {key: Predictions(model.grid, model.counts[seen]) for key, model in models.items()}
        settings = data.settings
        jobs.append(
            (name, own_models, own, n_dots[seen], durations[rows], settings.bootstraps, settings.folds, settings.seed)
        )
    observers = data.cache.run(fit_observer, jobs, "Fitting windows")
    return GroupingFits(curves, models, trials, dict(zip([POOLED, *data.people], observers, strict=True)))


def model_array(xy: Floats) -> ArrayModels:
    merges = code.merges(xy)
    return ArrayModels(
        count_curve(xy), tuple(merges.count(THRESHOLDS).tolist()), int(merges.count(code.ORIGINAL_THRESHOLD))
    )


def fit_observer(
    name: str,
    models: dict[str, Predictions],
    trials: Counts,
    n_dots: Floats,
    durations_ms: Floats,
    resamples: int,
    folds: int,
    seed: int,
) -> ObserverFit:
    rng = stream(seed, "groups", name)
    fits = {key: fit_counts(model, trials, resamples, rng) for key, model in models.items()}
    held_out, by_duration = {}, {}
    if len(n_dots) >= MIN_ARRAYS_TO_HOLD_OUT:
        fold = deal_folds(n_dots, folds, rng)
        held_out = {key: tuple(held_out_counts(model, trials, fold).tolist()) for key, model in models.items()}
        if name == POOLED:
            held_out["count_curve"] = tuple(held_out_number_curve(n_dots, trials, fold).tolist())
    durations = np.unique(durations_ms[np.isfinite(durations_ms)])
    if "window" in models and 2 <= len(durations) <= 12:
        by_duration = {
            float(ms): fit_counts(models["window"], trials.where(durations_ms == ms), resamples, rng)
            for ms in durations
        }
    return ObserverFit(fits, held_out, by_duration)
