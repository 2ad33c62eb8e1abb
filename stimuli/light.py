"""Luminance and pixel values: from a lab's photometer readings, or from sRGB where there are none."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from PIL import ImageColor
from pydantic import AfterValidator, Field, PlainValidator, SerializeAsAny, model_validator

from dotlab.errors import InputError
from dotlab.models.arrays import Floats
from dotlab.settings import Code, NonNegative, Settings, Whole
from dotlab.tables import read_table

GUNS = ("red", "green", "blue")
LEVELS = np.arange(256)
Rgb = tuple[int, int, int]


class Luminance(Settings):
    gun: Code[Literal["red", "green", "blue", "grey"]]
    cd_m2: NonNegative


def _colour(value: Any) -> Any:
    if isinstance(value, dict | Luminance):
        return Luminance.model_validate(value)
    rgb = ImageColor.getrgb(value.strip()) if isinstance(value, str) else value
    if not (isinstance(rgb, list | tuple) and len(rgb) == 3 and all(type(v) is int and 0 <= v < 256 for v in rgb)):
        raise ValueError('a colour is a name, "#rrggbb" in quotes, three whole numbers up to 255, or a luminance')
    return tuple(rgb)


Colour = Annotated[SerializeAsAny[Rgb | Luminance], PlainValidator(_colour)]


def color_name(text: str) -> str:
    """One spelling for `Dark Red` and `darkred`."""
    return "".join(text.casefold().split())


def named_rgb(name: str) -> Rgb:
    if name not in ImageColor.colormap and not re.fullmatch("#[0-9a-f]{6}", name):
        raise ValueError(f'{name!r} is no colour. Use a name such as red, or "#rrggbb"')
    red, green, blue = ImageColor.getrgb(name)[:3]
    return red, green, blue


def _known_color(name: str) -> str:
    named_rgb(name := color_name(name))
    return name


ColorName = Annotated[str, AfterValidator(_known_color)]


class Readings(Settings):
    """The luminance of each gun alone, in cd/m², at each pixel level."""

    level: list[Annotated[Whole, Field(le=255)]]
    red: list[NonNegative]
    green: list[NonNegative]
    blue: list[NonNegative]

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if len(set(self.level)) < max(4, len(self.level)) or {0, 255} - set(self.level):
            raise ValueError("readings need four or more different levels, 0 and 255 among them")
        for gun in GUNS:
            if len(getattr(self, gun)) != len(self.level):
                raise ValueError(f"{gun} needs one reading for each level")
            readings = np.array(getattr(self, gun))[np.argsort(self.level)]
            # A photometer's noise may turn the darkest readings round.
            if readings[-1] <= readings[0] or np.any(np.diff(readings) < -0.005 * readings[-1]):
                raise ValueError(f"the {gun} readings must rise with the level")
        return self


def read_readings(path: Path) -> dict[str, list[float]]:
    table = read_table(path, ("level", *GUNS))
    return {column: table.numbers(column, low=0).tolist() for column in ("level", *GUNS)}


@dataclass(frozen=True, eq=False)
class Light:
    """`gain[gun, level]` is what that gun adds to the luminance of a black screen, in cd/m²."""

    black_cd_m2: float
    gain: Floats

    @classmethod
    def srgb(cls, white_cd_m2: float) -> Light:
        value = LEVELS / 255
        linear = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
        return cls(0.0, white_cd_m2 * np.outer([0.2126, 0.7152, 0.0722], linear))

    @classmethod
    def measured(cls, readings: Readings) -> Light:
        """Through every reading, along each gun's own power law in between."""
        order = np.argsort(readings.level)
        level = np.array(readings.level)[order]
        guns = np.maximum.accumulate(np.array([getattr(readings, gun) for gun in GUNS])[:, order], axis=1)
        gain = []
        for added in guns - guns[:, :1]:
            lit = added > 0.02 * added[-1]
            gamma = np.polyfit(np.log(level[lit]), np.log(added[lit]), 1)[0] if lit.sum() > 1 else 2.2
            gamma = max(gamma, 0.5)
            gain.append(np.interp(LEVELS, level, added ** (1 / gamma)) ** gamma)
        return cls(float(guns[:, 0].mean()), np.array(gain))

    def cd_m2(self, rgb: Rgb) -> float:
        return float(self.black_cd_m2 + self.gain[range(3), rgb].sum())

    def rgb(self, colour: Rgb | Luminance) -> Rgb:
        if not isinstance(colour, Luminance):
            return colour
        on = np.array([colour.gun in (gun, "grey") for gun in GUNS])
        reached = self.black_cd_m2 + on @ self.gain
        if not reached[0] - 0.005 <= colour.cd_m2 <= reached[-1] + 0.005:
            raise InputError(
                f"the monitor cannot show {colour.gun} at {colour.cd_m2:g} cd/m²; "
                f"it reaches {reached[0]:.3g} to {reached[-1]:.3g} cd/m²."
            )
        red, green, blue = (on * np.abs(reached - colour.cd_m2).argmin()).tolist()
        return red, green, blue

    def mix(self, under: Any, over: Rgb, cover: Floats) -> Any:
        """Rows of pixels, each covered in part. Light adds and pixel values do not, so this mixes light."""
        mixed = np.empty(under.shape, np.uint8)
        for gun, gain in enumerate(self.gain + LEVELS * 1e-9):
            light = gain[under[:, gun]] * (1 - cover) + gain[over[gun]] * cover
            mixed[:, gun] = np.searchsorted((gain[1:] + gain[:-1]) / 2, light)
        return mixed
