"""Lower bounds from Eq. 1 alone, which hold however many dots there are: every group fits in a disc."""

import math

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.compiled import compiled, warm_up
from dotlab.models.geometry.window.budget import Budget

_ROUNDS = 150
_STEPS_PER_PAIR = 15
_MAX_DOTS = 2000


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
    xy, reach = xy[order[gaps > 1e-6][:_MAX_DOTS]], 2 * radius * (1 + 1e-6) + 1e-9
    apart = distances(xy, xy)
    while (steps := _ROUNDS * _STEPS_PER_PAIR * np.count_nonzero(apart <= reach)) > budget.left and len(apart) > 1:
        apart = apart[: len(apart) * 9 // 10, : len(apart) * 9 // 10]
    budget.spend(int(steps))
    # A disc can slide, losing no dot, until one lies on its edge. Turned about that pivot, it holds each
    # neighbour over one arc, and the pivot itself all the way round.
    pivots, dots = np.nonzero(apart <= reach)
    towards = np.arctan2(*(xy[dots] - xy[pivots]).T)
    half = np.where(pivots == dots, np.pi - 1e-12, np.arccos(apart[pivots, dots] / reach))
    angles = (np.concatenate([towards - half, towards + half]) + np.pi) % (2 * np.pi)
    order = np.lexsort((angles, np.tile(pivots, 2)))
    enters, leaves = order.argsort().reshape(2, -1)
    starts = 2 * np.searchsorted(pivots, np.arange(len(apart) + 1))
    weights, best = np.ones(len(apart)), 1.0
    for sharpness in np.geomspace(5, 150, _ROUNDS):
        fullest, pressure = _turn_discs(starts, dots, enters, leaves, weights, sharpness)
        best = max(best, weights.sum() / fullest)
        # Move weight away from the dots of the fullest discs.
        weights *= (pressure + 1e-9) ** (-1.5 / sharpness)
        weights /= weights.max()
    return math.ceil(best - 1e-6)


@compiled
def _turn_discs(
    starts: Ints, dots: Ints, enters: Ints, leaves: Ints, weights: Floats, sharpness: float
) -> tuple[float, Floats]:
    """The most weight in any disc, and how far each dot lies in discs that come close to that.

    Each pivot has the stops from its start to the next. A neighbour enters at one stop and leaves at another.
    """
    changes, loads, pressure = np.zeros(starts[-1]), np.zeros(starts[-1]), np.zeros(len(weights))
    fullest = 0.0
    for pivot in range(len(weights)):
        load = 0.0
        for arc in range(starts[pivot] // 2, starts[pivot + 1] // 2):
            weight = weights[dots[arc]]
            changes[enters[arc]], changes[leaves[arc]] = weight, -weight
            load += weight * (leaves[arc] < enters[arc])
        for stop in range(starts[pivot], starts[pivot + 1]):
            load += changes[stop]
            loads[stop], fullest = load, max(fullest, load)
    for pivot in range(len(weights)):
        total = 0.0
        for stop in range(starts[pivot], starts[pivot + 1]):
            peak = changes[stop] > 0 and (stop + 1 == starts[pivot + 1] or changes[stop + 1] < 0)
            loads[stop], total = total, total + (np.exp(sharpness * (loads[stop] / fullest - 1)) if peak else 0.0)
        for arc in range(starts[pivot] // 2, starts[pivot + 1] // 2):
            pressure[dots[arc]] += loads[leaves[arc]] - loads[enters[arc]] + total * (leaves[arc] < enters[arc])
    return fullest, pressure


@warm_up
def _warm_up() -> None:
    discs_needed(np.eye(2), 1.0, Budget(10**6))
