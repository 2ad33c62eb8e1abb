"""Simulated observers who judge proportions. The models are imported only when needed, to keep start-up short."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from dotlab.errors import suggestion
from dotlab.models.arrays import Floats
from dotlab.settings import Code, DotCount, NonNegative, Number, Settings, without_nulls
from dotlab.stimuli.recipes import Attribute

if TYPE_CHECKING:
    from dotlab.models.choice.model import ChoiceModel

Probability = Annotated[NonNegative, Field(le=1)]
Betas = Annotated[
    dict[DotCount, tuple[Annotated[Probability, Field(gt=0)], Probability]], without_nulls, Field(min_length=1)
]


class ProportionObserver(Settings):
    """`values` sets the model's parameters by name. The precision otherwise follows from `betas`.

    So does the difference between the two kinds, but only while `values` is empty.
    """

    model: Code[str]
    lapse: Probability
    betas: dict[Attribute, Betas]
    values: Annotated[dict[Code[str], Number], without_nulls] = {}
    bias: Annotated[Number, Field(ge=-4, le=4)] = 0.0
    lapse_to_a: Probability = 0.5

    @model_validator(mode="after")
    def _is_a_model(self) -> Self:
        if self.model == "binomial" and not self.values:
            return self
        from dotlab.models.choice.registry import choice_models

        if self.model not in choice_models():
            raise ValueError(f"there is no model {self.model}. {suggestion(self.model, choice_models())}")
        known = {one.name: one for one in self.choice_model.parameters if one.name != "bias"}
        for name, value in self.values.items():
            if name not in known:
                raise ValueError(f"values holds {name}, but the model {self.model} takes {', '.join(known)}")
            if not known[name].low <= value <= known[name].high + 1e-6:
                raise ValueError(f"values.{name} must lie between {known[name].low:g} and {known[name].high:.4g}")
        return self

    @property
    def choice_model(self) -> ChoiceModel:
        from dotlab.models.choice.registry import choice_models

        return choice_models()[self.model].with_bias()

    def betas_at(self, attribute: str, total: float) -> Floats:
        """Between the totals that are listed, and level beyond them."""
        totals, pairs = zip(*sorted(self.betas[attribute].items()), strict=True)
        return np.array([np.interp(total, totals, side) for side in zip(*pairs, strict=True)])

    def parameters(self, attribute: str, totals: Sequence[int]) -> dict[str, float]:
        """In a session that shows these totals.

        The Gaussian model gives each element the binomial one's mean and variance. Any other model has one law for
        all totals, and is as accurate as the binomial one at the smallest total in `betas`.
        """
        a, b = self.betas_at(attribute, float(np.mean(totals))).tolist()
        if self.model == "binomial":
            odds_a, odds_b = (max(beta, 1e-9) / max(1 - beta, 1e-9) for beta in (a, b))
            odds = math.sqrt(odds_a * odds_b)
            implied = {"beta": odds / (1 + odds), "asymmetry": math.log(odds_a / odds_b), "ties": 0.5}
        elif self.model == "gaussian":
            of_a, of_b = a * (1 - a), b * (1 - b)
            imbalance = (of_a - of_b) / (of_a + of_b) if of_a + of_b else 0.0
            implied = {"variance": (of_a + of_b) / (2 * a**2), "mu_b": b / a, "imbalance": imbalance}
        else:
            total = max(min(self.betas[attribute]), 5)
            implied = _as_accurate(self.choice_model.name, total, float(self.betas_at(attribute, total).mean()))
        if self.values:
            implied |= {one.name: one.neutral for one in self.choice_model.parameters if one.neutral is not None}
        return implied | self.values | {"bias": self.bias}

    def chances(
        self, attribute: str, totals: Sequence[int], n_a: ArrayLike, n_b: ArrayLike, scales: Floats | None = None
    ) -> Floats:
        """P(answer A) at these levels, in a session that shows these totals.

        With `scales`, a row for each of several observers, whose main parameters are so many times these.
        """
        model, named = self.choice_model, self.parameters(attribute, totals)
        values = np.array([named[name] for name in model.names])
        if scales is not None:
            main = [parameter.neutral is None for parameter in model.parameters]
            values = (values * np.where(main, scales[:, None], 1)).clip(model.low, model.high)
        return self.lapse * self.lapse_to_a + (1 - self.lapse) * model.p_a(values, n_a, n_b)


@cache
def _as_accurate(name: str, total: int, beta: float) -> dict[str, float]:
    from dotlab.models.choice.designs import like_the_binomial
    from dotlab.models.choice.registry import choice_models

    return like_the_binomial(choice_models()[name], total, beta)
