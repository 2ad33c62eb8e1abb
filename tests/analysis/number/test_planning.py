from dotlab.analysis import planning
from dotlab.analysis.paradigms.paradigm import Question
from dotlab.experiments.config import load_config


def plan(*arguments):
    return planning.plan(*arguments).records


def test_planned_power_is_the_test_level_with_no_effect_and_grows_with_participants():
    config = load_config()
    blind = plan(config, "number", Question([8], [180], runs=200, spread=0, effect=0))
    few, many = plan(config, "number", Question([2, 20], [180], runs=60))
    assert 0.01 <= blind[0]["power"] <= 0.08 and few["power"] < 0.7 < 0.95 < many["power"]
