"""Simulated observers who judge proportions."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from dotlab.models.arrays import Floats
from dotlab.settings import Code, DotCount, NonNegative, Settings
from dotlab.stimuli.recipes import Attribute

Probability = Annotated[NonNegative, Field(le=1)]


class ProportionObserver(Settings):
    model: Code[Literal["binomial", "gaussian"]]
    lapse: Probability
    betas: dict[Attribute, dict[DotCount, tuple[Annotated[Probability, Field(gt=0)], Probability]]]

    def betas_at(self, attribute: str, total: float) -> Floats:
        """Between the totals that are listed, and level beyond them."""
        totals, pairs = zip(*sorted(self.betas[attribute].items()), strict=True)
        return np.array([np.interp(total, totals, side) for side in zip(*pairs, strict=True)])

    def p_a(self, betas: Floats, n_a: ArrayLike, n_b: ArrayLike) -> Floats:
        """The models are imported here to keep start-up short."""
        from dotlab.models.choice.binomial import BINOMIAL
        from dotlab.models.choice.gaussian import GAUSSIAN

        if self.model == "binomial":
            return BINOMIAL.with_lapse().p_a([*betas, self.lapse], n_a, n_b)
        variances = betas * (1 - betas) / betas[0] ** 2
        return GAUSSIAN.with_lapse().p_a([betas[1] / betas[0], *variances, self.lapse], n_a, n_b)

    def chances(self, attribute: str, totals: Sequence[int], n_a: ArrayLike, n_b: ArrayLike) -> Floats:
        """P(answer A) at these levels, in a session that shows these totals."""
        return self.p_a(self.betas_at(attribute, float(np.mean(totals))), n_a, n_b)
