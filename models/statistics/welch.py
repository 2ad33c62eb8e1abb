"""A contrast in a linear model whose groups of people may differ in variance.

With one group this is the one-sample t test or the test of a slope, and with two and no covariate it is Welch's.
"""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.testing import Test, student
from dotlab.models.statistics.units import centred


@dataclass(frozen=True)
class Tested:
    value: Interval
    test: Test | None


def linear_contrast(values: Floats, design: Floats, weights: Floats, group: Ints) -> Tested | None:
    """`weights` @ the least-squares coefficients, with Satterthwaite's degrees of freedom.

    None if the design cannot give it, as when a covariate is the grouping by another name.
    """
    inverse = np.linalg.pinv(design, rcond=1e-9)
    share = weights @ inverse
    if not np.allclose(share @ design, weights, atol=1e-6):
        return None
    estimate, residual = float(share @ values), values - design @ (inverse @ values)
    freedom = np.bincount(group, 1 - np.einsum("ij,ji->i", design, inverse))
    reach = np.bincount(group, share**2)
    used = reach > 1e-12 * reach.max()
    if freedom[used].min() < 0.5:
        return Tested(Interval(estimate), None)
    parts = reach[used] * np.bincount(group, residual**2)[used] / freedom[used]
    if not parts.sum() > 1e-24:
        return Tested(Interval(estimate), None)
    error, degrees = float(np.sqrt(parts.sum())), float(parts.sum() ** 2 / np.sum(parts**2 / freedom[used]))
    return Tested(t_interval(estimate, error, degrees), student(estimate, error, degrees))


def correlation_test(x: Floats, y: Floats, group: Ints) -> Tested | None:
    """Pearson's R about each group's own means, with Fisher's interval."""
    x, y = centred(x, group), centred(y, group)
    freedom = len(x) - group.max() - 2
    if freedom < 2 or min(np.ptp(x), np.ptp(y)) < 1e-9:
        return None
    r = float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1 + 1e-12, 1 - 1e-12))
    low, high = np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(freedom - 1))
    return Tested(Interval(r, float(low), float(high)), student(r, np.sqrt((1 - r * r) / freedom), freedom))
