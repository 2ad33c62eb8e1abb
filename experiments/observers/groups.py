"""Simulated observers who count groups. The models are imported late, to keep a person's start-up short."""

from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator

from dotlab.errors import suggestion
from dotlab.models.arrays import Floats
from dotlab.settings import Code, NonNegative, Positive, Settings, in_milliseconds, without_nulls
from dotlab.stimuli.elements import Array
from dotlab.stimuli.sets import StimulusSet

LogSd = Annotated[NonNegative, Field(le=2)]
Duration = Annotated[Positive, in_milliseconds]


class GroupsObserver(Settings):
    """Reports `gain` times the count that `model` gives, with log-normal `noise`.

    `window_deg` is the scale of every model but CODE, which has `threshold`. `participant_sd` and `trial_sd` are SDs
    of the log scale. A duration that a `_by_duration_ms` setting names has that value in place of the usual one.
    """

    window_deg: Positive
    noise: NonNegative
    model: Code[str] = "window"
    threshold: Positive = 1.0
    gain: Positive = 1.0
    participant_sd: LogSd = 0.0
    trial_sd: LogSd = 0.0
    gain_by_duration_ms: Annotated[dict[Duration, Positive], without_nulls] = {}
    window_by_duration_ms: Annotated[dict[Duration, Positive], without_nulls] = {}
    noise_by_duration_ms: Annotated[dict[Duration, NonNegative], without_nulls] = {}

    @field_validator("model")
    @classmethod
    def _known_model(cls, name: str) -> str:
        if name == "window":
            return name
        from dotlab.models.geometry.rules import COUNT_ONLY, CUES, RULES

        if name not in (known := [*RULES, *CUES, COUNT_ONLY]):
            raise ValueError(f"there is no such model. {suggestion(name, known)}")
        return name

    @property
    def durations_ms(self) -> set[float]:
        """Those that have a value of their own."""
        return {*self.gain_by_duration_ms, *self.window_by_duration_ms, *self.noise_by_duration_ms}

    @property
    def scale(self) -> float:
        from dotlab.models.geometry.rules import RULES

        return 1 / self.threshold if self.model in RULES and RULES[self.model].inverse else self.window_deg

    def for_participant(self, rng: np.random.Generator) -> Self:
        """One person, whose scale is their own at every duration."""
        if not self.participant_sd:
            return self
        factor = float(rng.lognormal(0, self.participant_sd))
        own = {
            "window_deg": self.window_deg * factor,
            "threshold": self.threshold / factor,
            "window_by_duration_ms": {ms: deg * factor for ms, deg in self.window_by_duration_ms.items()},
            "participant_sd": 0.0,
        }
        return self.model_copy(update=own)

    def at_duration(self, duration_ms: float) -> Self:
        if duration_ms not in self.durations_ms:
            return self
        own = {
            "gain": self.gain_by_duration_ms.get(duration_ms, self.gain),
            "window_deg": self.window_by_duration_ms.get(duration_ms, self.window_deg),
            "noise": self.noise_by_duration_ms.get(duration_ms, self.noise),
        }
        return self.model_copy(update=own)

    def scales(self, trials: int, rng: np.random.Generator) -> Floats:
        return self.scale * (rng.lognormal(0, self.trial_sd, trials) if self.trial_sd else np.ones(trials))

    def report(self, counts: Floats, limits: tuple[float, float], rng: np.random.Generator) -> Floats:
        return np.clip(self.gain * counts * np.exp(self.noise * rng.standard_normal(len(counts))), *limits)

    def answer(
        self, array: Array, stimuli: StimulusSet, limits: tuple[float, float], rng: np.random.Generator
    ) -> float:
        from dotlab.models.geometry.rules import counts_by

        scales = self.scales(1, rng)
        # The count at one window takes a tenth of the time of the whole curve.
        counts = [count_groups(array, scales[0])] if self.model == "window" else counts_by(self.model, array.xy, scales)
        return float(self.report(np.asarray(counts, dtype=float), limits, rng)[0])


@lru_cache(maxsize=100_000)
def count_groups(array: Array, window_deg: float) -> int:
    from dotlab.models.geometry.window.search import group_dots

    return group_dots(array.xy, window_deg).n_groups
