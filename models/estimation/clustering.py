"""Number estimates beside the clustering index, and shuffles among arrays of equal number."""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import simulated_p_value
from dotlab.models.statistics.units import centred


@dataclass(frozen=True)
class Estimates:
    """A value for each trial. Participants and arrays are numbered from 0."""

    participant: Ints
    array: Ints
    n_dots: Floats
    clustering_index: Floats
    response: Floats


def permutation_p_value(trials: Estimates, y: Floats, permutations: int, rng: np.random.Generator) -> float:
    """For the unadjusted slope of `y`, the log response about its mean for each participant and number."""
    _, first, array = np.unique(trials.array, return_index=True, return_inverse=True)
    n = trials.n_dots[first].astype(int)
    x, total = centred(np.log(trials.clustering_index[first]), n), np.bincount(array, y)
    batches = [min(500, permutations - start) for start in range(0, permutations, 500)]
    shuffled = np.concatenate([x[shuffles_within_number(n, size, rng)] @ total for size in batches])
    return simulated_p_value(abs(float(x @ total)), np.abs(shuffled))


def shuffles_within_number(n_dots: Floats | Ints, count: int, rng: np.random.Generator) -> Ints:
    """Rows of indices, in which each array is replaced by one of the same number."""
    order = np.tile(np.arange(len(n_dots)), (count, 1))
    for number in np.unique(n_dots):
        order[:, n_dots == number] = rng.permuted(order[:, n_dots == number], axis=1)
    return order
