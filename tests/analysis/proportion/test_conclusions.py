import numpy as np
import pandas as pd
import pytest

from dotlab.experiments.config import load_config
from dotlab.experiments.session.simulate import simulate
from dotlab.models.choice.binomial import BINOMIAL
from tests.analysis.conftest import estimate, words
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


def test_another_labs_choices_give_the_reference_values(human_data, analyse):
    results = analyse(human_data / "proportion")
    pooled = [estimate(results, method="paper", parameter=name).estimate for name in ("beta_a", "beta_b")]
    assert pooled == pytest.approx([0.153, 0.159], abs=0.001)
    assert estimate(results, participant="(group)", parameter="median_beta_a").estimate == pytest.approx(
        0.23, abs=0.005
    )


def test_perfect_observers_do_not_give_a_certain_mean_and_guessers_give_no_asymmetry(analyse, rng):
    write_choices({name: [(a, 13 - a, a > 6) for a in (1, 2, 11, 12) * 10] for name in "xyz"})
    results = analyse("trials.csv")
    own = estimate(results, participant="x", model="binomial", parameter="beta_a")
    assert estimate(results, participant="(group)", parameter="mean_beta_a").low == pytest.approx(own.low, abs=0.05)
    assert "β, which is at a bound: x (color 13), y" in words(results)
    write_choices({name: [(a, 9 - a, i < 70) for a in range(1, 9) for i in range(100)] for name in "xyz"})
    results = analyse("trials.csv")
    assert "No better than chance" in words(results) and set(results.findings.verdict) == {"cannot tell"}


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
        "may be swapped: swapped (color 9)",
        "every answer was the same",
        "only one proportion",
        "No better than chance",
    ):
        assert part in words(results)
    assert "mu_a" not in set(results.estimates.parameter) and "nan" not in words(results)


def test_totals_that_vary_from_trial_to_trial_are_fitted_together(analyse, rng):
    n_a, n_b = rng.integers(5, 30, (2, 600))
    write_choices({"p": list(zip(n_a, n_b, rng.random(600) < BINOMIAL.p_a([0.4, 0.4], n_a, n_b), strict=True))})
    beta = estimate(analyse("trials.csv"), model="binomial", parameter="beta_a")
    assert beta.condition == "color mixed" and beta.low < 0.4 < beta.high


@pytest.mark.parametrize(("preset", "model"), [("separating", "constant_noise"), ("five-models", "weber")])
def test_a_preset_runs_and_names_the_true_model(analyse, tmp_path, preset, model):
    path = write_config(
        tmp_path, stimuli={"color": {"repeats": 100}}, tasks={"proportion": {"observer": {"model": model}}}
    )
    simulate(load_config(path, preset), "proportion", 6, "data/sessions", condition={"attribute": "color"})
    results = analyse()
    assert results.findings.set_index("claim").verdict.choice_model == model
    (task,) = results.fits.tasks.values()
    described = {name for method in task.paradigm.describe(task.cells[0]).methods for name in method.models}
    assert described == set(results.estimates.model)
    for one in task.paradigm.measures.estimate(task.cells[0].data):
        place = {"participant": one.participant, "model": one.model, "parameter": one.parameter, **one.levels}
        assert estimate(results, **place).estimate == pytest.approx(one.value.estimate)
