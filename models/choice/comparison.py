"""Which of a family of choice models explains the answers. Each observer has their own parameters in each model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import chdtrc, ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.blocks import blocks_in, fit_across_totals
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.goodness import deviance_p_value, deviances, expected_deviance, fitted_directions
from dotlab.models.choice.model import ChoiceModel, Displays
from dotlab.models.choice.search import standardised
from dotlab.models.statistics.testing import ALPHA

POOR_FIT = 0.01
SESSION_SD = 0.2  # by this share, the parameter of a law may vary between one person's sessions
_BINS_IN_A_BLOCK = 10_000
_MARGIN = 0.5  # of deviance for each observer, since bounds make the count of parameters only nearly right


@dataclass(frozen=True)
class Evidence:
    """What the comparison needs of each fit. Every field is indexed [observer, model, …].

    Where totals were shown in separate sessions, anyone is a little better in some than in others, and that must not
    count against a law. So `deviance` and its moments come from fits in which each session has its own precision and
    bias. The fields from `whole_deviance` on come from fits that hold each law across totals.

    `used` counts the parameters that a fit really used. `apart` is the variance that two models' different freedoms
    add to the difference of their deviances. `residual` and its variance count answers, in bins of like displays.
    `sway` is how those counts move with the log of a law's parameter, and `block` [observer, bin] their session.
    """

    deviance: Floats
    expected: Floats
    variance: Floats
    used: Floats
    apart: Floats
    whole_deviance: Floats
    whole_expected: Floats
    whole_used: Floats
    residual: Floats
    residual_variance: Floats
    sway: Floats
    block: Ints

    @property
    def aic(self) -> Floats:
        return self.whole_deviance + 2 * self.whole_used

    def __getitem__(self, observers: Ints) -> "Evidence":
        return Evidence(*(getattr(self, part.name)[observers] for part in fields(self)))


def weigh(models: Sequence[ChoiceModel], batches: Sequence[Choices]) -> Evidence:
    """Fit every model to every observer."""
    bins = np.unique(np.concatenate([_bins(batch.displays) for batch in batches]))
    parts = [_weigh(models, batch, bins) for batch in batches]
    return Evidence(*(np.concatenate([getattr(one, part.name) for one in parts]) for part in fields(Evidence)))


def _bins(displays: Displays) -> Ints:
    """Displays are alike if their totals, and their differences, are within about half of each other."""
    total, difference = displays.n_a + displays.n_b, displays.n_a - displays.n_b
    alike = 100 * np.rint(2 * np.log2(total)) + np.sign(difference) * np.rint(2 * np.log2(1 + abs(difference)))
    return (_BINS_IN_A_BLOCK * displays.cues.get("block", 0) + alike + 50).astype(int)


@dataclass(frozen=True)
class _Fit:
    p: Floats
    directions: Floats
    deviance: Floats
    expected: Floats
    variance: Floats
    used: Floats
    sway: Floats


def _laws(model: ChoiceModel) -> list[str]:
    return [one.name for one in model.parameters if one.neutral is None and not one.per_total]


def _fit(given: ChoiceModel, batch: Choices, apart: list[str]) -> _Fit:
    model, values = fit_across_totals(given, batch, apart)
    p, slopes, _ = standardised(model, batch, values)
    directions, deviance = fitted_directions(model, values, slopes), deviances(batch.trials, batch.chose_a, p)
    used = np.sum(directions**2, axis=(1, 2))
    by_log = np.einsum("rp,rpl->rl", values * np.isin(model.names, _laws(given)), slopes)
    sway = by_log * np.sqrt(batch.trials * p * (1 - p))
    return _Fit(p, directions, deviance.sum(axis=1), *expected_deviance(batch, p, directions), used, sway)


def _weigh(models: Sequence[ChoiceModel], batch: Choices, bins: Ints) -> Evidence:
    in_bin, several = (_bins(batch.displays)[:, None] == bins).astype(float), blocks_in(batch) > 1
    whole, free = [_fit(model, batch, ["bias"]) for model in models], []
    for model, fit in zip(models, whole, strict=True):
        free.append(_fit(model, batch, ["bias", *_laws(model)]) if _laws(model) and several else fit)
    # tr(H₁H₂) for each two hat matrices, from which the variance is 2·tr((H₁ − H₂)²).
    shared = np.array([[np.sum((i.directions @ j.directions.mT) ** 2, axis=(1, 2)) for i in free] for j in free]).T
    own = np.einsum("rmm->rm", shared)
    return Evidence(
        *np.array([(fit.deviance, fit.expected, fit.variance, fit.used) for fit in free]).transpose(1, 2, 0),
        2 * (own[:, :, None] + own[:, None] - 2 * shared),
        *np.array([(fit.deviance, fit.expected, fit.used) for fit in whole]).transpose(1, 2, 0),
        np.stack([(batch.chose_a - batch.trials * fit.p) @ in_bin for fit in whole], axis=1),
        np.stack([(batch.trials * fit.p * (1 - fit.p)) @ in_bin for fit in whole], axis=1),
        np.stack([fit.sway @ in_bin for fit in whole], axis=1) * float(several),
        np.tile(bins // _BINS_IN_A_BLOCK, (len(own), 1)),
    )


@dataclass(frozen=True)
class Standing:
    """A model's fit to a whole study. `lead` is its deviance advantage over the `rival` that it beats least surely.

    `lead_z` tests that lead, and `beaten_p_value` the surest lead of any rival over it. `fit_p_value` tests the summed
    deviance, and `pattern_p_value` whether the observers' residuals share a pattern.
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

    @property
    def lead_p_value(self) -> float:
        return float(ndtr(-self.lead_z))

    @property
    def fits(self) -> bool:
        """A model that leaves nothing to test is not shown to fit."""
        return self.fit_p_value >= POOR_FIT and self.pattern_p_value >= POOR_FIT

    @property
    def remains(self) -> bool:
        return not (self.fit_p_value < POOR_FIT or self.pattern_p_value < POOR_FIT or self.beaten_p_value < ALPHA)


