"""CODE, the contour detector of van Oeffelen and Vos (1982), as Im et al. describe it in section 2.4.

Each dot spreads a normal with a peak of 1 and an SD of half its nearest-neighbour distance. Dots in one
connected region where the sum reaches the threshold form a group; a dot below it stands alone.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, as_positions, distances, nearest_neighbour_distances
from dotlab.models.compiled import compiled, warm_up

ORIGINAL_THRESHOLD = 1.0


@dataclass(frozen=True)
class Merges:
    """As the threshold falls to `levels[i]`, the groups of the two dots in `pairs[i]` become one."""

    pairs: Ints
    levels: Floats

    def count(self, threshold: ArrayLike) -> Ints:
        return len(self.levels) + 1 - np.searchsorted(-self.levels, -np.asarray(threshold), side="right")

    def labels(self, threshold: float) -> Ints:
        labels = np.arange(len(self.levels) + 1)
        for a, b in self.pairs[self.levels >= threshold]:
            labels[labels == labels[b]] = labels[a]
        return np.unique(labels, return_inverse=True)[1]


def surface(xy: Floats, x_deg: Floats, y_deg: Floats) -> Floats:
    """The summed spread functions on a grid, a row for each x. Coincident dots spread as one."""
    xy = np.unique(xy, axis=0)
    sd = nearest_neighbour_distances(xy) / 2
    across = np.exp(-0.5 * ((x_deg[:, None] - xy[:, 0]) / sd) ** 2)
    down = np.exp(-0.5 * ((y_deg[:, None] - xy[:, 1]) / sd) ** 2)
    return across @ down.T


def merges(positions_deg: ArrayLike, grid_steps: int = 200) -> Merges:
    """CODE's groups at every threshold, from one descent through the surface."""
    xy = as_positions(positions_deg)
    apart = distances(xy, xy)
    midpoints = (xy + xy[np.where(apart > 0, apart, np.inf).argmin(axis=1)]) / 2
    # The highest path between two dots stays inside their hull, so the grid need not reach beyond the dots.
    # Lines through the dots and between neighbours resolve pairs that are closer than a step.
    x, y = (
        np.unique(np.r_[np.linspace(axis.min(), axis.max(), grid_steps), axis, middle])
        for axis, middle in zip(xy.T, midpoints.T, strict=True)
    )
    height = np.pad(surface(xy, x, y), 1, constant_values=-1.0)
    cells = np.ravel_multi_index((x.searchsorted(xy[:, 0]) + 1, y.searchsorted(xy[:, 1]) + 1), height.shape)
    distinct, first, owner = np.unique(cells, return_index=True, return_inverse=True)
    dot_in = np.full(height.size, -1)
    dot_in[distinct] = first
    order = np.argsort(-height, axis=None)[: len(x) * len(y)]
    found = np.zeros((len(distinct) - 1, 3), np.int64)
    _flood(order, height.shape[1], np.full(height.size, -1), dot_in, found)
    twins = np.flatnonzero(first[owner] != np.arange(len(xy)))
    return Merges(
        np.vstack([np.column_stack([first[owner[twins]], twins]), found[:, :2]]),
        np.r_[np.full(len(twins), np.inf), height.ravel()[found[:, 2]]],
    )


@compiled
def _flood(order: Ints, width: int, parent: Ints, dot_in: Ints, found: Ints) -> None:
    """Join cells from the highest down; note the two dots and the cell wherever regions with dots meet."""
    count = 0
    for cell in order:
        if count == len(found):
            return
        parent[cell] = root = cell
        for offset in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
            other = cell + offset
            if parent[other] < 0:
                continue
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            if other == root:
                continue
            if dot_in[root] >= 0 and dot_in[other] >= 0:
                found[count, 0], found[count, 1], found[count, 2] = dot_in[root], dot_in[other], cell
                count += 1
            dot_in[other] = max(dot_in[other], dot_in[root])
            parent[root] = other
            root = other


@warm_up
def _warm_up() -> None:
    merges([[0, 0], [1, 0], [0, 2]])
