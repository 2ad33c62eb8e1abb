import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.cluster.hierarchy import fclusterdata
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from dotlab.models.estimation.group_counts import Predictions, held_out_counts, least_error, own_window_deg
from dotlab.models.estimation.grouping.answers import Answers, answers_of
from dotlab.models.estimation.grouping.comparison import evened, held_out, positions_test
from dotlab.models.estimation.grouping.crossed import crossed_variance
from dotlab.models.estimation.grouping.layouts import SCALES, Layouts, layout_of
from dotlab.models.estimation.grouping.scales import fit_scales
from dotlab.models.estimation.grouping.typical import typical_scale
from dotlab.models.geometry.growing_window import merging_windows_deg
from dotlab.models.geometry.rules import CUES, RULES, counts_by
from dotlab.models.geometry.window.search import CountCurve, count_curve
from dotlab.models.statistics.held_out import others_median
from tests.rivals.groups import code_count, growing_windows


@pytest.fixture(scope="module")
def layouts(paper_arrays):
    return Layouts([layout_of(array.xy) for array in paper_arrays if len(array) <= 22])


def answered(layouts, response):
    """`response` is by person and array."""
    person, array = np.indices(response.shape).reshape(2, -1)
    return answers_of(person, array, 0 * person, response.ravel(), layouts.n_dots)


def test_the_growing_window_is_a_plain_search_and_never_beats_the_exact_one(rng):
    for dots in (2, 3, 9, 17, 25):
        xy = rng.uniform(0, 16, (dots, 2))
        windows = merging_windows_deg(xy)
        assert windows == pytest.approx(growing_windows(xy))
        assert np.all(windows >= np.array(count_curve(xy).windows_deg[:-1]) - 1e-8)


def test_the_growing_window_ignores_the_order_of_tied_dots(rng):
    grid = np.indices((5, 4)).reshape(2, -1).T
    assert merging_windows_deg(rng.permutation(grid)) == pytest.approx(merging_windows_deg(grid))


def test_linkage_and_code_count_as_scipy_does(rng):
    xy, scales = rng.uniform(0, 16, (20, 2)), np.array([1.3, 2.5, 4, 7])
    for method in ("single", "average", "complete"):
        expected = [fclusterdata(xy, scale, "distance", method=method).max() for scale in scales]
        assert list(counts_by(f"{method}_linkage", xy, scales)) == expected
    assert list(counts_by("code_fitted", xy, 1 / np.array([0.3, 0.8]))) == [code_count(xy, t) for t in (0.3, 0.8)]


@pytest.mark.parametrize("model", [*RULES, *CUES])
def test_one_dot_or_two_in_one_place_are_one_group(model):
    for xy in ([[1.0, 1]], [[1.0, 1], [1, 1]]):
        assert counts_by(model, np.array(xy), np.array([0.5, 4])) == pytest.approx([1, 1])


@pytest.mark.parametrize("rule", RULES)
def test_every_rules_scale_and_gain_are_recovered(layouts, rng, rule):
    scale = 1.3 if RULES[rule].inverse else 3.0
    counts = np.array([one.curves[rule].count(scale) for one in layouts.each])
    fits = fit_scales(layouts, rule, answered(layouts, 1.2 * counts * rng.lognormal(0, 0.05, (4, len(counts)))))
    assert typical_scale(fits).scale.estimate == pytest.approx(scale, rel=0.02)
    assert [own.gain.estimate for own in fits.own.values()] == pytest.approx([1.2] * 4, rel=0.04)


def test_the_typical_window_has_the_t_interval_of_windows_that_are_known_well(layouts, rng):
    places = rng.integers(520, 680, 8)
    response = layouts.counts["window"][:, places].T * rng.lognormal(0, 0.02, (8, len(layouts.each)))
    typical, logs = typical_scale(fit_scales(layouts, "window", answered(layouts, response))), np.log(SCALES[places])
    expected = np.exp([logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()])
    assert list(vars(typical.scale).values()) == pytest.approx(expected, rel=0.015)
    assert typical.participant_sd == pytest.approx(logs.std(), rel=0.2) and typical.trial_sd == 0


def test_the_typical_gain_has_the_t_interval_of_gains_that_are_known_well(layouts, rng):
    counts = layouts.counts["window"][:, rng.integers(520, 680, 8)].T
    response = counts * rng.lognormal(0.2, 0.2, (8, 1)) * rng.lognormal(0, 0.02, counts.shape)
    gain = typical_scale(fit_scales(layouts, "window", answered(layouts, response))).gain
    logs = np.log(response / counts).mean(axis=1)
    expected = np.exp([logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()])
    assert [gain.estimate, gain.low, gain.high] == pytest.approx(expected, rel=0.005)


