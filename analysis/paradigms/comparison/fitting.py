"""What this paradigm adds to every choice model and its fit: shifts, a lapse rate, and intervals for few trials."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from dotlab.models.arrays import Floats
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter, density
from dotlab.models.statistics.intervals import Interval

# Beta(1, this). Few pairs are easy enough to pin lapses down, so a firmer prior would pass them off as noise.
# A weaker one would now and then take a shallow curve for a steep one with many lapses.
LAPSE_PRIOR = 8.0
# So wide that it only settles the shift of a grouping that someone never saw.
_SHIFT = Parameter("", -8.0, 8.0, (-1.0, 1.0), neutral=0.0, prior_sd=10.0)


def with_shifts(model: ChoiceModel, names: Sequence[str]) -> ChoiceModel:
    """P = Φ(Φ⁻¹(p) + Σ shift·cue), with a parameter for each named cue."""
    own = len(model.parameters)

    def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
        p, slopes = model.curve(np.ascontiguousarray(values[:, :own]), displays)
        x = np.array([displays.cues[name] for name in names])
        z, shift = ndtri(p.clip(1e-14, 1 - 1e-14)), values[:, own:] @ x
        stretch = np.exp((-shift * (z + shift / 2)).clip(max=30))
        return ndtr(z + shift), np.concatenate([stretch[:, None] * slopes, density(z + shift)[:, None] * x], axis=1)

    added = (replace(_SHIFT, name=name) for name in names)
    return replace(model, parameters=(*model.parameters, *added), curve=curve) if names else model


def lapsing(model: ChoiceModel) -> ChoiceModel:
    """With a lapse rate, under this paradigm's prior."""
    *own, lapse = (model := model.with_lapse()).parameters
    return replace(model, parameters=(*own, replace(lapse, prior_b=LAPSE_PRIOR)))


def among(reported: Collection[str], profiled: Collection[str] | None) -> list[str]:
    return [name for name in reported if profiled is None or name in profiled]


def fit_people(model: ChoiceModel, people: Sequence[Choices], profiled: Collection[str]) -> list[ChoiceFit]:
    """`model` has its lapse rate already."""
    return [_widened(model, one, fit) for one, fit in zip(people, fit_each(model, people, profiled), strict=True)]


def _widened(model: ChoiceModel, choices: Choices, fit: ChoiceFit) -> ChoiceFit:
    """Profile intervals are a little short when few trials are hard enough to inform each parameter.

    As in Bartlett's correction, the remedy shrinks with the trials. Its size is a rule that simulation bears out.
    """
    p = np.array(fit.p_a)
    informative = float(choices.trials @ (4 * p * (1 - p)))
    factor, intervals = np.sqrt(1 + 2 * len(model.names) / max(informative, 10)), {}
    for parameter, own in zip(model.parameters, fit.parameters.values(), strict=True):
        ends = own.estimate + factor * (np.array([own.low, own.high]) - own.estimate)
        intervals[parameter.name] = Interval(own.estimate, *ends.clip(parameter.low, parameter.high).tolist())
    return replace(fit, parameters=intervals)
