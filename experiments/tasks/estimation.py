"""Im et al.: a masked dot array, then a click on a number line for its groups (Exp. 1) or dots (Exp. 2, 3)."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from dotlab.errors import InputError
from dotlab.experiments.observers.groups import GroupsObserver
from dotlab.experiments.observers.number import NumberObserver
from dotlab.experiments.responses import NumberLine
from dotlab.experiments.tasks.task import Condition, Task, TaskSettings, Trial, recipe_of_kind
from dotlab.settings import Code, NonNegative, Positive, Range, Whole, in_milliseconds
from dotlab.stimuli.elements import Array
from dotlab.stimuli.recipes import Recipe
from dotlab.stimuli.sets import StimulusSet


class Estimation(TaskSettings):
    asks: Code[Literal["groups", "number"]]
    stimuli: Code[str]
    durations_ms: Annotated[list[Positive], Field(min_length=1)]
    mask_ms: NonNegative
    feedback_ms: Annotated[NonNegative, in_milliseconds]
    line: Range[Annotated[Whole, Field(le=2000)]]
    instructions: str
    question: str
    observer: SerializeAsAny[GroupsObserver | NumberObserver]

    @field_validator("observer", mode="plain")
    @classmethod
    def _observer_of_what_is_asked(cls, values: Any, info: ValidationInfo) -> GroupsObserver | NumberObserver:
        return (GroupsObserver if info.data.get("asks") == "groups" else NumberObserver).model_validate(values)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.line[0] == self.line[1]:
            raise ValueError("line needs two different ends")
        if self.asks == "groups" and self.feedback_ms:
            raise ValueError("feedback_ms must be 0, since no number of groups is the true one")
        return self

    @property
    def paradigm(self) -> str:
        return "number-feedback" if self.asks == "number" and self.feedback_ms else self.asks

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

    def _answer(self, stimuli: StimulusSet, array: Array, rng: np.random.Generator) -> float:
        return self.observer.answer(array, stimuli, self.line, rng)


SETTINGS = Estimation
