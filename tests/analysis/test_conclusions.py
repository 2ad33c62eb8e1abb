from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.anova import AnovaRM

from dotlab.experiments.config import load_config
from dotlab.experiments.session.simulate import simulate
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.statistics.intervals import repeated_measures_p_value
from dotlab.stimuli.elements import arrays_text
from tests.analysis.conftest import estimate, table, words
from tests.studies import write_config


def write_choices(people):
    """`people` maps a name to rows of (n_a, n_b, answered A)."""
    rows = [
        ("proportion", name, "color", a, b, "a" if chose else "b")
        for name, own in people.items()
        for a, b, chose in own
    ]
    pd.DataFrame(rows, columns=["task", "participant", "attribute", "n_a", "n_b", "response"]).to_csv(
        "trials.csv", index=False
    )


def test_another_labs_group_counts_give_the_reference_values(human_data, analyse):
    results = analyse(human_data / "groups")
    assert estimate(results, parameter="window_deg").estimate == pytest.approx(8.8, abs=0.2)
    for model, error in {"window": 1.89, "count_only": 1.93, "code_fitted": 2.6, "code": 7.6}.items():
        assert estimate(results, model=model, method="paper", parameter="mean_abs_error").estimate == pytest.approx(
            error, rel=0.01
        )
    assert "cannot be told from the best model that sees only the number" in words(results)


def test_another_labs_estimates_show_no_clustering_effect(human_data, analyse):
    results = analyse(human_data / "number")
    assert estimate(results, parameter="effect").estimate == pytest.approx(-0.01, abs=0.01)
    assert estimate(results, parameter="standard_error").estimate == pytest.approx(0.03, abs=0.005)
    assert "no evidence that clustering" in words(results) and 4363 in set(table("excluded-trials").response)


def test_another_labs_choices_give_the_reference_values(human_data, analyse):
    results = analyse(human_data / "proportion")
    pooled = [estimate(results, method="paper", parameter=name).estimate for name in ("beta_a", "beta_b")]
    assert pooled == pytest.approx([0.153, 0.159], abs=0.001)
    assert estimate(results, participant="(group)", parameter="median_beta_a").estimate == pytest.approx(
        0.23, abs=0.005
    )


def test_the_duration_test_finds_a_change_and_keeps_its_level(rng):
    def p_values(change):
        return np.array(
            [
                repeated_measures_p_value(np.log(rng.normal(rng.uniform(3, 6, (10, 1)) + change, 0.2)))
                for _ in range(300)
            ]
        )

    assert 0.02 <= np.mean(p_values(np.zeros(4)) < 0.05) <= 0.08
    assert np.mean(p_values(np.linspace(0, 0.5, 4)) < 0.05) > 0.9


def test_the_duration_test_is_statsmodels_anova_and_works_with_three_participants(rng):
    values = rng.normal(size=(5, 4))
    long = pd.DataFrame(values).stack().rename_axis(["person", "level"]).reset_index(name="value")
    theirs = AnovaRM(long, "value", "person", ["level"]).fit().anova_table["Pr > F"].iloc[0]
    assert repeated_measures_p_value(values) == pytest.approx(theirs)
    assert repeated_measures_p_value(np.log([[6.1, 3], [5.9, 3.1], [6, 2.9]])) < 0.01


@pytest.mark.parametrize("curve", [lambda n: 0.6 * n, lambda n: n**0.75, lambda n: 20 * n / (n + 20)])
def test_the_window_model_does_not_win_for_observers_who_ignore_positions(analyse, paper_arrays, rng, curve):
    arrays = paper_arrays[:120:2]
    Path("dots.csv").write_text(arrays_text(arrays))
    rows = [
        f"groups,p{person},{array.name},{len(array)},{curve(len(array)) * rng.lognormal(0, 0.15)}"
        for person in range(5)
        for array in arrays
    ]
    Path("trials.csv").write_text("\n".join(["task,participant,array,n_dots,response", *rows]))
    assert "the fitted window is no evidence" in words(analyse("trials.csv"))


def test_the_exponent_is_not_bent_by_people_who_saw_other_numbers(analyse, rng):
    rows = [
        f"number,p{person},{n},{gain * n * rng.normal(1, 0.05)}"
        for person, (low, gain) in enumerate([(5, 1.2), (30, 0.6)] * 3)
        for n in range(low, 3 * low)
    ]
    Path("trials.csv").write_text("\n".join(["task,participant,n_dots,response", *rows]))
    results = analyse("trials.csv")
    mean = estimate(results, participant="(group)", parameter="mean_beta")
    assert mean.low < 1 < mean.high and f"to the power {mean.estimate:.2f}" in words(results)


