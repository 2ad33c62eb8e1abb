"""Simulated observers who estimate number. The models are imported late, to keep a person's start-up short."""

from typing import TYPE_CHECKING

import numpy as np

from dotlab.experiments.observers.groups import GroupsObserver, count_groups
from dotlab.settings import NonNegative, Number, Positive
from dotlab.stimuli.elements import Array
from dotlab.stimuli.sets import StimulusSet

if TYPE_CHECKING:
    from dotlab.models.estimation.power_law import PowerLaw


class NumberObserver(GroupsObserver):
    """It is also a GroupsObserver because the task `number` is like `groups`, and so has its observer's settings."""

    alpha: Positive
    beta: Number
    cv: NonNegative
    effect: Number = 0.0

    @property
    def law(self) -> "PowerLaw":
        from dotlab.models.estimation.power_law import PowerLaw

        return PowerLaw(self.alpha, self.beta, self.cv)

    def answer(
        self, array: Array, stimuli: StimulusSet, limits: tuple[float, float], rng: np.random.Generator
    ) -> float:
        from dotlab.models.estimation.clustering import simulate_estimates

        peers = [array, *(other for other in stimuli.main if len(other) == len(array) and other is not array)]
        n = np.full(len(peers), len(array), dtype=float)
        index = n / [count_groups(peer, self.window_deg) for peer in peers]
        return float(np.clip(simulate_estimates(self.law, self.effect, n, index, rng)[0], *limits))
