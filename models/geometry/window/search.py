"""The window model of Im, Zhong and Halberda (2016), Eq. 1–3.

The count at window diameter W is the fewest groups such that every dot lies within W/2 of its group's
centroid (Eq. 1) and no dot is nearer to another group's centroid (Eq. 2–3). Ties within 1e-9 meet both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, as_positions, distances
from dotlab.models.compiled import warm_up
from dotlab.models.geometry.window.descent import tightest
from dotlab.models.geometry.window.proof import TIE, find_partition

# Budgets are in elementary steps, each a few nanoseconds.
BUDGET = 400_000_000
CURVE_BUDGET = 200_000_000  # for each number of groups
_SMALL_ARRAY, _SMALL_ARRAY_FACTOR = 40, 5  # so few dots seldom need more, and then the proof is within reach


@dataclass(frozen=True)
class Grouping:
    """A partition that meets Eq. 1–3. No such partition has fewer groups than `lower_bound`."""

    labels: Ints
    centroids: Floats
    lower_bound: int

    @property
    def exact(self) -> bool:
        return self.lower_bound == self.n_groups

    @property
    def n_groups(self) -> int:
        return len(self.centroids)

    @property
    def clustering_index(self) -> float:
        return len(self.labels) / self.n_groups

    @property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.labels == group) for group in range(self.n_groups)]


@dataclass(frozen=True)
class CountCurve:
    """The count as a step function: `windows_deg[k - 1]` is the smallest window with at most k groups.

    `exact[k - 1]` says that no smaller window has so few. Where it is false, `floors_deg[k - 1]` is a window below
    which so few are proven impossible.
    """

    windows_deg: tuple[float, ...]
    exact: tuple[bool, ...]
    floors_deg: tuple[float, ...] = ()

    def count(self, window_deg: ArrayLike) -> Ints:
        return _steps_above(np.array(self.windows_deg), window_deg)

    def lower_bound(self, window_deg: ArrayLike) -> Ints:
        """No partition at this window has fewer groups."""
        floors = np.where(self.exact, self.windows_deg, self.floors_deg or 0.0)
        # A proof for k groups also covers fewer groups.
        return _steps_above(np.maximum.accumulate(floors[::-1])[::-1], window_deg)

    def is_exact(self, window_deg: float) -> bool:
        return bool(self.lower_bound(window_deg) == self.count(window_deg))


def group_dots(positions_deg: ArrayLike, window_deg: float, budget: int = BUDGET) -> Grouping:
    """The fewest groups at this window or, once `budget` steps are spent, the fewest that were found."""
    if not 0 <= window_deg < np.inf:
        raise ValueError(f"The window must be a diameter of 0° or more, not {window_deg}")
    given = as_positions(positions_deg)
    xy, order = _canonical(given)
    radius = window_deg / 2 + TIE
    labels, bound = np.zeros(len(xy), np.int64), 0
    for part in _separate_parts(xy, radius):
        found, proven = _fewest(xy[part], radius, budget * len(part) // len(xy))
        labels[order[part]] = found + labels.max() + 1
        bound += int(found.max()) + 1 if proven else 2
    return Grouping(labels - 1, _centroids(given, labels - 1), bound)


def count_curve(positions_deg: ArrayLike, budget: int = CURVE_BUDGET) -> CountCurve:
    """The count at every window."""
    xy, _ = _canonical(as_positions(positions_deg))
    n = len(xy)
    labels = np.zeros(n, np.int64)
    radius = _spread(xy, labels).max()
    windows, exact = [2 * radius], [True]
    while radius > TIE and len(windows) < n:
        k = len(windows) + 1
        start = np.vstack([_centroids(xy, labels), xy[_spread(xy, labels).argmax()]])
        labels, reached = tightest(xy, start, 0.0, min(4 + 600 // k, budget // n**3))
        radius, left = min(radius, reached), budget * (_SMALL_ARRAY_FACTOR if n <= _SMALL_ARRAY else 1)
        while radius > TIE:
            found, settled, steps = find_partition(xy, radius - TIE, k, left)
            if found is None:
                break
            labels, radius, left = found, _spread(xy, found).max(), left - steps
        else:
            radius, settled = 0.0, True
        if not settled:
            moves = min(3000, budget // (n * n * n))
            labels, reached = tightest(xy, _centroids(xy, labels), 0.0, moves)
            radius = min(radius, reached)
        windows.append(2 * radius)
        exact.append(settled)
    windows[-1], exact[-1] = 0.0, True
    # A proof for k groups also covers fewer groups at the same window.
    proven = {window for window, settled in zip(windows, exact, strict=True) if settled}
    return CountCurve(tuple(map(float, windows)), tuple(window in proven for window in windows))


def _steps_above(steps_deg: Floats, window_deg: ArrayLike) -> Ints:
    return 1 + np.searchsorted(-steps_deg, -np.asarray(window_deg) - 2 * TIE)


def _fewest(xy: Floats, radius: float, budget: int) -> tuple[Ints, bool]:
    """Split until the window is met, then remove groups until that is shown to be impossible."""
    n = len(xy)
    labels = np.zeros(n, np.int64)
    if n == 1 or _spread(xy, labels).max() <= radius:
        return labels, True
    labels = _first_fit(xy, radius)
    left = budget
    while (k := int(labels.max())) > 1:
        found, settled, steps = find_partition(xy, radius, k, left)
        left -= steps
        if found is None and not settled:
            moves = min(2000, budget // (4 * n * k))
            start = np.delete(_centroids(xy, labels), np.bincount(labels).argmin(), axis=0)
            tried, reached = tightest(xy, start, radius, moves)
            found = tried if reached <= radius else None
        if found is None:
            return labels, settled
        labels = found
    return labels, True


def _first_fit(xy: Floats, radius: float) -> Ints:
    """Some partition that meets the window, from centres chosen as far apart as possible."""
    apart = distances(xy, xy)
    chosen, nearest = [0], apart[0]
    while True:
        if nearest.max() <= 1.5 * radius:
            labels, reached = tightest(xy, xy[chosen], radius, 30)
            if reached <= radius:
                return labels
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, apart[chosen[-1]])


def _separate_parts(xy: Floats, radius: float) -> list[Ints]:
    """Dots more than a window apart can neither share a group nor draw each other out of one."""
    near = distances(xy, xy) <= 2 * radius
    part, previous = np.arange(len(xy)), None
    while not np.array_equal(part, previous):  # type: ignore[arg-type]
        previous, part = part, np.where(near, part[part], len(xy)).min(axis=1)
    return [np.flatnonzero(part == name) for name in np.unique(part)]


def _canonical(xy: Floats) -> tuple[Floats, Ints]:
    """One pose and order for an array, so that even an unfinished search ignores how it was given."""
    z = (xy - xy.mean(axis=0)) @ np.array([1, 1j])
    z = z * np.exp(-1j * np.angle(-z[np.abs(z).argmax()]))
    z = z.conj() if np.sum(z.imag**3) < 0 else z
    order = np.lexsort((z.imag.round(7), z.real.round(7)))
    return np.column_stack([z.real, z.imag])[order], order


def _centroids(xy: Floats, labels: Ints) -> Floats:
    """Eq. 3."""
    sums = np.array([np.bincount(labels, xy[:, 0]), np.bincount(labels, xy[:, 1])])
    return np.ascontiguousarray((sums / np.bincount(labels)).T)


def _spread(xy: Floats, labels: Ints) -> Floats:
    """Each dot's distance from its centroid, the left side of Eq. 1."""
    return np.hypot(*(xy - _centroids(xy, labels)[labels]).T)


@warm_up
def _warm_up() -> None:
    count_curve([[0, 0], [1, 0], [0, 2], [3, 3]])
