"""Estimates with 95% intervals, and the ways of getting them that several models share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from dotlab.models.arrays import Floats, Ints


@dataclass(frozen=True)
class Interval:
    """`low` and `high` are NaN where the data cannot give them."""

    estimate: float
    low: float = np.nan
    high: float = np.nan

    def __format__(self, spec: str) -> str:
        """A spec may end in a unit, as in .2f°."""
        digits = spec.rstrip("°%")
        bounds = "" if np.isnan(self.low) else f" [{self.low:{digits}}, {self.high:{digits}}]"
        return f"{self.estimate:{digits}}{spec[len(digits) :]}{bounds}"

    def holds(self, value: float) -> bool:
        return bool(self.low <= value <= self.high)


def t_interval(estimate: float, standard_error: float, degrees_of_freedom: float) -> Interval:
    margin = stdtrit(degrees_of_freedom, 0.975) * standard_error
    return Interval(float(estimate), float(estimate - margin), float(estimate + margin))


def t_test(estimate: float, standard_error: float, degrees_of_freedom: float) -> float:
    """The two-sided p-value against zero."""
    if not standard_error > 0:
        return np.nan
    return float(2 * stdtr(degrees_of_freedom, -abs(estimate) / standard_error))


def mean_interval(values: ArrayLike) -> Interval:
    x = np.asarray(values, dtype=float)
    if len(x) < 2:
        return Interval(float(x[0]) if len(x) else np.nan)
    return t_interval(x.mean(), x.std(ddof=1) / np.sqrt(len(x)), len(x) - 1)


def mean_of_fits(fits: list[Interval], at_bound: list[bool]) -> Interval:
    """The interval between people, widened if their own intervals imply more.

    A few estimates may agree by chance. Those at a bound agree by force, so their errors do not average out.
    """
    between, stuck = mean_interval([fit.estimate for fit in fits]), np.array(at_bound)
    reach = np.array([[fit.estimate - fit.low, fit.high - fit.estimate] for fit in fits]) / len(fits)
    down, up = np.sqrt(np.sum(reach[~stuck] ** 2, axis=0)) + reach[stuck].sum(axis=0)
    low, high = np.fmin(between.low, between.estimate - down), np.fmax(between.high, between.estimate + up)
    return Interval(between.estimate, float(low), float(high))


def percentile_interval(estimate: float, resampled: Floats) -> Interval:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Interval(float(estimate), float(min(low, estimate)), float(max(high, estimate)))


def _crossed_weights(array: Ints, participant: Ints, resamples: int, rng: np.random.Generator) -> list[Floats]:
    """How often each array and each participant is drawn in each bootstrap sample. Both are samples."""
    weights = []
    for unit in (array, participant):
        present = np.unique(unit)
        width = unit.max() + 1
        drawn = rng.choice(present, (resamples, len(present))) + width * np.arange(resamples)[:, None]
        weights.append(np.bincount(drawn.ravel(), minlength=resamples * width).reshape(resamples, width).astype(float))
    return weights


def crossed_mean(values: Floats, array: Ints, participant: Ints, resamples: int, rng: np.random.Generator) -> Interval:
    """The mean over trials, with an interval that allows for other arrays and other participants."""
    from scipy.sparse import coo_array

    by_array, by_person = _crossed_weights(array, participant, resamples, rng)
    total, count = (
        np.sum(by_array @ coo_array((cell, (array, participant))).tocsr() * by_person, axis=1)
        for cell in (values, np.ones(len(values)))
    )
    return percentile_interval(values.mean(), total[count > 0] / count[count > 0])


def simulated_p_value(observed: float, simulated: Floats) -> float:
    """The share of simulations at least as large, counting the observation itself."""
    return float((1 + np.sum(simulated >= observed - 1e-9 * abs(observed))) / (1 + len(simulated)))
