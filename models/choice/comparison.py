"""Binomial against Gaussian: the paper's scores, and a comparison that knows how often it is right."""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.fitting import ChoiceFit, Choices
from dotlab.models.choice.gaussian import GAUSSIAN
from dotlab.models.choice.search import refit

TRUSTED_RECOVERY = 0.8
_SELDOM = 0.01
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
class Comparison:
    """The Gaussian model's AIC minus the binomial's: in the data, and in simulations of each model."""

    advantage: float
    if_binomial: tuple[float, ...]
    if_gaussian: tuple[float, ...]

    @property
    def binomial_recovery(self) -> float:
        return float(np.mean(np.array(self.if_binomial) > 0))

    @property
    def gaussian_recovery(self) -> float:
        return float(np.mean(np.array(self.if_gaussian) < 0))

    @property
    def winner(self) -> str | None:
        sign = 1 if self.advantage > 0 else -1
        return None if sign * self.advantage <= self._needed(sign) else "binomial" if sign > 0 else "gaussian"

    @property
    def power(self) -> float:
        """How often a true model would be named the winner, for the one that is harder to find."""
        own = {1: self.if_binomial, -1: self.if_gaussian}
        return min(float(np.mean(sign * np.array(runs) > self._needed(sign))) for sign, runs in own.items())

    def _needed(self, sign: int) -> float:
        """A model wins only if its rival, were it true, would usually be found and would seldom lose by this much."""
        rival = sign * np.array(self.if_gaussian if sign > 0 else self.if_binomial)
        if np.mean(rival < 0) < TRUSTED_RECOVERY:
            return np.inf
        return max(0.0, float(np.quantile(rival, 1 - _SELDOM, method="higher")))


def compare(data: Choices, binomial: ChoiceFit, gaussian: ChoiceFit, runs: int, rng: np.random.Generator) -> Comparison:
    """The default comparison of two likelihood fits."""
    advantage = 2 * (gaussian.loss - binomial.loss) + 2 * (len(gaussian.values) - len(binomial.values))
    return Comparison(advantage, *simulated_advantages(data, binomial.values, runs, rng))


def simulated_advantages(
    design: Choices, binomial_values: Floats, runs: int, rng: np.random.Generator
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Simulate this very design from each model, and fit both models to every simulation.

    The simulated Gaussian observer is the one most like the binomial one. A Gaussian fit to the data has
    followed the noise with its extra parameter, and would make the models look easier to separate.
    """
    models = BINOMIAL.with_lapse(), GAUSSIAN.with_lapse()
    p_a = models[0].p_a(binomial_values, design.n_a, design.n_b)
    twin = refit(models[1], design, p_a, np.array([1, 0.5, 0.5, 0.02]))[0][0]
    shares = np.vstack([design.simulate(p, runs, rng) for p in (p_a, models[1].p_a(twin, design.n_a, design.n_b))])
    aic = []
    for model, start in zip(models, (binomial_values, twin), strict=True):
        values, loss = refit(model, design, shares, start, likelihood=True)
        aic.append(2 * (loss - model.penalty(values)[0]) + 2 * len(model.parameters))
    advantages = (aic[1] - aic[0]).tolist()
    return tuple(advantages[:runs]), tuple(advantages[runs:])


def compare_as_published(
    data: Choices, binomial: ChoiceFit, gaussian: ChoiceFit, runs: int, rng: np.random.Generator
) -> Comparison:
    """The paper's AICc of two least-squares fits, and of simulations from each."""
    shares = np.vstack([data.simulate(np.array(fit.p_a), runs, rng) for fit in (binomial, gaussian)])
    aicc = []
    for model, fit in ((BINOMIAL, binomial), (GAUSSIAN, gaussian)):
        losses = np.r_[fit.loss, refit(model, data, shares, fit.values, likelihood=False, tolerance=1e-8)[1]]
        aicc.append(_aic_and_aicc(np.maximum(losses, 1e-9), len(data.n_a), PAPER_PARAMETERS[model.name])[1])
    observed, *simulated = (aicc[1] - aicc[0]).tolist()
    return Comparison(observed, tuple(simulated[:runs]), tuple(simulated[runs:]))


def combine(comparisons: list[Comparison]) -> Comparison:
    """Observers who each have their own parameters: their AICs add."""
    return Comparison(
        sum(one.advantage for one in comparisons),
        tuple(np.sum([one.if_binomial for one in comparisons], axis=0).tolist()),
        tuple(np.sum([one.if_gaussian for one in comparisons], axis=0).tolist()),
    )
