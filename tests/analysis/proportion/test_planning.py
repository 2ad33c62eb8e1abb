import numpy as np

from dotlab.analysis import planning
from dotlab.analysis.paradigms.paradigm import Question
from dotlab.experiments.config import load_config
from dotlab.models.choice.binomial import SYMMETRIC_BINOMIAL
from dotlab.models.choice.model import Displays
from tests.benchmarks.validation_proportion import FIVE_MODELS


def plan(config, *arguments):
    return planning.plan(config, "proportion", *arguments).records


def test_planned_precision_of_beta_matches_the_fisher_information():
    n_a, model = np.arange(13, 21), SYMMETRIC_BINOMIAL.with_bias().with_lapse()
    record = plan(load_config(), Question([1], [8000], spread=0), {"attribute": "color", "total": 33})[0]
    p_a, slopes = (part[0] for part in model.curve(np.array([[0.543, 0.45, 0.02]]), Displays(n_a, 33 - n_a)))
    information = (slopes * 1000 / (p_a * (1 - p_a))) @ slopes.T
    # The lapse rate is bounded and has a prior, so it costs less than a free one and more than a known one.
    known, free = (1.96 * np.linalg.inv(information[:k, :k])[0, 0] ** 0.5 for k in (2, 3))
    assert 0.9 * known < record["beta_error"] < free


def test_the_preset_names_the_observers_model_and_the_papers_design_does_not():
    question = Question([10], [1200], runs=50)
    assert min(record["verdicts"] for record in plan(load_config(preset="five-models"), question)) >= 0.9
    theirs = plan(load_config(), question, {"attribute": "color"})[0]
    assert theirs["verdicts"] < 0.3 and theirs["constant_noise_ruled_out"] == 1


def test_a_rival_observer_is_planned_for(small):
    record = plan(small(tasks={"proportion": {"observer": {"model": "weber"}}}), Question([5], [800], runs=50))[0]
    assert record["weber_ruled_out"] < 0.2 and record["sample_ruled_out"] == 1 and record["choice_bias"] < 0.1


def test_the_preset_is_the_smallest_design_that_the_search_finds():
    found = [record["design"] for record in plan(load_config(), Question([5], runs=10, search=True))]
    config = load_config(preset="five-models")
    levels = config.stimuli[config.task("proportion").stimuli["color"]].levels
    shipped = [(n_a, total - n_a) for total in sorted(levels) for n_a in levels[total]]
    assert "mixed " + ", ".join(f"{a}:{b}" for a, b in shipped if a > b) in found
    assert sorted(shipped) == sorted(FIVE_MODELS[0])
