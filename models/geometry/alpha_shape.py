"""The alpha shape of an array (Edelsbrunner et al., 1983), the area behind Im et al.'s second density."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, as_positions
from dotlab.models.compiled import compiled, warm_up
from dotlab.models.geometry.delaunay import distinct, triangulate


@dataclass(frozen=True)
class AlphaShape:
    triangles: Floats
    area_deg2: float


def alpha_shape(positions_deg: ArrayLike) -> AlphaShape:
    """The Delaunay triangles up to the smallest circumradius that leaves one polygon holding every dot."""
    given = as_positions(positions_deg)
    xy = distinct(given)
    corners, left = triangulate(xy)
    if not len(corners):  # fewer than three dots, or all on one line
        return AlphaShape(np.empty((0, 3, 2)), 0.0)
    area, radius = _areas_and_radii(xy, corners)
    order = radius.argsort()
    kept = order[: _needed(corners, left, order, radius)]
    return AlphaShape(xy[corners[kept]] + given[0], float(area[kept].sum()))


@compiled
def _areas_and_radii(xy: Floats, corners: Ints) -> tuple[Floats, Floats]:
    area, radius = np.empty(len(corners)), np.empty(len(corners))
    for triangle in range(len(corners)):
        a, b, c = corners[triangle, 0], corners[triangle, 1], corners[triangle, 2]
        x, y, x2, y2 = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1], xy[c, 0] - xy[a, 0], xy[c, 1] - xy[a, 1]
        area[triangle] = (x * y2 - y * x2) / 2
        sides = (x * x + y * y) * (x2 * x2 + y2 * y2) * ((x - x2) ** 2 + (y - y2) ** 2)
        radius[triangle] = np.sqrt(sides) / (4 * area[triangle])
    return area, radius


@compiled
def _needed(corners: Ints, left: Ints, order: Ints, radius: Floats) -> int:
    """How many triangles, taken in this order, first make one piece that has every dot as a corner."""
    parent, held = np.full(len(corners), -1, np.int64), np.zeros(len(left), np.int64)
    pieces, outside = 0, len(left)
    for place in range(len(order) - 1):
        triangle = order[place]
        parent[triangle], pieces = triangle, pieces + 1
        for side in range(3):
            dot = corners[triangle, side]
            outside, held[dot] = outside - 1 + held[dot], 1
            root = left[corners[triangle, (side + 1) % 3], dot]
            if root >= 0 and parent[root] >= 0:
                while parent[root] != root:
                    parent[root] = parent[parent[root]]
                    root = parent[root]
                if root != triangle:
                    parent[root], pieces = triangle, pieces - 1
        # Triangles of equal radius, as on a grid, enter together.
        if pieces == 1 and outside == 0 and radius[order[place + 1]] - radius[triangle] > 1e-9:
            return place + 1
    return len(order)


@warm_up
def _warm_up() -> None:
    alpha_shape([[0, 0], [1, 0], [0, 2]])
