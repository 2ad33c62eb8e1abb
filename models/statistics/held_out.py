"""Predicting responses to arrays that a model has not seen, and how well other observers predict them."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.units import joint


def deal_folds(n_dots: Floats, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each array, dealt along the arrays sorted by number so that each fold spans the range."""
    fold = np.empty(len(n_dots), np.int64)
    fold[np.lexsort((rng.random(len(n_dots)), n_dots))] = np.arange(len(n_dots)) % folds
    return fold


def number_curve(n_dots: Floats) -> Floats:
    """Predictors for a power law that may also bend."""
    return np.column_stack([np.log(n_dots), np.log(n_dots) ** 2])


def held_out_regression(candidates: list[Floats], array: Ints, response: Floats, fold: Ints) -> Floats:
    """Each trial's prediction from the other folds, by whichever set of predictors fits those best.

    A candidate has a row for each array and a column for each predictor.
    """
    count = np.bincount(array, minlength=len(fold))
    mean = np.bincount(array, response, len(fold)) / np.maximum(count, 1)
    predicted = np.zeros(len(fold))
    for held in np.unique(fold):
        weight, least = np.sqrt(count * (fold != held)), np.inf
        for predictors in candidates:
            design = np.column_stack([np.ones(len(fold)), predictors])
            fitted = design @ np.linalg.lstsq(design * weight[:, None], mean * weight)[0]
            if (error := np.sum(((fitted - mean) * weight) ** 2)) < least:
                least, predicted[fold == held] = error, fitted[fold == held]
    return predicted[array]


def others_median(array: Ints, participant: Ints, response: Floats) -> Floats:
    """For each trial, the median response of everyone else to that array; NaN if no one else saw it."""
    order = np.lexsort((response, array))
    ranked, of_array = response[order], array[order]
    start, size = np.searchsorted(of_array, of_array), np.bincount(of_array)[of_array]
    pair = joint(of_array, participant[order])
    own = np.bincount(pair)
    # How many of the others' responses to its array rank below each response.
    by_pair = np.argsort(pair, kind="stable")
    earlier_own = np.empty(len(pair), np.int64)
    earlier_own[by_pair] = np.arange(len(pair)) - (np.cumsum(own) - own)[pair[by_pair]]
    others_below, others = np.arange(len(pair)) - start - earlier_own, size - own[pair]

    def of_rank(rank: Ints) -> Floats:
        passed_over = np.bincount(pair, others_below <= rank).astype(np.int64)[pair]
        return ranked[(start + rank + passed_over).clip(0, len(ranked) - 1)]

    predicted = np.empty(len(array))
    predicted[order] = np.where(others > 0, (of_rank(others // 2) + of_rank((others - 1) // 2)) / 2, np.nan)
    return predicted
