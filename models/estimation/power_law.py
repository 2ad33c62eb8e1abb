"""Number estimates as PsiMLE (Odic et al.) models them: response ~ Normal(α·n^β, cv·α·n^β)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from dotlab.models.arrays import Floats


@dataclass(frozen=True)
class PowerLaw:
    alpha: float
    beta: float
    cv: float

    def mean(self, n_dots: ArrayLike) -> Floats:
        return self.alpha * np.asarray(n_dots, dtype=float) ** self.beta

    def sample(self, n_dots: ArrayLike, rng: np.random.Generator) -> Floats:
        return self.mean(n_dots) * (1 + self.cv * rng.standard_normal(np.shape(n_dots)))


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

    def moments(beta: float) -> tuple[float, float]:
        scale = np.exp(-beta * log_n)
        mean = total @ scale / count.sum()
        return mean, max(squares @ scale**2 / count.sum() - mean**2, 0.0)

    beta = minimize_scalar(lambda b: moments(b)[1], bounds=(-5, 5), options={"xatol": 1e-8}).x
    mean, variance = moments(beta)
    return PowerLaw(float(mean * np.exp(-beta * middle)), float(beta), float(np.sqrt(variance) / mean))
