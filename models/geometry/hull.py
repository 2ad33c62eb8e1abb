"""The convex hull of an array's centres."""

from dotlab.models.arrays import Floats


def hull_area_deg2(xy: Floats) -> float:
    """Zero for dots that lie on one line."""
    import shapely  # only now, as a session whose set is stored needs no hull

    area = float(shapely.convex_hull(shapely.linestrings(xy)).area) if len(xy) > 2 else 0.0
    return area if area > 1e-9 else 0.0
