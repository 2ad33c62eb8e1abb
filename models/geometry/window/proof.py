"""Exact search for the window model: is there a stable partition into at most k groups within a radius?

A stable group encloses no outside dot, so the possible groups can be listed. Stability (Eq. 2–3) is a
condition on pairs of groups, which leaves an exact cover with pairwise conflicts. Sets of dots are bit
masks. Work is counted in steps, never in time, so every run gives the same answer.
"""

from typing import NamedTuple

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled, trailing_zeros

TIE = 1e-9
MAX_DOTS = 64  # the bits of a mask
_MAX_GROUPS = 400_000
_STEPS_PER_LISTED_GROUP = 16


class Verdict(NamedTuple):
    """`labels` is a partition if one was found. Otherwise `settled` says whether none exists."""

    labels: Ints | None
    settled: bool
    steps: int


def find_partition(xy: Floats, radius: float, k: int, budget: int) -> Verdict:
    """Look for at most `k` stable groups that each lie within `radius` of their centroid."""
    if len(xy) > MAX_DOTS or budget <= 0:
        return Verdict(None, False, 0)
    masks, centroids = np.empty(_MAX_GROUPS, np.int64), np.empty((_MAX_GROUPS, 2))
    near, left, between = _relations(xy, radius)
    count, steps = _list_groups(xy, radius, k, near, left, between, masks, centroids, budget)
    if count < 0:
        return Verdict(None, False, steps)
    labels = np.full(len(xy), -1)
    live, cost = np.empty((k + 1, count), np.int64), np.empty((k + 1, count))
    steps += _cover(xy, masks[:count], centroids, k, live, cost, labels, budget - steps)
    found = labels[0] >= 0
    return Verdict(labels if found else None, bool(found or steps <= budget), steps)


def _relations(xy: Floats, radius: float) -> tuple[Ints, Ints, Ints]:
    """Masks of the dots that could share a group with each dot, and of those left of or inside each pair."""
    n = len(xy)
    near, left, between = np.zeros(n, np.int64), np.zeros((n, n), np.int64), np.zeros((n, n), np.int64)
    _fill_relations(xy, radius, near, left, between)
    # A dot on a group's edge may be tied between two centroids, unless the whole array is one line.
    return near, left, between * (not left.any())


@compiled
def _fill_relations(xy: Floats, radius: float, near: Ints, left: Ints, between: Ints) -> None:
    n = len(xy)
    for a in range(n):
        for b in range(n):
            dx, dy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
            squared = dx * dx + dy * dy
            if squared > 4 * radius * radius:
                continue
            near[a] |= 1 << b
            for c in range(n):
                ex, ey = xy[c, 0] - xy[a, 0], xy[c, 1] - xy[a, 1]
                if dx * ey - dy * ex > 1e-6:
                    left[a, b] |= 1 << c
                elif 1e-6 < dx * ex + dy * ey < squared - 1e-6:
                    between[a, b] |= 1 << c


@compiled
def _list_groups(
    xy: Floats, radius: float, k: int, near: Ints, left: Ints, between: Ints,
    masks: Ints, centroids: Floats, budget: int,
) -> tuple[int, int]:  # fmt: skip
    """List each set that meets Eq. 1 and encloses no other dot, in order of its first dot; -1 if too many."""
    n = len(xy)
    everyone = -1 if n == 64 else (1 << n) - 1
    # At each depth: the set, the dots that may still join, and what it would enclose with each of them.
    sets, options = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64)
    encloses, owed = np.zeros((n + 1, n), np.int64), np.zeros(n + 1, np.int64)
    count = steps = depth = first = 0
    options[0] = everyone
    while depth >= 0:
        if options[depth] == 0:
            depth -= 1
            continue
        dot = trailing_zeros(options[depth])
        options[depth] &= options[depth] - 1
        first = dot if depth == 0 else first
        members = sets[depth] | 1 << dot
        passed_over = ((1 << dot) - 1) & ~members
        enclosed = owed[depth] | encloses[depth, dot]
        if enclosed & passed_over:
            continue
        steps += _STEPS_PER_LISTED_GROUP
        if steps > budget or count == len(masks):
            return -1, steps
        joinable, rest = 0, options[depth] & near[dot]
        while rest:
            other = trailing_zeros(rest)
            rest &= rest - 1
            # The hull is the fan of triangles from the first dot.
            inside = encloses[depth, other] | between[dot, other]
            inside |= left[first, dot] & left[dot, other] & left[other, first]
            inside |= left[dot, first] & left[other, dot] & left[first, other]
            encloses[depth + 1, other] = inside
            if not inside & passed_over:
                joinable |= 1 << other
        # Dots that are all far from one another each need a group, and only k - 1 groups are left.
        needed, rest = 0, everyone & ~members & ~joinable
        while rest:
            needed += 1
            rest &= ~near[trailing_zeros(rest)]
        if needed >= k:
            continue
        depth += 1
        sets[depth], options[depth], owed[depth] = members, joinable, enclosed
        if enclosed & ~members:
            continue
        x = y = spread = 0.0
        rest = members
        while rest:
            x += xy[trailing_zeros(rest), 0]
            y += xy[trailing_zeros(rest), 1]
            rest &= rest - 1
        x, y, rest = x / depth, y / depth, members
        while rest and spread <= radius * radius:
            spread = (xy[trailing_zeros(rest), 0] - x) ** 2 + (xy[trailing_zeros(rest), 1] - y) ** 2
            rest &= rest - 1
        if spread <= radius * radius:
            masks[count], centroids[count, 0], centroids[count, 1] = members, x, y
            count += 1
    return count, steps


