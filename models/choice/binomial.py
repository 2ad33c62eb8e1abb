"""The binomial model of Raidvee, Lember and Allik (2017): each element is noticed with probability β."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter
from dotlab.models.compiled import compiled, warm_up


@compiled
def _noticed(n: int, beta: float, reciprocal: Floats, out: Floats) -> float:
    """Fill `out[:n + 1]` with Binomial(n, β) times a factor, and return the factor.

    Working outwards from the mode neither overflows nor loses the tails, whatever n and β are.
    """
    mode = min(int((n + 1) * beta), n)
    odds, against = beta / (1 - beta), (1 - beta) / beta
    out[mode] = total = value = 1.0
    for k in range(mode, n):
        value = value * (odds * (n - k) * reciprocal[k + 1]) if value > 1e-200 else 0.0
        out[k + 1] = value
        total += value
    value = 1.0
    for k in range(mode, 0, -1):
        value = value * (against * k * reciprocal[n - k + 1]) if value > 1e-200 else 0.0
        out[k - 1] = value
        total += value
    return total


@compiled
def _compare(values: Floats, n_a: Ints, n_b: Ints, work: Floats, p: Floats, slopes: Floats) -> None:
    """Eq. 1–2: P(K_A > K_B) + ties·P(K_A = K_B). A slope is the covariance of a win with K, over β(1 − β)."""
    reciprocal, a, b = work[0], work[1], work[2]
    for row in range(len(values)):
        beta_a, beta_b, ties = values[row, 0], values[row, 1], values[row, 2]
        for level in range(len(n_a)):
            scale = 1 / (_noticed(n_a[level], beta_a, reciprocal, a) * _noticed(n_b[level], beta_b, reciprocal, b))
            mean_a, mean_b = n_a[level] * beta_a, n_b[level] * beta_b
            win = tie = with_a = with_b = fewer = fewer_moment = 0.0
            for k in range(n_a[level] + 1):
                equal = b[k] if k <= n_b[level] else 0.0
                wins = a[k] * (fewer + equal * ties)
                win += wins
                tie += a[k] * equal
                with_a += wins * (k - mean_a)
                with_b += a[k] * (fewer_moment + equal * ties * (k - mean_b))
                fewer += equal
                fewer_moment += equal * (k - mean_b)
            p[row, level] = win * scale
            slopes[row, 0, level] = with_a * scale / (beta_a * (1 - beta_a))
            slopes[row, 1, level] = with_b * scale / (beta_b * (1 - beta_b))
            slopes[row, 2, level] = tie * scale


def _curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    n_a, n_b = displays.n_a, displays.n_b
    if not 0 <= values.min() <= values.max() <= 1:
        raise ValueError("β is a probability, so it must lie between 0 and 1")
    work = np.empty((3, max(n_a.max(), n_b.max()) + 2))
    work[0, 1:] = 1 / np.arange(1, work.shape[1])
    p, slopes = np.empty((len(values), len(n_a))), np.empty((len(values), 3, len(n_a)))
    _compare(values, n_a, n_b, work, p, slopes)
    return p, slopes


BETA_LOW, BETA_HIGH = 1e-4, 1 - 1e-6
BETAS = tuple(Parameter(name, BETA_LOW, BETA_HIGH, (0.03, 0.97)) for name in ("beta_a", "beta_b"))
TIES = Parameter("ties", 0.0, 1.0, (0.2, 0.8), neutral=0.5, prior_sd=0.5)

# `ties` is the share of ties that go to A. In the paper it is a half.
BINOMIAL = ChoiceModel("binomial", (*BETAS, TIES), _curve, "the binomial model").tied("binomial", ties=0.5)
SYMMETRIC_BINOMIAL = BINOMIAL.tied("binomial_symmetric", beta_a="beta", beta_b="beta")


def betas_of(beta: Floats, asymmetry: Floats) -> tuple[Floats, Floats]:
    """`asymmetry` is the log odds of noticing A less those of noticing B, so that it can hold at any β."""
    return expit(logit(beta) + asymmetry / 2), expit(logit(beta) - asymmetry / 2)


def _curve_by_odds(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    beta = values[:, :1]
    betas = np.hstack(betas_of(beta, values[:, 1:2]))
    p, slopes = _curve(np.hstack([betas, values[:, 2:]]), displays)
    by_a, by_b = (slopes[:, :2] * (betas * (1 - betas))[:, :, None]).transpose(1, 0, 2)
    slopes[:, 0], slopes[:, 1] = (by_a + by_b) / np.maximum(beta * (1 - beta), 1e-300), (by_a - by_b) / 2
    return p, slopes


# The same model again, in which one number says how much was noticed in a session.
BINOMIAL_BY_ODDS = ChoiceModel(
    "binomial",
    (
        replace(BETAS[0], name="beta", per_total=True),
        Parameter("asymmetry", -6.0, 6.0, (-1.0, 1.0), neutral=0.0, prior_sd=2.0),
        TIES,
    ),
    _curve_by_odds,
    BINOMIAL.title,
)


def normal_approximation(beta_a: float, beta_b: float, n_a: ArrayLike, n_b: ArrayLike) -> Floats:
    """Φ(z), with z from Eq. 3. Equal βs give its symmetric form, Eq. 9."""
    a, b = beta_a * np.asarray(n_a), beta_b * np.asarray(n_b)
    return ndtr((a - b) / np.sqrt(np.maximum(a * (1 - beta_a) + b * (1 - beta_b), 1e-300)))


def sigma_from_beta(beta: float, total: int) -> float:
    """Eq. 4: the SD of the cumulative normal over the proportion of A."""
    return float(np.sqrt((1 - beta) / (4 * total * beta)))


def beta_from_sigma(sigma: float, total: int) -> float:
    """Eq. 4, solved for β."""
    return 1 / (1 + 4 * total * sigma**2)


@warm_up
def _warm_up() -> None:
    BINOMIAL.p_a([0.5, 0.5], 2, 1)
