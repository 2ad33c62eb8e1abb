import numpy as np
import pytest

from dotlab.analysis import planning
from dotlab.analysis.paradigms.paradigm import Question
from dotlab.errors import InputError
from dotlab.experiments.config import load_config
from tests.rivals.number import among_equals, hull


def plan(*arguments):
    return planning.plan(*arguments).records


def test_planned_power_is_the_test_level_with_no_effect_and_grows_with_participants():
    config = load_config()
    blind = plan(config, "number", Question([8], [180], runs=150, spread=0, effect=0))
    few, many = plan(config, "number", Question([2, 20], [180], runs=40))
    assert 0 < blind[0]["power"] <= 0.08 and few["power"] < 0.6 < 0.9 < many["power"]


def test_a_plan_never_promises_a_test_of_feedback_across_recipes(small):
    observer = {"tasks": {"number-feedback": {"observer": {"effect": 2, "cv": 0.05}}}}
    question = Question([6], [24], runs=10)
    assert plan(small(**observer), "number-feedback", question)[0]["feedback_power"] >= 0.9
    observer["tasks"]["number-feedback"]["stimuli"] = "narrow"
    narrow = small(**observer, stimuli={"narrow": {"like": "dots", "spread": 0.8}})
    assert plan(narrow, "number-feedback", question)[0]["feedback_power"] == 0


def test_a_rival_cue_can_be_the_observer(small, rng):
    config = small(tasks={"number": {"observer": {"effect": 0, "cv": 0, "cues": {"hull_area_deg2": 0.2}}}})
    stimuli, observer = config.stimulus_set("dots"), config.task("number").observer
    n = np.array([len(array) for array in stimuli.main])
    expected = 1.5 * n**0.8 * np.exp(0.2 * among_equals(np.log([hull(array.xy) for array in stimuli.main]), n))
    assert [observer.answer(array, stimuli, (1, 40), rng) for array in stimuli.main] == pytest.approx(expected)


def test_the_observers_noise_and_lapses_are_as_set(small, rng):
    def answers(**settings):
        observer = small(tasks={"number": {"observer": {"alpha": 1, "beta": 1} | settings}}).task("number").observer
        return observer.answers(np.full(20_000, 10.0), np.zeros(20_000), (0, 1000), rng)

    skewed = answers(cv=0.6, lognormal=True)
    assert (skewed.mean(), skewed.std(), np.median(skewed)) == pytest.approx((10, 6, 10 / 1.36**0.5), rel=0.03)
    assert np.mean(answers(cv=0, lapse=0.1) != 10) == pytest.approx(0.1, abs=0.01)


def test_the_settings_of_the_groups_observer_pass_by_and_a_misspelling_does_not(small):
    assert (
        small(tasks={"groups": {"observer": {"gain": 0.8}}}).task("number").observer == small().task("number").observer
    )
    with pytest.raises(InputError, match="no setting lapses"):
        small(tasks={"number": {"observer": {"lapses": 0.1}}})
