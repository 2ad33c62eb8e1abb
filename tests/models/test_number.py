from dataclasses import astuple

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from dotlab.models.estimation.clustering import Estimates, clustering_effect
from dotlab.models.estimation.power_law import PowerLaw, fit_power_law, slips
from dotlab.models.estimation.sliding_bins import sliding_bins
from dotlab.models.geometry.occupancy import best_radius, occupancy_deg2
from dotlab.models.geometry.window.search import group_dots
from dotlab.models.statistics.regression import correlation
from tests.studies import CURVES, estimates


@pytest.fixture(scope="module")
def design(paper_arrays):
    n = np.array([len(array) for array in paper_arrays], dtype=float)
    return n, n / [group_dots(array.xy, 4).n_groups for array in paper_arrays]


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
