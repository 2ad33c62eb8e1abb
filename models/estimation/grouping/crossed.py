"""Standard errors for trials that share both people and arrays, each of which is a sample."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.units import joint


def crossed_variance(influence: Floats, person: Ints, array: Ints) -> tuple[float, float]:
    """The variance of an estimate whose error is the sum of the trials' `influence`, and its degrees of freedom.

    It is the variance between arrays, plus that between people where it exceeds what their trials' noise gives.
    `influence` may have a column for each of several estimates, whose variances are then summed.
    """
    columns = influence.reshape(len(person), -1).T

    def between(unit: Ints) -> tuple[float, int]:
        freedom = np.count_nonzero(np.bincount(unit)) - 1
        squares = sum(np.sum(np.bincount(unit, column) ** 2) for column in columns)
        return (float(squares * (freedom + 1) / freedom), int(freedom)) if freedom else (0.0, 1)

    (by_array, arrays), (by_person, people) = between(array), between(person)
    pair = joint(person, array)
    extra = max(by_person - between(pair)[0], 0.0)
    if not by_array + extra > 0:
        return 0.0, float(arrays)
    # Satterthwaite's degrees of freedom
    return by_array + extra, (by_array + extra) ** 2 / (by_array**2 / arrays + extra**2 / people)


def trial_mean(values: Floats, person: Ints, array: Ints) -> Interval:
    variance, freedom = crossed_variance((values - values.mean()) / len(values), person, array)
    return t_interval(values.mean(), np.sqrt(variance), freedom)
