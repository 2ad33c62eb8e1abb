"""What every kind of task has in the config, and what it must be able to say of itself."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, ValidationError, model_validator

from dotlab.errors import InputError, suggestion
from dotlab.experiments.changes import changed
from dotlab.experiments.tasks.factors import Factors
from dotlab.experiments.tasks.population import Person, Population, added, shifted
from dotlab.experiments.tasks.scene import Offset
from dotlab.experiments.tasks.trial import Trial
from dotlab.settings import Code, Count, NonNegative, Number, Positive, Range, Settings, as_list, in_milliseconds
from dotlab.stimuli.recipes import ATTRIBUTES, Recipe
from dotlab.stimuli.sets import StimulusSet
from dotlab.stimuli.view import View

# What sets one session of a task apart from another, such as {"attribute": "color", "total": 9}.
Condition = dict[str, str | int]
MAX_CELLS = 64
# These shape a whole session, so neither a level nor the practice can change them.
_OF_THE_SESSION = ("kind", "asks", "factors", "blocked", "each_array", "break_every", "swap_keys", "population")

Degrees = Annotated[Number, Field(ge=-90, le=90)]
Changes = Annotated[dict[str, Any], BeforeValidator(lambda value: value or {})]


@dataclass(frozen=True)
class Setup:
    """What a kind of task makes its trials from. `rng` is the only source of chance that it may use.

    `person_seed` is the same in all the sessions of a simulated participant.
    """

    stimuli: StimulusSet
    view: View
    condition: Condition
    swap_keys: bool
    rng: np.random.Generator
    person_seed: int = 0


@dataclass(frozen=True)
class Cell[Kind]:
    """One level of each factor, with the task's settings at those levels."""

    levels: dict[str, str]
    main: Kind
    practice: Kind


