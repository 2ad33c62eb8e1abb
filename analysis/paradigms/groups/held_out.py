"""How near each model comes to the answers on arrays that it was not fitted to, in groups."""

from dataclasses import dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.group_counts import count_only_predictions, held_out_counts
from dotlab.models.estimation.grouping.answers import Answers, own_terms
from dotlab.models.estimation.grouping.comparison import NUMBER_ALONE, Comparison, share_explained
from dotlab.models.estimation.grouping.crossed import trial_mean
from dotlab.models.estimation.grouping.layouts import Layouts
from dotlab.models.geometry.code import ORIGINAL_THRESHOLD
from dotlab.models.geometry.rules import COUNT_ONLY
from dotlab.models.statistics.held_out import held_out_regression
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import correlation
from dotlab.models.statistics.units import joint, rows_of_each

MIN_ARRAYS_TO_HOLD_OUT = 10
OTHERS = "other_observers"


@dataclass(frozen=True)
class Score:
    """Errors are mean absolute ones. `explained` is the share of the variance beyond number, where that applies."""

    error: Interval
    error_minus_count_only: Interval
    r_with_mean_response: float
    own_error: dict[str, float]
    explained: Interval
    own_explained: list[float]


def held_out_scores(
    data: Dataset, answers: Answers, fold: Ints, layouts: Layouts | None, comparison: Comparison | None
) -> dict[str, Score]:
    """Every model has each person's own parameters. A rule adds its prediction to the person's curve of number."""
    n_dots = data.per_array.n_dots.to_numpy(float)
    if len(n_dots) < MIN_ARRAYS_TO_HOLD_OUT:
        return {}
    curve, by_root, root = np.zeros(len(answers)), np.zeros(len(answers)), count_only_predictions(n_dots)
    for rows in rows_of_each(answers.person):
        own = answers.where(rows)
        y, terms = own.log_response, own_terms(n_dots[own.array], own.level)
        curve[rows] = held_out_regression([terms], np.arange(len(own)), y, fold[own.array]).clip(y.min(), y.max())
        by_root[rows] = held_out_counts(root, own.array, own.response, fold)
    beyond = dict(comparison.predicted) if comparison else {}
    if comparison and (others := _others_residual(answers)).any():
        beyond[OTHERS] = others
    predicted = {name: np.exp(curve + values) for name, values in (beyond | {NUMBER_ALONE: 0 * curve}).items()}
    if not np.any(answers.response % 1):
        predicted = {name: np.rint(values) for name, values in predicted.items()}
    predicted[COUNT_ONLY] = by_root
    if layouts:
        original = np.array([one.curves["code_fitted"].count(1 / ORIGINAL_THRESHOLD) for one in layouts.each])
        predicted["code"] = original[answers.array].astype(float)
    return {name: _score(data, answers, values, by_root, beyond.get(name)) for name, values in predicted.items()}


def _others_residual(answers: Answers) -> Floats:
    """The others' mean residual on each trial's array, shrunk as far as suits these data best."""
    pair = joint(answers.person, answers.array)
    total, count = (
        np.bincount(answers.array, values)[answers.array] - np.bincount(pair, values)[pair]
        for values in (answers.residual, None)
    )
    mean = np.where(count > 0, total / np.maximum(count, 1), 0)
    return mean * max(mean @ answers.residual, 0) / (mean @ mean + 1e-12)


def _score(data: Dataset, answers: Answers, predicted: Floats, by_root: Floats, beyond: Floats | None) -> Score:
    person, array, response = answers.person, answers.array, answers.response
    errors = np.abs(predicted - response)
    error, (people, own) = trial_mean(errors, person, array), np.unique(person, return_inverse=True)
    own_errors = np.bincount(own, errors) / np.bincount(own)
    explained, own_explained = Interval(np.nan), []
    if beyond is not None:
        squares = (answers.residual - beyond) ** 2
        left, total = np.bincount(own, squares), np.bincount(own, answers.residual**2)
        explained, own_explained = share_explained(squares, answers), (1 - left[total > 0] / total[total > 0]).tolist()
    seen = np.unique(array, return_inverse=True)[1]
    return Score(
        Interval(error.estimate, max(error.low, 0), error.high),
        trial_mean(errors - np.abs(by_root - response), person, array),
        correlation(*(np.bincount(seen, values) / np.bincount(seen) for values in (predicted, response))),
        {data.people[one]: value for one, value in zip(people, own_errors.tolist(), strict=True)},
        explained,
        own_explained,
    )
