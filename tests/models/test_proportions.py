from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from dotlab.models.choice.aicc import compare_as_published, paper_scores
from dotlab.models.choice.binomial import (
    BINOMIAL,
    SYMMETRIC_BINOMIAL,
    beta_from_sigma,
    normal_approximation,
    sigma_from_beta,
)
from dotlab.models.choice.fitting import Choices, fit_each, fit_least_squares, fit_likelihood
from dotlab.models.choice.gaussian import CUMULATIVE_NORMAL, GAUSSIAN, SYMMETRIC_CUMULATIVE_NORMAL, SYMMETRIC_GAUSSIAN
from dotlab.models.choice.model import Displays
from dotlab.models.choice.noisy_binomial import NOISY_BINOMIAL, SYMMETRIC_NOISY_BINOMIAL
from dotlab.models.choice.ratio import CUES, POINT_OF_EQUALITY, WEBER
from dotlab.models.choice.registry import choice_models
from dotlab.models.choice.sample import SAMPLE
from tests.studies import LEVELS, choices

TABLE_1 = pd.read_csv(Path(__file__).parent.parent / "reference" / "raidvee-table1.csv")
betas = st.one_of(st.floats(1e-9, 1 - 1e-9), st.sampled_from([0, 1e-12, 1 - 1e-12, 1]))
SEPARATING = np.array([1, 0, 2, 1, 5, 2, 7, 3]), np.array([0, 1, 1, 2, 2, 5, 3, 7])


@given(betas, betas, st.integers(0, 500), st.integers(0, 500))
def test_equations_1_and_2_match_direct_enumeration(beta_a, beta_b, n_a, n_b):
    k_a, k_b = np.arange(n_a + 1)[:, None], np.arange(n_b + 1)
    joint = stats.binom.pmf(k_a, n_a, beta_a) * stats.binom.pmf(k_b, n_b, beta_b)
    expected = np.sum(joint * ((k_a > k_b) + (k_a == k_b) / 2))
    assert BINOMIAL.p_a([beta_a, beta_b], n_a, n_b)[0] == pytest.approx(expected, abs=1e-12)


def test_equation_4_gives_the_papers_example_and_the_symmetric_form_of_equation_3():
    sigma, n_a = sigma_from_beta(0.1, 33), np.arange(34)
    assert (round(sigma, 4), beta_from_sigma(sigma, 33)) == (0.2611, pytest.approx(0.1))
    assert normal_approximation(0.1, 0.1, n_a, 33 - n_a) == pytest.approx(stats.norm.cdf(n_a / 33, 0.5, sigma))
    assert normal_approximation(0.5, 0.45, 490, 510) == pytest.approx(BINOMIAL.p_a([0.5, 0.45], 490, 510)[0], abs=1e-3)


def test_both_curves_of_all_40_rows_of_table_1_agree_and_refit(rng):
    assert len(TABLE_1) == 40
    for row in TABLE_1.itertuples():
        n_a = np.array(LEVELS[row.n_total])
        curve = BINOMIAL.p_a([row.beta_a, row.beta_b], n_a, row.n_total - n_a)
        scaled = np.array([row.mu_b * row.mu_a, row.sigma_a_as_printed, row.sigma_b_as_printed]) / row.mu_a**2
        assert GAUSSIAN.p_a(scaled, n_a, row.n_total - n_a) == pytest.approx(curve, abs=0.035)
        refitted = fit_least_squares(BINOMIAL, Choices(n_a, row.n_total - n_a, n_a * 0 + 100, 100 * curve), 0, rng)
        assert refitted.values == pytest.approx([row.beta_a, row.beta_b], abs=0.005)


def test_the_scores_reproduce_the_colour_rows_of_table_1():
    """The table's adjusted R² gives the squared error, and that must give the table's AICc."""
    for row in TABLE_1[TABLE_1.attribute == "color"].itertuples():
        n_a = np.array(LEVELS[row.n_total])
        curve = BINOMIAL.p_a([row.beta_a, row.beta_b], n_a, row.n_total - n_a)
        squared_error = (1 - row.binomial_adj_r2_pct / 100) * np.var(curve, ddof=1) * (len(n_a) - 2)
        scores = paper_scores(squared_error, curve, 2)
        assert (100 * scores.adjusted_r2, scores.aicc) == pytest.approx(
            (row.binomial_adj_r2_pct, row.binomial_aicc), abs=1.2
        )


