"""The tidy trial table, with each array's features, and the dictionary of its columns."""

import io

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.loading import Study
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.stimuli.elements import Array
from dotlab.stimuli.features import FEATURES, QUICK_FEATURES, Features, measure
from dotlab.tables import cell_text, csv_text

_MEANINGS = {
    "session": "The session's folder, or the file that the trial came from",
    "line": "The trial's line in that file",
    "task": "The task's name in the config",
    "paradigm": "What it is analysed as: groups, number, number-feedback or proportion",
    "participant": "The participant's ID; read it as text",
    "condition": "The settings that set this session apart from others of its task, if any",
    "source": "real, pilot or simulated",
    "array": "The array's name in its session's dots.csv",
    "array_key": "Identifies an array by its elements, across sessions and sets",
    "attribute": "What tells A from B",
    "n_a": "Number of A elements (red, or tilted left)",
    "n_b": "Number of B elements",
    "response": "The estimate of groups or dots",
    "chose_a": "1 if the answer was A, 0 if it was B",
    "duration_ms": "Exposure asked for",
    "rt_s": "Time from stimulus onset to the answer",
    "duration_measured_ms": "Exposure from its onset flip to its offset flip",
    "frames_dropped": "Frames by which the exposure ran over",
}


def with_features(study: Study, settings: AnalysisSettings, cache: Cache) -> pd.DataFrame:
    """The trials in use. Proportion displays, of which there are thousands, get only the quick features."""
    used = study.used
    records: dict[str, Features] = {}
    for paradigm, rows in used.groupby("paradigm"):
        names = paradigms()[paradigm].reading.features if paradigm in paradigms() else ()
        quick = set(names) <= set(QUICK_FEATURES)
        # Batches follow the keys, so that a new array disturbs only its own batch.
        batches: dict[str, list[str]] = {}
        for key in sorted(study.arrays.keys() & set(rows.array_key)):
            batches.setdefault(key[:2] if quick else key, []).append(key)
        jobs = [
            ([study.arrays[key] for key in keys], settings.window_deg, settings.occupancy_radius_deg, names)
            for keys in batches.values()
        ]
        for keys, found in zip(batches.values(), cache.run(measure_batch, jobs, "Measuring arrays"), strict=True):
            records |= dict(zip(keys, found, strict=True))
    features = pd.DataFrame(list(records.values()), index=pd.Index(list(records), dtype=used.array_key.dtype))
    return used.join(features.drop(columns="n_dots", errors="ignore"), on="array_key")


def measure_batch(
    arrays: list[Array], window_deg: float, occupancy_radius_deg: float, names: tuple[str, ...]
) -> list[Features]:
    return [measure(array, window_deg, occupancy_radius_deg, names) for array in arrays]


def tidy_table(trials: pd.DataFrame) -> pd.DataFrame:
    table = trials.drop(columns="excluded")
    return table.dropna(axis="columns", how="all")


def tidy_csv(table: pd.DataFrame) -> bytes:
    """Most values recur on many trials, so each is formatted once."""
    columns = []
    for name in table:
        codes, values = pd.factorize(table[name])
        # The second, empty cell keeps the writer from quoting an empty value.
        cells = [
            csv_text([[value, ""]])[:-2] if isinstance(value, str) else cell_text(value) for value in values.tolist()
        ]
        columns.append(np.array([*cells, ""], dtype=object)[codes].tolist())
    text = io.BytesIO()
    text.write(csv_text([table.columns]).encode())
    text.writelines(f"{','.join(row)}\n".encode() for row in zip(*columns, strict=True))
    return text.getvalue()


def dictionary(columns: list[str]) -> list[dict[str, str]]:
    meanings = _MEANINGS | FEATURES
    records = []
    for column in columns:
        feature = max((name for name in meanings if column.startswith(name)), key=len)
        kind = column.removeprefix(feature).lstrip("_")
        records.append(
            {"column": column, "meaning": meanings[feature] + f", of the elements of kind {kind}" * bool(kind)}
        )
    return records
