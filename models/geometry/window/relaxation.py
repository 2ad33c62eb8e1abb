"""The linear relaxation of choosing groups: take a share of each, so that every dot's shares sum to 1.

The dual simplex method solves it. That gives each row a price, and the prices bound the count from below. The bound is
worked out afresh from them, so rounding in the method can weaken a proof but cannot falsify one.
"""

from dataclasses import dataclass, replace

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import Flags

_ZERO = 1e-6


@dataclass
class Relaxation:
    """Rows are the dots, whose shares sum to 1, and then the cuts, whose shares sum to at most 1.

    The variables are the groups, and then a slack for each row. One with an infinite cost is ruled out.
    """

    holds: Flags  # whether each row holds each group
    circles: Floats  # each group's x, y and radius, in three rows
    costs: Floats
    prices: Floats
    basis: Ints  # the variables that may have a share
    inverse: Floats  # of the basis, with a row for each row and a column for each of its variables

    @classmethod
    def of(cls, holds: Flags, circles: Floats, costs: Floats, prices: Floats) -> Relaxation:
        n, m = holds.shape
        costs = np.concatenate([costs, np.full(n, np.inf)])
        return cls(holds, circles, costs, prices, np.arange(m, m + n), np.eye(n))

    def solve(self, most: float, budget: Budget) -> float:
        """A bound on the cost. Groups that are in no choice costing `most` or less are ruled out."""
        bound, steps = _solve(self.holds, self.costs, self.prices, self.basis, self.inverse, most, budget.left)
        budget.spend(steps)
        return bound

    def shares(self) -> tuple[Ints, Floats]:
        """The groups that have a share, and those shares."""
        shares = self.inverse.sum(axis=0)
        used = (shares > _ZERO) & (self.basis < self.holds.shape[1])
        return self.basis[used], shares[used]

    def without(self, groups: Flags) -> Relaxation:
        """A copy with these groups ruled out."""
        m = len(groups)
        costs = self.costs.copy()
        costs[:m][groups] = np.inf
        copy = Relaxation(self.holds, self.circles, costs, self.prices.copy(), self.basis.copy(), self.inverse.copy())
        kept = np.flatnonzero(costs[:m] < np.inf)
        if len(kept) < 0.6 * m:
            # The first dot's slack is always ruled out, so it can stand in the basis for any group that is.
            renamed = np.full(len(costs), len(kept))
            variables = np.concatenate([kept, np.arange(m, len(costs))])
            renamed[variables] = np.arange(len(variables))
            copy.holds, copy.circles = self.holds.take(kept, axis=1), self.circles.take(kept, axis=1)
            copy.costs, copy.basis = costs[variables], renamed[self.basis]
        return copy

    def with_cuts(self, cuts: Flags) -> Relaxation:
        """A copy with these rows added, and without the cuts that no longer bind."""
        (rows, m), added = self.holds.shape, len(cuts)
        idle = (self.basis >= m) & (self.costs[self.basis] == 0)
        kept = np.ones(rows, bool)
        kept[self.basis[idle] - m] = False
        basis, size = self.basis[~idle], int(kept.sum())
        grouped = basis < m
        inverse = np.eye(size + added)
        inverse[:size, :size] = self.inverse[kept][:, ~idle]
        inverse[:size, size:] = -(inverse[:size, :size][:, grouped] @ cuts[:, basis[grouped]].T)
        basis[~grouped] = m + kept.cumsum()[basis[~grouped] - m] - 1
        return replace(
            self,
            holds=np.concatenate([self.holds[kept], cuts]),
            costs=np.concatenate([self.costs[:m], self.costs[m:][kept], np.zeros(added)]),
            prices=np.concatenate([self.prices[kept], np.zeros(added)]),
            basis=np.concatenate([basis, m + size + np.arange(added)]),
            inverse=inverse,
        )


@compiled
def _weigh(holds: Flags, spans: Ints, weights: Floats, totals: Floats) -> int:
    """Sum the weights of each variable's rows. Returns the steps spent."""
    rows, m = holds.shape
    steps = 2 * m
    for group in range(m):
        totals[group] = 0.0
    for row in range(rows):
        weight = totals[m + row] = weights[row]
        if abs(weight) > 1e-13:
            held, total = holds[row, spans[row, 0] : spans[row, 1]], totals[spans[row, 0] :]
            for group in range(len(held)):
                total[group] += weight * held[group]
            steps += len(held) // 5
    return steps


