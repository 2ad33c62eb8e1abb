"""The search that Im, Zhong and Halberda (2016) sketch in section 2.2: a window that grows from single dots.

They do not say which groups merge. Here it is the pair that needs the smallest window, after which Eq. 2–3 are
applied until no dot moves. A merge is never undone, so this may leave more groups than the fewest possible.
"""

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, as_positions
from dotlab.models.compiled import compiled, warm_up


def merging_windows_deg(positions_deg: ArrayLike) -> Floats:
    """Entry k − 1 is the diameter that the window has reached when k groups are left, for k below the dots' number."""
    xy = as_positions(positions_deg)
    windows = np.zeros(len(xy) - 1)
    # Sorted, so that the order of the dots cannot decide between tied pairs.
    _grow(xy[np.lexsort(xy.T)], windows)
    return windows


@compiled
def _grow(xy: Floats, windows: Floats) -> None:
    n = len(xy)
    label, size, centre = np.zeros(n, np.int64), np.zeros(n), np.zeros((n, 2))
    reach = np.zeros((n, n))
    for dot in range(n):
        label[dot], size[dot], centre[dot, 0], centre[dot, 1] = dot, 1.0, xy[dot, 0], xy[dot, 1]
    k, widest = n, 0.0
    while k > 1:
        # reach[a, b] is how far, squared, the dots of a would lie from the centroid of a and b together.
        for dot in range(n):
            a = label[dot]
            for b in range(k):
                share = size[b] / (size[a] + size[b])
                x = centre[a, 0] + share * (centre[b, 0] - centre[a, 0]) - xy[dot, 0]
                y = centre[a, 1] + share * (centre[b, 1] - centre[a, 1]) - xy[dot, 1]
                reach[a, b] = max(reach[a, b], x * x + y * y)
        least, kept, gone = 1e300, 0, 1
        for a in range(k):
            for b in range(a + 1, k):
                if max(reach[a, b], reach[b, a]) < least * (1 - 1e-12):
                    least, kept, gone = max(reach[a, b], reach[b, a]), a, b
                reach[a, b] = reach[b, a] = 0.0
        for dot in range(n):
            label[dot] = kept if label[dot] == gone else label[dot]
        moved, farthest = True, 0.0
        while moved:
            for a in range(k):  # Eq. 3
                size[a] = centre[a, 0] = centre[a, 1] = 0.0
            for dot in range(n):
                a = label[dot]
                size[a] += 1
                centre[a, 0] += (xy[dot, 0] - centre[a, 0]) / size[a]
                centre[a, 1] += (xy[dot, 1] - centre[a, 1]) / size[a]
            moved, farthest = False, 0.0
            for dot in range(n):  # Eq. 2
                nearest = (xy[dot, 0] - centre[label[dot], 0]) ** 2 + (xy[dot, 1] - centre[label[dot], 1]) ** 2
                for a in range(k):
                    distance = (xy[dot, 0] - centre[a, 0]) ** 2 + (xy[dot, 1] - centre[a, 1]) ** 2
                    if size[a] > 0 and distance < nearest * (1 - 1e-12) - 1e-20:
                        label[dot], nearest, moved = a, distance, True
                farthest = max(farthest, nearest)
        widest = max(widest, 2 * np.sqrt(farthest))  # Eq. 1
        for a in range(k - 1, -1, -1):
            if size[a] == 0:  # the last group takes the empty one's place
                k -= 1
                windows[k - 1] = widest
                size[a], centre[a, 0], centre[a, 1] = size[k], centre[k, 0], centre[k, 1]
                for dot in range(n):
                    label[dot] = a if label[dot] == k else label[dot]


@warm_up
def _warm_up() -> None:
    merging_windows_deg([[0, 0], [1, 0], [0, 2]])
