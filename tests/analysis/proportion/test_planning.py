import numpy as np

from dotlab.analysis import planning
from dotlab.analysis.paradigms.paradigm import Question
from dotlab.experiments.config import load_config
from dotlab.models.choice.binomial import BINOMIAL


def plan(*arguments):
    return planning.plan(*arguments).records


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
