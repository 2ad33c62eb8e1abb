"""Binomial against Gaussian as Raidvee et al. (2017) compare them, and how often that finds the true model."""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit
from dotlab.models.choice.gaussian import GAUSSIAN
from dotlab.models.choice.search import refit

# The paper counts four for Eq. 5, although only three can be identified.
PAPER_PARAMETERS = {"binomial": 2, "gaussian": 4, "binomial_symmetric": 1, "gaussian_symmetric": 2}


@dataclass(frozen=True)
class PaperScores:
    adjusted_r2: float
    aic: float
    aicc: float


def paper_scores(squared_error: float, shares: Floats, parameters: int) -> PaperScores:
    """NaN for a perfect fit, or with no more levels than parameters."""
    n = len(shares)
    if n <= parameters or squared_error < 1e-9 or np.ptp(shares) == 0:
        return PaperScores(np.nan, np.nan, np.nan)
    adjusted_r2 = 1 - squared_error / (n - parameters) / np.var(shares, ddof=1)
    return PaperScores(float(adjusted_r2), *map(float, _aic_and_aicc(np.array(squared_error), n, parameters)))


def _aic_and_aicc(squared_error: Floats, n: int, parameters: int) -> tuple[Floats, Floats]:
    """As under "Statistical analysis", with the footnote's n = 7 where six levels would divide by zero."""
    k = parameters + 1
    aic = n * np.log(squared_error / n) + 2 * k
    return aic, aic + 2 * k * (k + 1) / (max(n, 7) - k - 1)


def relative_likelihood(aicc_advantage: float) -> float:
    return float(np.exp(min(aicc_advantage / 2, 700)))


@dataclass(frozen=True)
class PaperComparison:
    """The Gaussian model's AICc less the binomial's, and the share of each model's simulations that favour it."""

    advantage: float
    binomial_recovery: float
    gaussian_recovery: float


def compare_as_published(
    data: Choices, binomial: ChoiceFit, gaussian: ChoiceFit, runs: int, rng: np.random.Generator
) -> PaperComparison:
    """The paper's AICc of two least-squares fits, and of simulations from each."""
    shares = np.vstack([data.simulate(np.array(fit.p_a), runs, rng) for fit in (binomial, gaussian)])
    aicc = []
    for model, fit in ((BINOMIAL, binomial), (GAUSSIAN, gaussian)):
        losses = np.r_[fit.loss, refit(model, data, shares, fit.values, likelihood=False, tolerance=1e-7)[1]]
        aicc.append(_aic_and_aicc(np.maximum(losses, 1e-9), len(data.n_a), PAPER_PARAMETERS[model.name])[1])
    observed, if_binomial, if_gaussian = np.split(aicc[1] - aicc[0], [1, 1 + runs])
    return PaperComparison(float(observed[0]), float(np.mean(if_binomial > 0)), float(np.mean(if_gaussian < 0)))
