"""The groups that a stable partition could hold: each meets Eq. 1 and encloses no other dot."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled, trailing_zeros
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.prices import narrow

Flags = NDArray[np.bool_]

# Limits on memory: the groups listed, those left after pricing, and the cells of their table.
_MAX_LISTED, _MAX_GROUPS, _MAX_CELLS = 4_000_000, 400_000, 64_000_000
_PRICING_ROUNDS = 100
_MASK_BITS = 64
_STEPS_PER_SET = 40
_OFF_LINE = 1e-6


class Candidates(NamedTuple):
    """A column for each group."""

    holds: Flags  # a row for each dot
    circles: Floats  # three rows: the centroid's x and y, and the farthest member's distance from it
    scatter: Floats  # the members' squared distances from it, summed
    prices: Floats  # for each dot; no group's dots are worth more than 1 together


def list_candidates(xy: Floats, radius: float, k: int, budget: Budget) -> Candidates | None:
    """The candidates for a partition into at most k groups, or None if there are too many. Dots are sorted along x."""
    priced = _list_and_price(xy, radius, k, budget)
    if priced is None or len(priced[0]) > min(_MAX_GROUPS, _MAX_CELLS // len(xy)):
        return None
    groups, neighbours, prices = priced
    holds, measures = np.zeros((len(xy), len(groups)), bool), np.empty((4, len(groups)))
    _unpack(xy, groups, neighbours, holds, measures)
    return Candidates(holds, measures[:3], measures[3], prices)


def priced_bound(xy: Floats, radius: float, k: int, budget: Budget) -> int:
    """A bound of at most k + 1 on the count, which needs no table of the candidates."""
    if (priced := _list_and_price(xy, radius, k, budget)) is None:
        return 1
    groups, _, prices = priced
    return min(k + 1, math.ceil(prices.sum() - 1e-6)) if len(groups) else k + 1


def _list_and_price(xy: Floats, radius: float, k: int, budget: Budget) -> tuple[Ints, Ints, Floats] | None:
    n = len(xy)
    offsets = xy - xy[0]
    x, y = offsets[np.abs(offsets).sum(axis=1).argmax()]
    one_line = bool(np.abs(x * offsets[:, 1] - y * offsets[:, 0]).max() <= _OFF_LINE)
    neighbours, prices = np.empty((n, _MASK_BITS), np.int64), np.zeros(n)
    found, count, steps = _list(xy, radius, k, one_line, neighbours, budget.left)
    budget.spend(steps)
    if count < 0:
        return None
    count, steps = narrow(neighbours, found[:count], k, prices, min(3 * n // 2, _PRICING_ROUNDS), budget.left)
    budget.spend(steps)
    return found[:count], neighbours, prices


@compiled
def _near(xy: Floats, a: int, b: int, radius: float) -> bool:
    """Whether two dots could share a group."""
    return bool((xy[a, 0] - xy[b, 0]) ** 2 + (xy[a, 1] - xy[b, 1]) ** 2 <= 4 * radius * radius)


@compiled
def _relate(xy: Floats, radius: float, local: Ints, near: Ints, left: Ints, between: Ints) -> None:
    """Masks of the dots in `local` that are near each one, and that are left of or between each pair."""
    for a in range(len(local)):
        near[a] = 0
        for b in range(len(local)):
            near[a] |= _near(xy, local[a], local[b], radius) << b
        x, y = xy[local[a], 0], xy[local[a], 1]
        for b in range(a + 1):
            dx, dy = xy[local[b], 0] - x, xy[local[b], 1] - y
            on_left = on_right = on_line = 0
            for c in range(len(local)):
                ex, ey = xy[local[c], 0] - x, xy[local[c], 1] - y
                cross = dx * ey - dy * ex
                on_left |= (cross > _OFF_LINE) << c
                on_right |= (cross < -_OFF_LINE) << c
                if abs(cross) <= _OFF_LINE and _OFF_LINE < dx * ex + dy * ey < dx * dx + dy * dy - _OFF_LINE:
                    on_line |= 1 << c
            left[a, b], left[b, a], between[a, b] = on_left, on_right, on_line


@compiled
def _list(xy: Floats, radius: float, k: int, one_line: bool, neighbours: Ints, budget: int) -> tuple[Ints, int, int]:
    """Note each group as its first dot and a mask of that dot's later neighbours. The count is -1 if too many."""
    n, size = len(xy), _MASK_BITS + 1
    masks = np.empty((3 * size + 5, size), np.int64)
    left, between, near = masks[:size], masks[size : 2 * size], masks[-1]
    # At each depth: the set, the dots that may still join, those that must, and what it would enclose with each.
    sets, options, owed, encloses = masks[-2], masks[-3], masks[-4], masks[2 * size : 3 * size]
    apart = np.empty((1, n), np.int64)[0]
    found = np.empty((_MAX_LISTED, 2), np.int64)
    count = steps = 0
    for first in range(n):
        # Dots that are all far from one another each need a group. Start with those that no set here can hold.
        local, m, others = neighbours[first], 0, 0
        for dot in range(n):
            if dot >= first and _near(xy, first, dot, radius):
                if m == _MASK_BITS:
                    return found, -1, steps
                local[m], encloses[0, m] = dot, 0
                m += 1
            elif n <= 4 * _MASK_BITS:
                alone = True
                for i in range(others):
                    alone &= not _near(xy, apart[i], dot, radius)
                apart[others] = dot
                others += alone
        everyone = free = -1 if m == _MASK_BITS else (1 << m) - 1
        for i in range(others):
            for dot in range(m):
                free &= ~(_near(xy, apart[i], local[dot], radius) << dot)
        if others >= k:
            continue
        _relate(xy, radius, local[:m], near, left, between)
        steps += m**3 + 4 * n
        depth = sets[0] = owed[0] = 0
        options[0] = 1
        while depth >= 0:
            if options[depth] == 0:
                depth -= 1
                continue
            dot = trailing_zeros(options[depth])
            options[depth] &= options[depth] - 1
            members = sets[depth] | 1 << dot
            passed_over = ((1 << dot) - 1) & ~members
            enclosed, rest = owed[depth] | encloses[depth, dot], members
            while rest:
                other = trailing_zeros(rest)
                rest &= rest - 1
                # A dot on a group's edge may be tied between two centroids. One on a diagonal is inside.
                if between[other, 0] and (one_line or (left[0, other] & members and left[other, 0] & members)):
                    enclosed |= between[other, 0]
            if enclosed & passed_over:
                continue
            steps += _STEPS_PER_SET
            if steps > budget or count == len(found):
                return found, -1, steps
            joinable, rest = 0, (options[depth] if depth else everyone - 1) & near[dot]
            while rest:
                other = trailing_zeros(rest)
                rest &= rest - 1
                # The hull is the fan of triangles from the first dot.
                inside = encloses[depth, other] | left[0, dot] & left[dot, other] & left[other, 0]
                inside |= left[dot, 0] & left[other, dot] & left[0, other]
                encloses[depth + 1, other] = inside
                if not inside & passed_over:
                    joinable |= 1 << other
            needed, rest = others, free & ~members & ~joinable
            while rest:
                needed += 1
                rest &= ~near[trailing_zeros(rest)]
            if needed >= k:
                continue
            depth += 1
            sets[depth], options[depth], owed[depth] = members, joinable, enclosed
            if not enclosed & ~members and _measure(xy, local, members)[2] <= radius:
                found[count, 0], found[count, 1] = first, members
                count += 1
    return found, count, steps


@compiled
def _measure(xy: Floats, local: Ints, members: int) -> tuple[float, float, float, float]:
    """A group's centroid (Eq. 3), radius (Eq. 1) and scatter."""
    x = y = size = farthest = scatter = 0.0
    rest = members
    while rest:
        dot = local[trailing_zeros(rest)]
        rest &= rest - 1
        x, y, size = x + xy[dot, 0], y + xy[dot, 1], size + 1
    x, y, rest = x / size, y / size, members
    while rest:
        dot = local[trailing_zeros(rest)]
        rest &= rest - 1
        squared = (xy[dot, 0] - x) ** 2 + (xy[dot, 1] - y) ** 2
        farthest, scatter = max(farthest, squared), scatter + squared
    return x, y, np.sqrt(farthest), scatter


@compiled
def _unpack(xy: Floats, found: Ints, neighbours: Ints, holds: Flags, measures: Floats) -> None:
    for group in range(holds.shape[1]):
        local, rest = neighbours[found[group, 0]], found[group, 1]
        measures[0, group], measures[1, group], measures[2, group], measures[3, group] = _measure(xy, local, rest)
        while rest:
            holds[local[trailing_zeros(rest)], group] = True
            rest &= rest - 1
