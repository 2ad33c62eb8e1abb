"""What recipes of several kinds share."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    TypeAdapter,
    model_validator,
)

from dotlab.settings import (
    Code,
    Count,
    DotCount,
    Item,
    NonNegative,
    Positive,
    Range,
    Settings,
    Whole,
    as_list,
)
from dotlab.stimuli.light import ColorName

MAX_ELEMENTS = 1_000_000


class Area(Settings):
    """The field that holds the elements, centred on the screen."""

    shape: Code[Literal["rectangle", "ellipse"]]
    width_deg: Annotated[Positive, Field(le=180)]
    height_deg: Annotated[Positive, Field(le=180)]


class Masks(Settings):
    count: Annotated[Count, Field(le=1000)]
    rings: DotCount
    line_deg: Positive


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("holds a value twice")
    return values


Several = Annotated[list[Item], BeforeValidator(as_list), Field(min_length=1), AfterValidator(_distinct)]


class ExactNumbers(Settings):
    exactly: Several[DotCount]


def _numbers(value: Any) -> Any:
    """Two numbers in brackets are a range, so a list of just two is written {exactly: [8, 16]}."""
    if isinstance(value, list | tuple) and len(value) != 2:
        value = {"exactly": value}
    if isinstance(value, dict | ExactNumbers):
        return ExactNumbers.model_validate(value)
    return TypeAdapter(Range[DotCount]).validate_python(value)


Numbers = Annotated[SerializeAsAny[tuple[int, int] | ExactNumbers], PlainValidator(_numbers)]


class Lines(Settings):
    """Every array has `total` lines. Those that join no dots lie free."""

    total: Annotated[Whole, Field(le=100)] = 0
    joined: Several[Whole] = [0]
    length_deg: Range[Positive] = (1.0, 2.5)
    width_deg: Positive = 0.1

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if max(self.joined) > self.total:
            raise ValueError(f"total must be {max(self.joined)} or more, as it counts the lines that join dots too")
        return self


ColorBy = Code[Literal["random", "region"]]


class DotArrays(Settings):
    """What the recipes for single arrays and for pairs share."""

    kind: Code[str]
    seed: Whole
    practice: Annotated[Whole, Field(le=1000)]
    numbers: Numbers
    dot_deg: Range[Positive]
    gap_deg: NonNegative
    field: Area
    positions: str | None = None
    masks: Masks
    colors: Annotated[list[ColorName], BeforeValidator(as_list)] = []
    color_by: ColorBy = "random"
    lines: Lines = Lines()

    @property
    def looks(self) -> str:
        """Its section of the appearance."""
        return "dots"

    @property
    def finest_deg(self) -> float:
        return self.dot_deg[0]

    @property
    def each_number(self) -> Sequence[int]:
        if isinstance(self.numbers, ExactNumbers):
            return sorted(self.numbers.exactly)
        return range(self.numbers[0], self.numbers[1] + 1)

    @property
    def chooses(self) -> bool:
        """Whether its arrays are chosen by their features, which hang on the analysis settings."""
        return False


def check_joins(pairs: int, fewest_dots: int) -> None:
    if 2 * pairs > fewest_dots:
        raise ValueError(f"an array of {fewest_dots} dots cannot have {pairs} joined pairs")


def check_size(elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise ValueError(f"the set would hold {elements:,} elements, over the limit of {MAX_ELEMENTS:,}")
