"""Improving a large partition piece by piece: the exact search regroups a patch while the other groups stay put."""

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import Candidates, Flags, list_candidates
from dotlab.models.geometry.window.partition import TIE, centroids_of, count_of, spread_of
from dotlab.models.geometry.window.proof import Proof

_FEWEST_GROUPS, _MOST_GROUPS = 8, 24
_STEPS_PER_PATCH = 100_000_000


def regroup(xy: Floats, labels: Ints, radius: float, enough: int, budget: Budget) -> Ints:
    """A stable partition with no more groups than `labels`. Stops at `enough` groups."""
    visits = np.zeros(len(xy))
    size = float(_FEWEST_GROUPS)
    while budget.left > 0 and (k := count_of(labels)) > enough and size < k:
        centroids = centroids_of(xy, labels)
        from_middle = distances(xy[[visits.argmin()]], centroids)[0]
        patch = np.isin(labels, np.argsort(from_middle, kind="stable")[: int(size)])
        visits[patch] += 1 / (radius + from_middle[labels[patch]])
        allowed = budget.part(min(1, _STEPS_PER_PATCH / budget.left))
        regrouped = _regroup_patch(xy, labels, patch, radius, allowed)
        if regrouped is None:
            break
        labels = regrouped
        # Small patches are cheap, so they grow only as they stop helping.
        if count_of(labels) == k:
            size = min(size + size / k, _MOST_GROUPS) if allowed.left > 0 else max(size - 1, _FEWEST_GROUPS)
    return labels


def _regroup_patch(xy: Floats, labels: Ints, patch: Flags, radius: float, budget: Budget) -> Ints | None:
    """None if the patch is too dense to list its groups."""
    inside, outside = xy[patch], xy[~patch]
    fixed = np.unique(labels[~patch], return_inverse=True)[1]
    k = count_of(labels) - count_of(fixed)
    budget.spend(1_000_000 + 20 * len(xy) * len(inside))
    if (listed := list_candidates(inside, radius, k, budget)) is None:
        return None
    # Eq. 2 must hold both ways between the patch and the rest.
    centroids, stable = listed.circles[:2].T, np.ones(len(listed.scatter), bool)
    for dot, held, limit in zip(
        inside, listed.holds, distances(inside, centroids_of(outside, fixed)).min(axis=1), strict=True
    ):
        if limit < radius:
            stable &= ~held | (distances(dot[None], centroids)[0] <= limit + TIE)
    spread = spread_of(outside, fixed)
    close = distances(outside, inside).min(axis=1) < spread + radius
    for dot, limit in zip(outside[close], spread[close], strict=True):
        stable &= distances(dot[None], centroids)[0] >= limit - TIE
    budget.spend(3 * len(stable) * len(inside))
    holds, circles = listed.holds.compress(stable, axis=1), listed.circles.compress(stable, axis=1)
    proof = Proof(inside, Candidates(holds, circles, listed.scatter[stable], listed.prices), radius, k)
    # An equal count is taken too, as a new arrangement may let the next patch gain.
    while (found := proof.find(radius, k, budget)) is not None:
        labels = np.empty_like(labels)
        labels[~patch], labels[patch] = fixed, found + count_of(fixed)
        k = count_of(found) - 1
    return labels