def test_an_observer_who_always_says_one_has_no_window(layouts):
    fits = fit_scales(layouts, "window", answered(layouts, np.ones((2, len(layouts.each)))))
    assert not fits.own[0].settled and np.isnan(typical_scale(fits).scale.estimate)


def test_only_stray_answers_are_set_aside(layouts, rng):
    response = np.sqrt(layouts.n_dots) * rng.lognormal(0, 0.15, (2, len(layouts.each)))
    response[1, [5, 60]] = 38
    answers = answered(layouts, response)
    assert len(answers) == response.size - 2 and answers.response.max() < 38


def test_the_test_of_positions_is_statsmodels_nested_f_test(layouts, rng):
    array, n_dots = np.arange(len(layouts.each)), layouts.n_dots
    residual = rng.normal(0, 0.2, len(array)) + 0.5 * layouts.probes[:, 2]
    ours = positions_test(layouts, Answers(0 * array, array, 0 * array, 1.0 + array, residual, np.ones(len(array))))
    y, number = evened(residual[:, None], n_dots), np.vander(np.log(n_dots), 4)
    full = sm.OLS(y, np.hstack([number, evened(layouts.probes, n_dots)])).fit()
    assert (ours.value, ours.p_value) == pytest.approx(full.compare_f_test(sm.OLS(y, number).fit())[:2], rel=1e-4)
    assert ours.degrees_of_freedom == (5, full.df_resid)


def test_the_test_of_positions_keeps_its_level_when_small_arrays_are_far_noisier(layouts, rng):
    sd = np.where(layouts.n_dots < 9, 0.3, 0.02)
    tests = [positions_test(layouts, answered(layouts, 5 * rng.lognormal(0, sd, (1, len(sd))))) for _ in range(600)]
    assert 0.02 <= np.mean([test.p_value < 0.05 for test in tests]) <= 0.07


def test_the_crossed_variance_is_statsmodels_two_way_clustering(rng):
    person, array = np.indices((12, 30)).reshape(2, -1)
    y = rng.normal(size=12)[person] + rng.normal(size=30)[array] + rng.normal(size=360)
    theirs = cov_cluster_2groups(sm.OLS(y, np.ones(360)).fit(), person, array)[0].item()
    variance, freedom = crossed_variance((y - y.mean()) / 360, person, array)
    assert variance == pytest.approx(theirs) and 11 < freedom < 40


def test_no_ones_answer_to_an_array_enters_a_prediction_of_it(layouts, rng):
    answers = answered(layouts, layouts.counts["window"][:, 600] * rng.lognormal(0, 0.1, (3, len(layouts.each))))
    fold = np.arange(len(layouts.each)) % 4
    held = fold[answers.array] == 2
    changed = Answers(**vars(answers) | {"residual": np.where(held, -answers.residual, answers.residual)})
    before, after = (held_out(layouts.candidates, one, fold)["window"] for one in (answers, changed))
    assert after[held] == pytest.approx(before[held]) and after[~held] != pytest.approx(before[~held], abs=1e-3)
    model = Predictions(np.arange(3.0), np.tile(np.arange(3, dtype=np.int16), (2, 1)))
    assert list(held_out_counts(model, np.arange(2), np.array([0.0, 2]), np.arange(2))) == [2, 0]


def test_the_least_error_is_the_middle_of_a_tie_and_unknown_at_an_edge():
    assert least_error(np.arange(5.0), np.array([3.0, 1, 1, 1, 2])).parameter == 2
    assert np.isnan(least_error(np.arange(3.0), np.array([3.0, 1, 1])).parameter)


def test_a_trials_window_is_the_middle_of_its_range_unless_that_is_open():
    curve = CountCurve((10, 6, 6, 2, 0), (True,) * 5)
    found = own_window_deg(curve, np.array([1, 2, 3, 4.2, 5, 30]))
    np.testing.assert_equal(found, [np.nan, 8, 6, 4, np.nan, np.nan])


def test_the_others_median_is_that_of_a_plain_loop(rng):
    array, person, response = rng.integers(0, 40, 200), rng.integers(0, 3, 200), 1.0 * rng.integers(0, 9, 200)
    others = [response[(array == one) & (person != who)] for one, who in zip(array, person, strict=True)]
    np.testing.assert_equal(
        others_median(array, person, response), [np.median(x) if len(x) else np.nan for x in others]
    )
