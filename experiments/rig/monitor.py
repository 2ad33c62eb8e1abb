"""The monitor section of config.yaml."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from dotlab.settings import Code, Count, Positive, Settings, Whole
from dotlab.stimuli.light import Light, Readings

Pixels = Annotated[Whole, Field(ge=200, le=16384)]
Byte = Annotated[Whole, Field(ge=1, le=255)]


class Photodiode(Settings):
    corner: Code[Literal["top-left", "top-right", "bottom-left", "bottom-right"]] | None
    size_px: Annotated[Count, Field(le=200)]


class TriggerCodes(Settings):
    """The first four mark the flip that brings their screen, and `answer` the key or click. None sends nothing."""

    ready: Byte | None = None
    stimulus: Byte | None = 1
    mask: Byte | None = 2
    response: Byte | None = 3
    answer: Byte | None = 4

    @model_validator(mode="after")
    def _all_differ(self) -> Self:
        codes = [code for code in self.model_dump().values() if code]
        if len(set(codes)) < len(codes):
            raise ValueError("give each event a code of its own, or null")
        return self


class TriggerSettings(Settings):
    port: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    baud: Annotated[Whole, Field(ge=300, le=4_000_000)] = 115_200
    pulse_ms: Annotated[Positive, Field(ge=1, le=100)] = 10
    codes: TriggerCodes = Field(default_factory=TriggerCodes)


class Monitor(Settings):
    screen: Whole
    resolution_px: tuple[Pixels, Pixels]
    width_cm: Annotated[Positive, Field(ge=5, le=1000)]
    refresh_hz: Annotated[Positive, Field(ge=24, le=600)]
    photometer: Readings | None
    assumed_white_cd_m2: Positive
    photodiode: Photodiode
    triggers: TriggerSettings = Field(default_factory=TriggerSettings)

    @cached_property
    def light(self) -> Light:
        return Light.measured(self.photometer) if self.photometer else Light.srgb(self.assumed_white_cd_m2)
