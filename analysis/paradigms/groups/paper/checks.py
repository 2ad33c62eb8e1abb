"""The published checks of the model at one window for everyone: Fig. 5c and 6–8."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED
from dotlab.models.arrays import Floats
from dotlab.models.estimation.group_counts import CountFit, Predictions
from dotlab.models.geometry.alpha_shape import alpha_shape
from dotlab.models.statistics.intervals import Interval, mean_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, residuals
from dotlab.models.statistics.units import rows_of_each

_MIN_AREAS = 5
_RANGES = {"r": (-1, 1), "percent_error": (-100, np.inf), "abs_percent_error": (0, np.inf)}


@dataclass(frozen=True, eq=False)
class Control:
    """The model's count and the mean response, each less its line on density."""

    density_in: str
    model: Floats
    response: Floats
    r: float
    p_value: float


@dataclass(frozen=True)
class Accuracy:
    r: float
    percent_error: float
    abs_percent_error: float


@dataclass(frozen=True, eq=False)
class Example:
    array: str
    xy: Floats
    mean_response: float
    counts: dict[str, int]


@dataclass(frozen=True, eq=False)
class Checks:
    """`level_means` has the arrays and the mean response at each count. `accuracy` is by model and participant."""

    predicted: Floats
    mean_response: Floats
    level_means: pd.DataFrame
    r2_of_level_means: float
    r2_of_arrays: float
    controls: list[Control]
    shape_xy: Floats
    shape_triangles: Floats
    accuracy: dict[str, dict[str, Accuracy]]
    mean_accuracy: dict[str, dict[str, Interval]]
    threshold: float
    examples: list[Example]


def check_models(data: Dataset, models: dict[str, Predictions], fits: dict[str, dict[str, CountFit]]) -> Checks:
    predicted, mean = data.per_array.n_groups.to_numpy(float), data.mean_response
    levels = pd.Series(mean).groupby(predicted).agg(arrays="size", mean_response="mean")
    middle = data.arrays[int(np.argsort(data.per_array.n_dots.to_numpy(), kind="stable")[len(mean) // 2])].xy
    accuracy = {name: _accuracy(data, name, models[name], fits[name]) for name in models if name != "growing_window"}
    fitted = fits["code_fitted"][POOLED].index
    miss = models["code"].counts[:, 0] - mean
    chosen = dict.fromkeys([int(np.abs(miss).argmin()), int(miss.argmin()), int(miss.argmax())])
    return Checks(
        predicted,
        mean,
        levels.rename_axis("model_groups").reset_index(),
        correlation(levels.index, levels.mean_response) ** 2,
        correlation(predicted, mean) ** 2,
        _controls(data, predicted, mean),
        middle,
        data.cache.run(alpha_shape, [(middle,)], "Outlining an array")[0].triangles,
        accuracy,
        {name: _means(list(own.values())) for name, own in accuracy.items() if own},
        float(models["code_fitted"].grid[fitted]),
        [_example(data, models, index, fitted) for index in chosen],
    )


def _controls(data: Dataset, predicted: Floats, mean: Floats) -> list[Control]:
    n, area = (data.per_array[name].to_numpy(float) for name in ("n_dots", "alpha_area_deg2"))
    controls = []
    # The field is the same for every array, so density in it is number by another name.
    for name, density in (("field", n), ("alpha_shape", n / np.where(area > 0, area, np.nan))):
        if (known := np.isfinite(density)).sum() >= _MIN_AREAS:
            x, y = (residuals(values[known], density[known]) for values in (predicted, mean))
            r = correlation(x, y)
            controls.append(Control(name, x, y, r, correlation_p_value(r, known.sum() - 1)))
    return controls


def _accuracy(data: Dataset, name: str, model: Predictions, fits: dict[str, CountFit]) -> dict[str, Accuracy]:
    at_one_window, found = data.per_array.n_groups.to_numpy(float), {}
    for person, every in zip(data.people, rows_of_each(data.person), strict=True):
        if len(rows := every[data.response[every] > 0]):
            array, response = data.array[rows], data.response[rows]
            counts = at_one_window[array] if name == "window" else model.counts[array, fits[person].index]
            percent = 100 * (counts - response) / response  # Eq. 4
            found[person] = Accuracy(correlation(counts, response), percent.mean(), np.abs(percent).mean())
    return found


def _means(people: list[Accuracy]) -> dict[str, Interval]:
    means = {}
    for field in fields(Accuracy):
        values = np.array([getattr(own, field.name) for own in people])
        mean = mean_interval(values[np.isfinite(values)])
        means[field.name] = Interval(mean.estimate, *np.clip([mean.low, mean.high], *_RANGES[field.name]).tolist())
    return means


def _example(data: Dataset, models: dict[str, Predictions], index: int, threshold_place: int) -> Example:
    row = data.per_array.iloc[index]
    counts = {
        "window": int(row.n_groups),
        "code": int(models["code"].counts[index, 0]),
        "code_fitted": int(models["code_fitted"].counts[index, threshold_place]),
    }
    return Example(row["array"], data.arrays[index].xy, float(data.mean_response[index]), counts)
