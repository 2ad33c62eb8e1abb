"""Number estimates as PsiMLE (Odic et al.) models them: response ~ Normal(α·n^β, cv·α·n^β)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats


@dataclass(frozen=True)
class PowerLaw:
    alpha: float
    beta: float
    cv: float

    def mean(self, n_dots: ArrayLike) -> Floats:
        return self.alpha * np.asarray(n_dots, dtype=float) ** self.beta


def log_answers(response: Floats) -> Floats:
    """An answer of none counts as half a dot."""
    return np.log(np.maximum(response, 0.5))


def fit_power_law(n_dots: ArrayLike, response: ArrayLike, weight: ArrayLike = 1.0) -> PowerLaw:
    """Maximum likelihood; all NaN with fewer than two numbers or four trials.

    Given β, response / n^β is normal with mean α and SD cv·α, which leaves a search over β alone.
    """
    y = np.asarray(response, dtype=float)
    w = np.broadcast_to(np.asarray(weight, dtype=float), y.shape)
    numbers, level = np.unique(np.asarray(n_dots, dtype=float), return_inverse=True)
    count, total, squares = (np.bincount(level, w * y**power) for power in (0, 1, 2))
    if np.count_nonzero(count) < 2 or count.sum() < 4 or total.sum() <= 0:
        return PowerLaw(np.nan, np.nan, np.nan)
    # About the mean log number, the likelihood depends on β through the variance only.
    middle = count @ np.log(numbers) / count.sum()
    log_n = np.log(numbers) - middle

    # Each round narrows the range to the neighbours of the best β on a grid.
    beta, reach = 0.0, 5.0
    while reach > 1e-7:
        betas = np.linspace(max(beta - reach, -5), min(beta + reach, 5), 41)
        scales = np.exp(-betas[:, None] * log_n)
        means = scales @ total / count.sum()
        variances = np.maximum(scales**2 @ squares / count.sum() - means**2, 0.0)
        best = variances.argmin()
        beta, reach = betas[best], reach / 20
    return PowerLaw(
        float(means[best] * np.exp(-beta * middle)), float(beta), float(np.sqrt(variances[best]) / means[best])
    )
