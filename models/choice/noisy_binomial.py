"""Both principles at once, as the last paragraph of Raidvee et al. asks.

An element is noticed with probability β, and each noticed one counts as Normal(1, σ²). With σ = 0 this is
the binomial model; with β = 1 it is the symmetric Gaussian one.
"""

import numpy as np
from scipy.special import gammaln, ndtr, xlog1py, xlogy

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.binomial import BETAS
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter, density


def _noticed(n: Ints, beta: float) -> tuple[Floats, Floats, Floats]:
    """The counts that matter, their binomial probabilities at each level, and the slopes of those in β."""
    reach = 9 * np.sqrt(n.max() * beta * (1 - beta)) + 9
    k = np.arange(max(0, int(n.min() * beta - reach)), min(n.max(), int(n.max() * beta + reach)) + 1)
    missed = np.maximum(n[:, None] - k, 0)
    ways = gammaln(n + 1)[:, None] - gammaln(k + 1) - gammaln(missed + 1)
    p = np.exp(np.where(k <= n[:, None], ways + xlogy(k, beta) + xlog1py(missed, -beta), -np.inf))
    return k, p, p * (k - n[:, None] * beta) / max(beta * (1 - beta), 1e-300)


def _curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    n_a, n_b = displays.n_a, displays.n_b
    result = np.empty((len(values), 4, len(n_a)))
    for row, (beta_a, beta_b, sigma) in enumerate(values):
        (k_a, a, a_slope), (k_b, b, b_slope) = _noticed(n_a, beta_a), _noticed(n_b, beta_b)
        sigma = max(sigma, 1e-9)
        z = (k_a[:, None] - k_b) / (sigma * np.sqrt(np.maximum(k_a[:, None] + k_b, 1)))
        wins = ndtr(z)
        given_b = a @ wins
        terms = (given_b * b, (a_slope @ wins) * b, given_b * b_slope, (a @ (-density(z) * z / sigma)) * b)
        result[row] = np.sum(terms, axis=2)
    return result[:, 0], result[:, 1:]


NOISY_BINOMIAL = ChoiceModel(
    "noisy_binomial", (*BETAS, Parameter("sigma", 0.02, 30.0, (0.2, 2.0))), _curve, "the noisy binomial model"
)
SYMMETRIC_NOISY_BINOMIAL = NOISY_BINOMIAL.tied("noisy_binomial_symmetric", beta_a="beta", beta_b="beta")
