"""Local search for the window model: good stable partitions, found quickly and without proof."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled
from dotlab.models.geometry.window.budget import Budget

_AIM = 0.8  # of the least squared radius so far. A dot beyond that is a stray.
_BLAME = 0.02  # added to a stray's weight at each move


def tightest(xy: Floats, start: Floats, enough: float, moves: int, budget: Budget) -> tuple[Ints, float]:
    """The stable partition with the smallest radius that `moves` moves from the centres `start` reach.

    A move pulls a centre towards a dot, or puts any centre on it, and runs k-means (Eq. 2–3) until nothing changes.
    It is kept if the strays weigh less. They grow heavier as they stay, which drives the search out of a dead end.
    It stops early at a radius of `enough`, or when the budget is spent.
    """
    labels, radius, steps = _descend(xy, start, enough, moves, budget.left)
    budget.spend(steps)
    return labels, radius


@compiled
def _settle(xy: Floats, centres: Floats, labels: Ints, squared: Floats, moved: Ints, count: int) -> int:
    """Alternate Eq. 2 and Eq. 3, after the first `count` centres in `moved` have moved. Returns the steps spent.

    A dot changes only to a strictly nearer centre, so this ends.
    """
    n, k = len(xy), len(centres)
    sums = np.zeros(3 * k)
    steps = 0
    while count:
        for dot in range(n):
            x, y, best = xy[dot, 0], xy[dot, 1], labels[dot]
            nearest = (x - centres[best, 0]) ** 2 + (y - centres[best, 1]) ** 2
            # Unless its own centre has drawn away, only a centre that moved can have become the nearest.
            receded = nearest > squared[dot]
            for i in range(k if receded else count):
                group = i if receded else moved[i]
                distance = (x - centres[group, 0]) ** 2 + (y - centres[group, 1]) ** 2
                if distance < nearest * (1 - 1e-12) - 1e-20:
                    best, nearest = group, distance
            steps += 6 + (k if receded else count)
            labels[dot], squared[dot] = best, nearest
            sums[3 * best] += x
            sums[3 * best + 1] += y
            sums[3 * best + 2] += 1
        count = 0
        for group in range(k):
            x, y, size = sums[3 * group], sums[3 * group + 1], sums[3 * group + 2]
            if size and (x / size != centres[group, 0] or y / size != centres[group, 1]):
                centres[group, 0], centres[group, 1], moved[count] = x / size, y / size, group
                count += 1
            sums[3 * group] = sums[3 * group + 1] = sums[3 * group + 2] = 0.0
    return steps


@compiled
def _draw(state: Ints, choices: int) -> int:
    """A fixed Lehmer sequence: the same array always gets the same moves."""
    state[0] = state[0] * 48271 % 2147483647
    return int(state[0] * choices >> 31)


@compiled
def _descend(xy: Floats, start: Floats, enough: float, moves: int, budget: int) -> tuple[Ints, float, int]:
    n, k, centres, found = len(xy), len(start), start.copy(), np.zeros(len(xy), np.int64)
    labels, squared, moved = np.zeros(n, np.int64), np.zeros(n), np.zeros(k, np.int64)
    kept_labels, kept_squared, kept_centres = np.zeros(n, np.int64), np.zeros(n), np.zeros(2 * k)
    blame, strays, state = np.zeros(n), np.zeros(n, np.int64), np.zeros(1, np.int64)
    for group in range(k):
        moved[group] = group
    best = aim = 1e300
    state[0], steps, count = 1, 0, 0
    for move in range(moves + 1):
        if move:
            target = strays[_draw(state, count)] if _draw(state, 2) else _draw(state, n)
            x, y, group, pull = xy[target, 0], xy[target, 1], _draw(state, k), 1.0
            if _draw(state, 3):
                pull = _draw(state, 1200) / 1000
                while group != labels[target] and (x - centres[group, 0]) ** 2 + (y - centres[group, 1]) ** 2 > 4 * aim:
                    group = group + 1 if group + 1 < k else 0
            centres[group, 0] += pull * (x - centres[group, 0])
            centres[group, 1] += pull * (y - centres[group, 1])
            moved[0] = group
        steps += _settle(xy, centres, labels, squared, moved, 1 if move else k) + 4 * n
        farthest = 0.0
        for dot in range(n):
            farthest = max(farthest, squared[dot])
        if farthest < best:
            best, aim = farthest, max(enough * enough, _AIM * farthest)
            for dot in range(n):
                found[dot] = labels[dot]
        if best <= aim or steps > budget:
            break
        change, inside = 0.0, 0.875 * aim  # so that a stray on the very edge still counts
        for dot in range(n):
            if squared[dot] > aim:
                change += (1 + blame[dot]) * (squared[dot] - inside)
            if kept_squared[dot] > aim:
                change -= (1 + blame[dot]) * (kept_squared[dot] - inside)
                blame[dot] += _BLAME
        if change < 0 or not move or farthest == best:
            count = 0
            for dot in range(n):
                kept_labels[dot], kept_squared[dot], strays[count] = labels[dot], squared[dot], dot
                count += squared[dot] > aim
            for group in range(k):
                kept_centres[2 * group], kept_centres[2 * group + 1] = centres[group, 0], centres[group, 1]
        else:
            for dot in range(n):
                labels[dot], squared[dot] = kept_labels[dot], kept_squared[dot]
            for group in range(k):
                centres[group, 0], centres[group, 1] = kept_centres[2 * group], kept_centres[2 * group + 1]
    # A centre may have lost all its dots.
    used = np.zeros(k, np.int64)
    used[found] = 1
    return used.cumsum()[found] - 1, np.sqrt(best), steps
