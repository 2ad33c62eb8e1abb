"""The recipe for single arrays of dots, and the promises that it can make."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from dotlab.settings import (
    Code,
    Count,
    Number,
    Positive,
    Range,
    Settings,
    without_nulls,
)
from dotlab.stimuli.recipes.parts import DotArrays, ExactNumbers, check_joins, check_size


class Unexplained(Settings):
    """Among arrays of equal number, the least SD of a log feature that the logs of other features leave."""

    sd: Positive
    by: list[Code[str]]


class Control(Settings):
    hold: Annotated[dict[Code[str], Range[Number]], without_nulls] = {}
    uncorrelated: list[Code[str]] = []
    span: Annotated[dict[Code[str], Positive], without_nulls] = {}
    apart: list[tuple[Code[str], Code[str]]] = []
    unexplained: Annotated[dict[Code[str], Unexplained], without_nulls] = {}
    candidates: Annotated[Count, Field(le=5000)] = 150

    @property
    def logged_features(self) -> list[str]:
        return [name for feature, promise in self.unexplained.items() for name in (feature, *promise.by)]

    @property
    def features(self) -> list[str]:
        paired = [feature for pair in self.apart for feature in pair]
        return list(dict.fromkeys([*self.hold, *self.uncorrelated, *self.span, *paired, *self.logged_features]))


class DotsRecipe(DotArrays):
    kind: Code[Literal["dots"]]
    arrays: Count
    spread: Range[Annotated[Positive, Field(le=1)]]
    clump_deg: Positive | None
    control: Control

    @property
    def chooses(self) -> bool:
        return bool(self.control.features)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        numbers, rings = self.each_number, self.masks.count * self.masks.rings
        check_size((self.arrays + self.practice) * sum(numbers) // len(numbers) + rings)
        if self.positions and self.chooses:
            raise ValueError("control chooses among random arrays, so it cannot be used with positions")
        if isinstance(self.numbers, ExactNumbers) and self.arrays < len(numbers):
            raise ValueError(f"arrays must be {len(numbers)} or more, to show each of the numbers")
        if not self.positions:
            check_joins(max(self.lines.joined), numbers[0])
        return self
