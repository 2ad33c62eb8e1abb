import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import Delaunay

from dotlab.models.geometry import code
from dotlab.models.geometry.alpha_shape import alpha_shape
from dotlab.models.geometry.occupancy import occupancy_deg2


def test_code_joins_two_dots_at_the_height_of_their_saddle():
    merges = code.merges([[0, 0], [3, 4]])
    assert merges.levels == pytest.approx([1 + np.exp(-2)], abs=1e-9)  # the dots themselves are the lowest points
    assert merges.count([1.0, 1.2]).tolist() == [1, 2]


def test_code_counts_match_labelling_the_thresholded_surface(paper_arrays):
    x, y, agree = np.arange(-11, 11, 0.02), np.arange(-9, 9, 0.02), []
    for array in paper_arrays[::15]:
        sd = np.sort(np.linalg.norm(array.xy[:, None] - array.xy, axis=2))[:, 1] / 2
        height = sum(
            np.outer(np.exp(-(((x - a) / s) ** 2) / 2), np.exp(-(((y - b) / s) ** 2) / 2))
            for (a, b), s in zip(array.xy, sd, strict=True)
        )
        merges = code.merges(array.xy)
        for threshold in (0.3, 0.6, 1.0, 1.3, 1.6):
            regions = ndimage.label(height >= threshold)[0][
                np.rint((array.xy - [-11, -9]).T / 0.02).astype(int)[0],
                np.rint((array.xy[:, 1] + 9) / 0.02).astype(int),
            ]
            expected = len(set(regions[regions > 0])) + np.sum(regions == 0)
            agree.append(merges.count(threshold) == expected == merges.labels(threshold).max() + 1)
    assert np.mean(agree) > 0.93


def test_code_counts_have_converged_in_the_grid_step(paper_arrays):
    thresholds = np.linspace(0.1, 2, 20)
    changes = [
        code.merges(a.xy).count(thresholds) - code.merges(a.xy, 800).count(thresholds) for a in paper_arrays[::6]
    ]
    assert np.mean(np.equal(changes, 0)) > 0.99
    assert np.abs(changes).max() <= 1


def test_code_takes_one_dot_and_coincident_dots():
    assert code.merges([[1, 1]]).count(1.0) == 1
    assert code.merges([[1, 1], [1, 1], [5, 1]]).count([1.0, 3.0]).tolist() == [1, 2]


def test_the_occupancy_of_two_discs_is_theirs_less_the_lens():
    lens = 2 * np.arccos(0.5) - 0.5 * np.sqrt(3)
    assert occupancy_deg2([[0, 0], [1, 0]], [0.4, 1]) == pytest.approx([2 * np.pi * 0.16, 2 * np.pi - lens])


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=25), st.floats(0.1, 3))
def test_occupancy_matches_shapelys_union(dots, radius):
    xy = 0.7 * np.array(dots)
    union = shapely.union_all(shapely.buffer(shapely.points(xy), radius, quad_segs=256))
    assert occupancy_deg2(xy, radius) == pytest.approx(union.area, rel=1e-4)


def test_the_alpha_shape_is_the_first_single_polygon_that_holds_every_dot(paper_arrays):
    for array in paper_arrays[::12]:
        corners = array.xy[Delaunay(array.xy).simplices]
        triangles = shapely.polygons(corners)
        radii = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).prod(axis=1) / (
            4 * shapely.area(triangles)
        )
        shapes = (shapely.union_all(triangles[radii <= alpha]) for alpha in np.sort(radii))
        first = next(s for s in shapes if s.geom_type == "Polygon" and s.covers(shapely.multipoints(array.xy)))
        assert alpha_shape(array.xy).area_deg2 == pytest.approx(first.area)


@pytest.mark.parametrize(
    ("xy", "area"), [([[0, 0]], 0), ([[0, 0], [1, 1], [2, 2]], 0), ([[x, y] for x in range(4) for y in range(3)], 6)]
)
def test_alpha_shapes_of_degenerate_and_tied_arrays(xy, area):
    assert alpha_shape(xy).area_deg2 == pytest.approx(area)
