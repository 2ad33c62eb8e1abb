"""The printed numbers, against values that are computed in another way."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.analysis.conftest import estimate, table
from tests.rivals.comparison import Observer, design, study


def most_likely(z, chose_a, start, prior_b):
    """The parameters of z, and last the lapse rate."""

    def loss(values):
        p = values[-1] / 2 + (1 - values[-1]) * stats.norm.cdf(z(*values[:-1]))
        return -stats.bernoulli.logpmf(chose_a, p).sum() - stats.beta.logpdf(values[-1], 1, prior_b)

    bounds = [(None, None)] * len(start) + [(1e-6, 0.5)]
    options = {"xatol": 1e-5, "fatol": 1e-6, "maxfev": 5000}
    return optimize.minimize(loss, [*start, 0.05], method="Nelder-Mead", bounds=bounds, options=options).x


@pytest.mark.parametrize(("method", "prior_b"), [("default", 8), ("paper", 1)])
def test_pooled_fits_are_those_of_a_general_optimiser(method, prior_b, analyse, rng):
    rows = study(design("pairs-dewind"), [Observer(noise=0.13, area=-0.1, hull=0.15, bias=0.3, lapse=0.08)] * 4, rng)
    rows.to_csv("trials.csv", index=False)
    results, n_a, n_b = analyse("trials.csv"), rows.n_a.to_numpy(), rows.n_b.to_numpy()
    size, spacing = (
        np.log2(rows[f"{area}_a"] ** 2 / n_a / (rows[f"{area}_b"] ** 2 / n_b)).to_numpy()
        for area in ("total_area_deg2", "hull_area_deg2")
    )
    models = {
        "weber": (lambda w, bias: (n_a - n_b) / w / np.hypot(n_a, n_b) + bias, {"w": 0.2, "bias": 0.1}),
        "cues": (
            lambda *b: b[0] * np.log2(n_a / n_b) + b[1] * size + b[2] * spacing + b[3],
            {"number": 3, "size": -0.1, "spacing": 0.2, "bias": 0.2},
        ),
    }
    for model, (z, start) in models.items():
        found = [estimate(results, model=model, method=method, parameter=name).estimate for name in (*start, "lapse")]
        expected = most_likely(z, (rows.response == "a").to_numpy(), list(start.values()), prior_b)
        assert found == pytest.approx(expected, rel=0.005, abs=0.002)


def test_accuracy_angles_and_tests_follow_from_the_trials_and_the_weights(analyse, rng):
    rows = study(design("pairs-ratios"), [Observer(noise=0.22, area=0.15)] * 6, rng)
    rows.to_csv("trials.csv", index=False)
    results = analyse("trials.csv")
    more_a = rows.n_a > rows.n_b
    correct = 100.0 * (more_a == (rows.response == "a"))
    against = np.where(more_a, 1, -1) * np.log(rows.total_area_deg2_a / rows.total_area_deg2_b) < -0.05
    own = against & np.isclose(np.maximum(rows.n_a, rows.n_b) / np.minimum(rows.n_a, rows.n_b), 2)
    found = estimate(results, participant="(group)", model="accuracy", ratio=2, congruency="incongruent")
    assert found.estimate == pytest.approx(correct[own].mean())
    first, right = rows.participant == "p000", estimate(results, participant="p000", model="accuracy")
    wilson = stats.binomtest(int(correct[first].sum() / 100), int(first.sum())).proportion_ci(method="wilson")
    assert [right.low, right.high] == pytest.approx(100 * np.array(wilson))
    people = table("comparison-strategies")
    lengths = np.linalg.norm(people[["number", "size", "spacing"]], axis=1)
    assert list(people.angle_deg) == pytest.approx(list(np.degrees(np.arccos(people.number / lengths))), abs=0.01)
    assert list(people.dewind_w) == pytest.approx(list(np.log(2) / np.sqrt(2) / people.number), rel=1e-3)
    claim, plain = results.findings.set_index("claim").loc["size_effect"], stats.ttest_1samp(people["size"], 0)
    assert claim.estimate == pytest.approx(people["size"].mean(), rel=1e-3)
    assert claim.p_value >= 0.99 * plain.pvalue and claim.test.startswith("t(5)")
    fractions = table("comparison-participants").w
    assert estimate(results, participant="(group)", parameter="w").estimate == pytest.approx(fractions.mean(), 1e-3)


def test_sanford_and_colleagues_data_give_the_reference_values(analyse, human_data):
    results = analyse(human_data / "comparison")
    reference = {
        "weber": {"w": 0.130, "bias": -0.420, "lapse": 0.131},
        "cues": {"number": 4.054, "size": 0.016, "spacing": 0.354, "bias": -0.405, "lapse": 0.115},
    }
    for model, values in reference.items():
        for name, value in values.items():
            plain, default = (
                estimate(results, model=model, parameter=name, method=way) for way in ("paper", "default")
            )
            assert plain.estimate == pytest.approx(value, abs=0.001)
            assert default.estimate == pytest.approx(value, rel=0.005, abs=0.003)  # the prior on lapses moves them
