"""A fixed standard against probes: recognising that design, and each observer's point of equality in it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.ratio import POINT_OF_EQUALITY
from dotlab.models.statistics.intervals import Interval

_FEWEST_PROBES = 3


def standard_side(choices: Choices) -> str | None:
    """The side, a or b, that holds one number, or a few, each of which meets several numbers on the other."""
    for side, own, other in (("b", choices.n_b, choices.n_a), ("a", choices.n_a, choices.n_b)):
        standards, probes = np.unique(own, return_counts=True)
        if standards[0] > 0 and probes.min() >= _FEWEST_PROBES and 2 * len(standards) < len(np.unique(other)):
            return side
    return None


def against_standards(choices: Choices, side: str) -> dict[int, Choices]:
    """The answers for each standard on that side, turned so that A is the probe."""
    probe, standard, chose = choices.n_a, choices.n_b, choices.chose_a
    if side == "a":
        probe, standard, chose = standard, probe, choices.trials - chose
    return {
        int(number): Choices(*(column[standard == number] for column in (probe, standard, choices.trials, chose)))
        for number in np.unique(standard)
    }


def fit_equality(
    people: Sequence[Choices], profiled: Collection[str] | None = None, model: ChoiceModel = POINT_OF_EQUALITY
) -> list[ChoiceFit]:
    """Each observer has one standard, as B. The fits give `pse` in elements too."""
    fits = []
    for choices, fit in zip(people, fit_each(model, people, profiled), strict=True):
        pse = Interval(*(int(choices.n_b[0]) * end for end in vars(fit.parameters["pse_ratio"]).values()))
        at_bound = ("pse", *fit.at_bound) if "pse_ratio" in fit.at_bound else fit.at_bound
        fits.append(replace(fit, parameters={"pse": pse} | fit.parameters, at_bound=at_bound))
    return fits
