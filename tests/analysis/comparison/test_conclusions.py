"""What is said of simulated observers who were written apart from the models."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis.paradigms.paradigm import Question
from dotlab.analysis.planning import plan
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate
from dotlab.models.choice import registry
from dotlab.models.choice.gaussian import CONSTANT_NOISE
from tests.analysis.conftest import estimate, table, words
from tests.benchmarks.validation_comparison import coverage, rates
from tests.rivals.comparison import OTHER_CUES, Observer, design, study

BARE = ["task", "participant", "n_a", "n_b", "response"]


@pytest.fixture
def run(analyse):
    def call(rows, **changes):
        rows.to_csv("trials.csv", index=False)
        return analyse("trials.csv", **changes)

    return call


def verdicts(results):
    return dict(zip(results.findings.claim, results.findings.verdict, strict=True))


def having(results, model, parameter=None):
    rows = results.estimates[results.estimates.model == model]
    return set(rows.participant[rows.parameter == parameter] if parameter else rows.parameter)


@pytest.mark.parametrize("cue", OTHER_CUES)
def test_those_who_follow_another_cue_are_named_and_get_no_weber_fraction(cue, run, rng):
    results = run(study(design("pairs-dewind"), [replace(OTHER_CUES[cue], noise=0.12)] * 4, rng))
    assert not having(results, "weber") and verdicts(results)["number_effect"] == "no evidence"
    assert f"followed {cue}, not number" in results.contents.chapters[0].headline
    assert "dewind_w" not in table("comparison-strategies")
    assert "w" not in [one.scores.parameter for one in results.fits.tasks["comparison"].measures]


def test_an_area_follower_a_guesser_and_swapped_keys_do_not_move_the_groups_weber_fraction(run, rng):
    odd = [OTHER_CUES["total area"], Observer(lapse=1), Observer(number=-1), Observer(bias=50, lapse=0)]
    rows = study(design("pairs-ratios"), [Observer()] * 5 + odd, rng)
    results, alone = run(rows), run(rows[rows.participant < "p005"])
    for who in ("(group)", "(pooled)"):
        own = [estimate(one, participant=who, parameter="w").estimate for one in (results, alone)]
        assert own[0] == pytest.approx(own[1], rel=1e-3)
    assert having(results, "weber", "w") == having(alone, "weber", "w")
    for said in ("p005 follow total area", "p006: the answers look like", "p007: the answers run", "p008: every"):
        assert said in words(results)
    assert verdicts(results)["number_effect"] != "no evidence"


def test_no_weight_is_given_for_cues_that_the_design_ties_together(run, rng):
    results = run(study(design("pairs-standard"), [Observer()] * 3, rng))
    assert having(results, "cues") == {"spacing", "bias", "lapse"}
    assert verdicts(results)["number_effect"] == verdicts(results)["size_effect"] == "cannot tell"
    assert "No weight is given for number: in this design number goes with Size" in words(results)


def test_a_tables_own_field_area_outranks_the_hull_and_is_named(run, rng):
    rows = study(design("pairs-dewind"), [Observer(hull=0.4)], rng)
    by_hull = run(rows)
    swapped = run(rows.assign(field_area_deg2_a=rows.hull_area_deg2_b, field_area_deg2_b=rows.hull_area_deg2_a))
    assert "convex hull" in words(by_hull) and "the table gave" in words(swapped)
    weights = [estimate(one, parameter="spacing").estimate for one in (by_hull, swapped)]
    assert weights[0] == pytest.approx(-weights[1], rel=0.01) and weights[0] > 0


@pytest.mark.parametrize("grouped", ["probe", "standard"])
def test_a_grouping_that_looks_less_numerous_is_found_on_either_array(grouped, run, rng):
    shown = design("pairs-connectedness")
    shown = shown.assign(grouped=shown.standard) if grouped == "standard" else shown
    results = run(study(shown, [Observer(noise=0.12, bias=0.4, looks={"joined-2": 0.85})] * 12, rng))
    found = results.findings[results.findings.claim == "grouping_effect"].set_index("grouping")
    assert list(found.verdict) == ["no evidence", "yes"] and "less numerous" in found.sentence["joined-2"]
    assert found.low["joined-2"] < 100 * (1 / 0.85 - 1) < found.high["joined-2"]
    pse = estimate(results, parameter="pse", grouping="joined-2")
    assert pse.low < (12 / 0.85 if grouped == "probe" else 12 * 0.85) < pse.high
    assert estimate(results, parameter="w").estimate == pytest.approx(0.12, rel=0.15)


def test_a_shift_that_the_hull_accounts_for_is_not_put_down_to_the_grouping(run, rng):
    shown = design("pairs-connectedness").copy()
    for side in "ab":
        shown.loc[(shown.grouping == "joined-2") & (shown.grouped == side), f"hull_area_deg2_{side}"] *= 0.7
    found = run(study(shown, [Observer(hull=0.5)] * 10, rng)).findings.set_index("grouping").loc["joined-2"]
    assert found.verdict == "cannot tell" and "could account" in found.sentence


@pytest.mark.parametrize("layout", ["on a", "on b", "on either side", "as a number"])
def test_a_fixed_standard_is_recognised_in_a_bare_table(layout, run, rng):
    shown = design("pairs-standard")
    shown = shown[shown.standard == layout[-1]] if layout in ("on a", "on b") else shown
    rows = study(shown, [Observer(probe_looks=1.2)] * 6, rng)[BARE]
    pse = estimate(run(rows.assign(standard=16) if layout == "as a number" else rows), parameter="pse")
    assert pse.estimate == pytest.approx(16 / 1.2, rel=0.04)


def test_conditions_of_a_bare_table_are_contrasted(run, rng):
    parts = [
        study(design("pairs-standard"), [one] * 16, rng)[BARE].assign(condition=name)
        for name, one in {"adapted": Observer(probe_looks=1.2), "plain": Observer()}.items()
    ]
    found = run(pd.concat(parts)).contrasts.set_index("parameter")
    assert list(found.index) == ["w", "pse"] and found.p_holm.pse < 0.05 < found.p_holm.w
    assert abs(found.estimate.pse) == pytest.approx(16 - 16 / 1.2, rel=0.25)


def test_a_registered_model_is_fitted_and_compared(run, rng, monkeypatch):
    monkeypatch.setitem(registry.choice_models("comparison"), CONSTANT_NOISE.name, CONSTANT_NOISE)
    rows = study(design("pairs-ratios"), [Observer()] * 8, rng)[BARE]
    rows["response"] = np.where(rows.n_a - rows.n_b + rng.normal(0, 3, len(rows)) > 0, "a", "b")
    results = run(rows)
    assert verdicts(results)["choice_model"] == CONSTANT_NOISE.name
    assert estimate(results, model=CONSTANT_NOISE.name, parameter="sigma").estimate == pytest.approx(3, rel=0.15)


ODD = {
    "one trial": lambda rows: rows[:1],
    "five trials": lambda rows: rows.sample(5, random_state=1),
    "one key": lambda rows: rows.assign(response="a"),
    "faultless": lambda rows: rows.assign(response=np.where(rows.n_a > rows.n_b, "a", "b")),
    "equal numbers": lambda rows: rows.assign(n_b=rows.n_a, standard=""),
    "some areas missing": lambda rows: rows.assign(hull_area_deg2_a=rows.hull_area_deg2_a[rows.participant > "p000"]),
    "a grouping each": lambda rows: rows.assign(grouping=rows.participant, grouped="a"),
}


@pytest.mark.parametrize("name", ["pairs-dewind", "pairs-connectedness"])
@pytest.mark.parametrize("odd", ODD)
def test_odd_data_give_sense(name, odd, run, rng):
    results = run(ODD[odd](study(design(name), [Observer()] * 3, rng)))
    assert not re.search(r"\b(nan|inf)\b", words(results)) and {"number_effect", "choice_model"} <= set(
        verdicts(results)
    )
    rows = results.estimates.dropna(subset="low")
    assert (rows.low <= rows.estimate + 1e-9).all() and (rows.estimate <= rows.high + 1e-9).all()


def test_a_standard_that_neither_array_has_is_refused(run, rng):
    with pytest.raises(InputError, match="standard is 99, which is neither"):
        run(study(design("pairs-standard"), [Observer()], rng).assign(standard=99))


def test_sessions_are_analysed_and_drawn(small, analyse):
    changes = {
        "tasks": {"comparison": {"stimuli": "pairs-connectedness"}},
        "stimuli": {"pairs-connectedness": {"repeats": 3}},
    }
    config = small(**changes)
    simulate(config, "comparison", 4, config.data("sessions"))
    results = analyse(draw=True, **changes)
    assert estimate(results, parameter="pse", grouping="joined-2").estimate == pytest.approx(13.6, abs=1)
    chapter = results.contents.chapters[0]
    assert chapter.figure and {name for one in chapter.methods for name in one.models} == set(results.estimates.model)


def test_a_plan_finds_more_with_more_people(small):
    config = small(tasks={"comparison": {"stimuli": "pairs-dewind", "observer": {"model": "cues", "spacing": 0.25}}})
    few, many = plan(config, "comparison", Question((2, 10), (100,), runs=30)).records
    assert few["spacing_effect"] < 0.4 < many["spacing_effect"] and many["size_effect"] < 0.3


def test_intervals_cover(rng):
    assert all(0.89 < share < 0.995 for share, _ in coverage(120, rng).values())


def test_quirks_of_shared_arrays_are_not_taken_for_a_cue(rng):
    made, _ = rates("pairs-dewind", Observer(quirk=0.15), 12, 25, rng, fresh=True)
    assert made.get("size_effect", 0) + made.get("spacing_effect", 0) <= 0.16 and made["number_effect"] == 1
