"""The Gaussian model of Raidvee, Lember and Allik (2017), and the plain cumulative normal."""

import numpy as np
from scipy.special import ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.model import ChoiceModel


def density(z: Floats) -> Floats:
    return np.exp(-0.5 * np.minimum(z * z, 1000)) / np.sqrt(2 * np.pi)


def _gaussian(values: Floats, n_a: Ints, n_b: Ints) -> tuple[Floats, Floats]:
    """Eq. 5 with μ_a = 1. Scaling all four of its parameters changes nothing, so one must be fixed."""
    mu_b, variance_a, variance_b = values.T[:, :, None]
    variance = np.maximum(n_a * variance_a + n_b * variance_b, 1e-300)
    sd = np.sqrt(variance)
    z = (n_a - mu_b * n_b) / sd
    height = density(z)
    by_variance = -0.5 * height * np.clip(z, -30, 30) / np.maximum(variance, 1e-30)
    return ndtr(z), np.stack([-height * n_b / sd, by_variance * n_a, by_variance * n_b], axis=1)


def _cumulative_normal(values: Floats, n_a: Ints, n_b: Ints) -> tuple[Floats, Floats]:
    pse, sigma = values.T[:, :, None]
    z = (n_a / (n_a + n_b) - pse) / sigma
    return ndtr(z), np.stack([-density(z) / sigma, -density(z) * z / sigma], axis=1)


# Fitted as variances, whose slopes do not vanish at zero as those of SDs do.
GAUSSIAN = ChoiceModel(
    "gaussian",
    ("mu_b", "variance_a", "variance_b"),
    low=(0.02, 1e-6, 1e-6),
    high=(50.0, 1e4, 1e4),
    starts=tuple((1.0, v * a, v * b) for v in (0.1, 1.0, 10.0) for a, b in ((1, 1), (2, 0.01), (0.01, 2))),
    curve=_gaussian,
)
SYMMETRIC_GAUSSIAN = GAUSSIAN.tied("gaussian_symmetric", mu_b=1.0, variance_a="variance", variance_b="variance")

CUMULATIVE_NORMAL = ChoiceModel(
    "cumulative_normal",
    ("pse", "sigma"),
    low=(0.0, 1e-3),
    high=(1.0, 10.0),
    starts=tuple((pse, sigma) for pse in (0.4, 0.5, 0.6) for sigma in (0.03, 0.15)),
    curve=_cumulative_normal,
)
SYMMETRIC_CUMULATIVE_NORMAL = CUMULATIVE_NORMAL.tied("cumulative_normal_symmetric", pse=0.5)
