"""Simulated observers who compare two arrays. The models are imported late, to keep a person's start-up short."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from dotlab.errors import InputError, suggestion
from dotlab.models.arrays import Floats
from dotlab.settings import Code, NonNegative, Number, Positive, Settings
from dotlab.stimuli.elements import Array
from dotlab.stimuli.pairs.pair import Pair, cue_ratios


class ComparisonObserver(Settings):
    """Its model takes the settings that are named as its parameters. Another model's go in `parameters`.

    Total area is √(n·Size), so `cues` with equal weights for number and size follows area alone.
    """

    model: Code[str] = "weber"
    w: Positive = 0.18
    number: Number = 2.8
    size: Number = 0.0
    spacing: Number = 0.0
    bias: Number = 0.0
    lapse: Annotated[NonNegative, Field(le=1)] = 0.02
    parameters: dict[Code[str], Number] = {}
    joined_loss: Annotated[Number, Field(lt=2)] = 0.0  # how many dots fewer each joined pair looks
    clustering_effect: Number = 0.0  # the exponent of the clustering index in the number that it sees
    window_deg: Positive = 4.0

    def p_a(self, pairs: Sequence[Pair]) -> Floats:
        from dotlab.models.choice.model import Displays
        from dotlab.models.choice.registry import choice_models

        models = choice_models("comparison")
        if self.model not in models:
            raise InputError(f"observer.model: there is no model {self.model}. {suggestion(self.model, models)}")
        model, given = models[self.model].with_bias().with_lapse(), self.model_dump() | self.parameters
        if missing := [name for name in model.names if name not in given]:
            raise InputError(f"observer.parameters needs {', '.join(missing)} for the model {self.model}.")
        seen: Any = np.array([[self._seen(pair.a), self._seen(pair.b)] for pair in pairs])
        displays = Displays(seen[:, 0], seen[:, 1], cue_ratios(pairs))
        return model.curve(np.array([[given[name] for name in model.names]], dtype=float), displays)[0][0]

    def watching(self, pairs: Sequence[Pair]) -> Callable[[int, np.random.Generator], str]:
        """Its answer to the pair at an index. Nothing is worked out until it is first asked."""
        chances = cache(lambda: self.p_a(pairs))
        return lambda index, rng: "a" if rng.random() < chances()[index] else "b"

    def _seen(self, array: Array) -> float:
        seen: float = len(array)
        if self.joined_loss:
            seen -= self.joined_loss * array.n_joined_pairs
        if self.clustering_effect:
            # The index of uniform arrays rises about as √n, which is no part of the effect.
            seen *= (_index(array, self.window_deg) / np.sqrt(len(array))) ** self.clustering_effect
        return seen


def _index(array: Array, window_deg: float) -> float:
    from dotlab.experiments.observers.groups import count_groups

    return len(array) / count_groups(array, window_deg)
