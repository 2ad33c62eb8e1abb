from dataclasses import astuple

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.cluster.vq import kmeans2

from dotlab.models.estimation.clustering import Estimates, clustering_effect
from dotlab.models.estimation.group_counts import (
    Counts,
    fit_counts,
    own_window_deg,
    simulate_counts,
    window_predictions,
)
from dotlab.models.estimation.power_law import PowerLaw, fit_power_law, slips
from dotlab.models.estimation.sliding_bins import sliding_bins
from dotlab.models.geometry.occupancy import best_radius, occupancy_deg2
from dotlab.models.geometry.window.search import CountCurve, count_curve, group_dots
from dotlab.models.statistics.held_out import held_out_regression, others_median
from dotlab.models.statistics.intervals import difference, mean_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, partial_correlation
from tests.studies import CURVES, estimates


@pytest.fixture(scope="module")
def design(paper_arrays):
    n = np.array([len(array) for array in paper_arrays], dtype=float)
    return n, n / [group_dots(array.xy, 4).n_groups for array in paper_arrays]


@pytest.fixture(scope="module")
def curves(paper_arrays):
    return [count_curve(array.xy) for array in paper_arrays[::2]]


def test_the_power_law_is_scipys_maximum_of_the_full_likelihood(rng):
    n = rng.integers(5, 36, 400)
    y = PowerLaw(1.5, 0.8, 0.18).sample(n, rng)
    loss = lambda p: -stats.norm.logpdf(y, p[0] * n ** p[1], p[2] * p[0] * n ** p[1]).sum()  # noqa: E731
    expected = optimize.minimize(loss, [1.4, 0.8, 0.2], method="Nelder-Mead", options={"xatol": 1e-7}).x
    assert astuple(fit_power_law(n, y)) == pytest.approx(expected, abs=1e-4)
    assert expected == pytest.approx([1.5, 0.8, 0.18], rel=0.1)


def test_slips_are_found_and_ordinary_noise_is_kept(rng):
    n = rng.integers(34, 65, 300).astype(float)
    y = PowerLaw(1, 0.9, 0.15).sample(n, rng)
    y[:3] = 4363, 3, 0
    assert np.flatnonzero(slips(n, y, 3)).tolist() == [0, 1, 2]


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


def test_the_clustering_slope_is_that_of_a_regression_with_a_term_for_each_participant_and_number(design, rng):
    trials = estimates(*design, rng, -0.2, people=3)
    cells = np.unique(trials.participant * 100 + trials.n_dots, return_inverse=True)[1]
    terms = np.column_stack([np.log(trials.clustering_index), np.eye(cells.max() + 1)[cells]])
    expected = sm.OLS(np.log(trials.response), terms).fit().params[0]
    assert clustering_effect(trials, 100, rng).slope.estimate == pytest.approx(expected)


def test_position_blind_observers_seldom_show_an_effect_whatever_their_curve(design, rng):
    effects = [clustering_effect(estimates(*design, rng, curve=CURVES[i % 3]), 200, rng) for i in range(300)]
    assert 0.02 <= np.mean([effect.p_value < 0.05 for effect in effects]) <= 0.08


def test_a_true_effect_is_found_and_its_interval_holds_it(design, rng):
    effects = [clustering_effect(estimates(*design, rng, -0.2), 200, rng) for _ in range(300)]
    assert np.mean([effect.found for effect in effects]) >= 0.88
    assert 0.92 <= np.mean([effect.slope.holds(-0.2) for effect in effects]) <= 0.98


def test_participants_whose_effects_cancel_are_not_called_an_effect(design, rng):
    effects = [clustering_effect(estimates(*design, rng, effect_sd=0.4), 200, rng) for _ in range(200)]
    assert np.mean([effect.found for effect in effects]) < 0.1 < np.mean([effect.p_value < 0.05 for effect in effects])


def test_the_papers_analysis_finds_its_result_in_observers_who_ignore_positions(design, rng):
    assert correlation(*design) == pytest.approx(0.87, abs=0.05)
    trials = estimates(*design, rng)
    bins = sliding_bins(trials, 1, 0.2, 200, rng)
    assert correlation(bins.centre, bins.slope) < -0.8
    assert np.median(bins.blind_correlations) < -0.8
    inside = (trials.clustering_index >= bins.centre[0] - 0.5) & (trials.clustering_index < bins.centre[0] + 0.5)
    assert bins.slope[0] == pytest.approx(stats.linregress(trials.n_dots[inside], trials.response[inside]).slope)


def test_without_spread_in_the_index_there_is_no_effect_and_no_bins(design, rng):
    trials = estimates(design[0], np.ones(180), rng)
    assert clustering_effect(trials, 100, rng) is None and sliding_bins(trials, 1, 0.2, 10, rng) is None
    one_each = Estimates(
        np.zeros(20, int), np.arange(20), np.arange(5.0, 25), rng.uniform(1, 3, 20), np.arange(5.0, 25)
    )
    assert clustering_effect(one_each, 100, rng) is None


def test_the_occupancy_radius_is_recovered(paper_arrays, rng):
    radii = np.linspace(0.2, 2, 91)
    areas, array = np.array([occupancy_deg2(a.xy, radii) for a in paper_arrays]), np.tile(np.arange(180), 11)
    response = 0.2 * areas[array, 60] * (1 + 0.1 * rng.standard_normal(len(array)))
    assert radii[best_radius(areas, array, response)] == pytest.approx(radii[60], abs=0.12)


def test_a_held_out_prediction_does_not_depend_on_its_own_fold(rng):
    x, fold, array = rng.normal(size=(20, 1)), np.arange(20) % 4, np.repeat(np.arange(20), 3)
    y = 2 * x[array, 0] + 1
    assert held_out_regression([x**2, x], array, y, fold) == pytest.approx(y)
    changed = held_out_regression([x], array, y + 9 * (fold[array] == 0), fold)
    assert changed[fold[array] == 0] == pytest.approx(y[fold[array] == 0])


def test_the_ceiling_leaves_out_all_of_the_observers_own_trials():
    found = others_median(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 1, 2, 0]), np.array([1.0, 2, 5, 9, 4]))
    np.testing.assert_equal(found, [7, 7, 2, 2, np.nan])


def test_the_plain_statistics_match_scipy_and_statsmodels(rng):
    a, b, c = rng.normal(size=(3, 12)) + np.arange(12) / 6
    assert correlation_p_value(correlation(a, b), 12) == pytest.approx(stats.pearsonr(a, b).pvalue)
    residual = lambda y: sm.OLS(y, sm.add_constant(c)).fit().resid  # noqa: E731
    assert partial_correlation(a, b, c) == pytest.approx(stats.pearsonr(residual(a), residual(b)).statistic)
    assert astuple(mean_interval(a))[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a, b[:7], equal_var=False)
    change, p_value = difference(a.mean(), b[:7].mean(), (stats.sem(a), stats.sem(b[:7])), (11, 6))
    assert (change.low, change.high, p_value) == pytest.approx((*welch.confidence_interval(), welch.pvalue))
