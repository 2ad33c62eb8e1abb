"""How local search and proof share the work, for the fewest groups at a radius or the least radius for k groups."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.geometry.window.bounds import discs_needed, farthest_first
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import list_candidates, priced_bound
from dotlab.models.geometry.window.descent import tightest
from dotlab.models.geometry.window.partition import TIE, centroids_of, count_of, radius_of, spread_of
from dotlab.models.geometry.window.patches import regroup
from dotlab.models.geometry.window.proof import Proof
from dotlab.models.geometry.window.trios import MAX_DOTS, narrowest_trio

_MANY_GROUPS = 48  # with more, patches gain more than a proof of the whole


def fewest(xy: Floats, radius: float, budget: Budget) -> tuple[Ints, int]:
    """The partition with the fewest groups that the budget finds, and a lower bound."""
    labels = np.zeros(len(xy), np.int64)
    if len(xy) == 1 or radius_of(xy, labels) <= radius:
        return labels, 1
    labels, bound = _first_fit(xy, radius, budget)
    labels = _thin_out(xy, labels, radius, bound, _moves(len(xy), count_of(labels)), budget.part(0.1))
    if count_of(labels) == bound:
        return labels, bound
    k = count_of(labels) - 1
    candidates = list_candidates(xy, radius, k, budget.part(0.2))
    proof = Proof(xy, candidates, radius, k) if candidates else None

    def prove(allowed: Budget) -> bool:
        nonlocal labels, bound
        while proof and (found := proof.find(radius, count_of(labels) - 1, allowed)) is not None:
            labels = found
        bound = max(bound, proof.lower_bound if proof else 1)
        return count_of(labels) == bound

    # Most arrays end here. For the rest, a lower count found by other means leaves less to rule out.
    if prove(budget.part(0.1)):
        return labels, bound
    bound = max(bound, discs_needed(xy, radius, budget.part(0.05)))
    labels = _thin_out(xy, labels, radius, bound, 1000 * len(xy), budget.part(0.3 if proof else 0.5))
    if not proof:
        bound = max(bound, priced_bound(xy, radius, count_of(labels) - 1, budget.part(0.4)))
    for_patches = 1 if not proof else 0.6 if count_of(labels) > _MANY_GROUPS else 0.2
    labels = regroup(xy, labels, radius, bound, budget.part(for_patches))
    if count_of(labels) > bound:
        prove(budget)
    return labels, bound


def _moves(n: int, k: int) -> int:
    """How much local search should come before a proof. The larger the groups, the more a poor start costs it."""
    return min(n * n // 16 + n**3 // k**3, 5 * n * k)


def _first_fit(xy: Floats, radius: float, budget: Budget) -> tuple[Ints, int]:
    """Some partition that meets the window, from centres chosen as far apart as possible; and a lower bound."""
    order, gaps = farthest_first(xy)
    k = np.count_nonzero(gaps > 1.5 * radius)
    while True:
        labels, reached = tightest(xy, xy[order[:k]], radius, 20, budget.part(0.01))
        if reached <= radius:
            return labels, max(2, int(np.count_nonzero(gaps > 2 * radius)))
        k += 1 + k // 20


def _thin_out(xy: Floats, labels: Ints, radius: float, enough: int, moves: int, budget: Budget) -> Ints:
    """Take away the smallest group for as long as local search can restore the window."""
    while len(centroids := centroids_of(xy, labels)) > enough and budget.left > 0:
        centroids[np.bincount(labels).argmin()] = centroids[-1]
        tried, reached = tightest(xy, centroids[:-1], radius, moves, budget)
        if reached > radius:
            break
        labels = tried
    return labels


def narrowest(xy: Floats, labels: Ints, k: int, radius: float, floor: float, budget: Budget) -> tuple[Ints, float, int]:
    """From fewer groups that need `radius`: k groups, the least radius found, and a bound on the count below that."""
    farthest = np.argsort(-spread_of(xy, labels), kind="stable")[: k - count_of(labels)]
    start = np.concatenate([centroids_of(xy, labels), xy[farthest]])
    labels, reached = tightest(xy, start, floor + TIE / 4, _moves(len(xy), k) + 200 // k, budget.part(0.5))
    radius = min(radius, reached)
    if radius <= floor + TIE / 4 or radius <= TIE:
        return labels, radius, k + 1
    bound = 1
    candidates = list_candidates(xy, radius - TIE, k, budget.part(0.3))
    if candidates and k <= 3 and len(xy) <= MAX_DOTS:
        found, finished = narrowest_trio(xy, candidates, k, budget.part(0.8))
        if found is not None:
            labels, radius = found, radius_of(xy, found)
        bound = k + 1 if finished else 1
    elif candidates:
        proof, allowed = Proof(xy, candidates, radius - TIE, k), budget.part(0.8)
        while (found := proof.find(radius - TIE, k, allowed)) is not None:
            labels, radius = found, radius_of(xy, found)
        bound = proof.lower_bound
    if bound <= k:
        labels, reached = tightest(xy, centroids_of(xy, labels), floor, 30 * len(xy), budget)
        radius = min(radius, reached)
    return labels, radius, bound
