"""A dataset's estimates as plain arrays, with the line that they were given on and the cues of each array."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import Levels
from dotlab.experiments.session.records import SessionRecord
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.slips import Line, line_of
from dotlab.models.geometry.occupancy import occupancy_deg2
from dotlab.stimuli.elements import Array

INDEX = "clustering_index"
OCCUPANCY_RADII_DEG = {"occupancy_1": 1.0, "occupancy_1.5": 1.5, "occupancy_2": 2.0}
CUES = {
    INDEX: "clustering index",
    "hull_area": "hull area",
    "alpha_area": "alpha-shape area",
    "spread": "spread about the centroid",
    "nearest_neighbour": "nearest-neighbour distance",
    **{name: f"occupancy at {radius:g}°" for name, radius in OCCUPANCY_RADII_DEG.items()},
    "total_area": "total dot area",
}
_LEFT_OUT_OF_RECORDS = {"response": "line", "mask_ms": 0, "offset_deg": (0, 0)}
_COLUMNS = {
    INDEX: INDEX,
    "hull_area": "hull_area_deg2",
    "alpha_area": "alpha_area_deg2",
    "spread": "rms_radius_deg",
    "nearest_neighbour": "nearest_neighbour_deg",
    "total_area": "total_area_deg2",
}


@dataclass(frozen=True)
class Cues:
    """A value for each array, NaN where it has none. `log_index_at_most` is from the lower bound of its groups."""

    logs: Mapping[str, Floats]
    log_index_at_most: Floats

    @property
    def unproven(self) -> Floats:
        return (self.log_index_at_most > self.logs[INDEX] + 1e-9).astype(np.float64)


@dataclass(frozen=True)
class Trials:
    """`participant` and `array` are places in `people` and `array_keys`. Without positions there are no `cues`."""

    people: Sequence[str]
    array_keys: Sequence[str]
    participant: Ints
    array: Ints
    n_dots: Floats
    response: Floats
    line: Line = field(default_factory=Line)
    cues: Cues | None = None


def trials_of(data: Dataset) -> Trials:
    n_dots = data.trials.n_dots.to_numpy(float)
    line = recorded_line(data) or line_of(n_dots, data.response)
    cues = cues_of(data.per_array, _remembered_occupancies(data)) if data.arrays else None
    return Trials(
        data.people, list(data.per_array.array_key), data.person, data.array, n_dots, data.response, line, cues
    )


def recorded_line(data: Dataset) -> Line | None:
    """None unless every trial is from a session, and all had the same line."""
    responses, lines = recorded(data, "response"), recorded(data, "line")
    if responses == {"typed"}:
        return Line()
    return Line(*map(float, lines.pop())) if len(responses) == len(lines) == 1 else None


def recorded(data: Dataset, setting: str) -> set[Any]:
    """The values that a task's setting had on these trials. Empty if any trial is from a bare table."""
    if len(data.records) < data.trials.session.nunique():
        return set()
    return {value for record in data.records for value in values_of(record, data.levels, setting)}


def values_of(record: SessionRecord, levels: Levels, setting: str) -> set[Any]:
    """One value, unless a factor changes the setting and its levels were pooled."""
    base = record.settings.get(f"task.{setting}", _LEFT_OUT_OF_RECORDS.get(setting))
    values = [base]
    for factor, names in record.factors.items():
        keys = [f"task.factors.{factor}.{name}.{setting}" for name in names if levels.get(factor, name) == name]
        if any(key in record.settings for key in keys):
            values = [record.settings.get(key, base) for key in keys]
    return {tuple(value) if isinstance(value, list) else value for value in values}


def cues_of(features: pd.DataFrame, occupied: Sequence[list[float]]) -> Cues:
    """`features` and `occupied` have a row for each array. Total area is no cue unless every dot's size is known."""
    values = {name: features[column].to_numpy(float) for name, column in _COLUMNS.items()}
    values |= dict(zip(OCCUPANCY_RADII_DEG, np.array(occupied).T, strict=True))
    if not np.all(values["total_area"] > 0):
        del values["total_area"]
    logs = {name: np.log(np.where(values[name] > 0, values[name], np.nan)) for name in CUES if name in values}
    return Cues(logs, np.log(features.n_dots.to_numpy(float) / features.n_groups_lower_bound.to_numpy(float)))


def _remembered_occupancies(data: Dataset) -> list[list[float]]:
    jobs, keys = [(array,) for array in data.arrays], [(key,) for key in data.per_array.array_key]
    return data.cache.run(rival_occupancies, jobs, "Measuring occupancy", keys)


def rival_occupancies(array: Array) -> list[float]:
    return occupancy_deg2(array.xy, list(OCCUPANCY_RADII_DEG.values())).tolist()
