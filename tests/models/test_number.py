from dataclasses import astuple, replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.interpolate import CubicSpline

from dotlab.models.estimation.answer_noise import Answers
from dotlab.models.estimation.censored_law import PARAMETERS, fit_laws, fit_laws_of_shape, pooled_interval
from dotlab.models.estimation.clustering import Estimates
from dotlab.models.estimation.cue_regression import make_design
from dotlab.models.estimation.power_law import PowerLaw, fit_power_law
from dotlab.models.estimation.sliding_bins import sliding_bins
from dotlab.models.estimation.slips import Line, line_of, slips
from dotlab.models.geometry.occupancy import best_radius, occupancy_deg2
from dotlab.models.geometry.window.search import group_dots
from dotlab.models.statistics.regression import correlation


def numbers(rng, trials, low=5, high=35):
    return rng.integers(low, high + 1, trials).astype(float)


def laws_of(n, y, line=Line(), person=None):  # noqa: B008
    person = np.zeros(len(n), int) if person is None else person
    return fit_laws(Answers.on(line, person, n, y), person, n)


def test_psimles_law_is_scipys_maximum_of_the_full_likelihood(rng):
    n = numbers(rng, 400)
    y = 1.5 * n**0.8 * rng.normal(1, 0.18, 400)
    loss = lambda p: -stats.norm.logpdf(y, p[0] * n ** p[1], p[2] * p[0] * n ** p[1]).sum()  # noqa: E731
    expected = optimize.minimize(loss, [1.4, 0.8, 0.2], method="Nelder-Mead", options={"xatol": 1e-7}).x
    assert astuple(fit_power_law(n, y)) == pytest.approx(expected, abs=1e-4)
    assert PowerLaw(*expected).mean(20) == pytest.approx(1.5 * 20**0.8, rel=0.03)


@pytest.mark.parametrize("lognormal", [False, True])
def test_the_default_law_is_scipys_maximum_with_censoring_and_lapses(lognormal, rng):
    def noise(mean, cv):
        variance = np.log1p(cv**2)
        return (
            stats.lognorm(variance**0.5, 0, mean * np.exp(-variance / 2)) if lognormal else stats.norm(mean, cv * mean)
        )

    def loss(p):
        spread = noise(p[0] * n ** p[1], p[2])
        attended = np.select([y == 40, y == 4], [spread.sf(40), spread.cdf(4)], spread.pdf(y))
        return -np.log((1 - p[3]) * attended + p[3] / 36).sum() - stats.beta.logpdf(p[3], 1.1, 5)

    n = numbers(rng, 2000, 7)
    y = np.where(rng.random(2000) < 0.05, rng.uniform(4, 40, 2000), noise(1.15 * n, 0.3).rvs(random_state=rng)).clip(
        4, 40
    )
    alpha, beta, cv, lapse = optimize.minimize(loss, [1.15, 1, 0.3, 0.05], method="Nelder-Mead", tol=1e-5).x
    laws = laws_of(n, y, Line(4, 40))
    assert laws.answers.lognormal == lognormal
    found = [laws.values[name][0] for name in ("alpha", "beta", "cv", "lapse", "underestimation")]
    missed = 1 - alpha * stats.gmean(n) ** (beta - 1)
    assert found == pytest.approx([alpha, beta, cv, lapse, missed], abs=1e-3)
    assert beta == pytest.approx(1, abs=0.04) and fit_power_law(n, y).beta < 0.9


@pytest.mark.parametrize("parameter", PARAMETERS)
def test_the_pooled_interval_is_that_of_a_jackknife_that_fits_again(parameter, rng):
    person, n = np.repeat(np.arange(30), 60), numbers(rng, 1800)
    y = (rng.normal(1.1, 0.08, 30)[person] * n * rng.normal(1, 0.2, 1800)).clip(1, 40)
    again = [laws_of(n[person != one], y[person != one], Line(1, 40)).values[parameter][0] for one in range(30)]
    found = pooled_interval(laws_of(n, y, Line(1, 40)), parameter, person, np.arange(1800))
    assert (found.high - found.low) / 2 == pytest.approx(stats.t.ppf(0.975, 29) * np.sqrt(29 * np.var(again)), rel=0.06)


def test_a_persons_law_does_not_depend_on_who_is_fitted_with_them(rng):
    person, n = rng.integers(0, 6, 600), numbers(rng, 600)
    answers = Answers.on(Line(), person, n, n ** (0.6 + person / 10) * rng.normal(1, 0.1 + person / 50))
    alone = fit_laws_of_shape(answers.of(person == 4), person[person == 4] - 4, n[person == 4])
    assert fit_laws_of_shape(answers, person, n).point[4] == pytest.approx(alone.point[0])


@given(st.lists(st.tuples(st.integers(1, 1000), st.integers(0, 5000)), min_size=1, max_size=12))
def test_no_interval_leaves_its_parameters_range(trials):
    laws = laws_of(*np.array(trials, dtype=float).T)
    alpha, cv, missed = (laws.intervals(name)[0] for name in ("alpha", "cv", "underestimation"))
    assert not (alpha.low < 0 or cv.low < 0 or missed.high > 1)


def test_someone_who_is_mostly_exact_still_has_noise(rng):
    n = numbers(rng, 200, 5, 12)
    y = n + rng.choice([-1, 0, 1], 200, p=[0.08, 0.84, 0.08])
    assert laws_of(n, y).values["cv"][0] == pytest.approx(np.std(y / n), rel=0.1)


