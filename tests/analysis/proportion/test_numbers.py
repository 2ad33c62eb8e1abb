"""The numbers of the report, against values that are computed apart from the product."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tests.analysis.conftest import estimate, table, words
from tests.benchmarks.validation_proportion import FIVE_MODELS, PAPER
from tests.rivals.proportion import counter, lapsing, weber


def binomial(beta_a, beta_b, n_a, n_b):
    k = np.arange(max(n_a) + 1)[:, None]
    beats = stats.binom.cdf(k - 1, n_b, beta_b) + stats.binom.pmf(k, n_b, beta_b) / 2
    return np.sum(stats.binom.pmf(k, n_a, beta_a) * beats, axis=0)


def gaussian_error(n_a, n_b, share):
    def misses(values):
        return stats.norm.cdf((n_a - values[0] * n_b) / np.sqrt(n_a * values[1] + n_b * values[2])) - share

    return 2 * optimize.least_squares(misses, [1, 1, 1], bounds=(1e-6, 1e4), gtol=1e-12).cost


def shares(trials):
    counted = (trials.response == "a").groupby([trials.n_a, trials.n_b]).agg(["mean", "size"]).reset_index()
    return (counted[column].to_numpy() for column in counted)


def most_probable(z, start, bounds, trials):
    """The values, ending in the lapse rate, and the deviance."""
    n_a, n_b, share, count = shares(trials)

    def loss(values):
        p_a = values[-1] / 2 + (1 - values[-1]) * stats.norm.cdf(z(*values[:-1], n_a, n_b))
        return -stats.binom.logpmf(np.rint(share * count), count, p_a.clip(1e-12, 1 - 1e-12)).sum()

    posterior = lambda values: loss(values) - stats.beta.logpdf(values[-1], 1, 20)  # noqa: E731
    values = optimize.minimize(posterior, [*start, 0.02], bounds=[*bounds, (0, 0.5)], tol=1e-12).x
    return values, 2 * (loss(values) + stats.binom.logpmf(np.rint(share * count), count, share).sum())


def test_each_number_of_the_papers_design_is_what_scipy_finds(analyse, write_answers):
    design = {total: PAPER[total] for total in (9, 33)}
    by_colour = counter(lambda total: 2 * total**-0.4, lambda total: 1.7 * total**-0.4)
    trials = write_answers(3, ("color", lapsing(by_colour), design), ("orientation", lapsing(counter(0.35)), design))
    results, rows = analyse("trials.csv"), []
    for (name, attribute, total), own in trials.groupby(["participant", "attribute", trials.n_a + trials.n_b]):
        n_a, n_b, share, _ = shares(own)
        betas = optimize.curve_fit(lambda n, *b: binomial(*b, *n.astype(int)), [n_a, n_b], share, [0.5, 0.5])[0]
        # The JND is the SD of the cumulative normal over the number of A elements.
        jnd = optimize.curve_fit(stats.norm.cdf, n_a, share, [total / 2, 2])[0][1]
        shifted = lambda beta, bias, a, b: stats.norm.ppf(binomial(beta, beta, a, b)) + bias  # noqa: E731
        (beta, *_), _ = most_probable(shifted, [0.5, 0], [(0.05, 0.95), (-2, 2)], own)
        law = lambda w, bias, a, b: (a - b) / (w * np.hypot(a, b)) + bias  # noqa: E731
        (w, bias, _), deviance = most_probable(law, [0.3, 0], [(0.05, 2), (-2, 2)], own)
        for model, method, parameter, expected in (
            ("binomial", "paper", "beta_a", betas[0]),
            ("cumulative_normal", "paper", "jnd", jnd),
            ("binomial_symmetric", "default", "beta", beta),
            ("weber", "default", "w", w),
            ("weber", "default", "bias", bias),
            ("weber", "default", "deviance", deviance),
        ):
            place = {"participant": name, "condition": f"{attribute} {total}", "model": model, "method": method}
            assert estimate(results, **place, parameter=parameter).estimate == pytest.approx(expected, 0.01, 0.003)
        # Table 2, from Eq. 5 and the paper's counts of parameters, each with one more for the error.
        errors = [np.sum((binomial(*betas, n_a, n_b) - share) ** 2), gaussian_error(n_a, n_b, share)]
        row = estimate(results, **place | {"model": "comparison", "method": "paper"}, parameter="delta_aic")
        assert row.estimate == pytest.approx(8 * np.log(errors[0] / errors[1]) + 2 * (3 - 5), abs=0.02)
        correct = 100 * np.mean((own.n_a > own.n_b) == (own.response == "a"))
        rows.append((name, attribute, total, betas[0] - betas[1], jnd, beta, w, correct))
    found = pd.DataFrame(rows, columns=["name", "attribute", "total", "gap", "jnd", "beta", "w", "percent_correct"])
    colour, beta = found[found.attribute == "color"], found.set_index(["attribute", "total", "name"]).beta
    for method, parameter, condition, values in (
        ("paper", "asymmetry", "color", colour.groupby("name").gap.mean()),
        ("default", "color_minus_orientation", "all", (beta.color - beta.orientation).groupby("name").mean()),
        ("default", "log_slope_on_total", "color", np.log(beta.color[33] / beta.color[9]) / np.log(33 / 9)),
    ):
        row = estimate(results, participant="(group)", method=method, parameter=parameter, condition=condition)
        expected = [values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()]
        assert [row.estimate, row.low, row.high] == pytest.approx(expected, abs=0.005) and abs(row.estimate) > 0.05
    means = found.groupby(["attribute", "total"])[["beta", "w", "percent_correct"]].mean()
    assert table("proportion-beta-by-total")[list(means)].to_numpy() == pytest.approx(means.to_numpy(), abs=0.004)
    own = colour[colour.name == "p0"]
    line = estimate(results, participant="p0", method="paper", parameter="weber_fraction", condition="color")
    assert line.estimate == pytest.approx(np.linalg.lstsq(own[["total"]], own.jnd)[0][0], rel=0.002)
    assert f"{means.beta['color', 33]:.0%} to {means.beta['color', 9]:.0%} of the elements by colour" in words(results)


@pytest.mark.parametrize(("betas", "more"), [((0.65, 0.55), "A"), ((0.55, 0.65), "B")])
def test_a_true_asymmetry_is_found_with_its_size_and_sign(analyse, write_answers, betas, more):
    write_answers(8, ("color", lapsing(counter(*betas)), FIVE_MODELS))
    results = analyse("trials.csv")
    found = results.findings.set_index("claim")
    assert found.verdict.beta_asymmetry == "yes" and found.sentence.beta_asymmetry.startswith(f"{more} is noticed more")
    assert found.sentence.choice_bias.startswith(f"The answers lean towards {more},")
    row = estimate(results, participant="(group)", parameter="asymmetry")
    assert row.estimate == found.estimate.beta_asymmetry == pytest.approx(betas[0] - betas[1], abs=0.02)


def test_one_weber_fraction_gives_the_papers_falling_betas_and_is_not_ruled_out(analyse, write_answers):
    write_answers(6, ("color", lapsing(weber(0.2, spread=0)), PAPER))
    results = analyse("trials.csv")
    pooled = table("proportion-table1-binomial").query("participant == '(pooled)'")
    assert list((pooled.beta_a + pooled.beta_b) / 2) == pytest.approx([0.84, 0.77, 0.57, 0.39], abs=0.05)
    across = estimate(results, participant="(group)", parameter="mean_w", condition="color")
    assert across.low < 0.2 < across.high < 0.22
    models = table("proportion-comparison").set_index("model")
    assert models.deviance["Weber's law"] == pytest.approx(6 * (34 - 7), rel=0.3)  # levels less parameters
    assert models.expected_deviance["Weber's law"] == pytest.approx(6 * (34 - 7), rel=0.1)
    assert models.remains["Weber's law"] and not models.remains["Constant decision noise"]
    assert results.findings.set_index("claim").verdict.choice_model in ("cannot tell", "weber")


@pytest.mark.parametrize("side", ["a", "b"])
def test_a_fixed_standard_on_either_side_gives_the_point_of_equality(analyse, write_answers, side):
    def observer(probe, standard, rng):
        return np.log(probe / (0.8 * standard)) > 0.12 * rng.standard_normal(probe.shape)

    levels = [(round(standard * ratio), standard) for standard in (24, 50) for ratio in np.linspace(0.55, 1.1, 7)]
    trials = write_answers(2, ("side", observer, {0: levels}), repeats=30)
    if side == "a":
        turned = trials.assign(n_a=trials.n_b, n_b=trials.n_a, response=trials.response.map({"a": "b", "b": "a"}))
        turned.assign(task="proportion").to_csv("trials.csv", index=False)
    results = analyse("trials.csv", draw=side == "a")
    curve = lambda pse, sigma, probe, _: np.log(probe / pse) / sigma  # noqa: E731
    own = trials[(trials.participant == "p0") & (trials.n_b == 24)]
    expected = most_probable(curve, [20, 0.2], [(10, 40), (0.02, 1)], own)[0][:2]
    place = {"participant": "p0", "model": "point_of_equality", "standard": 24}
    assert [estimate(results, **place, parameter=p).estimate for p in ("pse", "sigma")] == pytest.approx(
        expected, 0.002
    )
    assert list(table("proportion-point-of-equality").pse) == pytest.approx([19.2, 40], rel=0.04)
    assert "looked as many as the standard of 24" in words(results)


def test_two_imported_runs_against_a_standard_get_a_point_of_equality_each(dotlab, analyse):
    case = Path(__file__).parents[2] / "cases" / "standard-vs-probe-no-pse"
    assert dotlab("import", *case.glob("run_*"), "--map", case / "map.yaml", "--out", "imported").status == 0
    found = analyse("imported").estimates.query("model == 'point_of_equality' and participant == '(pooled)'")
    for condition, pse in (("plain", 25.0), ("adapted", 19.1)):
        own = found[found.condition.str.contains(condition)].set_index("parameter").estimate
        assert (round(own.pse, 1), round(own.sigma, 2)) == (pse, 0.11)
