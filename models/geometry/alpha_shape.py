"""The alpha shape of an array (Edelsbrunner et al., 1983), the area behind Im et al.'s second density."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import Delaunay, QhullError

from dotlab.models.arrays import Floats, as_positions


@dataclass(frozen=True)
class AlphaShape:
    triangles: Floats
    alpha_deg: float
    area_deg2: float


def alpha_shape(positions_deg: ArrayLike) -> AlphaShape:
    """The Delaunay triangles up to the smallest circumradius that leaves one polygon holding every dot."""
    xy = as_positions(positions_deg)
    try:
        mesh = Delaunay(xy)
    except QhullError:  # fewer than three dots, or all on one line
        return AlphaShape(np.empty((0, 3, 2)), np.nan, 0.0)
    corners = xy[mesh.simplices]
    sides = corners - corners[:, [1, 2, 0]]
    area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    radius = np.sqrt((sides**2).sum(axis=2).prod(axis=1)) / np.maximum(4 * area, 1e-300)
    order = np.argsort(radius)
    # Triangles of equal radius, as on a grid, enter together.
    ends_tie = np.append(np.diff(radius[order]) > 1e-9, True)
    simplices, neighbours = mesh.simplices.tolist(), mesh.neighbors.tolist()
    outside, parent, pieces = set(mesh.simplices.ravel().tolist()), {}, 0
    for triangle, complete in zip(order.tolist(), ends_tie.tolist(), strict=True):
        parent[triangle], pieces = triangle, pieces + 1
        outside.difference_update(simplices[triangle])
        for root in neighbours[triangle]:
            while parent.get(root, root) != root:
                parent[root] = root = parent[parent[root]]
            if root in parent and root != triangle:
                parent[root], pieces = triangle, pieces - 1
        if complete and pieces == 1 and not outside:
            break
    kept = list(parent)
    return AlphaShape(corners[kept], float(radius[triangle]), float(area[kept].sum()))
