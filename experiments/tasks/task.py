"""A task as a description, which the one session loop runs."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dotlab.errors import suggestion
from dotlab.experiments.responses import Answer, Response
from dotlab.settings import Code, Count, Positive, Settings, in_milliseconds
from dotlab.stimuli.elements import Array
from dotlab.stimuli.recipes import Recipe
from dotlab.stimuli.sets import StimulusSet

# What sets one session of a task apart from another, such as {"attribute": "color", "total": 9}.
Condition = dict[str, str | int]


@dataclass(frozen=True, eq=False)
class Trial:
    array: Array
    duration_ms: float
    practice: bool
    mask: Array | None = None
    mask_ms: float = 0.0


@dataclass(frozen=True)
class Task:
    """`columns` describes an array in trials.csv, and `signal` is what sensible answers rise with."""

    trials: list[Trial]
    instructions: str
    response: Response
    columns: Callable[[Array], dict[str, str | int]]
    signal: Callable[[Array], float]
    observer: Callable[[Array, np.random.Generator], Answer]
    feedback_ms: float = 0.0


class TaskSettings(Settings):
    kind: Code[str]
    ready_ms: Annotated[Positive, in_milliseconds]
    break_every: Count

    @property
    def paradigm(self) -> str:
        """What its sessions are analysed as."""
        return self.kind

    def conditions(self) -> list[Condition]:
        return [{}]

    @abstractmethod
    def set_name(self, condition: Condition) -> str:
        """The stimulus set that a session in this condition shows."""

    @abstractmethod
    def check_sets(self, recipes: Mapping[str, Recipe]) -> None:
        """Raise a ValueError unless the task can be run on its sets."""

    @abstractmethod
    def exposures_ms(self) -> list[float]:
        """Every duration that must be exact."""

    @abstractmethod
    def describe(self, stimuli: StimulusSet, condition: Condition, swap_keys: bool, rng: np.random.Generator) -> Task:
        """One session: practice first, then the main trials in a random order."""


def recipe_of_kind(recipes: Mapping[str, Recipe], name: str, kind: str) -> Recipe:
    suitable = [key for key, recipe in recipes.items() if recipe.kind == kind]
    if name not in suitable:
        raise ValueError(f"stimuli names {name}, which is no set of {kind}. {suggestion(name, suitable)}")
    return recipes[name]
