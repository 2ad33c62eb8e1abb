"""Im et al.: a masked dot array, then a click on a number line for its groups (Exp. 1) or dots (Exp. 2, 3)."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from experiments.responses import NumberLine
from experiments.tasks.task import Condition, Task, TaskSettings, Trial, recipe_of_kind
from stimuli.elements import Array
from stimuli.errors import InputError
from stimuli.recipes import Recipe
from stimuli.sets import StimulusSet
from stimuli.settings import Code, NonNegative, Number, Positive, Range, Settings, Whole, in_milliseconds

if TYPE_CHECKING:
    from models.power_law import PowerLaw


class Observer(Settings):
    window_deg: Positive
    noise: NonNegative
    alpha: Positive | None = None
    beta: Number | None = None
    cv: NonNegative | None = None
    effect: Number = 0.0


class Estimation(TaskSettings):
    asks: Code[Literal["groups", "number"]]
    stimuli: Code[str]
    durations_ms: Annotated[list[Positive], Field(min_length=1)]
    mask_ms: NonNegative
    feedback_ms: Annotated[NonNegative, in_milliseconds]
    line: Range[Annotated[Whole, Field(le=2000)]]
    instructions: str
    question: str
    observer: Observer

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.line[0] == self.line[1]:
            raise ValueError("line needs two different ends")
        if self.asks == "groups" and self.feedback_ms:
            raise ValueError("feedback_ms must be 0, since no number of groups is the true one")
        if self.asks == "number" and None in (self.observer.alpha, self.observer.beta, self.observer.cv):
            raise ValueError("observer needs alpha, beta and cv")
        return self

    def set_name(self, condition: Condition) -> str:
        return self.stimuli

    def check_sets(self, recipes: Mapping[str, Recipe]) -> None:
        recipe_of_kind(recipes, self.stimuli, "dots")

    def exposures_ms(self) -> list[float]:
        return sorted({*self.durations_ms, self.mask_ms} - {0})

    def describe(self, stimuli: StimulusSet, condition: Condition, swap_keys: bool, rng: np.random.Generator) -> Task:
        for array in stimuli.main + stimuli.practice:
            if self.asks == "number" and not self.line[0] <= len(array) <= self.line[1]:
                raise InputError(f"Array {array.name} has {len(array)} dots, which is off the task's line. Widen it.")
        return Task(
            self._trials(stimuli.practice, stimuli.masks, True, rng)
            + self._trials(stimuli.main, stimuli.masks, False, rng),
            self.instructions,
            NumberLine(*self.line, self.question),
            columns=lambda array: {"n_dots": len(array)},
            signal=len,
            observer=partial(self._answer, stimuli),
            feedback_ms=self.feedback_ms,
        )

    def _trials(self, arrays: list[Array], masks: list[Array], practice: bool, rng: np.random.Generator) -> list[Trial]:
        """Durations are dealt in rounds along the arrays sorted by number, so the two cannot go together."""
        by_number = sorted(arrays, key=lambda array: (len(array), rng.random()))
        durations = [ms for _ in arrays[:: len(self.durations_ms)] for ms in rng.permutation(self.durations_ms)]
        dealt = rng.permutation(len(arrays)) % len(masks)
        trials = [
            Trial(array, float(ms), practice, masks[mask] if self.mask_ms else None, self.mask_ms)
            for array, ms, mask in zip(by_number, durations, dealt, strict=False)
        ]
        return [trials[index] for index in rng.permutation(len(trials))]

    @property
    def law(self) -> "PowerLaw":
        from models.power_law import PowerLaw

        return PowerLaw(*(getattr(self.observer, name) for name in ("alpha", "beta", "cv")))

    def _answer(self, stimuli: StimulusSet, array: Array, rng: np.random.Generator) -> float:
        """The simulated observer's. The models are imported here to keep a person's start-up short."""
        from models.clustering import simulate_estimates
        from models.group_counts import simulate_counts

        observer = self.observer
        if self.asks == "groups":
            answer = simulate_counts(_count_groups(array, observer.window_deg), observer.noise, rng)
        else:
            peers = [array, *(other for other in stimuli.main if len(other) == len(array) and other is not array)]
            n = np.full(len(peers), len(array), dtype=float)
            index = n / [_count_groups(peer, observer.window_deg) for peer in peers]
            answer = simulate_estimates(self.law, observer.effect, n, index, rng)[0]
        return float(np.clip(answer, *self.line))


@lru_cache(maxsize=100_000)
def _count_groups(array: Array, window_deg: float) -> int:
    from models.window import group_dots

    return group_dots(array.xy, window_deg).n_groups


SETTINGS = Estimation
