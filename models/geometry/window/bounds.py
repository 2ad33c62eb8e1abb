"""Lower bounds from Eq. 1 alone, which hold however many dots there are: every group fits in a disc."""

import math

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.compiled import compiled
from dotlab.models.geometry.window.budget import Budget

_ROUNDS = 150
_MAX_DOTS = 400


def farthest_first(xy: Floats) -> tuple[Ints, Floats]:
    """The dots, each in turn the farthest from those before it, and those distances.

    The first k + 1 are at least `gaps[k]` apart, so k groups need a window of that size.
    """
    order, gaps = np.zeros(len(xy), np.int64), np.zeros(len(xy))
    _traverse(xy, np.full(len(xy), np.inf), order, gaps)
    return order, np.sqrt(gaps)


@compiled
def _traverse(xy: Floats, nearest: Floats, order: Ints, squared_gaps: Floats) -> None:
    farthest = 0
    for place in range(len(xy)):
        order[place], squared_gaps[place] = farthest, nearest[farthest]
        x, y = xy[farthest, 0], xy[farthest, 1]
        for dot in range(len(xy)):
            nearest[dot] = min(nearest[dot], (xy[dot, 0] - x) ** 2 + (xy[dot, 1] - y) ** 2)
        for dot in range(len(xy)):
            farthest = dot if nearest[dot] > nearest[farthest] else farthest


def discs_needed(xy: Floats, radius: float, budget: Budget) -> int:
    """Weigh the dots so that no disc of this radius holds more than 1. Their total is then a bound.

    Any of the dots may be left out, so the budget decides how many are weighed.
    """
    order, gaps = farthest_first(xy)
    xy = xy[order[gaps > 1e-6][:_MAX_DOTS]]
    near = distances(xy, xy) <= 2 * radius
    while (steps := _ROUNDS * int(np.sum(near.sum(axis=1) ** 2))) > budget.left and len(near) > 1:
        near = near[: len(near) * 9 // 10, : len(near) * 9 // 10]
    budget.spend(steps)
    xy = xy[: len(near)]
    # A disc can slide, losing no dot, until two lie on its edge or it is centred on its only one.
    a, b = np.nonzero(near & ~np.eye(len(xy), dtype=bool))
    half = (xy[b] - xy[a]) / 2
    rise = np.sqrt(np.maximum(radius**2 / (half**2).sum(axis=1) - 1, 0))
    centres = np.vstack([xy, xy[a] + half + rise[:, None] * half[:, ::-1] * [-1, 1]])
    discs, dots = np.nonzero(distances(centres, xy) <= radius * (1 + 1e-6) + 1e-9)
    weights, best = np.ones(len(xy)), 1.0
    for sharpness in np.geomspace(5, 100, _ROUNDS):
        loads = np.bincount(discs, weights[dots])
        best = max(best, weights.sum() / loads.max())
        # Move weight away from the dots of the fullest discs.
        pressure = np.bincount(dots, np.exp(sharpness * (loads / loads.max() - 1))[discs])
        weights *= pressure ** (-1.5 / sharpness)
        weights /= weights.max()
    return math.ceil(best - 1e-6)
