from dataclasses import astuple

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from dotlab.models.statistics.held_out import held_out_regression, others_median
from dotlab.models.statistics.intervals import mean_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, partial_correlation
from dotlab.models.statistics.welch import linear_contrast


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
    group = np.repeat([0, 1], [12, 7])
    found = linear_contrast(np.r_[a, b[:7]], np.eye(2)[group], np.array([1, -1]), group)
    assert astuple(found.value)[1:] == pytest.approx(welch.confidence_interval())
    assert found.test.p_value == pytest.approx(welch.pvalue)
