"""Every rule for grouping dots, and the cues that a person who does not group might go by.

A rule in RULES is fitted, enters the comparison, and can be the config's observer. It has one parameter, its scale:
the larger the scale, the fewer the groups.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints, distances, nearest_neighbour_distances
from dotlab.models.geometry import code
from dotlab.models.geometry.growing_window import merging_windows_deg
from dotlab.models.geometry.hull import hull_area_deg2
from dotlab.models.geometry.occupancy import occupancy_deg2
from dotlab.models.geometry.window.search import CountCurve, count_curve


@dataclass(frozen=True)
class Rule:
    """`curve` gives an array's count at every scale. The scale is `parameter`, or 1 over it if `inverse`.

    A rule that is `another_search_for` one is not its rival: on many arrays the two cannot differ.
    """

    label: str
    definition: str
    parameter: str
    curve: Callable[[Floats], CountCurve]
    inverse: bool = False
    another_search_for: str = ""


def _curve(merge_scales: ArrayLike) -> CountCurve:
    """The count falls by one at each of these scales."""
    scales = (*np.sort(merge_scales)[::-1].tolist(), 0.0)
    return CountCurve(scales, (True,) * len(scales))


def _window(xy: Floats) -> CountCurve:
    """The cost of a proof soars with the dots in a window, so the more dots, the narrower the windows that get one."""
    return count_curve(xy, brief_above_deg=max(45 / np.sqrt(len(xy)), 4))


def _growing(xy: Floats) -> CountCurve:
    return _curve(merging_windows_deg(xy))


def _linked(method: str, xy: Floats) -> CountCurve:
    from scipy.cluster.hierarchy import linkage  # slow to import, and needed only for arrays that are not cached

    return _curve(linkage(distances(xy, xy)[np.triu_indices(len(xy), 1)], method)[:, 2] if len(xy) > 1 else [])


def _code(xy: Floats) -> CountCurve:
    return _curve(1 / np.maximum(code.merges(xy).levels, 1e-9))


RULES = {
    "window": Rule(
        "the window",
        "the fewest groups such that each dot lies within the window around its group's centroid, and no nearer to "
        "another centroid",
        "window_deg",
        _window,
    ),
    "growing_window": Rule(
        "the growing window",
        "the same conditions, met by starting from single dots and always merging the two groups that need the "
        "smallest window",
        "window_deg",
        _growing,
        another_search_for="window",
    ),
    "single_linkage": Rule(
        "single linkage",
        "groups merge if their nearest dots are within a distance",
        "distance_deg",
        partial(_linked, "single"),
    ),
    "average_linkage": Rule(
        "average linkage",
        "groups merge if their dots are on average within a distance",
        "distance_deg",
        partial(_linked, "average"),
    ),
    "complete_linkage": Rule(
        "complete linkage",
        "groups merge if their farthest dots are within a distance",
        "distance_deg",
        partial(_linked, "complete"),
    ),
    "code_fitted": Rule(
        "CODE",
        "dots form a group where the sum of their spread functions stays above a threshold",
        "threshold",
        _code,
        inverse=True,
    ),
}


def family_of(model: str) -> str:
    return (model in RULES and RULES[model].another_search_for) or model


def _hull_area(xy: Floats, scales_deg: Floats) -> Floats:
    return 1 + hull_area_deg2(xy) / scales_deg**2


def _occupancy(xy: Floats, scales_deg: Floats) -> Floats:
    return occupancy_deg2(xy, scales_deg / 2) / (np.pi / 4 * scales_deg**2)


def _spacing(xy: Floats, scales_deg: Floats) -> Floats:
    nearest_deg = nearest_neighbour_distances(xy).mean() if len(xy) > 1 else 0.0
    return 1 + (len(xy) - 1) * nearest_deg / (nearest_deg + scales_deg)


# Each gives, for every scale, a number that could pass for a count of groups.
CUES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "hull_area": _hull_area,
    "occupancy": _occupancy,
    "spacing": _spacing,
}
# The observer who never looks at positions.
COUNT_ONLY = "count_only"


def counts_by(model: str, xy: Floats, scales: Floats) -> Floats | Ints:
    """What a rule, a cue or the number alone makes of one array at each scale."""
    if model in RULES:
        return RULES[model].curve(xy).count(scales)
    if model in CUES:
        return CUES[model](xy, scales)
    return np.full(len(scales), np.sqrt(len(xy)))
