"""Slopes of log estimate on the cues of an array, with number held constant. Arrays and people are both samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.testing import Test, student
from dotlab.models.statistics.units import centred, joint

MIN_SPARE_ARRAYS = 6
_CONSTANT = 1e-6


@dataclass(frozen=True)
class Influence:
    """How far each trial moves an estimate, scaled up for what fitting took from a person, an array, or their pair.

    `weight` is the trial's squared weight in the estimate.
    """

    participant: Ints
    array: Ints
    of_person: Floats
    of_array: Floats
    of_pair: Floats
    weight: Floats

    def minus(self, other: Influence) -> Influence:
        """Of the difference between two estimates. People and arrays that both have must be numbered alike."""
        other = replace(other, of_person=-other.of_person, of_array=-other.of_array, of_pair=-other.of_pair)
        return Influence(*(np.concatenate([getattr(one, f.name) for one in (self, other)]) for f in fields(self)))

    def error(self) -> tuple[float, float]:
        """The standard error, clustered both ways, and Satterthwaite's degrees of freedom."""
        by_array = _squared_sums(self.array, self.of_array)
        by_pair = _squared_sums(joint(self.participant, self.array), self.of_pair)
        # Both sums hold the trial-to-trial noise, so it is taken out of one of them.
        between = max(_squared_sums(self.participant, self.of_person) - by_pair, 0)
        arrays, people = (_freedom(_sums(unit, self.weight)) for unit in (self.array, self.participant))
        variance, spread = by_array + between, by_array**2 / arrays + between * (between + by_pair) / people
        return float(np.sqrt(variance)), float(variance**2 / spread if spread > 0 else arrays)


@dataclass(frozen=True)
class Slope:
    """`unexplained_sd` is the SD of the log cue that number and the other cues of the regression leave."""

    interval: Interval
    standard_error: float
    test: Test | None
    unexplained_sd: float = np.nan

    @classmethod
    def of(cls, value: float, influence: Influence, unexplained_sd: float = np.nan) -> Self:
        error, freedom = influence.error()
        return cls(t_interval(value, error, freedom), error, student(value, error, freedom), unexplained_sd)


@dataclass(frozen=True)
class Design:
    """The trials that can tell cues from number, which are `rows` of all. `cues` and `bends` have number taken out.

    Each `cell` has its own mean, and its own slope on `log_n`. A cell is one person's trials of one number, with
    `log_n` all 0, unless the design is `smooth`: then it is all their trials, and `bends` shape a curve for everyone.
    """

    rows: Ints
    participant: Ints
    array: Ints
    cell: Ints
    log_n: Floats
    smooth: bool
    cues: Mapping[str, Floats]
    bends: tuple[Floats, ...] = ()

    def without_number(self, values: Floats) -> Floats:
        values = centred(values, self.cell)
        return values - self.log_n * np.bincount(self.cell, self.log_n * values)[self.cell] if self.smooth else values

    def alone(self, cue: str) -> Self:
        return replace(self, cues={cue: self.cues[cue]})

    def own(self, rows: Ints) -> Self:
        """The design of one person, whose trials here are `rows`."""
        cell, array = (np.unique(one[rows], return_inverse=True)[1] for one in (self.cell, self.array))
        cues, bends = {name: x[rows] for name, x in self.cues.items()}, tuple(x[rows] for x in self.bends)
        return type(self)(self.rows[rows], 0 * cell, array, cell, self.log_n[rows], self.smooth, cues, bends)

    @cached_property
    def people(self) -> int:
        return int(np.count_nonzero(np.bincount(self.participant)))

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal columns that span the cues and bends."""
        sizes, axes = np.linalg.eigh(self._gram)
        kept = sizes > _CONSTANT**2 * len(self.rows)
        return self._columns @ (axes[:, kept] / np.sqrt(sizes[kept]))

    @cached_property
    def spare_arrays(self) -> float:
        """How many arrays are left to judge the noise by, once number and the cues are fitted."""
        seen = np.bincount(self.array)
        return float(np.sum((1 - self._number_leverage) / seen[self.array]) - self.basis.shape[1])

    def unexplained(self, cue: str) -> Floats:
        others = np.arange(len(self._gram)) != (place := list(self.cues).index(cue))
        weights = np.where(others, 0.0, 1.0)
        weights[others] = -np.linalg.lstsq(self._gram[others][:, others], self._gram[others, place], rcond=1e-12)[0]
        return self._columns @ weights

    def influence(self, cue: str, y: Floats) -> tuple[float, Influence] | None:
        """The cue's slope, adjusted for the others; None if they leave nothing of it, or too few arrays."""
        if self.spare_arrays < MIN_SPARE_ARRAYS - 1e-6 or (x := self.unexplained(cue)).std() < _CONSTANT:
            return None
        weight, hat = x / (x @ x), np.einsum("ij,ij->i", self.basis, self.basis)
        score = weight * (y - self.basis @ (y @ self.basis))
        share = np.bincount(self.participant, weight * x)[self.participant]
        of_person = score / np.sqrt(np.maximum(1 - share, 0.05))
        of_array, of_pair = (
            score / np.sqrt(np.maximum(1 - self._number_leverage - np.bincount(unit, hat)[unit], 0.05))
            for unit in (self.array, self._pair)
        )
        return float(weight @ y), Influence(self.participant, self.array, of_person, of_array, of_pair, weight**2)

    def slope(self, cue: str, y: Floats) -> Slope | None:
        found = self.influence(cue, y)
        return Slope.of(*found, float(self.unexplained(cue).std())) if found else None

    def working_response(self, pull: Callable[[Floats], tuple[Floats, Floats]], trials: int) -> Floats:
        """Log estimates whose least-squares slopes leave no `pull` that goes with a cue: Fisher's scoring."""
        shift, leverage = np.zeros(trials), np.einsum("ij,ij->i", self.basis, self.basis) + 1e-12
        for _ in range(30):
            pulls, falls = (values[self.rows] for values in pull(shift))
            residual = self.without_number(pulls) / np.clip(np.average(falls, weights=leverage), 0.25, 2)
            y, step = shift[self.rows] + residual, self.basis @ (residual @ self.basis)
            if np.abs(step).max() < 2e-4:
                break
            shift[self.rows] += step
        return y

    @cached_property
    def _columns(self) -> Floats:
        return np.column_stack([*self.cues.values(), *self.bends])

    @cached_property
    def _gram(self) -> Floats:
        return self._columns.T @ self._columns

    @cached_property
    def _pair(self) -> Ints:
        return joint(self.participant, self.array)

    @cached_property
    def _number_leverage(self) -> Floats:
        return _leverage(self.cell, self.log_n, self._pair)


