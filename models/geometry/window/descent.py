"""Local search for the window model: good stable partitions, found quickly and without proof."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled


def tightest(xy: Floats, start: Floats, enough: float, moves: int) -> tuple[Ints, float]:
    """The stable partition with the smallest radius that `moves` moves from the centres `start` reach.

    A move puts one centre on another dot and runs k-means (Eq. 2–3) until nothing changes. The search stops
    early at a radius of `enough`.
    """
    labels = np.zeros(len(xy), np.int64)
    radius = _descend(xy, start.copy(), start.copy(), enough, moves, labels)
    return np.unique(labels, return_inverse=True)[1], radius


@compiled
def _settle(xy: Floats, centres: Floats, labels: Ints, squared: Floats) -> None:
    """Alternate Eq. 2 and Eq. 3. A dot moves only to a strictly nearer centre, so this ends."""
    n, k = len(xy), len(centres)
    sums = np.zeros((k, 3))
    changed = fresh = True
    while changed:
        changed, fresh = fresh, False
        for dot in range(n):
            best = labels[dot]
            nearest = (xy[dot, 0] - centres[best, 0]) ** 2 + (xy[dot, 1] - centres[best, 1]) ** 2
            for group in range(k):
                distance = (xy[dot, 0] - centres[group, 0]) ** 2 + (xy[dot, 1] - centres[group, 1]) ** 2
                if distance < nearest * (1 - 1e-12) - 1e-20:
                    best, nearest = group, distance
            changed |= best != labels[dot]
            labels[dot], squared[dot] = best, nearest
            sums[best, 0] += xy[dot, 0]
            sums[best, 1] += xy[dot, 1]
            sums[best, 2] += 1
        for group in range(k):
            if sums[group, 2]:
                centres[group, 0] = sums[group, 0] / sums[group, 2]
                centres[group, 1] = sums[group, 1] / sums[group, 2]
            sums[group, 0] = sums[group, 1] = sums[group, 2] = 0.0


@compiled
def _descend(xy: Floats, centres: Floats, trial: Floats, enough: float, moves: int, best_labels: Ints) -> float:
    n, k = len(xy), len(centres)
    labels, squared = np.zeros(n, np.int64), np.zeros(n)
    best = current = 1e300
    state, worst = 1, 0
    for move in range(moves + 1):
        for group in range(k):
            trial[group, 0], trial[group, 1] = centres[group, 0], centres[group, 1]
        if move:
            # A fixed Lehmer sequence: the same array always gets the same moves.
            state = state * 48271 % 2147483647
            target = worst if state % 3 == 0 else state // 3 % n
            state = state * 48271 % 2147483647
            trial[state % k, 0], trial[state % k, 1] = xy[target, 0], xy[target, 1]
        _settle(xy, trial, labels, squared)
        farthest, strain = 0, 0.0
        for dot in range(n):
            farthest = dot if squared[dot] > squared[farthest] else farthest
            # A high power follows the radius, yet still rewards progress in the other groups.
            strain += squared[dot] ** 6
        if squared[farthest] < best:
            best = squared[farthest]
            for dot in range(n):
                best_labels[dot] = labels[dot]
            if best <= enough * enough:
                break
        if strain < current * (1 + 2 / k):
            current, worst = strain, farthest
            centres, trial = trial, centres
    return np.sqrt(best)
