"""Whether a choice model fits in absolute terms, however few trials a level has."""

import numpy as np
from scipy.special import chdtrc, xlogy

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.model import ChoiceModel

_RARE = 6  # with more of the rarer answer expected, a level's deviance is chi-square
_MOST_ENUMERATED = 24


def deviances(trials: Ints | Floats, chose_a: Ints | Floats, p: Floats) -> Floats:
    """Each level's part of the deviance."""
    chose_b, n = trials - chose_a, np.maximum(trials, 1e-300)
    return 2 * (xlogy(chose_a, chose_a / n / p) + xlogy(chose_b, chose_b / n / (1 - p)))


def fitted_directions(model: ChoiceModel, values: Floats, slopes: Floats) -> Floats:
    """Q [row, parameter, level], where QᵀQ is the hat matrix of a fit with these standardised slopes.

    Its squares add up to the parameters that the fit really used: one at a bound, or that does nothing, is none.
    """
    free = slopes * ((values > model.low + 1e-9) & (values < model.high - 1e-9))[:, :, None]
    information = free @ free.transpose(0, 2, 1)
    diagonal = np.einsum("rpp->rp", information)
    diagonal += 1e-8 * diagonal + model.penalty(values)[2] + (model.high - model.low) ** -2
    return np.linalg.solve(np.linalg.cholesky(information), free)


def unexplained(vectors: Floats, slopes: Floats) -> Floats:
    """What is left of each row's vector once all that its slopes can account for is taken out."""
    units = slopes / (np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-9)
    gram = units @ units.mT + 1e-11 * np.eye(slopes.shape[1])
    return vectors - (units.mT @ np.linalg.solve(gram, units @ vectors[:, :, None]))[:, :, 0]


def expected_deviance(batch: Choices, p: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each row's deviance, were its fit the truth."""
    trials, rarer = np.broadcast_to(batch.trials, p.shape), np.minimum(p, 1 - p)
    few = (trials * rarer < _RARE) & (trials > 0)
    mean = (1 + (1 / (rarer * (1 - rarer)) - 1) / (6 * np.maximum(trials, 1))) * (trials > 0)  # Williams's correction
    variance = 2 * mean**2
    n, q = trials[few], rarer[few]
    chance, first, second = (1 - q) ** n, np.zeros(len(n)), np.zeros(len(n))
    for count in range(int(min(n.max(initial=0), _MOST_ENUMERATED)) + 1):
        value = deviances(n, np.minimum(count, n), q)
        first, second = first + chance * value, second + chance * value**2
        chance = chance * np.maximum(n - count, 0) / (count + 1) * q / (1 - q)
    mean[few], variance[few] = first, second - first**2
    left = (1 - np.sum(directions**2, axis=1)).clip(0, 1)
    return np.sum(mean * left, axis=1), np.sum(variance * left, axis=1)


def deviance_p_value(deviance: Floats, mean: Floats, variance: Floats) -> Floats:
    """From the chi-square distribution that is scaled to this mean and variance. NaN if nothing is left to test."""
    scale = np.maximum(variance, 1e-9) / (2 * np.maximum(mean, 1e-9))
    return np.where(mean > 0.5, chdtrc(mean / scale, np.maximum(deviance, 0) / scale), np.nan)
