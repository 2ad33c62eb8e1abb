"""Each recipe of the manual, at its own size, gives the answer that its observers were given."""

import json
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

import dotlab as package
from tests.studies import QUICK, merged
from tests.test_docs import commands, examples, text_of

RECIPES = dict(zip(("factors", "patients", "visits", "tasks"), text_of("recipes.md").split("\n## ")[1:], strict=True))


def write_config(recipe, **changes):
    (_, _, config), (_, _, shell) = examples(RECIPES[recipe])
    Path("config.yaml").write_text(json.dumps(merged(YAML(typ="safe").load(config), changes)))
    return commands(shell)


@pytest.fixture
def follow(dotlab):
    def run(recipe):
        printed = {}
        for arguments in write_config(recipe, analysis=QUICK["analysis"]):
            done = printed[arguments[0]] = dotlab(*arguments)
            assert done.status == 0, done.err
        return pd.read_csv("data/results/contrasts.csv").set_index(["parameter", "factor"]), printed

    return run


def check(row, contrast, design, truth):
    assert (row.contrast, row.design) == (contrast, design) and row.p_holm < 0.05
    assert row.estimate == pytest.approx(truth, rel=0.25)


def test_duration_changes_the_exponent_and_dot_size_does_not_as_planned(follow):
    found, _ = follow("factors")
    check(found.loc["beta", "exposure"], "long - brief", "within", 0.15)
    assert (found.drop(index="exposure", level="factor").p_holm > 0.05).all()
    power = pd.read_csv("data/plans/number/plan.csv").query("parameter == 'beta'").groupby("factor").power.mean()
    assert power["exposure"] > 0.9 and power["size"] < 0.1


def test_patients_vary_more_beyond_their_age(follow):
    found, printed = follow("patients")
    check(found.loc["cv", "group"], "patient - control", "between", 0.06)
    check(found.loc["cv", "age"], "per unit of age", "slope", 0.002)
    assert found.loc["cv", "group"].adjusted_for == "age" and (found.loc["beta"].p_holm > 0.05).all()
    assert "is higher for patient than for control" in printed["analyze"].out
    ages = pd.read_csv("data/participants.csv").age
    assert f"Age: mean {ages.mean():.1f}, SD {ages.std():.1f}" in Path("data/results/report.html").read_text("utf-8")


def test_the_exponent_rises_from_pre_to_post(follow):
    check(follow("visits")[0].loc["beta", "visit"], "post - pre", "within", 0.08)


def test_people_with_a_wider_window_underestimate_more(follow):
    assert "with a higher window in groups have a higher underestimation" in follow("tasks")[1]["analyze"].out
    estimates, own = pd.read_csv("data/results/estimates.csv"), pd.read_csv("data/results/tables/number-own-values.csv")
    fitted = estimates.query("task == 'groups' and model == 'window' and method == 'default'")
    windows = fitted[fitted.parameter == "window_deg"].set_index("participant").estimate
    under = own[own.measure.str.startswith("Under")].set_index("participant").value
    first = pd.read_csv("data/results/tables/relations.csv").iloc[0]
    assert first.r == pytest.approx(windows.corr(under), abs=0.01) and first.r > 0.7 and 0.8 < first.ceiling <= 1


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipes_protocol_runs_in_a_window_and_is_analysed(screen, recipe):
    # A size and a rate that software rendering holds while other tests run.
    write_config(recipe, **QUICK, monitor={"resolution_px": [640, 480], "refresh_hz": 25})
    config = package.load_config()
    steps = [(visit, task) for visit, tasks in config.protocol.by_visit.items() for task in tasks]
    for _ in steps:
        done = screen.run(
            "session", "--participant", "r", "--pilot", "--robot", "--trials", 2, "--set", "group=patient"
        )
        assert done.returncode == 0, done.stderr
    trials = package.load_study("data/sessions").trials
    assert trials.session.nunique() == len(steps) and set(trials.task) == {task for _, task in steps}
    assert set(trials.group) == {"patient"} and {*config.task("number").factors} <= set(trials)
