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
from dotlab.models.geometry.window.bounds import discs_needed, farthest_first
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import list_candidates
from dotlab.models.geometry.window.descent import tightest
from dotlab.models.geometry.window.partition import TIE, centroids_of, count_of, spread_of
from dotlab.models.geometry.window.patches import regroup
from dotlab.models.geometry.window.proof import Proof

BUDGET = 6_000_000_000
CURVE_BUDGET = 600_000_000  # for each number of groups
_SMALL_ARRAY, _SMALL_ARRAY_FACTOR = 40, 5  # so few dots seldom need more, and then the proof is within reach
_LARGE_ARRAY = 100  # a curve for more dots than this gets no more work in all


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
        found, at_least = _fewest(xy[part], radius, work.part(len(part) / dots_left))
        labels[order[part]] = found + count
        count, bound, dots_left = count + count_of(found), bound + at_least, dots_left - len(part)
    return Grouping(labels, centroids_of(given, labels), bound)


def count_curve(positions_deg: ArrayLike, budget: int = CURVE_BUDGET) -> CountCurve:
    """The count at every window."""
    xy, _ = _canonical(as_positions(positions_deg))
    n = len(xy)
    budget = int(budget * (_SMALL_ARRAY_FACTOR if n <= _SMALL_ARRAY else min(1, _LARGE_ARRAY / n) ** 2))
    windows, floors = np.zeros(n), np.append(farthest_first(xy)[1][1:], 0.0)
    labels = np.zeros(n, np.int64)
    radius = spread_of(xy, labels).max()
    windows[0] = floors[0] = 2 * radius
    for k in range(2, n):
        if radius <= TIE:
            break
        labels, reached, bound = _narrowest(xy, labels, k, radius, floors[k - 1] / 2, Budget(budget))
        radius = min(radius, reached)
        windows[k - 1] = 2 * radius if radius > TIE else 0.0
        floors[: bound - 1] = np.maximum(floors[: bound - 1], windows[k - 1])
    return CountCurve(
        tuple(windows.tolist()), tuple((floors >= windows).tolist()), tuple(np.minimum(floors, windows).tolist())
    )


def _steps_above(steps_deg: Floats, window_deg: ArrayLike) -> Ints:
    return 1 + np.searchsorted(-steps_deg, -np.asarray(window_deg) - 2 * TIE)


def _fewest(xy: Floats, radius: float, budget: Budget) -> tuple[Ints, int]:
    """The partition with the fewest groups that the budget finds, and a lower bound."""
    labels = np.zeros(len(xy), np.int64)
    if len(xy) == 1 or spread_of(xy, labels).max() <= radius:
        return labels, 1
    labels, bound = _first_fit(xy, radius, budget)
    labels = _thin_out(xy, labels, radius, bound, _moves(len(xy), count_of(labels)), budget.part(0.1))
    if count_of(labels) == bound:
        return labels, bound
    k = count_of(labels) - 1
    candidates = list_candidates(xy, radius, k, budget.part(0.2))
    proof = Proof(xy, candidates, radius, k) if candidates else None

    def prove(allowed: Budget) -> bool:
        nonlocal labels, bound
        while proof and (found := proof.find(radius, count_of(labels) - 1, allowed)) is not None:
            labels = found
        bound = max(bound, proof.lower_bound if proof else 1)
        return count_of(labels) == bound

    # Most arrays end here. For the rest, a lower count found by other means leaves less to rule out.
    if prove(budget.part(0.2)):
        return labels, bound
    bound = max(bound, discs_needed(xy, radius, budget.part(0.05)))
    labels = _thin_out(xy, labels, radius, bound, 200 * len(xy), budget.part(0.03 if proof else 0.3))
    labels = regroup(xy, labels, radius, bound, budget.part(0.3 if proof else 1))
    prove(budget)
    return labels, bound


def _moves(n: int, k: int) -> int:
    """How much local search should come before a proof. The larger the groups, the more a poor start costs it."""
    return min(10 + n**3 // k**3, 5 * n * k)


def _first_fit(xy: Floats, radius: float, budget: Budget) -> tuple[Ints, int]:
    """Some partition that meets the window, from centres chosen as far apart as possible; and a lower bound."""
    order, gaps = farthest_first(xy)
    k = np.count_nonzero(gaps > 1.5 * radius)
    while True:
        labels, reached = tightest(xy, xy[order[:k]], radius, 20, budget.part(0.01))
        if reached <= radius:
            return labels, max(2, int(np.count_nonzero(gaps > 2 * radius)))
        k += 1 + k // 20


def _thin_out(xy: Floats, labels: Ints, radius: float, enough: int, moves: int, budget: Budget) -> Ints:
    """Take away the smallest group for as long as local search can restore the window."""
    while count_of(labels) > enough and budget.left > 0:
        start = np.delete(centroids_of(xy, labels), np.bincount(labels).argmin(), axis=0)
        tried, reached = tightest(xy, start, radius, moves, budget)
        if reached > radius:
            break
        labels = tried
    return labels


def _narrowest(
    xy: Floats, labels: Ints, k: int, radius: float, floor: float, budget: Budget
) -> tuple[Ints, float, int]:
    """From fewer groups that need `radius`: k groups, the least radius found, and a bound on the count below that."""
    start = np.vstack([centroids_of(xy, labels), xy[spread_of(xy, labels).argmax()]])
    labels, reached = tightest(xy, start, floor + TIE / 4, _moves(len(xy), k) + 200 // k, budget.part(0.5))
    radius = min(radius, reached)
    if radius <= floor + TIE / 4 or radius <= TIE:
        return labels, radius, k + 1
    bound = 1
    if candidates := list_candidates(xy, radius - TIE, k, budget.part(0.3)):
        proof, allowed = Proof(xy, candidates, radius - TIE, k), budget.part(0.9)
        while (found := proof.find(radius - TIE, k, allowed)) is not None:
            labels, radius = found, spread_of(xy, found).max()
        bound = proof.lower_bound
    if bound <= k:
        labels, reached = tightest(xy, centroids_of(xy, labels), floor, 30 * len(xy), budget)
        radius = min(radius, reached)
    return labels, radius, bound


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
