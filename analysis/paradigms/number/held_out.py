"""Number, clustering and occupancy as predictors of arrays that the fit has not seen."""

from dataclasses import dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.models.arrays import Floats
from dotlab.models.estimation.power_law import log_answers
from dotlab.models.statistics.held_out import deal_folds, held_out_regression, number_curve, others_median
from dotlab.models.statistics.intervals import Interval, crossed_mean
from dotlab.models.statistics.regression import correlation
from dotlab.models.statistics.units import centred

MIN_ARRAYS_TO_HOLD_OUT = 15


@dataclass(frozen=True)
class HeldOut:
    """Errors are 100 × the mean absolute log ratio."""

    held_out_error: Interval
    error_minus_count_only: Interval
    held_out_r: float


def compare_held_out(data: Dataset, areas_deg2: Floats) -> dict[str, HeldOut]:
    """Every model is a line in logs, after each participant's overall level is taken out."""
    n = data.per_array.n_dots.to_numpy()
    if len(n) < MIN_ARRAYS_TO_HOLD_OUT:
        return {}
    log_response = log_answers(data.response)
    for_number = centred(log_response, n.astype(int)[data.array])
    y = log_response - (for_number - centred(for_number, data.person))
    # Number may bend the curve in any model, so that no rival wins merely by standing in for that bend.
    curve = number_curve(n)
    log_index = centred(np.log(data.per_array.clustering_index.to_numpy(float)), n.astype(int))
    # A radius at which hardly any discs overlap would be fitted to a handful of arrays.
    log_areas = [centred(np.log(area), n.astype(int)) for area in areas_deg2.T[::5]]
    log_areas = [area for area in log_areas if np.mean(np.abs(area) > 1e-9) > 0.5] or log_areas[-1:]
    candidates = {
        "count_only": [curve],
        "clustering": [np.column_stack([curve, log_index])],
        "occupancy": [np.column_stack([curve, area]) for area in log_areas],
    }
    fold = deal_folds(n, data.settings.folds, data.rng("folds"))
    predictions = {model: held_out_regression(own, data.array, y, fold) for model, own in candidates.items()}
    if np.isfinite(others := others_median(data.array, data.person, y)).all():
        predictions["other_observers"] = others
    errors = {model: 100 * np.abs(predicted - y) for model, predicted in predictions.items()}

    def mean(values: Floats) -> Interval:
        return crossed_mean(values, data.array, data.person, data.settings.bootstraps, data.rng("held out"))

    return {
        model: HeldOut(
            mean(errors[model]),
            Interval(np.nan) if model == "count_only" else mean(errors[model] - errors["count_only"]),
            correlation(np.exp(predicted + log_response - y), data.response),
        )
        for model, predicted in predictions.items()
    }