@pytest.mark.parametrize("cv", [0.1, 0.3, 0.45, 0.6])
@pytest.mark.parametrize("design", [(180, 5, 35), (30, 1, 12), (60, 1, 300)])
def test_honest_observers_lose_under_one_answer_in_500(cv, design, rng):
    lost = []
    for _ in range(6000 // design[0]):
        n, z = numbers(rng, *design), rng.standard_normal(design[0])
        for noise in (1 + cv * z, np.exp(np.sqrt(np.log1p(cv**2)) * z)):
            lost.append(slips(n, (1.5 * n**0.8 * noise).round().clip(0), 3).mean())
    assert np.mean(lost) < 0.002


@pytest.mark.parametrize(("cv", "typed"), [(0.15, [4363, 344, 3, 0]), (0.6, [4363])])
def test_slips_go(cv, typed, rng):
    n = np.r_[np.full(len(typed), 34), numbers(rng, 200, 34, 64)]
    y = (n * rng.normal(1, cv, len(n))).clip(1)
    y[: len(typed)] = typed
    assert y[slips(n, y, 3)].tolist() == typed


@pytest.mark.parametrize("trials", range(1, 8))
def test_4363_for_34_goes_however_few_the_trials(trials):
    n, y = np.array([[34, 4363], [36, 30], [40, 45], [50, 41], [44, 44], [60, 50], [38, 40]][:trials], dtype=float).T
    assert y[slips(n, y, 3)].tolist() == [4363]


@pytest.mark.parametrize("step", [0.01, 1, 5])
def test_a_lines_end_is_told_from_the_largest_answer_on_an_open_scale(step, rng):
    for _ in range(20):
        n = numbers(rng, 1980)
        y = step * np.round(1.15 * n * rng.normal(1, 0.25, 1980).clip(0.3) / step)
        assert line_of(n, y.clip(max=40)).highest == 40 and line_of(n, y) == Line()


def test_exact_answers_to_the_least_number_are_no_end_of_a_line(rng):
    n = rng.choice([3.0, 20, 40], 600)
    assert line_of(n, np.where(n == 3, 3, np.round(n * rng.normal(1, 0.15, 600)))) == Line()


def crossed(rng, n, people):
    person, array = np.repeat(np.arange(people), len(n)), np.tile(np.arange(len(n)), people)
    other = np.log(n) + rng.normal(0, 0.2, len(n))
    cues = {"index": 0.7 * other + rng.normal(0, 0.1, len(n)), "other": other}
    y = np.log(n[array]) - 0.2 * cues["index"][array] + rng.normal(0, 0.1, len(array))
    return person, array, cues, y


def test_the_slope_is_that_of_a_regression_with_a_term_for_each_participant_and_number(rng):
    n = numbers(rng, 300, 5, 14)
    person, array, cues, y = crossed(rng, n, 3)
    cells = np.unique(person * 100 + n[array], return_inverse=True)[1]
    terms = np.column_stack([cues["index"][array], cues["other"][array], np.eye(cells.max() + 1)[cells]])
    expected = sm.OLS(y, terms).fit(cov_type="cluster", cov_kwds={"groups": array})
    design = make_design(person, array, n[array], cues)
    influence = design.influence("index", design.without_number(y))[1]
    assert not design.smooth
    assert design.slope("index", design.without_number(y)).interval.estimate == pytest.approx(expected.params[0])
    assert replace(influence, of_person=0 * y).error()[0] == pytest.approx(expected.bse[0], rel=0.02)


def test_one_persons_error_is_hc2_and_a_smooth_curve_is_a_natural_spline(rng):
    n = np.arange(5.0, 50)
    person, array, cues, y = crossed(rng, n, 1)
    spline = CubicSpline(np.quantile(np.log(n), np.linspace(0, 1, 5)), np.eye(5), bc_type="natural")(np.log(n))
    expected = sm.OLS(y, np.column_stack([*cues.values(), spline])).fit(cov_type="HC2")
    design = make_design(person, array, n, cues)
    slope = design.slope("index", design.without_number(y))
    assert design.smooth
    assert (slope.interval.estimate, slope.standard_error) == pytest.approx((expected.params[0], expected.bse[0]))


def test_the_papers_analysis_finds_its_result_in_observers_who_ignore_positions(paper_arrays, rng):
    n = np.array([len(array) for array in paper_arrays], dtype=float)
    index, array = n / [group_dots(one.xy, 4).n_groups for one in paper_arrays], np.tile(np.arange(180), 11)
    assert correlation(n, index) == pytest.approx(0.87, abs=0.05)
    response = 1.5 * n[array] ** 0.8 * rng.normal(1, 0.18, len(array))
    trials = Estimates(np.repeat(np.arange(11), 180), array, n[array], index[array], response)
    bins = sliding_bins(trials, 1, 0.2, 200, rng)
    assert correlation(bins.centre, bins.slope) < -0.8 and np.median(bins.blind_correlations) < -0.8
    assert bins.blind_correlations[0] == pytest.approx(stats.pearsonr(bins.centre, bins.blind_slopes[0]).statistic)
    inside = (trials.clustering_index >= bins.centre[0] - 0.5) & (trials.clustering_index < bins.centre[0] + 0.5)
    assert bins.slope[0] == pytest.approx(stats.linregress(trials.n_dots[inside], response[inside]).slope)
    assert sliding_bins(replace(trials, clustering_index=np.ones(len(array))), 1, 0.2, 10, rng) is None


def test_the_occupancy_radius_is_recovered(paper_arrays, rng):
    radii = np.linspace(0.2, 2, 91)
    areas, array = np.array([occupancy_deg2(a.xy, radii) for a in paper_arrays]), np.tile(np.arange(180), 11)
    response = 0.2 * areas[array, 60] * (1 + 0.1 * rng.standard_normal(len(array)))
    assert radii[best_radius(areas, array, response)] == pytest.approx(radii[60], abs=0.12)
