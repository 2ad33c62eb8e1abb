"""Fitting reported group counts with any model that has one parameter.

Each model's count is a step function of its parameter, so it is tabulated once on a fine grid. A fit, a
bootstrap and a held-out fold are then the same weighted sum of absolute errors.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dotlab.models.arrays import Floats, Ints
from dotlab.models.geometry.window.search import CountCurve
from dotlab.models.statistics.held_out import held_out_regression, number_curve
from dotlab.models.statistics.intervals import Interval, crossed_mean, crossed_weights, percentile_interval

WINDOWS_DEG = np.geomspace(0.25, 64, 1201)
THRESHOLDS = np.linspace(0.01, 3, 300)
COUNT_FACTORS = np.geomspace(0.1, 10, 461)
_TRIALS_AT_ONCE = 2000


@dataclass(frozen=True)
class Predictions:
    """`counts[array, i]` is the model's count when its parameter is `grid[i]`."""

    grid: Floats
    counts: NDArray[np.int16]


@dataclass(frozen=True)
class Counts:
    """A value for each trial. Participants and arrays are numbered from 0."""

    participant: Ints
    array: Ints
    response: Floats

    def where(self, chosen: ArrayLike) -> "Counts":
        rows = np.asarray(chosen)
        return Counts(self.participant[rows], self.array[rows], self.response[rows])


@dataclass(frozen=True)
class CountFit:
    """`open_ended` says that the edge of the grid fits as well, so the value is only a bound."""

    parameter: Interval
    index: int
    mean_abs_error: float
    open_ended: bool


def window_predictions(curves: list[CountCurve]) -> Predictions:
    return Predictions(WINDOWS_DEG, np.array([curve.count(WINDOWS_DEG) for curve in curves], np.int16))


def count_only(n_dots: ArrayLike, factor: ArrayLike) -> NDArray[np.int16]:
    """c·√n, rounded: the model that never sees where the dots are."""
    return np.maximum(np.rint(np.multiply.outer(np.sqrt(n_dots), factor)), 1).astype(np.int16)


def count_only_predictions(n_dots: ArrayLike) -> Predictions:
    return Predictions(COUNT_FACTORS, count_only(n_dots, COUNT_FACTORS))


def simulate_counts(n_groups: ArrayLike, noise: float, rng: np.random.Generator) -> Floats:
    """An observer who reports the model's count with log-normal noise."""
    return np.asarray(n_groups) * np.exp(noise * rng.standard_normal(np.shape(n_groups)))


def summed_errors(model: Predictions, trials: Counts, by_array: Floats, by_person: Floats | None = None) -> Floats:
    """Absolute error at each grid value, summed under each row of weights."""
    total = np.zeros((len(by_array), len(model.grid)))
    for start in range(0, len(trials.array), _TRIALS_AT_ONCE):
        part = trials.where(np.arange(start, min(start + _TRIALS_AT_ONCE, len(trials.array))))
        weights = by_array[:, part.array] * (1 if by_person is None else by_person[:, part.participant])
        total += weights @ np.abs(model.counts[part.array] - part.response[:, None])
    return total


def error_curve(model: Predictions, trials: Counts) -> Floats:
    return summed_errors(model, trials, np.ones((1, len(model.counts))))[0] / len(trials.array)


def best_index(errors: Floats) -> Ints:
    """The middle one of the grid values that tie for the least error, in each row."""
    tied = np.cumsum(errors <= errors.min(axis=-1, keepdims=True) + 1e-9, axis=-1)
    return np.argmax(2 * tied >= tied[..., -1:], axis=-1)


def fit_counts(model: Predictions, trials: Counts, resamples: int, rng: np.random.Generator) -> CountFit:
    """The value with the least mean absolute error, with a bootstrap interval if `resamples` is not 0."""
    errors = error_curve(model, trials)
    best = int(best_index(errors))
    ties = np.flatnonzero(errors <= errors[best] + 1e-9)
    if len(errors) == 1:  # a model whose parameter is fixed
        return CountFit(Interval(float(model.grid[0])), 0, float(errors[0]), False)
    if ties[0] == 0 or ties[-1] == len(errors) - 1:
        return CountFit(Interval(np.nan), best, float(errors[best]), True)
    value = Interval(float(model.grid[best]))
    if resamples and len(np.unique(trials.array)) >= 5:
        resampled = best_index(
            summed_errors(model, trials, *crossed_weights(trials.array, trials.participant, resamples, rng))
        )
        value = percentile_interval(value.estimate, model.grid[resampled])
        # Every value that fits as well belongs in the interval.
        low, high = min(value.low, model.grid[ties[0]]), max(value.high, model.grid[ties[-1]])
        value = Interval(value.estimate, float(low), float(high))
    return CountFit(value, best, float(errors[best]), False)


def held_out_counts(model: Predictions, trials: Counts, fold: Ints) -> NDArray[np.int16]:
    """Each trial's prediction from a fit to the arrays of the other folds."""
    training = 1.0 * (fold != np.arange(fold.max() + 1)[:, None])
    return model.counts[trials.array, best_index(summed_errors(model, trials, training))[fold[trials.array]]]


def held_out_number_curve(n_dots: Floats, trials: Counts, fold: Ints) -> Floats:
    """A rival that sees only the number but may bend as it likes, so that no model wins by its curve's shape."""
    log_response = np.log(np.maximum(trials.response, 0.5))
    predicted = np.exp(held_out_regression([number_curve(n_dots)], trials.array, log_response, fold))
    return predicted if np.any(trials.response % 1) else np.rint(predicted)


def gain_over_number(
    predicted: Floats, blind: list[Floats], trials: Counts, resamples: int, rng: np.random.Generator
) -> Interval:
    """A model's absolute error less that of the best of the `blind` predictions."""
    rival = min((np.abs(one - trials.response) for one in blind), key=np.mean)
    return crossed_mean(np.abs(predicted - trials.response) - rival, trials.array, trials.participant, resamples, rng)


def own_window_deg(curve: CountCurve, response: Floats) -> Floats:
    """The middle of the windows whose count is nearest each response; NaN where that range has no end."""
    upper = np.r_[np.inf, curve.windows_deg[:-1]]
    lower = np.array(curve.windows_deg)
    counts = np.flatnonzero(upper > lower) + 1
    miss = np.abs(response[:, None] - counts)
    nearest = miss <= miss.min(axis=1, keepdims=True) + 1e-9
    high = np.where(nearest, upper[counts - 1], 0).max(axis=1)
    low = np.where(nearest, lower[counts - 1], np.inf).min(axis=1)
    return np.where(np.isinf(high) | (low == 0), np.nan, (low + high) / 2)
