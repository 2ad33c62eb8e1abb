"""The analysis section of config.yaml."""

from typing import Annotated

from pydantic import Field

from dotlab.settings import Code, Count, NonNegative, Positive, Range, Settings, Whole, validated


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
