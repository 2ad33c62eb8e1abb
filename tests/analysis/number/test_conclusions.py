from pathlib import Path

import pytest

from tests.analysis.conftest import estimate, table, words


def test_another_labs_estimates_show_no_clustering_effect(human_data, analyse):
    results = analyse(human_data / "number")
    assert estimate(results, parameter="effect").estimate == pytest.approx(-0.01, abs=0.01)
    assert estimate(results, parameter="standard_error").estimate == pytest.approx(0.03, abs=0.005)
    assert "no evidence that clustering" in words(results) and 4363 in set(table("excluded-trials").response)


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
