from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis.planning import Question, plan
from dotlab.experiments.config import load_config
from dotlab.models.choice.binomial import BINOMIAL


def test_planned_power_is_the_test_level_with_no_effect_and_grows_with_participants():
    config = load_config()
    blind = plan(config, "number", Question([8], [180], runs=200, spread=0, effect=0))
    few, many = plan(config, "number", Question([2, 20], [180], runs=60))
    assert 0.01 <= blind[0]["power"] <= 0.08 and few["power"] < 0.7 < 0.95 < many["power"]


def test_planned_precision_of_beta_matches_the_fisher_information():
    config, n_a = load_config(), np.arange(13, 21)
    record = plan(config, "proportion", Question([1], [8000], spread=0), {"attribute": "color", "total": 33})[0]
    p_a, slopes = (part[0] for part in BINOMIAL.with_lapse().curve(np.array([[0.583, 0.504, 0.02]]), n_a, 33 - n_a))
    information = (slopes * 1000 / (p_a * (1 - p_a))) @ slopes.T
    # The lapse rate is bounded and has a prior, so it costs less than a free one and more than a known one.
    known, free = (1.96 * np.linalg.inv(information[:k, :k])[0, 0] ** 0.5 for k in (2, 3))
    assert 0.9 * known < record["beta_error"] < free


def test_the_separating_preset_reaches_90_percent_with_four_participants_and_the_papers_design_does_not():
    ours = plan(load_config(preset="separating"), "proportion", Question([4], [800]))
    theirs = plan(load_config(), "proportion", Question([4], [800], runs=50), {"total": 9})
    assert min(record[key] for record in ours for key in ("binomial_recovery", "gaussian_recovery")) >= 0.9
    assert max(record["gaussian_recovery"] for record in theirs) < 0.3
    assert max(record["verdicts"] for record in theirs) == 0 < min(record["verdicts"] for record in ours)


@pytest.mark.parametrize("arguments", [("groups", "--participants", 3, "--trials", 24), ("proportion", "--search")])
def test_a_plan_is_saved_with_its_plot_and_labelled_simulated(small, dotlab, arguments):
    small()
    assert dotlab("plan", *arguments, "--runs", 10, "--out", "plan").status == 0
    table = pd.read_csv("plan/plan.csv")
    assert set(table.source) == {"simulated"} and "SIMULATED" in Path("plan/plan.svg").read_text(encoding="utf-8")
    assert table.iloc[0].design.startswith("mixed") if "design" in table else table.window_error_deg[0] < 1
