"""The tidy trial table, with each array's features, and the dictionary of its columns."""

import io
from collections.abc import Mapping
from itertools import chain

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.columns import GIVEN, meaning, readings
from dotlab.analysis.study.study import Study
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.stimuli.elements import Array
from dotlab.stimuli.features import QUICK_FEATURES, Features, measure
from dotlab.tables import csv_text
from dotlab.tables.writing import cells_text


def with_features(study: Study, settings: AnalysisSettings, cache: Cache) -> pd.DataFrame:
    """The trials in use. What is measured from positions outranks a feature that the table gave, which is kept too."""
    used = study.used
    for name, rows in used.groupby("paradigm").groups.items():
        if name not in paradigms() or not (reading := paradigms()[name].reading).features:
            continue
        for side in reading.sides:
            keys = used.loc[rows, f"array_key{side}"]
            features = _features(study, set(keys.unique()), reading.features, settings, cache)
            places = features.index.get_indexer(keys)
            measured = features.iloc[places[places >= 0]].set_axis(keys.index[places >= 0])
            for feature in features.columns.drop("n_dots", errors="ignore"):
                _fill(used, feature + side, measured[feature])
    for task, factors in study.factors.items():
        for factor in factors:
            if (unknown := used[factor].isna() & (used.task == task)).any():
                used[factor] = used[factor].astype(object).mask(unknown, "")
    return used


def _features(
    study: Study, keys: set[str], names: tuple[str, ...], settings: AnalysisSettings, cache: Cache
) -> pd.DataFrame:
    """An array's key comes from all that it holds, so it stands for the array."""
    known, lengths = sorted(study.arrays.keys() & keys), (settings.window_deg, settings.occupancy_radius_deg)
    return cache.whole(_measured, (study.arrays, known, lengths, names, cache), lambda: (known, lengths, names))


def _measured(
    arrays: Mapping[str, Array], keys: list[str], lengths: tuple[float, float], names: tuple[str, ...], cache: Cache
) -> pd.DataFrame:
    """Batches follow the keys, so that a new array disturbs only its own batch."""
    quick, batches = set(names) <= set(QUICK_FEATURES), dict[str, list[str]]()
    for key in keys:
        batches.setdefault(key[:2] if quick else key, []).append(key)
    jobs = [([arrays[key] for key in own], *lengths, names) for own in batches.values()]
    found = cache.run(measure_batch, jobs, "Measuring arrays", [(own, lengths, names) for own in batches.values()])
    return pd.DataFrame(list(chain(*found)), index=list(chain(*batches.values())))


def _fill(trials: pd.DataFrame, column: str, measured: pd.Series) -> None:
    if column not in trials:
        trials[column] = measured
        return
    if (given := trials.loc[measured.index, column]).notna().any():
        trials.loc[measured.index, column + GIVEN] = given
    trials.loc[measured.index, column] = measured


def measure_batch(
    arrays: list[Array], window_deg: float, occupancy_radius_deg: float, names: tuple[str, ...]
) -> list[Features]:
    return [measure(array, window_deg, occupancy_radius_deg, names) for array in arrays]


def tidy_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that say nothing."""
    idle = ["given_id"] if trials.given_id.equals(trials.participant) else []
    idle += [] if (trials.visit != "").any() else ["visit"]
    return trials.drop(columns=["excluded", *idle]).dropna(axis="columns", how="all")


def tidy_csv(table: pd.DataFrame) -> bytes:
    """Most values recur on many trials, so each is formatted once."""
    columns = []
    for name in table:
        codes, values = pd.factorize(table[name])
        columns.append(np.array([*cells_text(values.tolist()), ""], dtype=object)[codes].tolist())
    text = io.BytesIO()
    text.write(csv_text([table.columns]).encode())
    text.writelines(f"{','.join(row)}\n".encode() for row in zip(*columns, strict=True))
    return text.getvalue()


def dictionary(columns: list[str]) -> list[dict[str, str]]:
    present = [reading for reading in readings() if reading.answer in columns]
    unknown = "The lab's own: a factor, a field of participants.csv, or a column of its table"
    return [{"column": column, "meaning": meaning(column, present) or unknown} for column in columns]
