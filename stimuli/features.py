"""What can be measured of an array. FEATURES says what each column means."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from dotlab.errors import InputError, suggestion
from dotlab.models.arrays import Floats, nearest_neighbour_distances
from dotlab.models.geometry.alpha_shape import alpha_shape
from dotlab.models.geometry.hull import hull_area_deg2
from dotlab.models.geometry.occupancy import occupancy_deg2
from dotlab.models.geometry.window.search import group_dots
from dotlab.stimuli.elements import Array

FEATURES = {
    "n_dots": "Number of elements",
    "n_groups": "Fewest groups under the window model",
    "clustering_index": "Elements per group",
    "exact": "Whether n_groups is proven to be the fewest",
    "n_groups_lower_bound": "No partition has fewer groups than this",
    "hull_area_deg2": "Area of the convex hull of the centres",
    "alpha_area_deg2": "Area of the tightest alpha shape that is one polygon holding all centres",
    "density_per_deg2": "Elements per square degree of hull",
    "total_area_deg2": "Summed area of the elements",
    "total_perimeter_deg": "Summed outline of the elements",
    "nearest_neighbour_deg": "Mean distance from a centre to the nearest other one",
    "occupancy_deg2": "Area of the union of discs of the occupancy radius around the centres",
    "rms_radius_deg": "Root mean square distance of the centres from their centroid",
    "dewind_size": "log2 of total area times mean element area (DeWind et al., 2015)",
    "dewind_spacing": "log2 of hull area times hull area per element (DeWind et al., 2015)",
    "n_colors": "Number of different colours that dots were given",
    "n_lines": "Number of joining and free lines, which count as elements in no other feature",
    "n_joined_pairs": "Number of lines that join two dots",
}
_GROUPING = {"n_groups", "clustering_index", "exact", "n_groups_lower_bound"}
_OF_THE_WHOLE = {"n_colors", "n_lines", "n_joined_pairs"}
WITHOUT_GROUPS = tuple(name for name in FEATURES if name not in _GROUPING)
QUICK_FEATURES = tuple(name for name in WITHOUT_GROUPS if name not in ("alpha_area_deg2", "occupancy_deg2"))
_AT_RADIUS = re.compile(r"occupancy_deg2 ?@ ?(\d+\.?\d*)")

Features = dict[str, float | int | bool]


def measure(
    array: Array, window_deg: float, occupancy_radius_deg: float, names: Collection[str] = tuple(FEATURES)
) -> Features:
    """The named features, NaN where one has no value. An array of two kinds also gets them for each kind."""
    found = _measure(array, window_deg, occupancy_radius_deg, names)
    kinds = sorted(set(array.kind.tolist()))
    if len(kinds) == 2:
        by_kind = [name for name in names if name not in _OF_THE_WHOLE]
        for kind in kinds:
            own = _measure(array.of_kind(kind), window_deg, occupancy_radius_deg, by_kind)
            suffix = kind.removeprefix("disc_").removeprefix("line_")
            found |= {f"{name}_{suffix}": value for name, value in own.items()}
    return found


def feature_table(
    arrays: Sequence[Array], window_deg: float, occupancy_radius_deg: float, names: Collection[str]
) -> dict[str, Floats]:
    """Features to choose arrays by, rounded so that every system chooses alike.

    A name such as occupancy_deg2@1.5 stands for the occupancy at that radius.
    """
    at_radius = {name: float(found[1]) for name in names if (found := _AT_RADIUS.fullmatch(name))}
    plain = [name for name in names if name not in at_radius]
    for name in plain:
        if name not in FEATURES:
            raise InputError(f"control names the unknown feature {name}. {suggestion(name, FEATURES)}")
    rows = [_measure(array, window_deg, occupancy_radius_deg, plain) for array in arrays]
    table = {name: np.array([row[name] for row in rows], dtype=float) for name in plain}
    if at_radius:
        areas = np.array([occupancy_deg2(array.xy, list(at_radius.values())) for array in arrays])
        table |= dict(zip(at_radius, areas.T, strict=True))
    return {name: table[name].round(9) for name in names}


def _measure(array: Array, window_deg: float, occupancy_radius_deg: float, names: Collection[str]) -> Features:
    n, area, perimeter = len(array), 0.0, 0.0
    for kind, size, width in zip(array.kind.tolist(), array.size_deg.tolist(), array.width_deg.tolist(), strict=True):
        if kind.startswith("line"):
            area, perimeter = area + size * width, perimeter + 2 * (size + width)
        else:
            area, perimeter = area + math.pi / 4 * size * size, perimeter + math.pi * size
    hull = hull_area_deg2(array.xy)
    centred = array.xy - array.xy.sum(axis=0) / n
    found: Features = {
        "n_dots": n,
        "hull_area_deg2": hull,
        "density_per_deg2": n / hull if hull else np.nan,
        "total_area_deg2": area,
        "total_perimeter_deg": perimeter,
        "nearest_neighbour_deg": float(nearest_neighbour_distances(array.xy).sum()) / n if n > 1 else np.nan,
        "rms_radius_deg": math.sqrt((centred * centred).sum() / n),
        "n_colors": len(set(array.color) - {""}),
        "n_lines": len(array.lines),
        "n_joined_pairs": array.n_joined_pairs,
        "dewind_size": math.log2(area * area / n) if area else np.nan,
        "dewind_spacing": math.log2(hull * hull / n) if hull else np.nan,
    }
    if not _GROUPING.isdisjoint(names):
        groups = group_dots(array.xy, window_deg)
        found |= {"n_groups": groups.n_groups, "clustering_index": groups.clustering_index, "exact": groups.exact}
        found["n_groups_lower_bound"] = groups.lower_bound
    if "alpha_area_deg2" in names:
        found["alpha_area_deg2"] = alpha_shape(array.xy).area_deg2
    if "occupancy_deg2" in names:
        found["occupancy_deg2"] = float(occupancy_deg2(array.xy, occupancy_radius_deg))
    return {name: found[name] for name in names}
