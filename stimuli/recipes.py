"""What a stimulus set is made from. The values are in config.yaml."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, SerializeAsAny, model_validator

from dotlab.settings import (
    Code,
    Count,
    DotCount,
    NonNegative,
    Number,
    Positive,
    Range,
    Settings,
    Whole,
    folded,
    without_nulls,
)  # fmt: skip

MAX_ELEMENTS = 1_000_000
ATTRIBUTES = {"color": "color", "colour": "color", "orientation": "orientation"}


def _attribute(name: str) -> str:
    if name not in ATTRIBUTES:
        raise ValueError("the attribute should be color or orientation")
    return ATTRIBUTES[name]


Attribute = Annotated[str, BeforeValidator(folded), AfterValidator(_attribute)]


class Area(Settings):
    """The field that holds the elements, centred on the screen."""

    shape: Code[Literal["rectangle", "ellipse"]]
    width_deg: Annotated[Positive, Field(le=180)]
    height_deg: Annotated[Positive, Field(le=180)]


class Masks(Settings):
    count: Annotated[Count, Field(le=1000)]
    rings: DotCount
    line_deg: Positive


class Control(Settings):
    hold: Annotated[dict[Code[str], Range[Number]], without_nulls]
    uncorrelated: list[Code[str]]
    span: Annotated[dict[Code[str], Positive], without_nulls]
    apart: list[tuple[Code[str], Code[str]]]
    candidates: Annotated[Count, Field(le=5000)]

    @property
    def features(self) -> list[str]:
        paired = [feature for pair in self.apart for feature in pair]
        return list(dict.fromkeys([*self.hold, *self.uncorrelated, *self.span, *paired]))


class DotsRecipe(Settings):
    kind: Code[Literal["dots"]]
    seed: Whole
    arrays: Count
    practice: Annotated[Whole, Field(le=1000)]
    numbers: Range[DotCount]
    dot_deg: Range[Positive]
    gap_deg: NonNegative
    field: Area
    spread: Range[Annotated[Positive, Field(le=1)]]
    clump_deg: Positive | None
    positions: str | None
    masks: Masks
    control: Control

    @property
    def looks(self) -> str:
        """Its section of the appearance."""
        return "dots"

    @property
    def finest_deg(self) -> float:
        return self.dot_deg[0]

    @model_validator(mode="after")
    def _possible(self) -> Self:
        rings = self.masks.count * self.masks.rings
        _check_size((self.arrays + self.practice) * sum(self.numbers) // 2 + rings)
        if self.positions and self.control.features:
            raise ValueError("control chooses among random arrays, so it cannot be used with positions")
        return self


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
        _check_size(sum(total * (len(a) * self.repeats + self.practice) for total, a in self.levels.items()))
        for total, counts in self.levels.items():
            if max(counts) > total or len(set(counts)) < len(counts):
                raise ValueError(f"levels of the total {total} must be different numbers from 0 to {total}")
            if self.equal_area and self.attribute == "color" and {0, total} & set(counts):
                raise ValueError("equal_area needs both colours at every level")
        if self.spacing_arcmin < self.reach_arcmin:
            raise ValueError(f"elements would overlap unless spacing_arcmin is {self.reach_arcmin:.3g} or more")
        return self


def _check_size(elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise ValueError(f"the set would hold {elements:,} elements, over the limit of {MAX_ELEMENTS:,}")


def _by_kind(values: Any) -> Any:
    if isinstance(values, DotsRecipe | ProportionRecipe):
        return values
    kind = folded(values.get("kind")) if isinstance(values, dict) else None
    if kind not in ("dots", "proportion"):
        raise ValueError("a set needs `kind: dots`, `kind: proportion`, or `like:` and the name of another set")
    return (DotsRecipe if kind == "dots" else ProportionRecipe).model_validate(values)


Recipe = Annotated[SerializeAsAny[DotsRecipe | ProportionRecipe], PlainValidator(_by_kind)]
