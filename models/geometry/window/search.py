"""The window model of Im, Zhong and Halberda (2016), Eq. 1–3.

The count at window diameter W is the fewest groups such that every dot lies within W/2 of its group's
centroid (Eq. 1) and no dot is nearer to another group's centroid (Eq. 2–3). Ties within 1e-9 meet both.
"""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, as_positions
from dotlab.models.compiled import compiled, warm_up
from dotlab.models.geometry.window.bounds import farthest_first
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.partition import TIE, centroids_of, count_of, radius_of
from dotlab.models.geometry.window.strategy import fewest, narrowest

BUDGET = 6_000_000_000
CURVE_BUDGET = 600_000_000  # for each number of groups
_SMALL_ARRAY, _LARGE_ARRAY = 40, 64
_BRIEF_SHARE = 0.02
_USUAL_WINDOWS_DEG = (2, 3, 4, 5, 6)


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
    given = as_positions(positions_deg).copy()  # a read-only array would be compiled for anew
    xy, order = _canonical(given)
    radius = window_deg / 2 + TIE
    labels, count, bound = np.zeros(len(xy), np.int64), 0, 0
    work, dots_left = Budget(budget), len(xy)
    # Small parts go first, so that the large ones get what they leave.
    for part in sorted(_separate_parts(xy, radius), key=len):
        found, at_least = fewest(xy[part], radius, work.part(len(part) / dots_left))
        labels[order[part]] = found + count
        count, bound, dots_left = count + count_of(found), bound + at_least, dots_left - len(part)
    return Grouping(labels, centroids_of(given, labels), bound)


def count_curve(positions_deg: ArrayLike, budget: int = CURVE_BUDGET, brief_above_deg: float = np.inf) -> CountCurve:
    """The count at every window. On a large array, windows above `brief_above_deg` get only a brief search."""
    xy, _ = _canonical(as_positions(positions_deg))
    n = len(xy)
    windows, floors = np.zeros(n), np.append(farthest_first(xy)[1][1:], 0.0)
    labels = np.zeros(n, np.int64)
    radius = radius_of(xy, labels)
    windows[0] = floors[0] = 2 * radius
    for k in range(2, n):
        if radius <= TIE:
            break
        work = Budget(int(budget * _share(n, 2 * radius, brief_above_deg)))
        labels, reached, bound = narrowest(xy, labels, k, radius, floors[k - 1] / 2, work)
        radius = min(radius, reached)
        windows[k - 1] = 2 * radius if radius > TIE else 0.0
        floors[: bound - 1] = np.maximum(floors[: bound - 1], windows[k - 1])
    # The count at one window is easier than the exact place of a step, and it narrows the steps on both sides.
    for window in _USUAL_WINDOWS_DEG:
        if window <= brief_above_deg and _steps_above(floors, window) < _steps_above(windows, window):
            groups = group_dots(xy, window, budget)
            reached, below = 2 * radius_of(xy, groups.labels), groups.lower_bound - 1
            windows[groups.n_groups - 1 :] = np.minimum(windows[groups.n_groups - 1 :], reached)
            floors[:below] = np.maximum(floors[:below], window + 3 * TIE)
    return CountCurve(
        tuple(windows.tolist()), tuple((floors >= windows).tolist()), tuple(np.minimum(floors, windows).tolist())
    )


def _share(n: int, window_deg: float, brief_above_deg: float) -> float:
    """The part of the budget that one step of a curve gets."""
    if n <= _SMALL_ARRAY:
        return 5  # so few dots seldom need more, and then the proof is within reach
    if window_deg > brief_above_deg:
        return _BRIEF_SHARE
    if n <= _LARGE_ARRAY:
        return 2
    # More dots must not make a curve slower, and their widest windows are both the hardest and the least used.
    return (_LARGE_ARRAY / n) ** 2 * (1 if window_deg <= _USUAL_WINDOWS_DEG[-1] + 1 else 0.25)


def _steps_above(steps_deg: Floats, window_deg: ArrayLike) -> Ints:
    return 1 + np.searchsorted(-steps_deg, -np.asarray(window_deg) - 2 * TIE)


def _separate_parts(xy: Floats, radius: float) -> list[Ints]:
    """Dots more than a window apart can neither share a group nor draw each other out of one."""
    parts = np.zeros(len(xy), np.int64)
    count = _link(xy, 2 * radius, parts, np.empty_like(parts))
    return [(parts == part).nonzero()[0] for part in range(1, count + 1)]


@compiled
def _link(xy: Floats, reach: float, parts: Ints, queue: Ints) -> int:
    count = head = tail = 0
    for seed in range(len(xy)):
        if parts[seed] == 0:
            count += 1
            parts[seed], queue[tail], tail = count, seed, tail + 1
        while head < tail:
            x, y, head = xy[queue[head], 0], xy[queue[head], 1], head + 1
            for dot in range(len(xy)):
                if parts[dot] == 0 and (xy[dot, 0] - x) ** 2 + (xy[dot, 1] - y) ** 2 <= reach * reach:
                    parts[dot], queue[tail], tail = count, dot, tail + 1
    return count


def _canonical(xy: Floats) -> tuple[Floats, Ints]:
    """One pose and order for an array, so that even an unfinished search ignores how it was given."""
    z = xy.view(complex)[:, 0]
    z = z - z.sum() / len(z)
    z *= cmath.exp(-1j * cmath.phase(-z[np.abs(z).argmax()]))
    z = z.conj() if (z.imag**3).sum() < 0 else z
    order = z.view(float).round(7).view(complex).argsort(kind="stable")
    return z[order].view(float).reshape(-1, 2), order


@warm_up
def _warm_up() -> None:
    xy = [[dot, dot * dot % 11] for dot in range(20)]
    group_dots(xy, 4)
    count_curve(xy)
