"""Does clustering change number estimates? The test among arrays of equal number."""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.power_law import PowerLaw
from dotlab.models.statistics.intervals import Interval, simulated_p_value, t_interval

MIN_ARRAYS = 8


@dataclass(frozen=True)
class Estimates:
    """A value for each trial. Participants and arrays are numbered from 0."""

    participant: Ints
    array: Ints
    n_dots: Floats
    clustering_index: Floats
    response: Floats


@dataclass(frozen=True)
class Effect:
    """The slope of log response on log clustering index, among arrays of equal number."""

    slope: Interval
    standard_error: float
    degrees_of_freedom: float
    p_value: float

    @property
    def found(self) -> bool:
        """The permutation test alone would also react to participants whose effects cancel out."""
        return self.p_value < 0.05 and self.slope.excludes(0)


def centred(values: Floats, cell: Ints) -> Floats:
    return values - (np.bincount(cell, values) / np.maximum(np.bincount(cell), 1))[cell]


def simulate_estimates(
    law: PowerLaw, effect: float, n_dots: Floats, clustering_index: Floats, rng: np.random.Generator
) -> Floats:
    """A power-law observer who is swayed by how clustered an array is for its number."""
    return law.sample(n_dots, rng) * np.exp(effect * centred(np.log(clustering_index), n_dots.astype(int)))


def within_number(trials: Estimates) -> tuple[Floats, Floats, Ints]:
    """Log index and log response about their means for each participant and number, and those cells."""
    n = trials.n_dots.astype(int)
    cell = np.unique(trials.participant * (n.max() + 1) + n, return_inverse=True)[1]
    return centred(np.log(trials.clustering_index), cell), centred(np.log(trials.response), cell), cell


def clustering_effect(trials: Estimates, permutations: int, rng: np.random.Generator) -> Effect | None:
    """None if too few arrays differ in clustering from another array of their number."""
    x, y, cell = within_number(trials)
    informative = np.abs(x) > 1e-9
    if len(np.unique(trials.array[informative])) < MIN_ARRAYS:
        return None
    slope = float(x @ y / (x @ x))
    # Centring a cell of m arrays shrinks its residuals by sqrt(1 - 1/m).
    _, first, pair = np.unique(
        trials.participant * (trials.array.max() + 1) + trials.array, return_index=True, return_inverse=True
    )
    size = np.bincount(cell[first])[cell]
    score = x * (y - slope * x) / (x @ x)
    restored = score * np.sqrt(size / np.maximum(size - 1, 1))
    by_array, by_pair = (float(np.sum(np.bincount(unit, restored) ** 2)) for unit in (trials.array, pair))
    # The arrays that carry most of the spread set the degrees of freedom.
    leverage = np.bincount(trials.array, x * x)
    array_freedom = max(leverage.sum() ** 2 / (leverage @ leverage) - 1, 1.0)
    by_array *= 1 + 1 / array_freedom
    people = len(np.unique(trials.participant[informative]))
    by_person = np.sum(np.bincount(trials.participant, score) ** 2) * people / max(people - 1, 1)
    # Both sums hold the trial-to-trial noise, so it is taken out of one of them.
    between = max(by_person - by_pair, 0.0)
    variance = by_array + between
    spread = by_array**2 / array_freedom + between**2 / max(people - 1, 1)
    freedom = variance**2 / spread if spread > 0 else array_freedom
    error = float(np.sqrt(variance))
    return Effect(
        t_interval(slope, error, freedom), error, float(freedom), _permutation_p(trials, y, permutations, rng)
    )


def _permutation_p(trials: Estimates, y: Floats, permutations: int, rng: np.random.Generator) -> float:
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
