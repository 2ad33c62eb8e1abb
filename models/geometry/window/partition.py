"""A partition is a label for each dot, counted from 0."""

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled

TIE = 1e-9  # distances this close count as equal


@compiled
def count_of(labels: Ints) -> int:
    highest = 0
    for label in labels:
        highest = max(highest, label)
    return highest + 1


@compiled
def centroids_of(xy: Floats, labels: Ints) -> Floats:
    """Eq. 3."""
    k = count_of(labels)
    centroids, sizes = np.zeros((k, 2)), np.zeros(k)
    for dot in range(len(xy)):
        centroids[labels[dot], 0] += xy[dot, 0]
        centroids[labels[dot], 1] += xy[dot, 1]
        sizes[labels[dot]] += 1
    for group in range(k):
        centroids[group, 0] /= sizes[group]
        centroids[group, 1] /= sizes[group]
    return centroids


@compiled
def spread_of(xy: Floats, labels: Ints) -> Floats:
    """Each dot's distance from its centroid, the left side of Eq. 1."""
    centroids, spread = centroids_of(xy, labels), np.zeros(len(xy))
    for dot in range(len(xy)):
        home = centroids[labels[dot]]
        spread[dot] = np.sqrt((xy[dot, 0] - home[0]) ** 2 + (xy[dot, 1] - home[1]) ** 2)
    return spread


@compiled
def radius_of(xy: Floats, labels: Ints) -> float:
    return float(spread_of(xy, labels).max())
