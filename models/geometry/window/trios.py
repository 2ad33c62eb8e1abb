"""Up to three groups need no relaxation: two of them leave the third no choice, so every pair can be tried."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import Candidates
from dotlab.models.geometry.window.partition import TIE

MAX_DOTS = 63  # a bit for each


def narrowest_trio(xy: Floats, candidates: Candidates, k: int, budget: Budget) -> tuple[Ints | None, bool]:
    """The stable partition into at most k ≤ 3 candidates with the least radius, if any; and whether all were tried."""
    masks = (1 << np.arange(len(xy))) @ candidates.holds
    order, best = masks.argsort(), np.full(3, -1)
    steps = _try_pairs(xy, masks[order], candidates.circles.take(order, axis=1), k, best, budget.left)
    finished = steps <= budget.left
    budget.spend(steps)
    return (candidates.holds[:, order[best]].argmax(axis=1) if best[0] >= 0 else None), finished


@compiled
def _last_up_to(masks: Ints, mask: int) -> int:
    low, high = -1, len(masks)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if masks[middle] <= mask else (low, middle)
    return low


@compiled
def _stable(xy: Floats, masks: Ints, circles: Floats, trio: tuple[int, int, int]) -> bool:
    """Eq. 2."""
    for dot in range(len(xy)):
        own, nearest = 0.0, np.inf
        for group in trio:
            distance = np.sqrt((xy[dot, 0] - circles[0, group]) ** 2 + (xy[dot, 1] - circles[1, group]) ** 2)
            own, nearest = distance if masks[group] >> dot & 1 else own, min(nearest, distance)
        if own > nearest + TIE:
            return False
    return True


@compiled
def _try_pairs(xy: Floats, masks: Ints, circles: Floats, k: int, best: Ints, budget: int) -> int:
    """The masks are sorted, so those that end in the same dot lie together. Returns the steps spent."""
    last = 1 << (len(xy) - 1)
    least, steps = np.inf, 0
    for a in range(_last_up_to(masks, last - 1) + 1, len(masks)):
        rest = (last - 1) & ~masks[a]
        b = _last_up_to(masks, rest)
        # The second group holds all the dots that are left or, if there may be a third, the last of them.
        while b >= 0 and masks[b] ^ rest < (masks[b] if k == 3 else 1):
            steps += 2
            if not masks[b] & masks[a]:
                steps += 60
                left = rest ^ masks[b]
                c = _last_up_to(masks, left) if left else b
                radius = max(circles[2, a], circles[2, b], circles[2, c])
                if (masks[c] == left or not left) and radius < least and _stable(xy, masks, circles, (a, b, c)):
                    least, best[0], best[1], best[2] = radius, a, b, c
            b -= 1
        if steps > budget:
            break
    return steps
