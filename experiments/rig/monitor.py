"""The monitor section of config.yaml."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from dotlab.settings import Code, Count, Positive, Settings, Whole
from dotlab.stimuli.light import Light, Readings

Pixels = Annotated[Whole, Field(ge=200, le=16384)]


class Photodiode(Settings):
    corner: Code[Literal["top-left", "top-right", "bottom-left", "bottom-right"]] | None
    size_px: Annotated[Count, Field(le=200)]


class Monitor(Settings):
    screen: Whole
    resolution_px: tuple[Pixels, Pixels]
    width_cm: Annotated[Positive, Field(ge=5, le=1000)]
    refresh_hz: Annotated[Positive, Field(ge=24, le=600)]
    photometer: Readings | None
    assumed_white_cd_m2: Positive
    photodiode: Photodiode

    @cached_property
    def light(self) -> Light:
        return Light.measured(self.photometer) if self.photometer else Light.srgb(self.assumed_white_cd_m2)
