"""Answers of A or B, counted by level, for one observer or for many at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.model import Displays

_PEOPLE_AT_ONCE = 500


@dataclass(frozen=True)
class Choices:
    """For each level: the two counts, the trials, how many were answered A, and any further predictors.

    In a batch, `trials` and `chose_a` have a row for each observer, with no trials where they saw none.
    """

    n_a: Ints
    n_b: Ints
    trials: Ints
    chose_a: Ints
    cues: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def tally(cls, n_a: ArrayLike, n_b: ArrayLike, answered_a: ArrayLike, **cues: ArrayLike) -> Choices:
        """From a value for each trial. Trials that agree in both counts and in every cue make one level."""
        levels, level = distinct([Displays.of(n_a, n_b, **cues)])
        chose_a = np.bincount(level, np.asarray(answered_a, dtype=float)).astype(int)
        return cls(levels.n_a, levels.n_b, np.bincount(level), chose_a, levels.cues)

    @property
    def displays(self) -> Displays:
        return Displays(self.n_a, self.n_b, self.cues)

    @property
    def share_a(self) -> Floats:
        return self.chose_a / np.maximum(self.trials, 1e-300)

    def rows(self, observers: Ints) -> Choices:
        """Some observers of a batch, in any order and as often as they are named."""
        trials, chose_a = np.atleast_2d(self.trials, self.chose_a)
        return replace(self, trials=trials[observers], chose_a=chose_a[observers])

    def simulate(self, p_a: Floats, runs: int, rng: np.random.Generator) -> Floats:
        """The share of A answers at each level, in each of `runs` repetitions of this design."""
        if self.trials.max() == 1:
            return (rng.random((runs, len(p_a))) < p_a).astype(float)
        return rng.binomial(self.trials, p_a, (runs, len(p_a))) / np.maximum(self.trials, 1)

    def trend_z(self) -> float:
        """How many standard errors above chance the answers rise with the proportion of A."""
        x = self.n_a / (self.n_a + self.n_b)
        x = x - x @ self.trials / self.trials.sum()
        overall = self.chose_a.sum() / self.trials.sum()
        variance = overall * (1 - overall) * (self.trials @ x**2)
        return float(self.chose_a @ x / np.sqrt(variance)) if variance > 1e-12 else 0.0


def distinct(parts: Sequence[Displays]) -> tuple[Displays, Ints]:
    """The different levels among `parts`, in order of n_a and then n_b, and the place of each given level."""
    names = list(parts[0].cues)
    table = np.hstack([[part.n_a, part.n_b, *(part.cues[name] for name in names)] for part in parts])
    order = np.lexsort(table[::-1])
    new = np.r_[True, np.diff(table[:, order]).any(axis=0)]
    place = np.empty_like(order)
    place[order] = np.cumsum(new) - 1
    n_a, n_b, *cues = table[:, order[new]]
    return Displays.of(n_a, n_b, **dict(zip(names, cues, strict=True))), place


def stacked(people: Sequence[Choices]) -> tuple[Choices, list[Ints]]:
    """One batch, and where each observer's own levels lie in it."""
    levels, place = distinct([one.displays for one in people])
    sizes = [len(one.n_a) for one in people]
    cell = np.repeat(np.arange(len(people)), sizes) * len(levels) + place
    trials, chose_a = (
        np.bincount(cell, np.concatenate(counts), len(people) * len(levels)).reshape(len(people), -1)
        for counts in ([one.trials for one in people], [one.chose_a for one in people])
    )
    return Choices(levels.n_a, levels.n_b, trials, chose_a, levels.cues), np.split(place, np.cumsum(sizes)[:-1])


def batches(people: Sequence[Choices]) -> Iterator[tuple[Choices, list[Ints]]]:
    """The observers in order, stacked as far as they share their levels, so that the cost stays linear."""
    if not people:
        return
    if len(people) <= _PEOPLE_AT_ONCE:
        levels = len(distinct([one.displays for one in people])[0])
        if levels <= max(100, 2 * max(len(one.n_a) for one in people)):
            yield stacked(people)
            return
    yield from batches(people[: len(people) // 2])
    yield from batches(people[len(people) // 2 :])
