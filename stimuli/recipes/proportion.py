"""The recipe for displays of two kinds of element."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from dotlab.settings import (
    Code,
    Count,
    DotCount,
    Positive,
    Range,
    Settings,
    Whole,
    folded,
    without_nulls,
)
from dotlab.stimuli.recipes.parts import Area, check_size

ATTRIBUTES = {"color": "color", "colour": "color", "orientation": "orientation"}


def _attribute(name: str) -> str:
    if name not in ATTRIBUTES:
        raise ValueError("the attribute should be color or orientation")
    return ATTRIBUTES[name]


Attribute = Annotated[str, BeforeValidator(folded), AfterValidator(_attribute)]


class ProportionRecipe(Settings):
    kind: Code[Literal["proportion"]]
    seed: Whole
    attribute: Attribute
    levels: Annotated[dict[DotCount, Annotated[list[Whole], Field(min_length=1)]], without_nulls]
    repeats: Count
    practice: Annotated[Whole, Field(le=1000)]
    field: Area
    spacing_arcmin: Positive
    disc_arcmin: Range[Positive]
    equal_area: bool
    line_arcmin: Range[Positive]
    tilt_deg: Annotated[Positive, Field(lt=90)]

    @property
    def looks(self) -> str:
        return "proportion"

    @property
    def finest_deg(self) -> float:
        return (self.disc_arcmin if self.attribute == "color" else self.line_arcmin)[0] / 60

    @property
    def reach_arcmin(self) -> float:
        """The diameter of the circle that holds the largest element."""
        return self.disc_arcmin[1] if self.attribute == "color" else abs(complex(*self.line_arcmin))

    @model_validator(mode="after")
    def _possible(self) -> Self:
        check_size(sum(total * (len(a) * self.repeats + self.practice) for total, a in self.levels.items()))
        for total, counts in self.levels.items():
            if max(counts) > total or len(set(counts)) < len(counts):
                raise ValueError(f"levels of the total {total} must be different numbers from 0 to {total}")
            if self.equal_area and self.attribute == "color" and {0, total} & set(counts):
                raise ValueError("equal_area needs both colours at every level")
        if self.spacing_arcmin < self.reach_arcmin:
            raise ValueError(f"elements would overlap unless spacing_arcmin is {self.reach_arcmin:.3g} or more")
        return self
