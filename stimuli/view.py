"""How a screen shows stimuli: the one conversion between degrees and pixels, and the colours."""

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from dotlab.errors import InputError
from dotlab.settings import Code, Positive, Settings
from dotlab.stimuli.light import Colour, Light, Luminance, Rgb, named_rgb
from dotlab.stimuli.recipes import Area

Offset = tuple[float, float]
_KINDS = ("dot", "ring", "line", "disc_a", "disc_b", "line_a", "line_b")


def _kind_or_color(name: str) -> str:
    try:
        if name not in _KINDS:
            named_rgb(name)
    except ValueError:
        raise ValueError(f"should be one of {', '.join(_KINDS)}, or the name of a colour that dots have") from None
    return name


class Appearance(Settings):
    """`elements` may also say what a colour that dots have by name, such as red, is on this monitor."""

    distance_cm: Annotated[Positive, Field(ge=10)]
    surround: Colour
    field: Colour
    elements: dict[Annotated[Code[str], AfterValidator(_kind_or_color)], Colour]
    text: Colour
    feedback: Colour

    def colours(self, light: Light) -> dict[str, Rgb]:
        """Pixel values for the surround, field, text, feedback and each kind of element."""
        named: dict[str, Rgb | Luminance] = {
            name: getattr(self, name) for name in ("surround", "field", "text", "feedback")
        }
        colours = {}
        for name, colour in [*named.items(), *self.elements.items()]:
            try:
                colours[name] = light.rgb(colour)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return colours


def px_per_deg(width_px: int, width_cm: float, distance_cm: float) -> float:
    """The scale at the centre of the screen, which is used everywhere, as in PsychoPy's `deg` units."""
    return width_px / width_cm * distance_cm * math.radians(1)


@dataclass(frozen=True, eq=False)
class View:
    size_px: tuple[int, int]
    px_per_deg: float
    field: Area
    light: Light
    colours: dict[str, Rgb]

    @property
    def field_px(self) -> tuple[float, float]:
        return self.field.width_deg * self.px_per_deg, self.field.height_deg * self.px_per_deg

    @property
    def fill(self) -> float:
        """The share of the screen's width or height that the field takes; over 1, it does not fit."""
        return max(field / screen for field, screen in zip(self.field_px, self.size_px, strict=True))

    def rgb(self, paint: str) -> Rgb:
        """Of a kind of element or a named colour. Lines are like dots unless the appearance says otherwise."""
        if paint in self.colours:
            return self.colours[paint]
        return self.colours["dot"] if paint == "line" else named_rgb(paint)
