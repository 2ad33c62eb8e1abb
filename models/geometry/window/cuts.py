"""Cuts: sets of groups of which a stable partition has at most one. Each is a row with a flag for each group."""

import numpy as np

from dotlab.models.arrays import Floats, Ints, distances
from dotlab.models.compiled import compiled
from dotlab.models.geometry.window.candidates import Flags
from dotlab.models.geometry.window.partition import TIE
from dotlab.models.geometry.window.relaxation import Relaxation

_WORTH_ADDING = 1.05  # the sum of a set's shares
_MANY_GROUPS = 30  # with fewer in play, branching is quicker than looking for triples


def broken_cuts(xy: Floats, relaxed: Relaxation, groups: Ints, shares: Floats) -> Flags:
    """Cuts in which these groups' shares sum to more than 1. Whole groups that break Eq. 2 always give one."""
    holds = relaxed.holds[: len(xy)]
    cuts = _drawn_away(xy, holds, relaxed.circles, groups, shares)
    return np.concatenate([cuts, _triples(holds, groups, shares)]) if len(groups) > _MANY_GROUPS else cuts


def _drawn_away(xy: Floats, holds: Flags, circles: Floats, groups: Ints, shares: Floats) -> Flags:
    """Eq. 2: the groups that hold a dot at some distance or more, and a second dot's groups that lie nearer to it."""
    totals, limits, seconds = _most_drawn(xy, holds, circles, groups, shares)
    if not len(dots := (totals > _WORTH_ADDING).nonzero()[0]):
        return holds[:0]
    apart, limits = distances(xy[dots], circles[:2].T), limits[dots, None]
    cuts: Flags = holds[dots] & (apart >= limits) | holds[seconds[dots]] & (apart < limits - TIE)
    return cuts


@compiled
def _most_drawn(xy: Floats, holds: Flags, circles: Floats, groups: Ints, shares: Floats) -> tuple[Floats, Floats, Ints]:
    """For each dot, the distance and the second dot that give its cut the largest total."""
    n, m = len(xy), len(groups)
    totals, limits, seconds = np.zeros(n), np.zeros(n), np.zeros(n, np.int64)
    apart, drawn = np.zeros(m), np.zeros(n)
    for dot in range(n):
        for i in range(m):
            apart[i] = np.sqrt((xy[dot, 0] - circles[0, groups[i]]) ** 2 + (xy[dot, 1] - circles[1, groups[i]]) ** 2)
        for home in range(m):
            if not holds[dot, groups[home]]:
                continue
            held = 0.0
            drawn[:] = 0.0
            for i in range(m):
                if apart[i] < apart[home] - TIE:
                    for second in range(n):
                        drawn[second] += shares[i] * holds[second, groups[i]]
                elif apart[i] >= apart[home]:
                    held += shares[i] * holds[dot, groups[i]]
            if held + drawn.max() > totals[dot]:
                totals[dot], limits[dot], seconds[dot] = held + drawn.max(), apart[home], drawn.argmax()
    return totals, limits, seconds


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
