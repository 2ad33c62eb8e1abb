"""Whether the two βs differ, beyond every way in which an observer can favour one key."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.binomial import BINOMIAL_BY_ODDS, betas_of
from dotlab.models.choice.blocks import fit_across_totals
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.goodness import unexplained
from dotlab.models.choice.search import Z_95, standardised
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.testing import Test, student


@dataclass(frozen=True)
class Asymmetries:
    """For each observer: β_a − β_b, averaged over their totals, and its standard error."""

    difference: Floats
    error: Floats

    def __getitem__(self, observers: Ints) -> Asymmetries:
        return Asymmetries(*(getattr(self, part.name)[observers] for part in fields(self)))


def asymmetries(batches: Sequence[Choices]) -> Asymmetries:
    return Asymmetries(*np.hstack([_asymmetries(batch) for batch in batches]))


def _asymmetries(batch: Choices) -> Floats:
    """Bounds and priors would pass some of a bias on to the asymmetry, alike in everyone, and a large study would
    find it. So the fit ends with one scoring step that has neither.
    """
    model, values = fit_across_totals(BINOMIAL_BY_ODDS, batch)
    index = model.names.index("asymmetry")
    _, slopes, residuals = standardised(model, batch, values)
    own = unexplained(slopes[:, index], np.delete(slopes, index, axis=1))
    information = np.sum(own**2, axis=1) + 1e-12
    step = np.sum(own * residuals, axis=1) / information
    block = batch.cues.get("block", np.zeros(len(batch.n_a)))
    weights = batch.trials @ (block[:, None] == np.arange(index)) / batch.trials.sum(axis=1, keepdims=True)
    a, b = betas_of(values[:, :index], values[:, index, None])
    difference, slope = np.sum(weights * [a - b, (a * (1 - a) + b * (1 - b)) / 2], axis=2)
    return np.array([difference + slope * step, slope / np.sqrt(information)])


def weighted_mean(values: Floats, errors: Floats) -> tuple[Interval, Test | None]:
    """The mean of observers' estimates, and its test against zero: by their spread, or for one by its own error.

    The weights keep a very uncertain estimate from swamping the rest, and are nearly equal otherwise.
    """
    if len(values) == 1:
        value, error = float(values[0]), float(errors[0])
        test = Test("z", value / error, (), float(2 * ndtr(-abs(value / error))))
        return Interval(value, value - Z_95 * error, value + Z_95 * error), test
    weights = 1 / np.maximum(errors, 1.5 * np.median(errors)) ** 2
    mean = np.average(values, weights=weights)
    error = np.sqrt(np.average((values - mean) ** 2, weights=weights) / (len(values) - 1))
    return t_interval(mean, error, len(values) - 1), student(mean, error, len(values) - 1)
