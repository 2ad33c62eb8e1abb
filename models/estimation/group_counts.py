"""The published way to fit reported counts of groups: one parameter, no gain, and the least absolute error.

Each model's count is a step function of its parameter, so it is tabulated once on a fine grid.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dotlab.models.arrays import Floats, Ints
from dotlab.models.geometry.window.search import CountCurve

THRESHOLDS = np.linspace(0.01, 3, 300)
COUNT_FACTORS = np.geomspace(0.1, 10, 461)
_TRIALS_AT_ONCE = 2000


@dataclass(frozen=True)
class Predictions:
    """`counts[array, i]` is the model's count when its parameter is `grid[i]`."""

    grid: Floats
    counts: NDArray[np.int16]


@dataclass(frozen=True)
class CountFit:
    """`parameter` is NaN if the edge of the grid fits as well as its place, `index`."""

    parameter: float
    index: int
    mean_abs_error: float


def count_only(n_dots: ArrayLike, factor: ArrayLike) -> NDArray[np.int16]:
    """c·√n, rounded: the model that never sees where the dots are."""
    return np.maximum(np.rint(np.multiply.outer(np.sqrt(n_dots), factor)), 1).astype(np.int16)


def count_only_predictions(n_dots: ArrayLike) -> Predictions:
    return Predictions(COUNT_FACTORS, count_only(n_dots, COUNT_FACTORS))


def summed_errors(model: Predictions, array: Ints, response: Floats) -> Floats:
    """The absolute error of these trials at each grid value."""
    total = np.zeros(len(model.grid))
    for start in range(0, len(array), _TRIALS_AT_ONCE):
        part = slice(start, start + _TRIALS_AT_ONCE)
        total += np.abs(model.counts[array[part]] - response[part, None]).sum(axis=0)
    return total


def least_error(grid: Floats, mean_errors: Floats) -> CountFit:
    """The middle one of the grid values that tie for the least error."""
    ties = np.flatnonzero(mean_errors <= mean_errors.min() + 1e-11)
    best = int(ties[(len(ties) - 1) // 2])
    open_ended = len(grid) > 1 and (ties[0] == 0 or ties[-1] == len(grid) - 1)
    return CountFit(np.nan if open_ended else float(grid[best]), best, float(mean_errors[best]))


def held_out_counts(model: Predictions, array: Ints, response: Floats, fold: Ints) -> Floats:
    """Each trial's prediction from a fit to the arrays of the other folds."""
    of_fold = {one: fold[array] == one for one in np.unique(fold[array])}
    errors = {one: summed_errors(model, array[rows], response[rows]) for one, rows in of_fold.items()}
    predicted, total = np.zeros(len(array)), np.sum(list(errors.values()), axis=0)
    for one, rows in of_fold.items():
        predicted[rows] = model.counts[array[rows], least_error(model.grid, total - errors[one]).index]
    return predicted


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
