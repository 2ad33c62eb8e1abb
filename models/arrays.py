"""Arrays of positions, as the models take them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def as_positions(positions_deg: ArrayLike) -> Floats:
    """A row of x and y for each of one or more dots."""
    xy = np.ascontiguousarray(positions_deg, dtype=float)
    if xy.ndim != 2 or xy.shape[1] != 2 or not len(xy) or not np.isfinite(xy).all():
        raise ValueError("Positions must be one or more rows of a finite x and y")
    return xy


def distances(a: Floats, b: Floats) -> Floats:
    """From each point of `a` (rows) to each point of `b` (columns)."""
    return np.sqrt((a[:, None, 0] - b[:, 0]) ** 2 + (a[:, None, 1] - b[:, 1]) ** 2)


def nearest_neighbour_distances(xy: Floats) -> Floats:
    """Infinite for a dot that is alone."""
    apart = distances(xy, xy)
    np.fill_diagonal(apart, np.inf)
    return apart.min(axis=1)
