"""Fitting a family of choice models to each observer, and what their comparison needs of the fits."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.blocks import blocks_in, fit_across_totals
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.goodness import deviances, expected_deviance, fitted_directions, unexplained
from dotlab.models.choice.model import ChoiceModel, Displays
from dotlab.models.choice.search import standardised

_BINS_IN_A_BLOCK = 10_000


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

    def as_rows(self) -> Floats:
        """All the numbers of each observer, to be stored."""
        return np.hstack([getattr(self, part.name).reshape(len(self.block), -1) for part in fields(self)])

    @classmethod
    def from_rows(cls, rows: Floats, models: int, bins: int) -> Evidence:
        by_bin = dict.fromkeys(("residual", "residual_variance", "sway"), (models, bins))
        shapes = {part.name: (models,) for part in fields(cls)} | by_bin | {"apart": (models, models), "block": (bins,)}
        parts = np.split(rows, np.cumsum([np.prod(shape) for shape in shapes.values()])[:-1], axis=1)
        named = {name: part.reshape(len(rows), *shapes[name]) for name, part in zip(shapes, parts, strict=True)}
        return cls(block=named.pop("block").astype(np.int64), **named)

    def __getitem__(self, observers: Ints) -> Evidence:
        return Evidence(*(getattr(self, part.name)[observers] for part in fields(self)))


def bins_of(answers: Sequence[Choices]) -> Ints:
    return np.unique(np.concatenate([_bins(one.displays) for one in answers]))


def weigh(models: Sequence[ChoiceModel], batches: Sequence[Choices], bins: Ints | None = None) -> Evidence:
    """Fit every model to every observer. Observers who are weighed apart need the `bins` of the whole study."""
    bins = bins_of(batches) if bins is None else bins
    parts = [_weigh(models, batch, bins) for batch in batches]
    return Evidence(*(np.concatenate([getattr(one, part.name) for one in parts]) for part in fields(Evidence)))


def _bins(displays: Displays) -> Ints:
    """Displays are alike if their totals, and their differences, are within about half of each other."""
    total, difference = displays.n_a + displays.n_b, displays.n_a - displays.n_b
    alike = 100 * np.rint(2 * np.log2(total)) + np.sign(difference) * np.rint(2 * np.log2(1 + abs(difference)))
    return (_BINS_IN_A_BLOCK * displays.cues.get("block", 0) + alike + 50).astype(int)


@dataclass(frozen=True)
class _Fit:
    directions: Floats
    deviance: Floats
    expected: Floats
    variance: Floats
    used: Floats
    by_level: Floats  # the residual, its variance and the sway


def _laws(model: ChoiceModel) -> list[str]:
    return [one.name for one in model.parameters if one.neutral is None and not one.per_total]


def _fit(given: ChoiceModel, batch: Choices, apart: list[str]) -> _Fit:
    model, values = fit_across_totals(given, batch, apart)
    p, slopes, residuals = standardised(model, batch, values)
    directions, deviance = fitted_directions(model, values, slopes), deviances(batch.trials, batch.chose_a, p)
    used = np.sum(directions**2, axis=(1, 2))
    by_log = np.einsum("rp,rpl->rl", values * np.isin(model.names, _laws(given)), slopes)
    # Bounds and priors leave a little misfit that is alike in everyone, and a large study would find it.
    sd = np.sqrt(batch.trials * p * (1 - p))
    by_level = sd * np.array([unexplained(residuals, slopes), sd, by_log * (blocks_in(batch) > 1)])
    return _Fit(directions, deviance.sum(axis=1), *expected_deviance(batch, p, directions), used, by_level)


def _weigh(models: Sequence[ChoiceModel], batch: Choices, bins: Ints) -> Evidence:
    in_bin, several = (_bins(batch.displays)[:, None] == bins).astype(float), blocks_in(batch) > 1
    whole, free = [_fit(model, batch, ["bias"]) for model in models], []
    for model, fit in zip(models, whole, strict=True):
        free.append(_fit(model, batch, ["bias", *_laws(model)]) if _laws(model) and several else fit)
    # tr(H₁H₂) for each two hat matrices, from which the variance is 2·tr((H₁ − H₂)²).
    shared = np.array([[np.sum((i.directions @ j.directions.mT) ** 2, axis=(1, 2)) for i in free] for j in free]).T
    own = np.einsum("rmm->rm", shared)
    parts: list[Any] = [
        *np.array([(fit.deviance, fit.expected, fit.variance, fit.used) for fit in free]).transpose(1, 2, 0),
        2 * (own[:, :, None] + own[:, None] - 2 * shared),
        *np.array([(fit.deviance, fit.expected, fit.used) for fit in whole]).transpose(1, 2, 0),
        *np.stack([fit.by_level @ in_bin for fit in whole], axis=2),
        np.tile(bins // _BINS_IN_A_BLOCK, (len(own), 1)),
    ]
    return Evidence(*parts)
