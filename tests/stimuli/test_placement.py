import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

from dotlab.errors import InputError
from dotlab.stimuli.placement import capacity, inner_half_axes, scatter
from dotlab.stimuli.recipes import Area
from dotlab.stimuli.sets import generate


@given(
    st.sampled_from(["rectangle", "ellipse"]),
    st.floats(4, 20),
    st.floats(4, 20),
    st.floats(0.6, 1.5),
    st.integers(0, 99),
)
def test_a_full_field_keeps_every_element_inside_and_every_gap(shape, width, height, size, seed):
    field = Area(shape=shape, width_deg=width, height_deg=height)
    count = capacity(field, size, size + 0.1)
    xy = scatter(count, field, size, size + 0.1, np.random.default_rng(seed))
    outline = shapely.box(-1, -1, 1, 1) if shape == "rectangle" else shapely.Point(0, 0).buffer(1, 1024)
    outline = shapely.transform(outline, lambda points: points * [width / 2, height / 2])
    assert len(xy) == count and np.all(pdist(xy) >= size + 0.1)
    assert shapely.contains_xy(outline, *xy.T).all()
    assert shapely.distance(outline.exterior, shapely.points(xy)).min() >= size / 2 - 1e-4


@pytest.mark.parametrize("shape", ["rectangle", "ellipse"])
def test_a_crowded_field_is_uniform_up_to_its_edge_for_the_first_element_as_for_the_last(shape, rng):
    field = Area(shape=shape, width_deg=14, height_deg=10)
    xy = np.array([scatter(35, field, 1, 1, rng) for _ in range(2500)]) / inner_half_axes(field, 1)
    if shape == "ellipse":
        uniforms = [(xy**2).sum(axis=2), np.arctan2(xy[..., 1], xy[..., 0]) / (2 * np.pi) + 0.5]
    else:
        uniforms = [np.abs(xy).max(axis=2) ** 2, (xy[..., 0] + 1) / 2, (xy[..., 1] + 1) / 2]
    for values in uniforms:
        assert (
            min(stats.kstest(part.ravel(), "uniform").pvalue for part in (values, values[:, 0], values[:, -1])) > 0.002
        )


def test_colour_is_unrelated_to_place_size_crowding_and_order(small):
    arrays = [a for a in generate(small(stimuli={"color": {"repeats": 60}}).blueprint("color")).main if len(a) == 33]
    red = np.concatenate([array.kind == "disc_a" for array in arrays])
    for measure in (
        lambda a: a.xy[:, 0], lambda a: a.xy[:, 1], lambda a: np.hypot(*a.xy.T), lambda a: a.size_deg,
        lambda a: np.arange(33), lambda a: np.sort(np.linalg.norm(a.xy[:, None] - a.xy, axis=2))[:, 1],
    ):  # fmt: skip
        values = np.concatenate([measure(array) for array in arrays])
        assert stats.mannwhitneyu(values[red], values[~red]).pvalue > 0.002


def test_an_impossible_request_says_what_would_fit_and_that_does_fit(rng):
    field = Area(shape="rectangle", width_deg=20, height_deg=16)
    with pytest.raises(InputError, match=r"400 elements .* 164 would"):
        scatter(400, field, 0.96, 1, rng)
    assert len(scatter(164, field, 0.96, 1, rng)) == 164
    with pytest.raises(InputError, match="does not fit"):
        scatter(1, field, 17, 17, rng)
