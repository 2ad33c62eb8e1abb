"""Which of a family of choice models explains the answers. Each observer has their own parameters in each model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, chdtrc, ndtr

from dotlab.models.arrays import Floats
from dotlab.models.choice.evidence import Evidence
from dotlab.models.choice.goodness import deviance_p_value
from dotlab.models.statistics.testing import ALPHA

POOR_FIT = 0.01
SESSION_SD = 0.2  # by this share, the parameter of a law may vary between one person's sessions
_FITTING_BIAS = 0.15  # in standard errors: what even a true model may leave alike in everyone, near certainty
_MARGIN = 0.5  # of deviance for each observer, since bounds make the count of parameters only nearly right
_ALTERNATIVE_MARGIN = 0.2  # smaller, as the rivals have already been beaten with the full one
_DISSENT, _DISSENT_RATE = 6.0, 0.02  # a rival leads a true model by this much AIC in at most this share of observers


@dataclass(frozen=True)
class Standing:
    """A model's fit to a whole study. `lead` is its charged advantage over the `rival` that it beats least surely.

    `lead_z` tests that lead, and `beaten_p_value` the surest lead of any rival over it. `fit_p_value` tests the summed
    deviance, and `pattern_p_value` whether the observers' residuals share a pattern. `lookalike` is the place, among
    the alternatives, of the one that it beats least surely, or None if it beats them all. `divided` says that
    some rival fits clearly better in more observers than chance allows.
    """

    model: str
    deviance: float
    expected_deviance: float
    fit_p_value: float
    pattern_p_value: float
    rival: str
    lead: float
    lead_z: float
    beaten_p_value: float
    lookalike: int | None = None
    divided: bool = False

    @property
    def lead_p_value(self) -> float:
        return float(ndtr(-self.lead_z))

    @property
    def fits(self) -> bool:
        """A model that leaves nothing to test is not shown to fit."""
        return self.fit_p_value >= POOR_FIT and self.pattern_p_value >= POOR_FIT

    @property
    def can_be_named(self) -> bool:
        """Provided that its lead over the rivals is sure enough."""
        return self.fits and self.lookalike is None and not self.divided

    @property
    def remains(self) -> bool:
        return not (self.fit_p_value < POOR_FIT or self.pattern_p_value < POOR_FIT or self.beaten_p_value < ALPHA)


def rank(names: Sequence[str], evidence: Evidence) -> list[Standing]:
    """The models, from the one with the surest lead over all its rivals.

    Any further models in the `evidence`, after those with `names`, are alternatives that can only hold a winner back.
    """
    (lead, z), count = leads(evidence, len(names)), len(names)
    parts = evidence.deviance, evidence.expected, evidence.variance, evidence.whole_deviance, evidence.whole_expected
    deviance, expected, variance, whole, whole_expected = (part.sum(axis=0) for part in parts)
    among = np.where(np.eye(count, dtype=bool), -np.inf, z[:, :count])
    rivals, beaten = z[:, :count].argmin(axis=1), ndtr(-among.max(axis=0))
    fit_p_values, pattern_p_values = deviance_p_value(deviance, expected, variance), _pattern(evidence)
    divided = _divided(evidence, count)
    standings = [
        Standing(
            names[i],
            float(whole[i]),
            float(whole_expected[i]),
            float(fit_p_values[i]),
            float(pattern_p_values[i]),
            names[j],
            float(lead[i, j]),
            float(z[i, j]),
            float(beaten[i]),
            int(z[i, count:].argmin()) if np.any(ndtr(-z[i, count:]) >= ALPHA) else None,
            bool(divided[i]),
        )
        for i, j in enumerate(rivals)
    ]
    return sorted(standings, key=lambda one: -one.lead_z)


def leads(evidence: Evidence, rivals: int) -> tuple[Floats, Floats]:
    """The lead of each of the first so many models over every other, and its z, which over itself is infinite.

    A model is charged for the parameters that it used beyond its rival's. Using fewer earns no more than the margin,
    so it never wins by thrift alone. Were the rival true, the lead would be about Normal(−Δ, 4Δ + V), where Δ says how
    far the models lie apart and V is `apart`. Δ is unknown, so z is taken at the Δ that makes such a lead most likely.
    """
    parts = evidence.deviance, evidence.expected, evidence.used, evidence.apart
    deviance, expected, used, apart = (part.sum(axis=0) for part in parts)
    # A law has to win as a law, with one value for all totals, although it is not held to that when it is the rival.
    whole, whole_used = evidence.whole_deviance.sum(axis=0), evidence.whole_used.sum(axis=0)
    # Answers that scatter more than the better model allows are worth fewer trials.
    scatter = np.maximum(deviance / np.maximum(expected, 1), 1)
    gain = (deviance - whole[:, None]) / np.minimum(scatter, scatter[:, None])
    margin = np.where(np.arange(len(deviance)) < rivals, _MARGIN, _ALTERNATIVE_MARGIN) * len(evidence.deviance)
    lead = gain - np.maximum(whole_used[:, None] - used, -margin) - margin
    apart = np.maximum(apart, 1)
    z = np.where(lead > apart / 2, np.sqrt(np.abs(lead - apart / 4)), lead / np.sqrt(apart))
    np.fill_diagonal(z, np.inf)
    return lead[:rivals], z[:rivals]


def _divided(evidence: Evidence, rivals: int) -> Floats:
    """People who follow different models can leave one of those ahead in the sum."""
    aic = (evidence.deviance + 2 * evidence.used)[:, :rivals]
    dissenters = np.sum(aic - aic.min(axis=1, keepdims=True) > _DISSENT, axis=0)
    return bdtrc(dissenters - 1, len(aic), _DISSENT_RATE) < ALPHA


def _pattern(evidence: Evidence) -> Floats:
    """The chi-square test of the residuals, summed over observers."""
    summed, expected = evidence.residual.sum(axis=0), evidence.residual_variance.sum(axis=0)
    sway, block = evidence.sway.transpose(1, 0, 2), evidence.block[0]
    covariance = SESSION_SD**2 * (sway.mT @ sway) * (block[:, None] == block)
    # The 1 keeps a bin in which hardly any error is expected from counting as if its residual were normal.
    np.einsum("mbb->mb", covariance)[:] += expected * (1 + len(evidence.residual) * _FITTING_BIAS**2) + 1
    statistic = np.sum(summed * np.linalg.solve(covariance, summed[:, :, None])[:, :, 0], axis=1)
    bins = np.sum(expected > 0, axis=1)
    return chdtrc(np.maximum(bins - evidence.whole_used.mean(axis=0), bins / 3), statistic)