@compiled
def _exchange(inverse: Floats, leaving: int, column: Floats, shares: Floats, lengths: Floats) -> int:
    """Put a variable into the basis, given its column in terms of the basis. Returns the steps spent."""
    rows, pivot, steps = len(inverse), column[leaving], 0
    column[leaving] -= 1
    for row in range(rows):
        line = inverse[row]
        factor = line[leaving] / pivot
        if abs(factor) > 1e-13:
            for i in range(rows):
                change = factor * column[i]
                lengths[i] += change * (change - 2 * line[i])
                line[i] -= change
            steps += rows // 3
    factor = shares[leaving] / pivot
    for i in range(rows):
        shares[i] -= factor * column[i]
    return steps


@compiled
def _solve(
    holds: Flags, costs: Floats, prices: Floats, basis: Ints, inverse: Floats, most: float, budget: int
) -> tuple[float, int]:
    rows, m = holds.shape
    # Groups are listed along x, so each row's lie in a short span.
    spans = np.empty((rows, 2), np.int64)
    for row in range(rows):
        start, stop = 0, m
        while start < stop and not holds[row, start]:
            start += 1
        while start < stop and not holds[row, stop - 1]:
            stop -= 1
        spans[row, 0], spans[row, 1] = start, stop
    margins, slopes = np.zeros(m + rows), np.zeros(m + rows)
    shares, lengths, edge, column = np.zeros(rows), np.zeros(rows), np.zeros(rows), np.zeros(rows)
    steps = rows * (m + rows) // 2 + _weigh(holds, spans, prices, margins)
    for variable in range(m + rows):
        margins[variable] = costs[variable] - margins[variable]
    bound = 0.0
    for row in range(rows):
        bound += prices[row]
        for i in range(rows):
            shares[i] += inverse[row, i]
            lengths[i] += inverse[row, i] ** 2
    while bound <= most + _ZERO and steps <= budget:
        # The variable to leave is the one farthest out of its range, by the steepest edge.
        leaving, worst = -1, 0.0
        for i in range(rows):
            wrong = shares[i] < -_ZERO or (shares[i] > _ZERO and costs[basis[i]] == np.inf)
            if wrong and shares[i] ** 2 > worst * abs(lengths[i]):
                leaving, worst = i, shares[i] ** 2 / abs(lengths[i])
        if leaving < 0:
            break
        sign = 1.0 if shares[leaving] > 0 else -1.0
        for row in range(rows):
            edge[row], column[row] = sign * inverse[row, leaving], 0.0
        steps += _weigh(holds, spans, edge, slopes) + 10 * rows
        # The variable to enter is the first whose margin the new prices use up. If none is, no choice is left.
        entering, stride = -1, (most + 1 - bound) / abs(shares[leaving])
        for variable in range(m + rows):
            if margins[variable] + 1e-10 < stride * slopes[variable] and slopes[variable] > _ZERO:
                entering, stride = variable, (max(margins[variable], 0.0) + 1e-10) / slopes[variable]
        if entering >= 0:
            stride = max(margins[entering], 0.0) / slopes[entering]
        bound += stride * abs(shares[leaving])
        for row in range(rows):
            prices[row] += stride * edge[row]
        if entering < 0:
            break
        for variable in range(m + rows):
            margins[variable] -= stride * slopes[variable]
        for row in range(rows):
            if holds[row, entering] if entering < m else row == entering - m:
                for i in range(rows):
                    column[i] += inverse[row, i]
        steps += _exchange(inverse, leaving, column, shares, lengths)
        basis[leaving] = entering
    # A choice costs the sum of the prices and of its variables' margins, and has at most one variable for each row.
    _weigh(holds, spans, prices, margins)
    least = 0.0
    for variable in range(m + rows):
        least = min(least, costs[variable] - margins[variable])
    bound = rows * least
    for row in range(rows):
        bound += prices[row]
    for group in range(m):
        if bound + costs[group] - margins[group] > most + _ZERO:
            costs[group] = np.inf
    return bound, steps
