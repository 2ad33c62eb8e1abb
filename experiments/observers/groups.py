"""Simulated observers who count groups. The models are imported late, to keep a person's start-up short."""

from functools import lru_cache

import numpy as np

from dotlab.settings import NonNegative, Positive, Settings
from dotlab.stimuli.elements import Array
from dotlab.stimuli.sets import StimulusSet


class GroupsObserver(Settings):
    window_deg: Positive
    noise: NonNegative

    def answer(
        self, array: Array, stimuli: StimulusSet, limits: tuple[float, float], rng: np.random.Generator
    ) -> float:
        from dotlab.models.estimation.group_counts import simulate_counts

        return float(np.clip(simulate_counts(count_groups(array, self.window_deg), self.noise, rng), *limits))


@lru_cache(maxsize=100_000)
def count_groups(array: Array, window_deg: float) -> int:
    from dotlab.models.geometry.window.search import group_dots

    return group_dots(array.xy, window_deg).n_groups
