import numpy as np
import pytest
from scipy.cluster.vq import kmeans2

from dotlab.models.estimation.group_counts import (
    Counts,
    fit_counts,
    own_window_deg,
    simulate_counts,
    window_predictions,
)
from dotlab.models.geometry.window.search import CountCurve, count_curve


@pytest.fixture(scope="module")
def curves(paper_arrays):
    return [count_curve(array.xy) for array in paper_arrays[::2]]


@pytest.mark.parametrize("window", [3, 4, 6])
def test_simulated_windows_are_recovered_within_a_fifth_of_a_degree(curves, rng, window):
    person, array = np.repeat(np.arange(10), len(curves)), np.tile(np.arange(len(curves)), 10)
    response = simulate_counts(np.array([curve.count(window) for curve in curves])[array], 0.15, rng)
    fit = fit_counts(window_predictions(curves), Counts(person, array, response), 200, rng).parameter
    assert fit.estimate == pytest.approx(window, abs=0.2)
    assert fit.holds(window)


def test_restarted_k_means_gives_windows_about_a_tenth_larger(paper_arrays, curves, rng):
    """The report says so wherever a window stands beside the paper's."""

    def radius(xy, k):
        fits = [kmeans2(xy, k, 20, minit="++", rng=rng) for _ in range(10)]
        return min(
            (
                (np.sum(d := np.linalg.norm(xy - centres[labels], axis=1) ** 2), d.max() ** 0.5)
                for centres, labels in fits
            )
        )[1]

    ratios = []
    for array, curve in list(zip(paper_arrays[::2], curves, strict=True))[::3]:
        k = int(curve.count(4))
        ratios.append(curve.windows_deg[k - 1] / (2 * radius(array.xy, k)))
    assert max(ratios) <= 1 + 1e-9
    assert 0.85 < np.mean(ratios) < 0.96


def test_an_observer_who_always_says_one_has_no_window(curves, rng):
    array = np.arange(len(curves))
    fit = fit_counts(window_predictions(curves), Counts(array * 0, array, array * 0 + 1.0), 100, rng)
    assert fit.open_ended and np.isnan(fit.parameter.estimate)


def test_a_trials_window_is_the_middle_of_its_range_unless_that_is_open():
    curve = CountCurve((10, 6, 6, 2, 0), (True,) * 5)
    found = own_window_deg(curve, np.array([1, 2, 3, 4.2, 5, 30]))
    np.testing.assert_equal(found, [np.nan, 8, 6, 4, np.nan, np.nan])
