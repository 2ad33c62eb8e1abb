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
    """CODE's groups at every threshold, from one descent through the passes between the surface's hills."""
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
    peaks, ends = np.empty(height.size, np.int64), np.empty((4 * height.size + len(distinct), 2), np.int64)
    levels = np.empty(len(ends))
    count = _passes(height.ravel(), height.shape[1], distinct, peaks, ends, levels)
    order = np.argsort(-levels[:count], kind="stable")
    found = np.zeros((len(distinct) - 1, 3), np.int64)
    _flood(order, ends, first, np.arange(ends[:count].max() + 1), found)
    twins = np.flatnonzero(first[owner] != np.arange(len(xy)))
    return Merges(
        np.vstack([np.column_stack([first[owner[twins]], twins]), found[:, :2]]),
        np.r_[np.full(len(twins), np.inf), levels[found[:, 2]]],
    )


@compiled
def _passes(height: Floats, width: int, dots: Ints, hill: Ints, ends: Ints, levels: Floats) -> int:
    """Each cell belongs to the hill that it climbs to. List the levels at which hills touch, and dots join theirs.

    The dots are numbered first, and then the hills. Returns the length of the list.
    """
    offsets, hills = (1, width - 1, width, width + 1), len(dots)
    for cell in range(width + 1, len(height) - width - 1):
        # Of equal neighbours the later counts as higher, so that a plain is one hill.
        above, top = cell, height[cell]
        for offset in offsets:
            if height[cell + offset] >= top:
                above, top = cell + offset, height[cell + offset]
        for offset in offsets:
            if height[cell - offset] > top:
                above, top = cell - offset, height[cell - offset]
        hill[cell] = above
        if above == cell:
            hill[cell], hills = -hills, hills + 1
    for cell in range(width + 1, len(height) - width - 1):
        peak = cell
        while hill[peak] > 0:
            peak = hill[peak]
        name, walker = hill[peak], cell
        while hill[walker] > 0:
            onward = hill[walker]
            hill[walker], walker = name, onward
    count = len(dots)
    for dot in range(count):
        ends[dot, 0], ends[dot, 1], levels[dot] = dot, -hill[dots[dot]], height[dots[dot]]
    for cell in range(width + 1, len(height) - width - 1):
        for offset in offsets:
            other = cell + offset
            if height[other] >= 0 and hill[other] != hill[cell] and height[cell] >= 0:
                ends[count, 0], ends[count, 1] = -hill[cell], -hill[other]
                levels[count] = min(height[cell], height[other])
                count += 1
    return count


@compiled
def _flood(order: Ints, ends: Ints, dots: Ints, parent: Ints, found: Ints) -> None:
    """Join from the highest pass down; note the two dots and the pass wherever regions with dots meet.

    A region goes by its lowest number, which is a dot's if it holds one.
    """
    count = 0
    for place in order:
        a, b = ends[place, 0], ends[place, 1]
        while parent[a] != a:
            parent[a] = a = parent[parent[a]]
        while parent[b] != b:
            parent[b] = b = parent[parent[b]]
        parent[max(a, b)] = min(a, b)
        if a != b and max(a, b) < len(dots):
            found[count, 0], found[count, 1], found[count, 2] = dots[a], dots[b], place
            count += 1


@warm_up
def _warm_up() -> None:
    merges([[0, 0], [1, 0], [0, 2]])