class TaskSettings(Settings):
    kind: Code[str]
    ready_ms: Annotated[
        Range[Annotated[Positive, in_milliseconds]], PlainSerializer(lambda ms: ms[0] if ms[0] == ms[1] else list(ms))
    ]
    break_every: Count
    mask_ms: NonNegative = 0.0
    feedback_ms: Annotated[NonNegative, in_milliseconds] = 0.0
    offset_deg: tuple[Degrees, Degrees] = (0.0, 0.0)
    swap_keys: bool = True
    appearance: Changes = {}
    practice: Changes = {}
    factors: Factors = {}
    blocked: Annotated[
        list[Code[str]],
        BeforeValidator(as_list),
        AfterValidator(lambda names: list(dict.fromkeys(names))),
    ] = []
    each_array: Code[Literal["one-level", "every-level"]] = "one-level"
    population: Population = Population()

    @model_validator(mode="after")
    def _factors_fit(self) -> Self:
        for name in self.blocked:
            if name not in self.factors:
                raise ValueError(f"blocked names {name}, which is none of its factors")
        if prod(map(len, self.factors.values())) > MAX_CELLS:
            raise ValueError(f"the factors cross to more than the limit of {MAX_CELLS} combinations")
        return self

    @property
    def paradigm(self) -> str:
        """What its sessions are analysed as."""
        return self.kind

    @property
    def blocks(self) -> int:
        return prod(len(self.factors[name]) for name in self.blocked)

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
        """Every duration of its own screens."""

    @abstractmethod
    def trials(self, setup: Setup) -> list[Trial]:
        """Practice and main trials, each in a random order.

        The design adds what all tasks have: factors, the ready signal, the offset, feedback, and a mask after
        the last screen unless the trial has one.
        """

    def places_deg(self) -> list[Offset]:
        """Where its fields are, before the task's offset."""
        return [(0.0, 0.0)]

    def sided_keys(self, condition: Condition) -> tuple[str, str] | None:
        """If the answers are themselves left and right, their keys as configured. Those are never swapped."""
        return None

    def cells(self) -> list[Cell[Self]]:
        """Every combination of levels; a task without factors has one. Raises a ValueError for a wrong level."""
        cells = []
        for names in product(*self.factors.values()):
            levels = dict(zip(self.factors, names, strict=True))
            main = self.model_copy(update={"factors": {}, "blocked": []})
            bundles = [self.factors[factor][level] for factor, level in levels.items()]
            main = main.changed(bundles, " with ".join(f"factors.{name}.{level}" for name, level in levels.items()))
            cells.append(Cell(levels, main, main.changed([main.practice], "practice")))
        return cells

    def variants(self) -> list[Self]:
        """The settings of every trial that it can show."""
        both = [settings for cell in self.cells() for settings in (cell.main, cell.practice)]
        return list({id(settings): settings for settings in both}.values())

    def changed(self, bundles: list[dict[str, Any]], where: str) -> Self:
        if not any(bundles):
            return self
        values, base = self.model_dump(exclude_unset=True), self._observer
        for bundle in bundles:
            if fixed := [name for name in _OF_THE_SESSION if name in bundle]:
                raise ValueError(f"{where}: {fixed[0]} holds for a whole session, so set it in the task itself")
            if base and isinstance(bundle.get("observer"), dict):
                values["observer"] = shifted(base | values["observer"], base, bundle["observer"])
            values = changed(
                values,
                {key: new for key, new in bundle.items() if key != "observer" or not (base and isinstance(new, dict))},
            )
        return self._validated(values, where)

    def answered_by(self, person: Person, task: TaskSettings, occasion: list[int]) -> Self:
        """With this person's observer. `task` is the one of which these settings are a variant."""
        if self.population == Population():
            return self
        values = self.model_dump(exclude_unset=True)
        expected = self.population.expected(self._observer, task._observer, person)
        # Someone who would fall outside what is possible, such as a negative cv, is brought nearer the mean.
        for share in (1, 0.5, 0.25, 0.125):
            observer = self.population.scattered(expected, person, occasion, share)
            with suppress(ValueError):
                return self._validated(values | {"observer": observer}, "population")
        return self._validated(values | {"observer": expected}, "population")

    def check_population(self) -> None:
        for amounts in self.population.amounts:
            try:
                added(self._observer, amounts, 0)
            except ValueError as error:
                raise ValueError(f"population: {error}") from None
        for trait, levels in self.population.levels.items():
            for level, observer in levels.items():
                self.changed([{"observer": observer}], f"population.levels.{trait}.{level}")

    @property
    def _observer(self) -> dict[Any, Any]:
        observer = self.model_dump(include={"observer"}).get("observer")
        return observer if isinstance(observer, dict) else {}

    def _validated(self, values: dict[str, Any], where: str) -> Self:
        try:
            return self.model_validate(values)
        except ValidationError as errors:
            error = errors.errors()[0]
            key = ".".join([where, *(part for part in error["loc"] if isinstance(part, str))])
            raise ValueError(f"{key}: {error['msg'].removeprefix('Value error, ')}") from None


def condition_label(condition: Condition) -> str:
    return " ".join(map(str, condition.values()))


def named_condition(task: str, conditions: list[Condition], words: list[str]) -> Condition:
    """Each word is a value that a condition has, such as `9`, or a name with it, such as `total=9`."""
    asked: Condition = {}
    for word in words:
        name, _, text = (part.strip() for part in word.casefold().rpartition("="))
        text = ATTRIBUTES.get(text, text)
        found = {
            key: value for one in conditions for key, value in one.items() if name in ("", key) and str(value) == text
        }
        if not found:
            offered = ", ".join(dict.fromkeys(condition_label(one) for one in conditions if one)) or "none"
            raise InputError(f"{task} has no condition {word}. It has {offered}.")
        if len(found) > 1:
            raise InputError(f"{word} may be {' or '.join(f'{key}={text}' for key in found)}. Write which.")
        if any(asked.setdefault(key, value) != value for key, value in found.items()):
            raise InputError(f"Name only one {min(found)}.")
    return asked


def recipe_of_kind(recipes: Mapping[str, Recipe], name: str, kind: str) -> Recipe:
    suitable = [key for key, recipe in recipes.items() if recipe.kind == kind]
    if name not in suitable:
        raise ValueError(f"stimuli names {name}, which is no set of {kind}. {suggestion(name, suitable)}")
    return recipes[name]
