"""The monitor, session and analysis sections of config.yaml."""

import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from stimuli.light import Light, Readings
from stimuli.settings import Code, Count, NonNegative, Positive, Range, Settings, Whole, validated


def template(*fields: str) -> AfterValidator:
    """Text that may hold these {fields}, and no misspelt one."""

    def check(text: str) -> str:
        if unknown := set(re.findall(r"\{(\w+)\}", text)) - set(fields):
            raise ValueError(f"{{{min(unknown)}}} is not one of {', '.join(f'{{{name}}}' for name in fields)}")
        return text

    return AfterValidator(check)


def fill(text: str, **values: object) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: str(values[match[1]]), text)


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


class Texts(Settings):
    proceed: str
    practice: str
    main: str
    rest: Annotated[str, template("done", "total")]
    closing: str
    stop: str
    mistimed: str
    unanswered: str


class SessionSettings(Settings):
    max_repeats: Annotated[Whole, Field(le=100)]
    pause_after: Count
    font: str
    direction: Code[Literal["ltr", "rtl", "arabic"]]
    texts: Texts


class Exclusions(Settings):
    participants: list[str]
    sessions: list[str]
    min_trials: Count
    min_rt_s: NonNegative
    slip_factor: Annotated[Positive, Field(gt=1)]


class AnalysisSettings(Settings):
    seed: Whole
    window_deg: Positive
    occupancy_radius_deg: Positive
    occupancy_search_deg: Range[Positive]
    bin_width: Positive
    bin_step: Annotated[Positive, Field(ge=0.01)]
    bootstraps: Annotated[Count, Field(ge=100, le=10_000)]
    permutations: Annotated[Count, Field(ge=100)]
    recovery_runs: Annotated[Count, Field(ge=50, le=10_000)]
    folds: Annotated[Count, Field(ge=2, le=100)]
    pool_despite: list[Code[str]]
    exclude: Exclusions

    def changed(self, **options: float | None) -> "AnalysisSettings":
        """With the command-line options that were given, checked like the config."""
        given = {name: value for name, value in options.items() if value is not None}
        return validated(AnalysisSettings, self.model_dump() | given, "The options")
