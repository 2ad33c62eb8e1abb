"""The occupancy model of Allik and Tuulmets (1991): the area of the union of a disc around each dot."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import Voronoi

from dotlab.models.arrays import Floats, Ints, as_positions


def occupancy_deg2(positions_deg: ArrayLike, radius_deg: ArrayLike) -> Floats:
    """The exact area at each radius: all the discs, less what lies beyond each dot's own Voronoi cell."""
    xy = np.unique(as_positions(positions_deg), axis=0)
    xy -= xy.mean(axis=0)
    radius = np.asarray(radius_deg, dtype=float)[..., None]
    # Four distant points close every cell without touching any disc.
    far = 4 * (np.abs(xy).max() + radius.max() + 1) * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    cells = Voronoi(np.vstack([xy, far]))
    inner = cells.ridge_points.max(axis=1) < len(xy)
    a, b = xy[cells.ridge_points[inner].T]
    half = np.hypot(*(b - a).T) / 2
    along = (b - a)[:, ::-1] * [1, -1] / (2 * half[:, None])
    ends = np.einsum("rej,rj->er", cells.vertices[np.array(cells.ridge_vertices)[inner]] - a[:, None], along)
    reach = np.sqrt(np.maximum(radius**2 - half**2, 0))
    low, high = np.clip(ends.min(axis=0), -reach, reach), np.clip(ends.max(axis=0), -reach, reach)
    beyond = radius**2 * (np.arctan2(high, half) - np.arctan2(low, half)) - half * (high - low)
    return len(xy) * np.pi * radius[..., 0] ** 2 - beyond.sum(axis=-1)


def best_radius(areas_deg2: Floats, array: Ints, response: Floats) -> int:
    """The column of `areas_deg2[array, radius]` that, times one factor, leaves the least squared error.

    Radii that give no overlap are all equivalent; the first of them is returned.
    """
    count, total = (np.bincount(array, weights, len(areas_deg2)) for weights in (None, response))
    explained = (total @ areas_deg2) ** 2 / (count @ areas_deg2**2)
    return int(np.argmax(explained >= explained.max() * (1 - 1e-12)))
