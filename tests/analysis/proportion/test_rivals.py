"""A small, seeded version of the validation benchmark, and a model that is added from outside."""

import numpy as np
import pytest
from scipy.special import ndtr

from dotlab.analysis.cache import Cache
from dotlab.analysis.paradigms.proportion.rivals import observe
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate
from dotlab.models.choice.model import ChoiceModel, Parameter
from dotlab.models.choice.registry import choice_models, register_choice_model
from tests.analysis.conftest import estimate
from tests.benchmarks.validation_proportion import (
    FIVE_MODELS,
    PAPER,
    RIVALS,
    SEPARATING,
    TRUE_MODELS,
    answers,
    conclusions,
    naming,
    rates,
    verdicts,
)
from tests.rivals.proportion import lapsing

BIASED = ["75% of ties to A", "5% lapses, 90% to A", "Criterion shifted 0.15 SD"]


@pytest.mark.parametrize("name", BIASED)
def test_a_bias_is_reported_as_one_and_as_neither_an_asymmetry_nor_another_model(name, rng):
    found = rates(RIVALS[name], PAPER, 4, 30, rng)
    assert found["wrong"] <= 0.1 and found["asymmetry"] <= 0.1 and found["bias"] >= 0.4


@pytest.mark.parametrize("name", ["Constant noise", "Samples 2 to 4", "Weber 0.35, shifted"])
def test_the_separating_design_names_a_rival_as_itself(name, rng):
    found = rates(RIVALS[name], SEPARATING, 6, 20, rng)
    assert found["wrong"] == 0 and found["right"] >= 0.8


@pytest.mark.parametrize("name", ["Half binomial, half Weber", "β falls with the total; 75% of ties to A"])
def test_the_nearest_model_is_not_named_if_it_does_not_fit(name, rng):
    found = rates(RIVALS[name], FIVE_MODELS, 10, 10, rng)
    assert found["wrong"] == found["right"] == found["asymmetry"] == 0


@pytest.mark.parametrize(
    "name", ["Noise on the log ratio, plus a half", "Noise on the log ratio, plus two", "Noise grows as number^0.3"]
)
def test_an_observer_between_the_models_does_not_pass_for_one_on_few_levels(name, rng):
    assert rates(RIVALS[name], SEPARATING, 6, 40, rng)["wrong"] <= 0.1


@pytest.mark.parametrize("model", ["binomial", "gaussian"])
def test_the_separating_design_names_a_precise_binomial_or_gaussian_observer(model, rng):
    found = conclusions(lapsing(TRUE_MODELS[model][0]), SEPARATING, 40, 8, rng)
    assert np.mean([verdicts({"": one})["", "choice_model"] == model for one in found]) >= 0.6


def test_one_more_participant_is_the_only_one_fitted_and_the_result_is_the_same(rng):
    people, cache = answers(lapsing(TRUE_MODELS["weber"][0]), PAPER, 5, rng), Cache()
    observe(people[:4], cache)
    stored, fresh = observe(people, cache), observe(people)
    assert cache.computed == 5
    assert stored.evidence.as_rows() == pytest.approx(fresh.evidence.as_rows(), abs=1e-4)


@pytest.mark.parametrize("model", TRUE_MODELS)
def test_the_shipped_design_names_each_true_model(model, rng):
    assert np.mean(naming(model, FIVE_MODELS, 25, 8, rng)) >= 0.75


@pytest.fixture
def cube_root():
    def p_a(displays, sigma):
        return ndtr((np.cbrt(displays.n_a) - np.cbrt(displays.n_b)) / sigma)

    register_choice_model(ChoiceModel.from_probability("cube_root", [Parameter("sigma", 0.01, 9, (0.05, 1))], p_a))
    yield
    del choice_models()["cube_root"]


def test_a_registered_model_can_be_the_observer_and_win_the_comparison(cube_root, small, analyse):
    levels = {1: [0, 1], 3: [1, 2], 9: [3, 6], 13: None, 33: [12, 21], 65: [26, 39]}
    task = {"totals": [1, 3, 9, 33, 65], "mix_totals": True, "stimuli": {"orientation": None}}
    task["observer"] = {"model": "cube_root", "values": {"sigma": 0.5}}
    config = small(stimuli={"color": {"levels": levels, "repeats": 100}}, tasks={"proportion": task})
    simulate(config, "proportion", 5, "data/sessions")
    results = analyse()
    assert results.findings.set_index("claim").verdict.choice_model == "cube_root"
    assert estimate(results, model="cube_root", parameter="sigma").estimate == pytest.approx(0.5, rel=0.12)


@pytest.mark.parametrize(
    ("observer", "remedy"),
    [
        ({"model": "webber"}, "weber"),
        ({"model": "weber", "values": {"k": 3}}, "takes w"),
        ({"model": "sample", "values": {"k": 0}}, "between 1 and 1000"),
    ],
)
def test_an_impossible_observer_is_refused_with_the_remedy(small, observer, remedy):
    with pytest.raises(InputError, match=remedy):
        small(tasks={"proportion": {"observer": observer}})


def test_the_observers_settings_mean_what_they_say(small):
    def chance(n_a, n_b, **observer):
        given = small(tasks={"proportion": {"observer": {"lapse": 0} | observer}}).task("proportion").observer
        return given.chances("color", [9], n_a, n_b)[0]

    assert chance(1, 0) == pytest.approx(0.858 + 0.142 / 2) and chance(0, 1) == pytest.approx(0.213 / 2)
    spread = np.sqrt(5 * 0.858 * 0.142 + 4 * 0.787 * 0.213)
    assert chance(5, 4, model="gaussian") == pytest.approx(ndtr((5 * 0.858 - 4 * 0.787) / spread))
    assert chance(1, 0, values={"beta": 0.6, "ties": 0.75}) == pytest.approx(0.9)
    assert chance(4, 3, model="weber", values={"w": 0.2}, bias=0.3) == pytest.approx(ndtr(1.3))
    assert chance(0, 9, model="sample", lapse=0.1, lapse_to_a=0.9) == pytest.approx(0.09)
    assert chance(5, 4, betas={"color": {9: [1, 1]}}) == pytest.approx(1)
