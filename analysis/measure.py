"""Every model's value for each array in a file of dots."""

from pathlib import Path

import numpy as np

from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.config import load_config
from dotlab.models.geometry import code
from dotlab.stimuli.elements import Array, read_arrays
from dotlab.stimuli.features import Features
from dotlab.stimuli.features import measure as measure_array
from dotlab.workers import run_all


def measure(
    path: Path | str,
    settings: AnalysisSettings | None = None,
    threshold: float | None = None,
    count_factor: float | None = None,
    power_law: tuple[float, float] | None = None,
) -> list[dict[str, str | float]]:
    """A record for each array. The models that need a fitted parameter are added when it is given."""
    settings = settings or load_config().analysis
    arrays = list(read_arrays(path).values())
    measured = run_all(_measure, [(array, settings, threshold) for array in arrays], "Measuring arrays")
    records: list[dict[str, str | float]] = []
    for array, features in zip(arrays, measured, strict=True):
        records.append({"array": array.name, **features})
        if count_factor is not None:
            from dotlab.models.estimation.group_counts import count_only

            records[-1]["count_only_groups"] = int(count_only(len(array), count_factor))
        if power_law is not None:
            from dotlab.models.estimation.power_law import PowerLaw

            records[-1]["power_law_estimate"] = float(PowerLaw(*power_law, cv=np.nan).mean(len(array)))
    return records


def _measure(array: Array, settings: AnalysisSettings, threshold: float | None) -> Features:
    merges = code.merges(array.xy)
    features = measure_array(array, settings.window_deg, settings.occupancy_radius_deg)
    features["code_groups"] = int(merges.count(code.ORIGINAL_THRESHOLD))
    if threshold is not None:
        features["code_fitted_groups"] = int(merges.count(threshold))
    return features
