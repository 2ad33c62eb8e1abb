from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.anova import AnovaRM

from dotlab.models.statistics.intervals import repeated_measures_p_value
from dotlab.stimuli.elements import arrays_text
from tests.analysis.conftest import estimate, words


def test_another_labs_group_counts_give_the_reference_values(human_data, analyse):
    results = analyse(human_data / "groups")
    assert estimate(results, parameter="window_deg").estimate == pytest.approx(8.8, abs=0.2)
    for model, error in {"window": 1.89, "count_only": 1.93, "code_fitted": 2.6, "code": 7.6}.items():
        assert estimate(results, model=model, method="paper", parameter="mean_abs_error").estimate == pytest.approx(
            error, rel=0.01
        )
    assert "cannot be told from the best model that sees only the number" in words(results)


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