def test_perfect_observers_do_not_give_a_certain_mean_and_guessers_give_no_asymmetry(analyse, rng):
    write_choices({name: [(a, 13 - a, a > 6) for a in (1, 2, 11, 12) * 10] for name in "xyz"})
    results = analyse("trials.csv")
    own = estimate(results, participant="x", model="binomial", parameter="beta_a")
    assert estimate(results, participant="(group)", parameter="mean_beta_a").low == pytest.approx(own.low, abs=0.05)
    assert "3 at a bound" in words(results)
    write_choices({name: [(a, 9 - a, i < 70) for a in range(1, 9) for i in range(100)] for name in "xyz"})
    results = analyse("trials.csv")
    assert "3 no better than chance" in words(results) and "asymmetry" not in set(results.estimates.parameter)


def test_one_participant_at_one_duration_gets_what_is_possible_and_a_sentence_on_the_rest(small, analyse):
    config = small(tasks={"groups": {"durations_ms": [100]}})
    simulate(config, "groups", 1, "data/sessions")
    simulate(config, "number-feedback", 1, "data/sessions", trial_limit=4)
    results = analyse(draw=True)
    assert estimate(results, parameter="window_deg").estimate == pytest.approx(4, abs=0.8)
    for part in (
        "different durations",
        "Agreement (Fig. 4",
        "ceiling needs",
        "cannot be tested",
        "Fig. 9 needs",
        "Fig. 10 and",
    ):
        assert part in words(results)
    assert "nan" not in words(results)


@pytest.mark.parametrize("trials", [1, 2, 6, 30])
@pytest.mark.parametrize("positions", [True, False])
def test_constant_answers_to_degenerate_arrays_give_a_report_without_nonsense(analyse, trials, positions):
    rows = [
        f"{task},p{i % 2},a{i % 7},{1 + i % 7},3"
        for task in ("groups", "number", "number-feedback")
        for i in range(trials)
    ]
    Path("trials.csv").write_text("\n".join(["task,participant,array,n_dots,response", *rows]))
    if positions:
        Path("dots.csv").write_text(
            "\n".join(["array,x_deg,y_deg", *(f"a{a},{x},0" for a in range(7) for x in range(a + 1))])
        )
    results = analyse("trials.csv", draw=trials in (1, 30))
    assert "nan" not in words(results) and "look less numerous" not in words(results)
    assert ("positions are not known" in words(results)) != positions


def test_awkward_observers_get_a_sound_fit_or_a_reason(analyse, rng):
    n_a = np.tile(np.arange(1, 9), 40)

    def answers(p_a, counts=n_a):
        return list(zip(counts, 9 - counts, rng.random(len(counts)) < p_a, strict=True))

    usual = BINOMIAL.p_a([0.7, 0.7], n_a, 9 - n_a)
    write_choices(
        {
            "uneven": answers(usual)[:300] + answers(0.3, np.full(90, 4)),
            "perfect": answers(n_a > 4),
            "chance": [(a, 9 - a, i // 8 % 2) for i, a in enumerate(n_a)],
            "swapped": answers(1 - usual),
            "stuck": answers(1),
            "single": answers(n_a[:8] > 3, n_a[:8]),
            "one-level": answers(0.7, np.full(20, 5)),
        }
    )
    results = analyse("trials.csv", draw=True)
    beta = {
        name: estimate(results, participant=name, model="binomial", parameter="beta_a")
        for name in ("uneven", "perfect", "chance", "single")
    }
    assert beta["uneven"].low < 0.7 < beta["uneven"].high and beta["chance"].high < 0.1
    assert beta["single"].high - beta["single"].low > 0.3
    assert estimate(results, participant="perfect", model="binomial", parameter="beta_a_at_bound").estimate == 1
    assert not {"swapped", "stuck", "one-level"} & set(results.estimates.participant)
    for part in (
        "swapped, color 9: not fitted or pooled",
        "every answer was the same",
        "only one proportion",
        "no better than chance",
    ):
        assert part in words(results)
    assert "mu_a" not in set(results.estimates.parameter) and "nan" not in words(results)


def test_totals_that_vary_from_trial_to_trial_are_fitted_together(analyse, rng):
    n_a, n_b = rng.integers(5, 30, (2, 600))
    write_choices({"p": list(zip(n_a, n_b, rng.random(600) < BINOMIAL.p_a([0.4, 0.4], n_a, n_b), strict=True))})
    beta = estimate(analyse("trials.csv"), model="binomial", parameter="beta_a")
    assert beta.condition == "color mixed" and beta.low < 0.4 < beta.high


@pytest.mark.parametrize("model", ["binomial", "gaussian"])
def test_the_separating_preset_runs_and_names_the_true_model(analyse, tmp_path, model):
    path = write_config(
        tmp_path, stimuli={"color": {"repeats": 100}}, tasks={"proportion": {"observer": {"model": model}}}
    )
    simulate(load_config(path, "separating"), "proportion", 6, "data/sessions", condition={"attribute": "color"})
    assert f"the data favour the {model} model" in words(analyse()).lower()
