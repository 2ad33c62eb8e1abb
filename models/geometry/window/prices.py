"""A quick first pricing of the dots, which rules out most candidate groups before the simplex method meets them."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled, trailing_zeros


@compiled
def narrow(neighbours: Ints, groups: Ints, k: int, prices: Floats, rounds: int, budget: int) -> tuple[int, int]:
    """Move to the front the groups that may be in a cover by k, and return their number and the steps spent.

    A row of `groups` is a first dot and a mask of its neighbours. Give each group the margin 1 minus its dots' prices.
    A cover's size is the sum of all prices and of its groups' margins, and it has at most one group that starts at each
    dot. That bounds its size from below, and subgradient steps raise the bound. The best prices are left in `prices`,
    lowered so that no margin is negative.
    """
    n, count = len(prices), len(groups)
    trial, least, slope, heading = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    margins, cheapest = np.zeros(count), np.zeros(n, np.int64)
    for dot in range(n):
        trial[dot] = k / n
    steps, pace, best = 0, 1.0, -1e9
    for _ in range(rounds):
        for dot in range(n):
            least[dot], cheapest[dot], slope[dot] = 0.0, 0, 1.0
        # Neighbours in the list differ in few dots, so each margin is worked out from the one before.
        first, members, margin = -1, 0, 1.0
        for group in range(count):
            if groups[group, 0] != first:
                first, members, margin = groups[group, 0], 0, 1.0
            changed, members = members ^ groups[group, 1], groups[group, 1]
            while changed:
                bit = trailing_zeros(changed)
                changed &= changed - 1
                margin += trial[neighbours[first, bit]] * (1 - 2 * (members >> bit & 1))
            margins[group] = margin
            if margin < least[first]:
                least[first], cheapest[first] = margin, members
        bound = norm = 0.0
        for dot in range(n):
            bound += trial[dot] + least[dot]
            rest = cheapest[dot]
            while rest:
                slope[neighbours[dot, trailing_zeros(rest)]] -= 1
                rest &= rest - 1
        steps += 12 * count + 20 * n
        if bound > k + 1e-6:
            return 0, steps
        kept = 0
        for group in range(count):
            first = groups[group, 0]
            groups[kept, 0], groups[kept, 1] = first, groups[group, 1]
            kept += bound + margins[group] - least[first] <= k + 1e-6
        count = kept
        for dot in range(n):
            heading[dot] = slope[dot] + 0.7 * heading[dot]
            norm += heading[dot] ** 2
            if bound > best:
                prices[dot] = trial[dot] + least[dot]
        if norm == 0 or steps > budget or count < 4 * n:
            break
        pace *= 1.0 if bound > best else 0.95
        best = max(best, bound)
        for dot in range(n):
            trial[dot] += pace * (k + 0.2 - bound) / norm * heading[dot]
    return count, steps
