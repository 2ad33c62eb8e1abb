import numpy as np
import pytest

from dotlab.analysis.paradigms.groups import planning
from dotlab.analysis.paradigms.paradigm import Question
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate
from tests.analysis.conftest import estimate

ARRAYS = {"dots": {"arrays": 90, "numbers": [10, 20]}}


def planned(small, observer, **changes):
    config = small(stimuli=ARRAYS, tasks={"groups": {"observer": observer}}, **changes)
    return planning.plan(config, "groups", Question([6], [90], runs=10), {}).records[0]


@pytest.mark.parametrize("model", ["window", "single_linkage", "code_fitted"])
def test_a_plan_names_the_observers_own_rule(small, model):
    record = planned(small, {"model": model, "window_deg": 3, "threshold": 0.8, "noise": 0.05})
    assert record["positions_matter"] >= 0.9 and record["grouping_model"] >= 0.8
    assert record["wrong_grouping_model"] == 0
    assert ("window_error_deg" in record) == (model == "window")


def test_a_plan_tells_a_change_of_window_from_a_change_of_gain(small):
    assert planned(small, {"noise": 0.08, "gain_by_duration_ms": {50: 0.7}})["window_changes_with_duration"] <= 0.2
    assert planned(small, {"noise": 0.08, "window_by_duration_ms": {50: 2.8}})["window_changes_with_duration"] >= 0.9


def test_a_plan_finds_nothing_in_an_observer_who_ignores_positions(small):
    record = planned(small, {"model": "count_only", "gain": 2})
    assert record["positions_matter"] <= 0.2 and record["wrong_grouping_model"] == 0


def test_a_plan_holds_out_as_many_folds_as_the_config_says(small, monkeypatch):
    folds, weigh = set(), planning.weigh
    monkeypatch.setattr(planning, "weigh", lambda *given: folds.add(given[3].max() + 1) or weigh(*given))
    planned(small, {}, analysis={"folds": 3})
    assert folds == {3}


def test_simulated_sessions_give_back_the_observers_rule_gain_and_spread(small, analyse):
    observer = {"model": "average_linkage", "window_deg": 3, "noise": 0.02, "participant_sd": 0.2}
    changes = {"stimuli": ARRAYS, "tasks": {"groups": {"observer": observer | {"gain": 0.8}}}}
    config = small(**changes)
    simulate(config, "groups", 5, config.data("sessions"))
    results = analyse(**changes)
    assert results.findings.verdict[1] == "average_linkage"
    assert estimate(results, model="average_linkage", parameter="gain").estimate == pytest.approx(0.8, rel=0.02)
    own = results.estimates.query("model == 'average_linkage' and parameter == 'distance_deg'")
    assert 0.05 < np.log(own.estimate[own.participant.str.startswith("sim")]).std() < 0.4


def test_an_unknown_model_is_refused_with_a_suggestion(small):
    with pytest.raises(InputError, match="single_linkage"):
        small(tasks={"groups": {"observer": {"model": "single linkage"}}})
