"""The published fits: one parameter, no gain, and the least absolute error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.groups.paper.checks import Checks, check_models
from dotlab.analysis.paradigms.groups.paper.published import comparable
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.group_counts import (
    THRESHOLDS,
    CountFit,
    Predictions,
    count_only_predictions,
    least_error,
    own_window_deg,
    summed_errors,
)
from dotlab.models.estimation.grouping.answers import duration_levels
from dotlab.models.estimation.grouping.layouts import SCALES, Layouts
from dotlab.models.geometry.code import ORIGINAL_THRESHOLD
from dotlab.models.statistics.regression import correlation_p_value
from dotlab.models.statistics.units import rows_of_each

WINDOWS = ("window", "growing_window")
PARAMETERS = dict.fromkeys(WINDOWS, "window_deg") | {
    "code": "threshold",
    "code_fitted": "threshold",
    "count_only": "factor",
}
MAX_PEOPLE_IN_PAIRS = 200
MIN_ARRAYS = 5


@dataclass(frozen=True)
class Pair:
    participant: str
    other: str
    arrays: int
    r: float
    r2: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Agreement:
    """`examples` has the answers of the first and the last pair, and `r2` is by person and person."""

    pairs: list[Pair]
    examples: list[tuple[str, str, Floats]]
    r2: Floats
    least_r2: float
    median_r2: float
    greatest_r2: float


@dataclass(frozen=True, eq=False)
class TrialWindows:
    """`own_deg` is each trial's best window, and NaN where the best range has no end."""

    own_deg: Floats
    closed_deg: Floats
    open_ended: float
    mean_deg: float
    median_deg: float


@dataclass(frozen=True, eq=False)
class PaperFits:
    """`fits` is by model and person, `by_duration` has the window's, and `error_curves` is by person and window."""

    comparable: bool
    fits: dict[str, dict[str, CountFit]]
    by_duration: dict[float, dict[str, CountFit]]
    error_curves: Floats
    trial_windows: dict[str, TrialWindows]
    agreement: Agreement | None
    checks: Checks | None


def fit_paper(data: Dataset, layouts: Layouts | None) -> PaperFits:
    models, everything = _models(data, layouts), np.arange(len(data.array))
    fits, curves = {}, {}
    for name, model in models.items():
        fits[name], curves[name] = _fit_each(data, model, everything)
    if not layouts:
        return PaperFits(False, fits, {}, np.empty((0, 0)), {}, _agreement(data), None)
    durations_ms, level = duration_levels(data.trials.duration_ms.to_numpy(float))
    return PaperFits(
        comparable(data),
        fits,
        {ms: _fit_each(data, models["window"], everything[level == one])[0] for one, ms in enumerate(durations_ms)},
        curves["window"],
        {name: _trial_windows(data, layouts, name) for name in WINDOWS},
        _agreement(data),
        check_models(data, models, fits) if len(layouts.each) >= MIN_ARRAYS else None,
    )


def _models(data: Dataset, layouts: Layouts | None) -> dict[str, Predictions]:
    models = {}
    if layouts:
        models = {name: Predictions(SCALES, layouts.counts[name]) for name in WINDOWS}
        for name, grid in (("code", np.array([ORIGINAL_THRESHOLD])), ("code_fitted", THRESHOLDS)):
            counts = [one.curves["code_fitted"].count(1 / grid) for one in layouts.each]
            models[name] = Predictions(grid, np.array(counts, np.int16))
    return models | {"count_only": count_only_predictions(data.per_array.n_dots.to_numpy(float))}


def _fit_each(data: Dataset, model: Predictions, trials: Ints) -> tuple[dict[str, CountFit], Floats]:
    """The fit to everyone and to each person, and each person's mean error at each value of the parameter."""
    each = [trials[rows] for rows in rows_of_each(data.person[trials])]
    sums = np.array([summed_errors(model, data.array[rows], data.response[rows]) for rows in each])
    curves = sums / np.array([[len(rows)] for rows in each])
    fits = {
        data.people[data.person[rows[0]]]: least_error(model.grid, own) for rows, own in zip(each, curves, strict=True)
    }
    return {POOLED: least_error(model.grid, sums.sum(axis=0) / len(trials))} | fits, curves


def _trial_windows(data: Dataset, layouts: Layouts, rule: str) -> TrialWindows:
    own = np.empty(len(data.array))
    for layout, rows in zip(layouts.each, rows_of_each(data.array), strict=True):
        own[rows] = own_window_deg(layout.curves[rule], data.response[rows])
    closed = own[np.isfinite(own)]
    mean, median = (float(closed.mean()), float(np.median(closed))) if len(closed) else (np.nan, np.nan)
    return TrialWindows(own, closed, len(own) - len(closed), mean, median)


def _agreement(data: Dataset) -> Agreement | None:
    if not data.has_arrays:
        return None
    first, people = data.person < MAX_PEOPLE_IN_PAIRS, data.people
    responses = pd.Series(data.response[first]).groupby([data.array[first], data.person[first]]).mean().unstack()
    r, seen = responses.corr(min_periods=MIN_ARRAYS).to_numpy(), responses.notna().to_numpy(float)
    shared = (seen.T @ seen).astype(int).tolist()
    places = [(a, b) for a, b in zip(*np.triu_indices(len(r), 1), strict=True) if np.isfinite(r[a, b])]
    if not places:
        return None
    pairs = [
        Pair(people[a], people[b], shared[a][b], r[a, b], r[a, b] ** 2, correlation_p_value(r[a, b], shared[a][b]))
        for a, b in places
    ]
    ends = dict.fromkeys([places[0], places[-1]])
    examples = [(people[a], people[b], responses.iloc[:, [a, b]].dropna().to_numpy()) for a, b in ends]
    return Agreement(pairs, examples, r**2, *np.percentile([pair.r2 for pair in pairs], [0, 50, 100]).tolist())