@pytest.mark.parametrize(
    "model",
    [BINOMIAL, SYMMETRIC_BINOMIAL, GAUSSIAN, SYMMETRIC_GAUSSIAN, CUMULATIVE_NORMAL, SYMMETRIC_CUMULATIVE_NORMAL,
     NOISY_BINOMIAL, SYMMETRIC_NOISY_BINOMIAL],
    ids=lambda model: model.name,
)  # fmt: skip
def test_each_model_has_true_slopes_and_recovers_its_parameters(model, rng):
    full, (n_a, n_b) = model.with_lapse(), np.hstack([SEPARATING, [[9, 0, 4, 6], [0, 9, 6, 4]]])
    truth = np.r_[[0.55, 0.45, 0.5][: len(model.parameters)], 0.03]
    numeric = optimize.approx_fprime(truth, lambda values: full.p_a(values, n_a, n_b), 1e-7).T
    assert full.curve(truth[None], Displays(n_a, n_b))[1][0] == pytest.approx(numeric, abs=1e-5)
    data = Choices(n_a, n_b, n_a * 0 + 200_000, rng.binomial(200_000, full.p_a(truth, n_a, n_b)))
    assert fit_likelihood(model, data, 0, rng).values == pytest.approx(truth, abs=0.03)


def test_the_noisy_binomial_is_its_generating_process_and_holds_both_pure_models(rng):
    k_a, k_b = rng.binomial(7, 0.6, 400_000), rng.binomial(6, 0.5, 400_000)
    signal = k_a - k_b + 0.8 * np.sqrt(k_a + k_b) * rng.standard_normal(len(k_a))
    assert NOISY_BINOMIAL.p_a([0.6, 0.5, 0.8], 7, 6)[0] == pytest.approx(np.mean(np.sign(signal) + 1) / 2, abs=0.003)
    assert NOISY_BINOMIAL.p_a([0.6, 0.5, 0], [7, 480], [6, 520]) == pytest.approx(
        BINOMIAL.p_a([0.6, 0.5], [7, 480], [6, 520])
    )
    assert NOISY_BINOMIAL.p_a([1, 1, 2], 7, 6) == pytest.approx(SYMMETRIC_GAUSSIAN.p_a([4], 7, 6))


@pytest.mark.parametrize("model", [BINOMIAL, GAUSSIAN], ids=lambda model: model.name)
def test_no_fit_is_worse_than_scipys_from_many_starts(model, rng):
    full = model.with_lapse()
    for row in TABLE_1[::3].itertuples():
        data = choices(row.n_total, [row.beta_a, row.beta_b, 0.03], rng)
        starts = rng.uniform(0.05, 0.95, (6, len(full.parameters))) * ([1] * len(model.parameters) + [0.2])

        def misses(values, data=data):
            return model.p_a(values, data.n_a, data.n_b) - data.share_a

        def posterior(values, data=data):
            p_a = full.p_a(values, data.n_a, data.n_b).clip(1e-12, 1 - 1e-12)
            return -np.sum(data.chose_a * np.log(p_a) + (100 - data.chose_a) * np.log1p(-p_a)) - 19 * np.log1p(
                -values[-1]
            )

        least = min(
            2 * optimize.least_squares(misses, start[:-1], bounds=(model.low, model.high)).cost for start in starts
        )
        assert fit_least_squares(model, data, 0, rng).loss <= least + 1e-8
        least = min(
            optimize.minimize(posterior, start, bounds=list(zip(full.low, full.high, strict=True))).fun
            for start in starts
        )
        fit = fit_likelihood(model, data, 0, rng)
        assert fit.loss + full.penalty(fit.values)[0] == pytest.approx(posterior(fit.values))
        assert posterior(fit.values) <= least + 1e-4


@pytest.mark.parametrize("lapse", [0, 0.04])
def test_the_default_intervals_hold_the_true_beta(rng, lapse):
    rows = TABLE_1[TABLE_1.subject == "All"].sample(200, replace=True, random_state=1).itertuples()
    fits = [
        (row, fit_likelihood(BINOMIAL, choices(row.n_total, [row.beta_a, row.beta_b, lapse], rng), 300, rng))
        for row in rows
    ]
    assert 0.91 <= np.mean([fit.parameters["beta_a"].holds(row.beta_a) for row, fit in fits]) <= 0.99
    assert 0.01 <= np.mean([fit.deviance_p_value < 0.05 for _, fit in fits]) <= 0.1


@pytest.mark.parametrize(("model", "values"), [(SYMMETRIC_BINOMIAL, [0.6, 0.03]), (WEBER, [0.3, 0.2, 0.05])])
def test_a_profile_interval_ends_where_scipys_refit_has_dropped_by_1_92(rng, model, values):
    data, full = choices(13, values, rng, model), model.with_lapse()

    def loss(rest, first):
        p_a = full.p_a([first, *rest], data.n_a, data.n_b)
        return -stats.binom.logpmf(data.chose_a, 100, p_a).sum() - stats.beta.logpdf(rest[-1], 1, 20)

    bounds = list(zip(full.low, full.high, strict=True))[1:]
    interval = fit_each(model, [data])[0].parameters[model.names[0]]
    best, *ends = (optimize.minimize(loss, values[1:], (x,), bounds=bounds).fun for x in vars(interval).values())
    assert np.array(ends) - best == pytest.approx([1.92 * (1 + 2 * len(values) / 1200) ** 2] * 2, abs=0.03)