def rank(names: Sequence[str], evidence: Evidence) -> list[Standing]:
    """The models, from the one with the surest lead over all its rivals.

    A model is charged for the parameters that it used beyond its rival's. Using fewer earns no more than the margin,
    so it never wins by thrift alone. Were the rival true, the lead would be about Normal(−Δ, 4Δ + V), where Δ says how
    far the models lie apart and V is `apart`. Δ is unknown, so z is taken at the Δ that makes such a lead most likely.
    """
    parts = evidence.deviance, evidence.expected, evidence.variance, evidence.used, evidence.apart
    deviance, expected, variance, used, apart = (part.sum(axis=0) for part in parts)
    # Answers that scatter more than the better model allows are worth fewer trials.
    scatter = np.maximum(deviance / np.maximum(expected, 1), 1)
    gain = (deviance - deviance[:, None]) / np.minimum(scatter, scatter[:, None])
    margin = _MARGIN * len(evidence.deviance)
    lead = gain - np.maximum(used[:, None] - used, -margin) - margin
    apart = np.maximum(apart, 1)
    z = np.where(lead > apart / 2, np.sqrt(np.abs(lead - apart / 4)), lead / np.sqrt(apart))
    itself = np.eye(len(names), dtype=bool)
    rivals, beaten = np.where(itself, np.inf, z).argmin(axis=1), ndtr(-np.where(itself, -np.inf, z).max(axis=0))
    whole = evidence.whole_deviance.sum(axis=0), evidence.whole_expected.sum(axis=0)
    table = np.column_stack([*whole, deviance_p_value(deviance, expected, variance), _pattern(evidence)]).tolist()
    standings = [
        Standing(names[i], *table[i], names[j], float(deviance[j] - deviance[i]), float(z[i, j]), float(beaten[i]))
        for i, j in enumerate(rivals)
    ]
    return sorted(standings, key=lambda one: -one.lead_z)


def _pattern(evidence: Evidence) -> Floats:
    """The chi-square test of the residuals, summed over observers."""
    summed, expected = evidence.residual.sum(axis=0), evidence.residual_variance.sum(axis=0)
    sway, block = evidence.sway.transpose(1, 0, 2), evidence.block[0]
    covariance = SESSION_SD**2 * (sway.mT @ sway) * (block[:, None] == block)
    # The 1 keeps a bin in which hardly any error is expected from counting as if its residual were normal.
    np.einsum("mbb->mb", covariance)[:] += expected + 1
    statistic = np.sum(summed * np.linalg.solve(covariance, summed[:, :, None])[:, :, 0], axis=1)
    bins = np.sum(expected > 0, axis=1)
    return chdtrc(np.maximum(bins - evidence.whole_used.mean(axis=0), bins / 3), statistic)
