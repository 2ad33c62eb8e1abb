from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dotlab.models.geometry.window.bounds import discs_needed
from dotlab.models.geometry.window.budget import Budget
from dotlab.models.geometry.window.candidates import priced_bound
from dotlab.models.geometry.window.descent import tightest
from dotlab.models.geometry.window.patches import regroup
from dotlab.models.geometry.window.search import count_curve, group_dots
from dotlab.stimuli.elements import read_arrays

REFERENCE = Path(__file__).parent.parent / "reference"
# A coarse grid makes coincident, collinear and tied dots common.
grid_dots = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=7).map(np.array)


def stable_radius(xy, labels):
    """Eq. 1's radius, or infinity if Eq. 2–3 fail."""
    centroids = np.array([xy[labels == group].mean(axis=0) for group in range(labels.max() + 1)])
    distance = np.linalg.norm(xy[:, None] - centroids, axis=2)
    own = distance[range(len(xy)), labels]
    return own.max() if np.all(own <= distance.min(axis=1) + 1e-9) else np.inf


def partitions(n):
    if n == 1:
        return [[0]]
    return [[*rest, group] for rest in partitions(n - 1) for group in range(max(rest) + 2)]


def check_against_brute_force(xy):
    found = [(max(labels) + 1, stable_radius(xy, np.array(labels))) for labels in partitions(len(xy))]
    curve = count_curve(xy)
    # The windows at which some partition exactly fits are the hardest ones.
    for window in [0, 1.3, 2.9, *{2 * radius for _, radius in found if radius < np.inf}]:
        fewest = min(k for k, radius in found if radius <= window / 2 + 1e-9)
        groups = group_dots(xy, window)
        assert (groups.n_groups, groups.exact, curve.count(window)) == (fewest, True, fewest)
        assert stable_radius(xy, groups.labels) <= window / 2 + 2e-9
        assert curve.lower_bound(window) == fewest


def test_all_458_reference_counts_are_matched_and_proven():
    arrays, counts = read_arrays(REFERENCE / "window-dots.csv"), pd.read_csv(REFERENCE / "window-groups.csv")
    curves = {name: count_curve(array.xy) for name, array in arrays.items()}
    assert len(counts) == 458
    for name, window, expected in counts.itertuples(index=False):
        groups = group_dots(arrays[name].xy, window)
        assert (groups.n_groups, groups.exact, curves[name].count(window)) == (expected, True, expected)
        assert stable_radius(arrays[name].xy, groups.labels) <= window / 2 + 2e-9


def reference_counts(name):
    """Arrays with their counts at 4°, each from an integer program."""
    arrays = read_arrays(REFERENCE / f"window-{name}-dots.csv")
    counts = pd.read_csv(REFERENCE / f"window-{name}-groups.csv")
    assert len(counts) == len(arrays) > 0
    return [(arrays[row.array].xy, row.n_groups) for row in counts.itertuples()]


@pytest.mark.parametrize("name", ["large", "varied"])
def test_arrays_of_66_dots_and_more_are_matched_and_proven(name):
    for xy, expected in reference_counts(name):
        groups = group_dots(xy, 4)
        assert (groups.n_groups, groups.lower_bound, groups.exact) == (expected, expected, True)
        assert stable_radius(xy, groups.labels) <= 2 + 2e-9


