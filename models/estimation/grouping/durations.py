"""Whether the window changes with duration, beyond a change in how counts are reported."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.answers import Answers
from dotlab.models.estimation.grouping.crossed import crossed_variance
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SMOOTH_STRIDE, Layouts
from dotlab.models.estimation.grouping.scales import MIN_TRIALS, ScaleFits
from dotlab.models.statistics.testing import Test
from dotlab.models.statistics.units import rows_of_each

_REACH = 5  # coarse steps to either side of a person's window, about 20%


@dataclass(frozen=True)
class DurationEffect:
    """`shifts` is each duration's mean shift of the log window, from `people` who have one at every duration."""

    test: Test
    shifts: tuple[float, ...]
    people: int
    trials: int


def duration_effect(layouts: Layouts, answers: Answers, fits: ScaleFits, levels: int) -> DurationEffect | None:
    """An F test of the shifts, with people and arrays as samples.

    A wider window changes the count of some arrays more than that of others. At each duration, a person's shift is
    the weight of that pattern in their log responses, beside a constant, log number and their fitted count. It is
    linear in the responses, so that more noise cannot bias it.
    """
    shifts, influence, used = [], [], []
    smooth = layouts.smooth("window")[:, 0]
    for rows in rows_of_each(answers.person):
        own, fit = answers.where(rows), fits.own[int(answers.person[rows[0]])]
        if not fit.settled or np.bincount(own.level, minlength=levels).min() < MIN_TRIALS:
            continue
        place = np.clip(round(fit.place / SMOOTH_STRIDE), _REACH, smooth.shape[1] - 1 - _REACH)
        pattern = smooth[own.array, place + _REACH] - smooth[own.array, place - _REACH]
        design = np.column_stack(
            [
                pattern / (2 * _REACH * SMOOTH_STRIDE * LOG_STEP),
                np.ones(len(rows)),
                np.log(layouts.n_dots[own.array]),
                fits.log_count[rows],
            ]
        )
        at_levels, errors = _shifts(design, own.log_response, own.level, levels)
        shifts.append(at_levels)
        influence.append(errors)
        used.append(rows)
    if not shifts:
        return None
    trials, own_shifts = answers.where(np.concatenate(used)), np.array(shifts)
    mean, person = own_shifts.mean(axis=0), np.unique(trials.person, return_inverse=True)[1]
    cell = person * levels + trials.level
    errors = np.concatenate(influence) + ((own_shifts - mean).ravel() / np.bincount(cell))[cell]
    contrasts = (np.eye(levels) - 1 / levels)[trials.level] * errors[:, None] / len(shifts)
    variance, freedom = crossed_variance(contrasts, trials.person, trials.array)
    if not variance > 1e-12:
        return None
    # Box's degrees of freedom, since the noise may differ between durations.
    covariance = contrasts.T @ contrasts
    first = float(np.trace(covariance) ** 2 / np.sum(covariance**2))
    ratio = float(np.sum((mean - mean.mean()) ** 2) / variance)
    test = Test("F", ratio, (first, first * freedom), float(fdtrc(first, first * freedom, ratio)))
    return DurationEffect(test, tuple((mean - mean.mean()).tolist()), len(shifts), len(trials))


def _shifts(design: Floats, y: Floats, level: Ints, levels: int) -> tuple[Floats, Floats]:
    """At each level, the weight of the first column; and each trial's part in its error."""
    apart = design * (level == np.arange(levels)[:, None])[:, :, None]
    sizes, axes = np.linalg.eigh(apart.mT @ apart)
    inverse = (axes / np.where(sizes > 1e-12 * sizes[:, -1:], sizes, np.inf)[:, None]) @ axes.mT
    solver = np.einsum("tij,tj->ti", inverse[level], design)
    weights, leverage = np.einsum("lij,lj->li", inverse, y @ apart), np.sum(design * solver, axis=1)
    residual = y - np.sum(design * weights[level], axis=1)
    return weights[:, 0], solver[:, 0] * residual / np.sqrt(np.maximum(1 - leverage, 1e-6))
