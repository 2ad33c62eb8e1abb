"""Normal noise: on each element (Raidvee, Lember and Allik, 2017), on the decision, or as a plain cumulative normal."""

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.choice.model import BIAS, ChoiceModel, Displays, Parameter, probit


def _gaussian(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """Eq. 5 with μ_a = 1. Scaling all four of its parameters changes nothing, so one must be fixed."""
    n_a, n_b = displays.n_a, displays.n_b
    mu_b, variance_a, variance_b = values.T[:, :, None]
    variance = np.maximum(n_a * variance_a + n_b * variance_b, 1e-30)
    sd = np.sqrt(variance)
    z = (n_a - mu_b * n_b) / sd
    by_variance = -0.5 * z / variance
    return probit(z, -n_b / sd, by_variance * n_a, by_variance * n_b)


def _gaussian_by_mean(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """The same, with variances of variance·(1 ± imbalance), so that one number says how noisy a session was."""
    variance, mu_b, imbalance = values.T[:, :, None]
    p, slopes = _gaussian(np.hstack([mu_b, variance * (1 + imbalance), variance * (1 - imbalance)]), displays)
    by_mu, by_a, by_b = slopes.transpose(1, 0, 2)
    return p, np.stack([by_a * (1 + imbalance) + by_b * (1 - imbalance), by_mu, variance * (by_a - by_b)], axis=1)


def _constant_noise(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """Every element is seen, and the difference gets the same noise whatever the total."""
    sigma, bias = values.T[:, :, None]
    signal = (displays.n_a - displays.n_b) / sigma
    return probit(signal + bias, -signal / sigma, 1.0)


def _cumulative_normal(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    pse, sigma = values.T[:, :, None]
    z = (displays.n_a / (displays.n_a + displays.n_b) - pse) / sigma
    return probit(z, -1 / sigma, -z / sigma)


# Fitted as variances, whose slopes do not vanish at zero as those of SDs do.
GAUSSIAN = ChoiceModel(
    "gaussian",
    (
        Parameter("mu_b", 0.02, 50.0, (0.7, 1.4), neutral=1.0),
        Parameter("variance_a", 1e-6, 1e4, (0.03, 12.0)),
        Parameter("variance_b", 1e-6, 1e4, (0.03, 12.0)),
    ),
    _gaussian,
    "the Gaussian model",
)
SYMMETRIC_GAUSSIAN = GAUSSIAN.tied("gaussian_symmetric", mu_b=1.0, variance_a="variance", variance_b="variance")

GAUSSIAN_BY_MEAN = ChoiceModel(
    "gaussian",
    (
        Parameter("variance", 1e-6, 1e4, (0.03, 12.0), per_total=True),
        GAUSSIAN.parameters[0],
        Parameter("imbalance", -0.99, 0.99, (-0.5, 0.5), neutral=0.0, prior_sd=0.3),
    ),
    _gaussian_by_mean,
    GAUSSIAN.title,
)

CONSTANT_NOISE = ChoiceModel(
    "constant_noise", (Parameter("sigma", 0.02, 2000.0, (0.4, 25.0)), BIAS), _constant_noise, "constant decision noise"
)

CUMULATIVE_NORMAL = ChoiceModel(
    "cumulative_normal",
    (Parameter("pse", 0.0, 1.0, (0.35, 0.65)), Parameter("sigma", 1e-3, 10.0, (0.02, 0.5))),
    _cumulative_normal,
    "a cumulative normal",
)
SYMMETRIC_CUMULATIVE_NORMAL = CUMULATIVE_NORMAL.tied("cumulative_normal_symmetric", pse=0.5)
