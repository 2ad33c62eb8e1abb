"""Im et al.: a masked dot array, then a click on a number line for its groups (Exp. 1) or dots (Exp. 2, 3)."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from dotlab.errors import InputError
from dotlab.experiments.observers.groups import GroupsObserver
from dotlab.experiments.observers.number import NumberObserver
from dotlab.experiments.responses.number_line import NumberLine
from dotlab.experiments.responses.typed import HIGHEST, TypedNumber
from dotlab.experiments.tasks.task import Condition, Setup, TaskSettings, recipe_of_kind
from dotlab.experiments.tasks.trial import MASK, STIMULUS, Screen, Trial
from dotlab.settings import Code, NonNegative, Positive, Range, Whole, in_milliseconds
from dotlab.stimuli.elements import Array
from dotlab.stimuli.recipes import Recipe


class Estimation(TaskSettings):
    asks: Code[Literal["groups", "number"]]
    stimuli: Code[str]
    durations_ms: Annotated[list[Positive], Field(min_length=1)]
    mask_ms: NonNegative
    feedback_ms: Annotated[NonNegative, in_milliseconds]
    response: Code[Literal["line", "typed"]] = "line"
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
        always_feedback = all(cell.main.feedback_ms for cell in self.cells())
        return "number-feedback" if self.asks == "number" and always_feedback else self.asks

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest answer that can be given."""
        return self.line if self.response == "line" else (1, HIGHEST)

    def set_name(self, condition: Condition) -> str:
        return self.stimuli

    def check_sets(self, recipes: Mapping[str, Recipe]) -> None:
        recipe_of_kind(recipes, self.stimuli, "dots")

    def exposures_ms(self) -> list[float]:
        return self.durations_ms

    def trials(self, setup: Setup) -> list[Trial]:
        stimuli = setup.stimuli
        for array in stimuli.main + stimuli.practice:
            if self.asks == "number" and not self.limits[0] <= len(array) <= self.limits[1]:
                raise InputError(f"Array {array.name} has {len(array)} dots, which is off the task's line. Widen it.")
        return self._dealt(stimuli.practice, True, setup) + self._dealt(stimuli.main, False, setup)

    def _observers(self, person_seed: int) -> dict[float, GroupsObserver | NumberObserver]:
        """This simulated person's, at each duration."""
        if not isinstance(self.observer, GroupsObserver) or self.asks != "groups":
            return dict.fromkeys(self.durations_ms, self.observer)
        own = self.observer.for_participant(np.random.default_rng(person_seed))
        return {ms: own.at_duration(ms) for ms in self.durations_ms}

    def _dealt(self, arrays: list[Array], practice: bool, setup: Setup) -> list[Trial]:
        """Durations are dealt in rounds along the arrays sorted by number, so the two cannot go together."""
        rng, masks = setup.rng, setup.stimuli.masks
        response = NumberLine(*self.line, self.question) if self.response == "line" else TypedNumber(self.question)
        by_number = sorted(arrays, key=lambda array: (len(array), rng.random()))
        durations = [ms for _ in arrays[:: len(self.durations_ms)] for ms in rng.permutation(self.durations_ms)]
        observers = self._observers(setup.person_seed)
        trials = []
        for array, ms, mask in zip(by_number, durations, rng.permutation(len(arrays)) % len(masks), strict=False):
            screens = [Screen.of(STIMULUS, array, setup.view, float(ms))]
            if self.mask_ms:
                screens.append(Screen.of(MASK, masks[mask], setup.view, self.mask_ms))
            trials.append(
                Trial(
                    tuple(screens),
                    response,
                    self.instructions,
                    columns={"array": array, "n_dots": len(array)},
                    observer=partial(observers[ms].answer, array, setup.stimuli, self.limits),
                    practice=practice,
                    truth=len(array) if self.asks == "number" else None,
                    signal=len(array),
                )
            )
        return [trials[index] for index in rng.permutation(len(trials))]
