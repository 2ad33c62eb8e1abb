"""Simulated observers who estimate number. The models are imported late, to keep a person's start-up short."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from dotlab.experiments.observers.groups import GroupsObserver
from dotlab.models.arrays import Floats
from dotlab.settings import Code, NonNegative, Number, Positive, Settings, folded, without_nulls
from dotlab.stimuli.elements import Array
from dotlab.stimuli.sets import StimulusSet

Cue = Literal[
    "hull_area_deg2", "alpha_area_deg2", "density_per_deg2", "nearest_neighbour_deg", "occupancy_deg2",
    "total_area_deg2", "total_perimeter_deg",
]  # fmt: skip


class NumberObserver(Settings):
    """Estimates alpha × n^beta, times each cue to its power, with the cue taken relative to others of that number.

    `effect` is the power of the clustering index, and `cues` are its rivals. A `lapse` is a click anywhere.
    """

    alpha: Positive
    beta: Number
    cv: NonNegative
    effect: Number = 0.0
    window_deg: Positive = 4.0
    cues: Annotated[dict[Code[Cue], Number], without_nulls] = {}
    occupancy_radius_deg: Positive = 1.5
    lapse: Annotated[NonNegative, Field(le=1)] = 0.0
    lognormal: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_what_counts_groups(cls, values: Any) -> Any:
        """A task that is `like: groups` inherits the settings of an observer who counts groups."""
        if not isinstance(values, dict):
            return values
        foreign = GroupsObserver.model_fields.keys() - cls.model_fields.keys()
        return {key: value for key, value in values.items() if folded(key) not in foreign}

    def answer(
        self, array: Array, stimuli: StimulusSet, limits: tuple[float, float], rng: np.random.Generator
    ) -> float:
        peers = [array, *(other for other in stimuli.by_number.get(len(array), ()) if other is not array)]
        sway = self.effect * self.relative("clustering_index", peers) + self.rival_sway(peers)
        return float(self.answers(np.full(len(peers), float(len(array))), sway, limits, rng)[0])

    def answers(self, n_dots: Floats, sway: Floats, limits: tuple[float, float], rng: np.random.Generator) -> Floats:
        """`sway` is the log of the factor by which the cues change each estimate."""
        z, log_sd = rng.standard_normal(len(n_dots)), np.sqrt(np.log1p(self.cv**2))
        noise = np.exp(log_sd * z - log_sd**2 / 2) if self.lognormal else 1 + self.cv * z
        response = self.alpha * n_dots**self.beta * noise * np.exp(sway)
        if self.lapse:
            response = np.where(rng.random(len(z)) < self.lapse, rng.uniform(*limits, len(z)), response)
        return response.clip(*limits)

    def rival_sway(self, arrays: Sequence[Array]) -> Floats:
        return sum((power * self.relative(cue, arrays) for cue, power in self.cues.items()), np.zeros(len(arrays)))

    def relative(self, feature: str, arrays: Sequence[Array]) -> Floats:
        """The log feature about its mean for each number; 0 where an array has none, as two dots have no hull."""
        from dotlab.models.statistics.units import centred

        logs = np.array([_log_feature(array, feature, self.window_deg, self.occupancy_radius_deg) for array in arrays])
        known, relative = np.isfinite(logs), np.zeros(len(arrays))
        relative[known] = centred(logs[known], np.array([len(array) for array in arrays])[known])
        return relative


@lru_cache(maxsize=100_000)
def _log_feature(array: Array, feature: str, window_deg: float, occupancy_radius_deg: float) -> float:
    from dotlab.stimuli.features import measure

    value = measure(array, window_deg, occupancy_radius_deg, [feature])[feature]
    return float(np.log(value)) if value > 0 else np.nan