def sharing_a_number(participant: Ints, array: Ints, n_dots: Floats) -> Ints:
    """The trials whose participant also saw another array of that number."""
    cell = joint(participant, n_dots.astype(int))
    return np.flatnonzero(_leverage(cell, 0 * n_dots, joint(participant, array)) < 1 - 1e-9)


def make_design(participant: Ints, array: Ints, n_dots: Floats, log_cues: Mapping[str, Floats]) -> Design | None:
    """`log_cues` have a value for each array, and arrays that lack one are left out.

    Arrays are compared with those of equal number, unless that keeps under half of what a smooth curve would.
    """
    rows = np.flatnonzero(np.take(np.isfinite(list(log_cues.values())).all(axis=0), array))
    if not len(rows):
        return None
    person, log_n = np.unique(participant[rows], return_inverse=True)[1], np.log(n_dots[rows])
    pair, cell = joint(person, array[rows]), joint(person, n_dots[rows].astype(int))
    x = np.zeros(len(rows))
    if smooth := bool(pair.max() - cell.max() < (pair.max() + 1 - 2 * (person.max() + 1)) / 2):
        cell, x = person, centred(log_n, person)
        x /= np.sqrt(np.maximum(np.bincount(cell, x * x), 1e-12))[cell]
    if not (kept := _leverage(cell, x, pair) < 1 - 1e-9).any():
        return None
    rows = rows[kept]
    design = Design(rows, participant[rows], array[rows], cell[kept], x[kept], smooth, {})
    bends = number_bends(log_n[kept], len(np.unique(design.array))) if smooth else []
    cues = {name: design.without_number(values[design.array]) for name, values in log_cues.items()}
    return replace(design, cues=cues, bends=tuple(map(design.without_number, bends)))


def number_bends(log_n: Floats, arrays: int) -> list[Floats]:
    """What a natural cubic spline adds to a line: a term for every 15 arrays, from 1 to 5 of them."""
    knots = np.unique(np.quantile(log_n, np.linspace(0, 1, 2 + np.clip(arrays // 15, 1, 5))))
    cubes = [np.maximum(log_n - knot, 0) ** 3 / (knots[-1] - knot) for knot in knots[:-1]]
    return [cube - cubes[-1] for cube in cubes[:-1]]


def _sums(unit: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(unit, values), float)


def _squared_sums(unit: Ints, values: Floats) -> float:
    return float(np.sum(_sums(unit, values) ** 2))


def _leverage(cell: Ints, log_n: Floats, pair: Ints) -> Floats:
    """The share of a person's answers to an array that the terms for number take up."""
    return _sums(pair, 1 / np.bincount(cell)[cell] + log_n**2)[pair]


def _freedom(weights: Floats) -> float:
    """The units that carry most of the weight set the degrees of freedom."""
    return max(float(weights.sum() ** 2 / (weights @ weights)) - 1, 1)
