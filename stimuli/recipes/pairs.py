"""The recipe for pairs of arrays."""

import re
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    model_validator,
)

from dotlab.settings import (
    Code,
    Count,
    DotCount,
    NonNegative,
    Positive,
    Settings,
    Whole,
    without_nulls,
)
from dotlab.stimuli.recipes.parts import ColorBy, DotArrays, Several, check_joins, check_size

# In DeWind's design, the log₂ ratios of Size and of Spacing between the two arrays.
DEWIND_STEPS = (-2, -1, 0, 1, 2)


def _ratio(value: Any) -> str:
    """As text in lowest terms, the smaller number first."""
    try:
        if isinstance(value, str) and (parts := re.fullmatch(r"\s*(\d+)\s*[:/]\s*(\d+)\s*", value)):
            ratio = Fraction(int(parts[1]), int(parts[2]))
        else:
            ratio = Fraction(TypeAdapter(Positive).validate_python(value)).limit_denominator(100)
        ratio = min(ratio, 1 / ratio)
    except ValueError, ZeroDivisionError:
        raise ValueError('a ratio is written "3:4" or 0.75') from None
    return f"{ratio.numerator}:{ratio.denominator}"


class Grouping(Settings):
    """One condition of a design with a standard: how the grouped array differs from the other."""

    joined: Whole = 0
    color_by: ColorBy | None = None
    clustering: Annotated[Positive, Field(ge=0.25, le=4)] | None = None


class PairsRecipe(DotArrays):
    kind: Code[Literal["pairs"]]
    design: Code[Literal["ratios", "dewind", "standard"]]
    repeats: Count
    ratios: Several[Annotated[str, BeforeValidator(_ratio)]] = ["1:2", "3:4", "5:6", "7:8"]
    areas: Several[Code[Literal["congruent", "incongruent", "matched"]]] = ["congruent", "incongruent", "matched"]
    size_jitter: Annotated[NonNegative, Field(le=0.5)] = 0.0
    standard: DotCount = 12
    grouped: Code[Literal["probe", "standard"]] = "probe"
    groupings: Annotated[dict[Annotated[str, BeforeValidator(str)], Grouping], without_nulls] = {}

    @property
    def chooses(self) -> bool:
        return any(grouping.clustering for grouping in self.groupings.values())

    def numbers_at(self, ratio: str) -> list[tuple[int, int]]:
        """Each smaller and larger number that stand in exactly this ratio."""
        less, more = map(int, ratio.split(":"))
        numbers = self.each_number
        return [(n, n // less * more) for n in numbers if n % less == 0 and n // less * more in numbers]

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.groupings and (self.design != "standard" or self.positions):
            raise ValueError("groupings need `design: standard`, and no positions")
        if self.positions:
            return self
        numbers = self.each_number
        if self.design == "standard":
            cells, numbers = len(numbers) * max(len(self.groupings), 1), sorted([*numbers, self.standard])
        else:
            cells = len(self.ratios) * (len(self.areas) if self.design == "ratios" else len(DEWIND_STEPS) ** 2)
            for ratio in self.ratios:
                if not self.numbers_at(ratio):
                    raise ValueError(f"no two of the numbers stand in the ratio {ratio}. Widen them")
        if self.design == "dewind" and numbers[-1] > 4 * numbers[0]:
            raise ValueError("in DeWind's design the largest number is at most four times the smallest")
        if self.design == "dewind" and numbers[0] < 4:
            raise ValueError("in DeWind's design every array needs four dots or more, as Spacing rests on its hull")
        if self.chooses and (self.size_jitter or self.dot_deg[0] != self.dot_deg[1]):
            raise ValueError("arrays that differ in clustering have dots of one size: one dot_deg, and no size_jitter")
        if self.lines.joined != [0]:
            raise ValueError("in a set of pairs, dots are joined by `groupings`, and not by lines.joined")
        for name, grouping in self.groupings.items():
            if grouping.joined > self.lines.total:
                raise ValueError(f"groupings.{name} needs lines.total to be {grouping.joined} or more")
            if grouping.color_by and len(set(self.colors)) < 2:
                raise ValueError(f"groupings.{name}.color_by needs two or more colors")
            check_joins(grouping.joined, numbers[0])
        check_size(2 * (2 * cells * self.repeats + self.practice) * sum(numbers) // len(numbers))
        return self