@pytest.mark.parametrize("budget", [0, 10**5, 10**6, 10**7])
def test_any_budget_leaves_the_minimum_between_the_bound_and_the_count(budget):
    for xy, expected in reference_counts("large")[::3]:
        groups, curve = group_dots(xy, 4, budget), count_curve(xy, budget // 10)
        assert groups.lower_bound <= expected <= groups.n_groups
        assert curve.lower_bound(4) <= expected <= curve.count(4)
        assert stable_radius(xy, groups.labels) <= 2 + 2e-9


def test_a_large_arrays_curve_is_proven_at_the_usual_windows():
    xy, expected = reference_counts("large")[4]
    curve = count_curve(xy)
    assert curve.count(4) == expected
    for window in np.arange(1, 5.1, 0.5):
        assert curve.is_exact(window)
        assert curve.count(window) == group_dots(xy, window).n_groups


def test_an_unfinished_curve_claims_no_bound_that_a_partition_beats(rng):
    xy = rng.uniform(0, 30, (300, 2))
    curve = count_curve(xy, 3 * 10**7)
    for window in (1.5, 2.5, 3.5, 4.5, 7):
        assert curve.lower_bound(window) <= group_dots(xy, window, 10**8).n_groups


def test_regrouping_patches_alone_comes_within_one_group():
    for xy, expected in reference_counts("large")[-3:]:
        xy = xy[np.argsort(xy[:, 0])]
        labels = regroup(xy, np.arange(len(xy)), 2 + 1e-9, expected, Budget(10**9))
        assert expected <= labels.max() + 1 <= expected + 1
        assert stable_radius(xy, labels) <= 2 + 2e-9


def test_local_search_alone_finds_the_minimum():
    for xy, expected in reference_counts("large"):
        labels, radius = tightest(xy, xy[:expected], 2, 10**9, Budget(10**9))
        assert labels.max() + 1 == expected
        assert stable_radius(xy, labels) == pytest.approx(radius)
        assert radius <= 2


def test_250_dots_come_within_one_group_of_their_bound():
    xy = np.random.default_rng([250, 3, 5]).uniform(0, 20, (250, 2))
    groups = group_dots(xy, 4)
    assert groups.n_groups <= groups.lower_bound + 1
    assert stable_radius(xy, groups.labels) <= 2 + 2e-9


def test_the_bound_from_prices_is_valid_and_within_a_tenth():
    for xy, expected in reference_counts("large"):
        for k in (expected - 1, expected, expected + 2):
            assert 0.9 * expected <= priced_bound(xy[np.argsort(xy[:, 0])], 2, k, Budget(10**9)) <= expected


def test_the_bound_from_discs_is_valid_and_within_a_quarter():
    for xy, expected in reference_counts("large"):
        assert 0.75 * expected <= discs_needed(xy, 2, Budget(10**8)) <= expected


@given(grid_dots, st.sampled_from([0.5, 1, 2**0.5, 2.5]))
def test_the_bound_from_discs_holds_for_dots_on_their_very_edge(xy, radius):
    assert discs_needed(xy.astype(float), radius, Budget(10**8)) <= group_dots(xy, 2 * radius).n_groups


@given(grid_dots)
def test_tied_coincident_and_collinear_dots_match_brute_force(xy):
    check_against_brute_force(xy.astype(float))


def test_random_dots_match_brute_force(rng):
    for _ in range(6):
        check_against_brute_force(rng.uniform(0, 6, (8, 2)))


def test_coincident_dots_are_split_when_that_gives_fewer_groups():
    assert group_dots([[-1, 0], [0, 0], [0, 0], [1, 0]], 1).n_groups == 2


@pytest.mark.parametrize(("n", "window", "budget"), [(30, 4, 10**8), (30, 9, 10**8), (60, 7, 10**5), (90, 4, 10**7)])
def test_order_shift_rotation_and_mirroring_do_not_change_the_count(rng, n, window, budget):
    xy, angle = rng.uniform(0, 16, (n, 2)), rng.uniform(0, 6)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    versions = [xy, rng.permutation(xy), xy + 31.7, xy @ turn, xy * [-1, 1]]
    assert len({group_dots(version, window, budget).n_groups for version in versions}) == 1


def test_the_papers_arrays_are_proven_at_every_window(paper_arrays):
    for array in paper_arrays:
        curve = count_curve(array.xy)
        assert all(curve.exact)
        assert list(curve.windows_deg) == sorted(curve.windows_deg, reverse=True)


def test_another_labs_arrays_of_up_to_64_dots_are_proven_at_four_degrees(human_data):
    assert all(group_dots(array.xy, 4).exact for array in read_arrays(human_data / "number" / "dots.csv").values())


@pytest.mark.parametrize(("n", "budget"), [(500, 10**8), (50, 1000)])
def test_past_its_budget_the_search_gives_a_valid_partition_marked_inexact(rng, n, budget):
    xy = rng.uniform(0, 15, (n, 2))
    groups = group_dots(xy, 4, budget)
    assert not groups.exact
    assert 1 < groups.lower_bound < groups.n_groups
    assert stable_radius(xy, groups.labels) <= 2 + 2e-9
    assert np.array_equal(groups.labels, group_dots(xy, 4, budget).labels)
    assert np.allclose(groups.centroids, [xy[members].mean(axis=0) for members in groups.members])


def test_a_long_line_of_dots_is_proven():
    groups = group_dots(np.outer(np.arange(40), [0.3, 0.4]), 3.5)
    assert (groups.n_groups, groups.exact) == (5, True)


@pytest.mark.parametrize(("xy", "window"), [([], 4), ([[0, np.nan]], 4), ([[1, 2, 3]], 4), ([[0, 0]], -1)])
def test_bad_input_is_refused(xy, window):
    with pytest.raises(ValueError, match="must be"):
        group_dots(xy, window)
