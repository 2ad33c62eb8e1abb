"""The analysis section of config.yaml."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from dotlab.settings import Code, Count, NonNegative, Positive, Range, Settings, Whole, as_list, validated

# YAML reads 007 as the number 7, which still matches the participant 007.
Id = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
Ids = Annotated[list[Id], BeforeValidator(as_list)]
Names = Annotated[list[Code[str]], BeforeValidator(as_list)]


class Exclusions(Settings):
    participants: Ids
    sessions: Ids
    min_trials: Count
    min_rt_s: NonNegative
    slip_factor: Annotated[Positive, Field(gt=1)]
    guessing: bool = True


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
    pool_despite: Names
    compare: Names = []
    same_person: Ids = []
    exclude: Exclusions

    def changed(self, **options: float | None) -> AnalysisSettings:
        """With the command-line options that were given, checked like the config."""
        given = {name: value for name, value in options.items() if value is not None}
        return validated(AnalysisSettings, self.model_dump() | given, "The options")
