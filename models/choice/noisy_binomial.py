"""Both principles at once, as the last paragraph of Raidvee et al. asks.

An element is noticed with probability β, and each noticed one counts as Normal(1, σ²). With σ = 0 this is
the binomial model; with β = 1 it is the symmetric Gaussian one.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import gammaln, ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.binomial import BETA_HIGH, BETAS
from dotlab.models.choice.choices import Choices, batches
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter, density
from dotlab.models.choice.search import PROFILE_DROP, refit
from dotlab.models.statistics.intervals import Interval

_PAIRS_AT_ONCE = 30_000


def _noticed(n: Ints, beta: Floats) -> tuple[Ints, Floats, Floats]:
    """The counts that matter; their binomial probabilities [row, level, count]; and the slopes of those in β."""
    reach = 6.5 * np.sqrt(n.max() * beta * (1 - beta)) + 5
    k = np.arange(max(0, int(np.min(n.min() * beta - reach))), min(n.max(), int(np.max(n.max() * beta + reach))) + 1)
    missed, beta = np.maximum(n[:, None] - k, 0), beta.clip(1e-300, 1 - 1e-16)[:, None, None]
    ways = np.where(k <= n[:, None], gammaln(n + 1)[:, None] - gammaln(k + 1) - gammaln(missed + 1), -np.inf)
    p = np.exp(np.maximum(ways + k * np.log(beta) + missed * np.log1p(-beta), -100))
    return k, p, p * (k - n[:, None] * beta) / (beta * (1 - beta))


def _some(values: Floats, displays: Displays) -> Floats:
    k_a, a, a_slope = _noticed(displays.n_a, values[:, 0])
    k_b, b, b_slope = _noticed(displays.n_b, values[:, 1])
    sigma = np.maximum(values[:, 2, None, None], 1e-9)
    z = ((k_a[:, None] - k_b) / np.sqrt(np.maximum(k_a[:, None] + k_b, 1)) / sigma).clip(-9, 9)
    wins = ndtr(z)
    given_b = a @ wins
    terms = (given_b * b, (a_slope @ wins) * b, given_b * b_slope, (a @ (-density(z) * z / sigma)) * b)
    return np.stack([term.sum(axis=2) for term in terms], axis=1)


def _curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    step = 1 + _PAIRS_AT_ONCE // ((displays.n_a.max() + len(displays)) * (displays.n_b.max() + 1))
    result = np.concatenate([_some(values[at : at + step], displays) for at in range(0, len(values), step)])
    return result[:, 0], result[:, 1:]


NOISY_BINOMIAL = ChoiceModel(
    "noisy_binomial", (*BETAS, Parameter("sigma", 0.02, 30.0, (0.2, 2.0))), _curve, "the noisy binomial model"
)
SYMMETRIC_NOISY_BINOMIAL = NOISY_BINOMIAL.tied("noisy_binomial_symmetric", beta_a="beta", beta_b="beta")


def fit_both_principles(model: ChoiceModel, people: Sequence[Choices]) -> list[ChoiceFit]:
    """β and σ trade off. Where both pure models lie within the 95% limit, no value of either is given.

    `model` is one of the two above, with or without a bias.
    """
    fits, either = fit_each(model, people, ()), list[bool]()
    for batch, places in batches(people):
        own = fits[len(either) : len(either) + len(places)]
        either += _allows_both_pure_models(model.with_lapse(), batch, own)
    told = iter(fit_each(model, [one for one, lost in zip(people, either, strict=True) if not lost], model.names))
    unknown = dict.fromkeys(model.names[: model.names.index("sigma") + 1], Interval(np.nan))
    return [
        replace(fit, at_bound=(), parameters=unknown) if lost else next(told)
        for fit, lost in zip(fits, either, strict=True)
    ]


def _allows_both_pure_models(model: ChoiceModel, batch: Choices, fits: list[ChoiceFit]) -> list[bool]:
    """One has no noise, and one notices every element of a kind. Each starts at the fit's ratio of signal to noise."""
    values, sigma = np.array([fit.values for fit in fits]), model.names.index("sigma")
    beta = values[:, :sigma].max(axis=1, keepdims=True)
    noisiness, shares = (1 + values[:, sigma, None] ** 2) / beta, values[:, :sigma] / beta
    no_noise = np.c_[shares / noisiness, np.full(len(fits), model.low[sigma]), values[:, sigma + 1 :]]
    all_noticed = np.c_[shares * BETA_HIGH, np.sqrt(noisiness - 1), values[:, sigma + 1 :]]
    limit = np.array([fit.loss for fit in fits]) + model.penalty(values)[0] + PROFILE_DROP
    ends = ((no_noise, sigma), (all_noticed, shares.argmax(axis=1)))
    losses = [refit(model, batch, batch.share_a, start, fixed=held, tolerance=1e-2)[1] for start, held in ends]
    return (np.max(losses, axis=0) <= limit).tolist()
