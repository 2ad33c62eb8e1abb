"""Cuts: sets of groups of which a stable partition has at most one. Each is a row with a flag for each group."""

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.geometry.window.candidates import Flags
from dotlab.models.geometry.window.partition import TIE
from dotlab.models.geometry.window.relaxation import Relaxation

_WORTH_ADDING = 1.05  # the sum of a set's shares
_MANY_GROUPS = 30  # with fewer in play, branching is quicker than looking for triples


def broken_cuts(xy: Floats, relaxed: Relaxation, groups: Ints, shares: Floats) -> Flags:
    """Cuts in which these groups' shares sum to more than 1. Whole groups that break Eq. 2 always give one."""
    holds = relaxed.holds[: len(xy)]
    cuts = _drawn_away(xy, holds, relaxed.circles[:2].T, groups, shares)
    return np.concatenate([cuts, _triples(holds, groups, shares)]) if len(groups) > _MANY_GROUPS else cuts


def _drawn_away(xy: Floats, holds: Flags, centroids: Floats, groups: Ints, shares: Floats) -> Flags:
    """Eq. 2: the groups that hold a dot at some distance or more, and a second dot's groups that lie nearer to it."""
    used = holds[:, groups]
    dots, homes = used.nonzero()
    apart = distances(xy, centroids[groups])[dots]
    limits = apart[np.arange(len(dots)), homes][:, None]
    drawn = ((apart < limits - TIE) * shares) @ used.T
    total = (used[dots] & (apart >= limits)) @ shares + drawn.max(axis=1)
    if not len(broken := _worst_first(total)):
        return holds[:0]
    worst = broken[np.unique(dots[broken], return_index=True)[1]]
    apart, limits = distances(xy[dots[worst]], centroids), limits[worst]
    cuts: Flags = holds[dots[worst]] & (apart >= limits) | holds[drawn[worst].argmax(axis=1)] & (apart < limits - TIE)
    return cuts


def _triples(holds: Flags, groups: Ints, shares: Floats) -> Flags:
    """The groups that hold two or more of three dots, since any two such groups overlap."""
    used = holds[:, groups]
    together = (used * shares) @ used.T
    a, b = np.nonzero((together > 0.1) & (together < 0.9))
    a, b = a[a < b], b[a < b]
    with_third = ((used[a] ^ used[b]) * shares) @ used.T
    triples = np.column_stack([a, b, with_third.argmax(axis=1)])
    taken: set[int] = set()
    chosen = []
    for triple in triples[_worst_first(together[a, b] + with_third.max(axis=1))].tolist():
        if taken.isdisjoint(triple):
            taken.update(triple)
            chosen.append(triple)
    first, second, third = holds[np.array(chosen, np.int64).reshape(-1, 3).T]
    cuts: Flags = first & second | third & (first | second)
    return cuts


def _worst_first(totals: Floats) -> Ints:
    broken = np.flatnonzero(totals > _WORTH_ADDING)
    return broken[np.argsort(-totals[broken], kind="stable")]
