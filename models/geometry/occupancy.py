"""The occupancy model of Allik and Tuulmets (1991): the area of the union of a disc around each dot."""

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, as_positions
from dotlab.models.compiled import compiled, warm_up
from dotlab.models.geometry.delaunay import distinct


def occupancy_deg2(positions_deg: ArrayLike, radius_deg: ArrayLike) -> Floats:
    """The exact area at each radius: all the discs, less what lies beyond each dot's own Voronoi cell."""
    radius = np.asarray(radius_deg, dtype=float)
    areas = _occupancy(distinct(as_positions(positions_deg)), radius.flatten(), radius.max())
    return areas.reshape(radius.shape)[()]


@compiled
def _occupancy(xy: Floats, radii: Floats, widest: float) -> Floats:
    areas = np.empty(len(radii))
    for column in range(len(radii)):
        areas[column] = len(xy) * np.pi * radii[column] ** 2
    for a in range(len(xy)):
        for b in range(a):
            half = np.sqrt((xy[b, 0] - xy[a, 0]) ** 2 + (xy[b, 1] - xy[a, 1]) ** 2) / 2
            if half >= widest:
                continue
            first, last = _border(xy, a, b, half, np.sqrt(widest**2 - half**2))
            for column in range(len(radii) if first < last else 0):
                reach = np.sqrt(max(radii[column] ** 2 - half**2, 0.0))
                low, high = max(first, -reach), min(last, reach)
                if low < high:
                    angle = np.arctan2(high, half) - np.arctan2(low, half)
                    areas[column] -= radii[column] ** 2 * angle - half * (high - low)
    return areas


@compiled
def _border(xy: Floats, a: int, b: int, half: float, reach: float) -> tuple[float, float]:
    """The stretch of the two dots' bisector, within `reach` of their midpoint, that is nearer to no other dot."""
    right, up = (xy[b, 0] - xy[a, 0]) / 2, (xy[b, 1] - xy[a, 1]) / 2
    first, last = -reach, reach
    for dot in range(len(xy)):
        if dot != a and dot != b:
            x, y = xy[dot, 0] - xy[a, 0] - right, xy[dot, 1] - xy[a, 1] - up
            side, beyond = 2 * (right * y - up * x) / half, x * x + y * y - half * half
            if side > 0:
                last = min(last, beyond / side)
            elif side < 0:
                first = max(first, beyond / side)
            if first >= last or (side == 0 and beyond < 0):
                return 0.0, 0.0
    return first, last


def best_radius(areas_deg2: Floats, array: Ints, response: Floats) -> int:
    """The column of `areas_deg2[array, radius]` that, times one factor, leaves the least squared error.

    Radii that give no overlap are all equivalent; the first of them is returned.
    """
    count, total = (np.bincount(array, weights, len(areas_deg2)) for weights in (None, response))
    explained = (total @ areas_deg2) ** 2 / (count @ areas_deg2**2)
    return int(np.argmax(explained >= explained.max() * (1 - 1e-12)))


@warm_up
def _warm_up() -> None:
    occupancy_deg2([[0, 0], [1, 0]], 1.0)