@compiled
def _keeps(xy: Floats, members: int, centroids: Floats, own: int, rival: int) -> bool:
    """Eq. 2: no member is nearer to the rival's centroid than to its own."""
    while members:
        dot = trailing_zeros(members)
        members &= members - 1
        home = (xy[dot, 0] - centroids[own, 0]) ** 2 + (xy[dot, 1] - centroids[own, 1]) ** 2
        away = (xy[dot, 0] - centroids[rival, 0]) ** 2 + (xy[dot, 1] - centroids[rival, 1]) ** 2
        if home > away and np.sqrt(home) > np.sqrt(away) + TIE:
            return False
    return True


@compiled
def _narrow(
    masks: Ints, live: Ints, cost: Floats, count: int, uncovered: int, k: int, price: Floats, rounds: int
) -> tuple[int, int]:
    """Drop the groups that are in no cover by k groups, and return how many are left and the steps spent.

    Give each dot a price, and each group the cost 1 minus its dots' prices. Any cover's size is the sum of
    all prices and of its groups' costs, and it has at most one group that starts at each dot. That bounds
    its size from below, and subgradient steps on the prices raise the bound.
    """
    n = len(price)
    least, cheapest, slope = np.zeros(n), np.zeros(n, np.int64), np.zeros(n)
    steps, pace, best = 0, 1.0, -1e9
    for _ in range(rounds):
        reached = 0
        for dot in range(n):
            least[dot], cheapest[dot], slope[dot] = 0.0, 0, uncovered >> dot & 1
        for i in range(count):
            rest = members = masks[live[i]]
            reached |= members
            value = 1.0
            while rest:
                value -= price[trailing_zeros(rest)]
                rest &= rest - 1
                steps += 1
            cost[i] = value
            if value < least[trailing_zeros(members)]:
                least[trailing_zeros(members)], cheapest[trailing_zeros(members)] = value, members
        bound = norm = 0.0
        for dot in range(n):
            bound += price[dot] * (uncovered >> dot & 1) + least[dot]
            rest = cheapest[dot]
            while rest:
                slope[trailing_zeros(rest)] -= 1
                rest &= rest - 1
        steps += 4 * n + 2 * count
        if bound > k + 1e-6 or reached != uncovered:
            return 0, steps
        kept = 0
        for i in range(count):
            if bound + cost[i] - least[trailing_zeros(masks[live[i]])] <= k + 1e-6:
                live[kept], cost[kept] = live[i], cost[i]
                kept += 1
        count = kept
        for dot in range(n):
            norm += slope[dot] ** 2
        if norm == 0:
            break
        pace *= 1.0 if bound > best else 0.93
        best = max(best, bound)
        for dot in range(n):
            price[dot] += pace * (k + 0.3 - bound) / norm * slope[dot]
    return count, steps


@compiled
def _cover(
    xy: Floats, masks: Ints, centroids: Floats, k: int, live: Ints, cost: Floats, labels: Ints, budget: int
) -> int:
    """Depth-first search for a stable exact cover. Fills `labels` if there is one; returns the steps."""
    n = len(xy)
    count, uncovered = np.zeros(k + 1, np.int64), np.zeros(k + 1, np.int64)
    pivot, choices = np.zeros(k + 1, np.int64), np.zeros(n, np.int64)
    price = np.zeros((k + 1, n))
    for i in range(len(masks)):
        live[0, i] = i
    for dot in range(n):
        price[0, dot] = k / n
    count[0], uncovered[0] = len(masks), -1 if n == 64 else (1 << n) - 1
    depth = steps = 0
    fresh = True
    while depth >= 0 and steps <= budget:
        if fresh:
            rounds = 40 if depth == 0 else 6
            count[depth], spent = _narrow(
                masks, live[depth], cost[depth], count[depth], uncovered[depth], k - depth, price[depth], rounds
            )
            steps += spent
            # Branch on the dot that has the fewest groups left.
            for dot in range(n):
                choices[dot] = 0 if uncovered[depth] >> dot & 1 else len(masks) + 1
            for i in range(count[depth]):
                rest = masks[live[depth, i]]
                while rest:
                    choices[trailing_zeros(rest)] += 1
                    rest &= rest - 1
            for dot in range(n):
                if choices[dot] < choices[pivot[depth]]:
                    pivot[depth] = dot
            fresh = False
        pick, cheapest = -1, 1e9
        for i in range(count[depth]):
            if masks[live[depth, i]] >> pivot[depth] & 1 and cost[depth, i] < cheapest:
                pick, cheapest = i, cost[depth, i]
        if pick < 0:
            depth -= 1
            continue
        cost[depth, pick] = 1e9
        group = live[depth, pick]
        remaining = uncovered[depth] & ~masks[group]
        if remaining == 0:
            for level in range(depth + 1):
                for dot in range(n):
                    if uncovered[level] >> dot & 1:
                        labels[dot] = level
            return steps
        if depth + 1 == k:
            continue
        kept = 0
        for i in range(count[depth]):
            other = live[depth, i]
            if masks[other] & masks[group] or (depth + 2 == k and masks[other] != remaining):
                continue
            steps += 4
            if _keeps(xy, masks[other], centroids, other, group) and _keeps(xy, masks[group], centroids, group, other):
                live[depth + 1, kept] = other
                kept += 1
        steps += count[depth]
        depth += 1
        count[depth], uncovered[depth], fresh = kept, remaining, True
        for dot in range(n):
            price[depth, dot] = price[depth - 1, dot]
    return steps
