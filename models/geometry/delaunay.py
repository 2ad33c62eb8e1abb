"""The Delaunay triangles of a few dots, for which starting Qhull takes longer than the work."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled

_FLAT = 1e-11
# Each dot is lifted by a little of its own, so that four on one circle are always split the same way.
_NUDGE = 1e-9


@compiled
def distinct(xy: Floats) -> Floats:
    """Each position once, measured from the first."""
    kept, count = np.empty((len(xy), 2)), 0
    for dot in range(len(xy)):
        x, y, is_new = xy[dot, 0] - xy[0, 0], xy[dot, 1] - xy[0, 1], True
        for other in range(count):
            is_new &= kept[other, 0] != x or kept[other, 1] != y
        if is_new:
            kept[count, 0], kept[count, 1], count = x, y, count + 1
    return kept[:count]


@compiled
def triangulate(xy: Floats) -> tuple[Ints, Ints]:
    """The corners of each triangle, anticlockwise, and `left[a, b]`, the triangle left of the edge from a to b or -1.

    The dots are distinct. Starting from an edge to a nearest neighbour, each open edge is given its triangle.
    """
    n = len(xy)
    corners, left = np.empty((2 * n, 3), np.int64), np.full((n, n), -1, np.int64)
    lift, nearest, least = np.empty(n), 0, np.inf
    for dot in range(n):
        lift[dot] = _NUDGE * np.sin(dot * dot + 1.0)
        square = (xy[dot, 0] - xy[0, 0]) ** 2 + (xy[dot, 1] - xy[0, 1]) ** 2
        if dot > 0 and square < least:
            nearest, least = dot, square
    edges, waiting, count = np.zeros((4 * n + 2, 2), np.int64), 2, 0
    edges[0, 1] = edges[1, 0] = nearest
    while waiting > 0 and count < 2 * n:
        waiting -= 1
        a, b = edges[waiting, 0], edges[waiting, 1]
        c = _apex(xy, lift, a, b) if left[a, b] < 0 else -1
        if c >= 0:
            corners[count, 0], corners[count, 1], corners[count, 2] = a, b, c
            left[a, b] = left[b, c] = left[c, a] = count
            edges[waiting, 0], edges[waiting, 1], edges[waiting + 1, 0], edges[waiting + 1, 1] = c, b, a, c
            waiting, count = waiting + 2, count + 1
    return corners[:count], left


@compiled
def _apex(xy: Floats, lift: Floats, a: int, b: int) -> int:
    """The dot left of the edge whose circle through a and b holds no other, or -1 at the hull."""
    right, up = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
    slope = (lift[b] - lift[a]) / (right * right + up * up)
    best, lowest = -1, np.inf
    for dot in range(len(xy)):
        x, y = xy[dot, 0] - xy[a, 0], xy[dot, 1] - xy[a, 1]
        side = right * y - up * x
        if side > _FLAT:
            centre = (x * (x - right) + y * (y - up) + lift[dot] - lift[a] - slope * (x * right + y * up)) / side
            if centre < lowest:
                best, lowest = dot, centre
    return best
