"""What a stimulus set is made from. The values are in config.yaml."""

import re
from collections.abc import Sequence
from fractions import Fraction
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
    Number,
    Positive,
    Range,
    Settings,
    Whole,
    folded,
    without_nulls,
)
from dotlab.stimuli.light import ColorName

MAX_ELEMENTS = 1_000_000
# In DeWind's design, the log₂ ratios of Size and of Spacing between the two arrays.
DEWIND_STEPS = (-2, -1, 0, 1, 2)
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


def _listed(value: Any) -> Any:
    """One value stands for a list of it, and a null for an empty one."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("holds a value twice")
    return values


Several = Annotated[list[Item], BeforeValidator(_listed), Field(min_length=1), AfterValidator(_distinct)]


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
    colors: Annotated[list[ColorName], BeforeValidator(_listed)] = []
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
        _check_size((self.arrays + self.practice) * sum(numbers) // len(numbers) + rings)
        if self.positions and self.chooses:
            raise ValueError("control chooses among random arrays, so it cannot be used with positions")
        if isinstance(self.numbers, ExactNumbers) and self.arrays < len(numbers):
            raise ValueError(f"arrays must be {len(numbers)} or more, to show each of the numbers")
        if not self.positions:
            _check_joins(max(self.lines.joined), numbers[0])
        return self


def _ratio(value: Any) -> str:
    """As text in lowest terms, the smaller number first."""
    try:
        if isinstance(value, str) and (parts := re.fullmatch(r"\s*(\d+)\s*[:/]\s*(\d+)\s*", value)):
            ratio = Fraction(int(parts[1]), int(parts[2]))
        else:
            ratio = Fraction(TypeAdapter(Positive).validate_python(value)).limit_denominator(100)
        ratio = min(ratio, 1 / ratio)
    except (ValueError, ZeroDivisionError):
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
            _check_joins(grouping.joined, numbers[0])
        _check_size(2 * (2 * cells * self.repeats + self.practice) * sum(numbers) // len(numbers))
        return self


def _check_joins(pairs: int, fewest_dots: int) -> None:
    if 2 * pairs > fewest_dots:
        raise ValueError(f"an array of {fewest_dots} dots cannot have {pairs} joined pairs")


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


_KINDS: dict[str, type[Settings]] = {"dots": DotsRecipe, "pairs": PairsRecipe, "proportion": ProportionRecipe}


def _by_kind(values: Any) -> Any:
    if isinstance(values, tuple(_KINDS.values())):
        return values
    kind = folded(values.get("kind")) if isinstance(values, dict) else None
    if not isinstance(kind, str) or kind not in _KINDS:
        raise ValueError(f"a set needs a kind ({', '.join(_KINDS)}), or `like:` and the name of another set")
    return _KINDS[kind].model_validate(values)


Recipe = Annotated[SerializeAsAny[DotsRecipe | PairsRecipe | ProportionRecipe], PlainValidator(_by_kind)]
