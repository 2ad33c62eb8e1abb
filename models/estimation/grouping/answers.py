"""Reported counts as every default fit takes them: in logs, without stray answers, and less each person's curve."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.layouts import number_terms
from dotlab.models.estimation.power_law import log_answers
from dotlab.models.statistics.units import rows_of_each

MAX_DURATIONS = 12
# An answer is stray if it is both this many robust SDs and this factor from the person's own curve of number.
STRAY_SDS, STRAY_FACTOR = 3.5, 2.0
_UNITS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Answers:
    """A value for each trial. People, arrays and the levels of duration are numbered from 0.

    `residual` is the log response less the person's curve of number and their mean at that duration. `freedom` is the
    share of the trial's noise that is left in it.
    """

    person: Ints
    array: Ints
    level: Ints
    response: Floats
    residual: Floats
    freedom: Floats

    def __len__(self) -> int:
        return len(self.person)

    @property
    def log_response(self) -> Floats:
        return log_answers(self.response)

    def where(self, chosen: NDArray[np.bool_] | Ints) -> Answers:
        return Answers(*(column[chosen] for column in vars(self).values()))


def duration_levels(duration_ms: Floats) -> tuple[list[float], Ints]:
    """The durations and each trial's place among them. If there is one, too many or an unknown one, there are none."""
    durations, level = np.unique(duration_ms, return_inverse=True)
    if 2 <= len(durations) <= MAX_DURATIONS and np.isfinite(durations).all():
        return durations.tolist(), level
    return [], np.zeros(len(duration_ms), np.int64)


def own_terms(n_dots: Floats, level: Ints) -> Floats:
    """What is taken out of one person's log responses."""
    return np.column_stack([number_terms(n_dots), level[:, None] == np.unique(level)])


def answers_of(person: Ints, array: Ints, level: Ints, response: Floats, n_dots: Floats) -> Answers:
    """`n_dots` has a value for each array. Stray answers are left out, by a test that knows no rule."""
    log_response = log_answers(response)
    residual, freedom, kept = np.zeros(len(person)), np.zeros(len(person)), np.ones(len(person), bool)
    for rows in rows_of_each(person):
        design, y = own_terms(n_dots[array[rows]], level[rows]), log_response[rows]
        usual = np.ones(len(rows), bool)
        for _ in range(3):
            kept[rows] = usual
            weights, _, rank, _ = np.linalg.lstsq(design[usual], y[usual])
            residual[rows] = left = y - design @ weights
            freedom[rows] = 1 - rank / usual.sum()
            usual = np.abs(left) <= max(STRAY_SDS * 1.4826 * np.median(np.abs(left)), np.log(STRAY_FACTOR))
            if (usual == kept[rows]).all():
                break
    residual[np.abs(residual) < 1e-9] = 0
    return Answers(person, array, level, response, residual, freedom).where(kept)


def batches(unit: Ints) -> Iterator[Ints]:
    """The rows of a few units at a time, so that no table has both all the people and all the arrays."""
    yield from rows_of_each(unit // _UNITS_AT_ONCE)


def tally(row: Ints, column: Ints, shape: tuple[int, int], values: Floats | None = None) -> Floats:
    """The sum of the values, or the number of trials, in each cell of a table."""
    return np.bincount(row * shape[1] + column, values, shape[0] * shape[1]).reshape(shape).astype(float)