def test_perfect_answers_are_at_the_bound_but_keep_an_interval(rng):
    fit = fit_likelihood(BINOMIAL, choices(9, [1, 1, 0], rng), 100, rng)
    assert {"beta_a", "beta_b"} <= set(fit.at_bound)
    assert 0.9 < fit.parameters["beta_a"].low < 0.9999


def test_on_gaussian_data_the_papers_aicc_picks_the_binomial(rng):
    sessions = [choices(total, [0.9, 0.8, 0.8, 0], rng, GAUSSIAN) for total in (13, 33, 65) for _ in range(10)]
    published = [
        compare_as_published(d, *(fit_least_squares(m, d, 0, rng) for m in (BINOMIAL, GAUSSIAN)), 50, rng)
        for d in sessions
    ]
    assert np.mean([one.advantage > 0 for one in published]) > 0.85
    assert np.mean([one.gaussian_recovery for one in published]) < 0.15


@given(st.integers(1, 80), st.integers(0, 60), st.integers(1, 60))
def test_a_fixed_sample_is_hypergeometric_with_ties_guessed(size, n_a, n_b):
    seen = min(size, n_a + n_b)
    drawn = np.arange(seen + 1)
    expected = stats.hypergeom.pmf(drawn, n_a + n_b, n_a, seen) @ (np.sign(2 * drawn - seen) + 1) / 2
    assert SAMPLE.p_a([size - 1 + size % 2], n_a, n_b)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("model", [*choice_models().values(), CUES, POINT_OF_EQUALITY], ids=lambda model: model.name)
def test_each_rival_has_true_slopes_with_a_bias_and_lapses_and_a_grid_of_chances(model, rng):
    full, cues = model.with_bias().with_one_sided_lapses(), {name: rng.normal(size=8) for name in ("size", "spacing")}
    values = np.array([np.average(one.usual, weights=(0.6, 0.4)) for one in full.parameters])
    n_a, n_b = 7 * SEPARATING[0] + 9, 7 * SEPARATING[1] + 9
    numeric = optimize.approx_fprime(values, lambda row: full.p_a(row, n_a, n_b, **cues), 1e-7).T
    assert full.curve(values[None], Displays(n_a, n_b, cues))[1][0] == pytest.approx(numeric, abs=1e-5)
    grid = full.grid({full.names[0]: 9, "bias": 3})
    table = full.p_a(grid, n_a, n_b, **cues)
    assert table.shape == (27, 8) and table[5] == pytest.approx(full.p_a(grid[5], n_a, n_b, **cues))


def test_a_batch_fits_each_observer_as_if_alone_however_unequal_their_trials(rng):
    people = []
    for count, largest in ((30, 12), (400, 12), (150, 9), (300, 60)):
        n_a, n_b = np.minimum(rng.geometric(4 / largest, (2, count)), largest)
        people.append(Choices.tally(n_a, n_b, rng.random(count) < WEBER.p_a([0.4, 0.2], n_a, n_b)))
    for together, one in zip(fit_each(WEBER, people), people, strict=True):
        (alone,) = fit_each(WEBER, [one])
        assert together.p_a == pytest.approx(alone.p_a, abs=1e-3)
        assert vars(together.parameters["w"]) == pytest.approx(vars(alone.parameters["w"]), abs=0.003)


@pytest.mark.parametrize("trials", [3, 100])
def test_the_deviance_test_keeps_its_level_with_few_trials_and_finds_a_wrong_model(rng, trials):
    people = [choices(13, [0.3, 0.2, 0.04], rng, WEBER, trials) for _ in range(600)]
    assert 0.005 <= np.mean([fit.deviance_p_value < 0.05 for fit in fit_each(WEBER, people, ())]) <= 0.08
    step = Choices(people[0].n_a, people[0].n_b, np.full(12, 100), np.repeat([0, 45, 55, 100], 3))
    assert fit_each(WEBER, [step])[0].deviance_p_value < 0.001


def test_another_labs_comparisons_give_the_reference_values(human_data):
    trials = pd.read_csv(human_data / "comparison" / "trials.csv")
    cues = {
        cue: np.log2((trials[f"{area}_a"] / trials[f"{area}_b"]) ** 2 * trials.n_b / trials.n_a)
        for cue, area in (("size", "total_area_deg2"), ("spacing", "hull_area_deg2"))
    }
    data = Choices.tally(trials.n_a, trials.n_b, trials.response == "a", **cues)
    for model, expected in ((WEBER, [0.130, -0.420, 0.131]), (CUES, [4.054, 0.016, 0.354, -0.405, 0.115])):
        assert fit_each(model.with_lapse().without_priors(), [data], ())[0].values == pytest.approx(expected, abs=0.001)
