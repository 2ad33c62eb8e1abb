"""Exact search for the window model: is there a stable partition into at most k groups within a radius?

The candidate groups must cover each dot once, and Eq. 2 forbids some pairs of them. The search relaxes that to shares
of groups, cuts off the shares that break Eq. 2, and then branches on taking a group or leaving it.
"""

import math
from typing import NamedTuple

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import Candidates, Flags
from dotlab.models.geometry.window.cuts import broken_cuts
from dotlab.models.geometry.window.partition import TIE
from dotlab.models.geometry.window.relaxation import Relaxation

# Each group costs 1 and a little for its scatter, since compact groups are more often stable. A whole partition's
# extra cost is less than this.
_EXTRA_COST = 0.01
_DOTS_PER_CUT_ROUND = 16  # before the first branch; later branches get one round
_STEPS_PER_NODE = 200_000  # what the interpreter spends


class _Node(NamedTuple):
    """The partitions that `parent` allows and that use none of the groups `banned`."""

    parent: Relaxation
    banned: Flags
    bound: float
    cut_rounds: int


class Proof:
    """A search that can be paused, and resumed for fewer groups or a smaller radius."""

    def __init__(self, xy: Floats, candidates: Candidates, radius: float, k: int) -> None:
        holds, circles, scatter, prices = candidates
        self._xy, self._k = xy, k
        self._open: list[_Node] = []
        if not len(scatter):
            return
        # Uneven weights break the ties of a grid, among which the simplex method would wander.
        weights = 0.99 - 0.1 * (np.arange(len(scatter)) * 0.618033988749895 % 1)
        costs = 1 + _EXTRA_COST * weights * scatter / (len(xy) * radius**2)
        root = Relaxation.of(holds, circles, costs, prices)
        self._open.append(
            _Node(root, np.zeros(len(costs), bool), max(1.0, prices.sum()), len(xy) // _DOTS_PER_CUT_ROUND)
        )

    @property
    def lower_bound(self) -> int:
        """No partition within the last radius has fewer groups."""
        return min([self._k + 1, *(math.ceil(node.bound - _EXTRA_COST) for node in self._open)])

    def find(self, radius: float, k: int, budget: Budget) -> Ints | None:
        """Labels for at most k groups, or None if there are none or the budget ran out."""
        self._k = k
        while self._open and budget.left > 0:
            parent, banned, bound, cut_rounds = self._open.pop()
            if bound > k + _EXTRA_COST:
                continue
            relaxed = parent.without(banned | (parent.circles[2] > radius))
            bound = max(bound, relaxed.solve(k + _EXTRA_COST, budget))
            budget.spend(_STEPS_PER_NODE)
            if bound > k + _EXTRA_COST:
                continue
            groups, shares = relaxed.shares()
            none = np.zeros(relaxed.holds.shape[1], bool)
            if budget.left <= 0 or not len(groups):
                self._open.append(_Node(relaxed, none, bound, cut_rounds))
                continue
            holds = relaxed.holds[: len(self._xy), groups]
            whole = len(groups) <= k and (holds.sum(axis=1) == 1).all()
            if whole:
                shares = np.ones(len(groups))
            if (whole or cut_rounds > 0) and len(cuts := broken_cuts(self._xy, relaxed, groups, shares)):
                budget.spend(5 * cuts.size + relaxed.holds.size // 2)
                self._open.append(_Node(relaxed.with_cuts(cuts), none, bound, cut_rounds - 1))
            elif whole:
                self._open.append(_Node(relaxed, none, bound, 1))
                return holds.argmax(axis=1)
            else:
                # Taking a large group with a large share settles the most.
                group = groups[np.where(shares < 0.999, shares * holds.sum(axis=0), 0).argmax()]
                none[group] = True
                rivals = _rivals(self._xy, relaxed, group)
                self._open += [_Node(relaxed, none, bound, 1), _Node(relaxed, rivals, bound, 1)]
        return None


def _rivals(xy: Floats, relaxed: Relaxation, group: int) -> Flags:
    """The groups that share a dot with this one, or that break Eq. 2 beside it."""
    holds, centroids = relaxed.holds[: len(xy)], relaxed.circles[:2].T
    to_group = distances(xy, centroids[[group]])
    close = (to_group[:, 0] <= relaxed.circles[2].max()) | holds[:, group]
    holds, gain = holds[close], to_group[close] - distances(xy[close], centroids)
    clashes = np.where(holds[:, [group]], holds | (gain > TIE), holds & (gain < -TIE))
    rivals: Flags = np.logical_or.reduce(clashes)
    rivals[group] = False
    return rivals
