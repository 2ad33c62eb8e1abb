"""The tidy trial table, with each array's features, and the dictionary of its columns."""

import io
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
from dotlab.tables import cell_text, csv_text


def with_features(study: Study, settings: AnalysisSettings, cache: Cache) -> pd.DataFrame:
    """The trials in use. What is measured from positions outranks a feature that the table gave, which is kept too."""
    used = study.used.copy()
    for name, rows in used.groupby("paradigm").groups.items():
        if name not in paradigms() or not (reading := paradigms()[name].reading).features:
            continue
        for side in reading.sides:
            keys = used.loc[rows, f"array_key{side}"]
            features = _features(study, set(keys.unique()), reading.features, settings, cache)
            known = keys[keys.isin(features.index)]
            for feature in features.columns.drop("n_dots", errors="ignore"):
                _fill(used, feature + side, known.map(features[feature]))
    for task, factors in study.factors.items():
        for factor in factors:
            if (unknown := used[factor].isna() & (used.task == task)).any():
                used[factor] = used[factor].astype(object).mask(unknown, "")
    return used


def _features(
    study: Study, keys: set[str], names: tuple[str, ...], settings: AnalysisSettings, cache: Cache
) -> pd.DataFrame:
    """Batches follow the keys, so that a new array disturbs only its own batch."""
    quick, batches = set(names) <= set(QUICK_FEATURES), dict[str, list[str]]()
    for key in sorted(study.arrays.keys() & keys):
        batches.setdefault(key[:2] if quick else key, []).append(key)
    jobs = [
        ([study.arrays[key] for key in own], settings.window_deg, settings.occupancy_radius_deg, names)
        for own in batches.values()
    ]
    # An array's key comes from all that it holds.
    known_as = [(own, *job[1:]) for own, job in zip(batches.values(), jobs, strict=True)]
    found = cache.run(measure_batch, jobs, "Measuring arrays", known_as)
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
    present = [reading for reading in readings() if reading.answer in columns]
    unknown = "The lab's own: a factor, a field of participants.csv, or a column of its table"
    return [{"column": column, "meaning": meaning(column, present) or unknown} for column in columns]
