from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from dotlab.analysis.paradigms.number.fits import measures
from dotlab.analysis.paradigms.number.paper.describing import slope_sentence
from dotlab.experiments.session.simulate import simulate
from dotlab.models.statistics.intervals import Interval
from tests.analysis.conftest import estimate, table, words
from tests.rivals import number as rivals

CASES = Path(__file__).with_name("cases")


@pytest.fixture
def case(dotlab, analyse):
    def call(name):
        assert (
            dotlab("import", CASES / name / "data.csv", "--map", CASES / name / "map.yaml", "--out", "in").status == 0
        )
        return analyse("in")

    return call


def finding(results, claim="clustering_effect"):
    return results.fits.findings.query("claim == @claim").iloc[-1]


def bare_table(rows):
    Path("trials.csv").write_text("\n".join(["task,participant,n_dots,response", *(f"number,{row}" for row in rows)]))
    return "trials.csv"


def test_exactly_right_answers_are_no_slips(case):
    results = case("slip-drops-exact-answers")
    assert len(results.fits.trials) == 50
    for method in ("default", "paper"):
        found = [estimate(results, method=method, parameter=name).estimate for name in ("alpha", "beta", "cv")]
        assert found == pytest.approx([1.06, 0.98, 0.11], abs=0.01)


def test_each_duration_has_its_own_law(case):
    results = case("durations-pooled-unsaid")
    for duration_ms, beta in ((80, 0.57), (1500, 1.01)):
        found = [
            estimate(results, participant="(group)", condition=f"{duration_ms} ms", parameter=name).estimate
            for name in ("mean_beta", "mean_cv")
        ]
        assert found == pytest.approx([beta, 0.04], abs=0.01)


def test_when_few_arrays_share_a_number_all_are_used_and_the_counts_are_stated(case):
    sentence = finding(case("clustering-n-overstated")).sentence
    assert "64 trials from 8 participants, through a smooth curve" in sentence
    assert "only 16 of 64 trials, from 2 participants, share a number" in sentence


def test_another_labs_estimates_are_not_said_to_depend_on_clustering(human_data, analyse):
    results = analyse(human_data / "number")
    assert estimate(results, parameter="unadjusted_effect").estimate == pytest.approx(-0.01, abs=0.01)
    assert estimate(results, parameter="unadjusted_standard_error").estimate == pytest.approx(0.03, abs=0.005)
    assert finding(results).verdict != "yes" and 4363 in set(table("excluded-trials").response)


def test_the_exponent_is_not_bent_by_people_who_saw_other_numbers(analyse, rng):
    people = enumerate([(5, 1.2), (30, 0.6)] * 3)
    rows = [f"p{one},{n},{gain * n * rng.normal(1, 0.05)}" for one, (low, gain) in people for n in range(low, 3 * low)]
    results = analyse(bare_table(rows))
    mean = estimate(results, participant="(group)", parameter="mean_beta")
    assert mean.low < 1 < mean.high and f"to the power {mean.estimate:.2f}" in words(results)
    assert estimate(results, participant="p1", parameter="underestimation").estimate == pytest.approx(0.4, abs=0.02)
    assert finding(results).verdict == "cannot tell" and "positions are not known" in finding(results).sentence


def test_a_bare_tables_line_is_found_from_its_answers(analyse, rng):
    rows = [f"p{one},{n},{np.clip(1.15 * n * rng.normal(1, 0.25), 1, 40)}" for one in range(60) for n in range(5, 36)]
    results = analyse(bare_table(rows))
    assert estimate(results, parameter="beta").estimate == pytest.approx(1, abs=0.025)
    assert estimate(results, parameter="beta", method="paper").estimate < 0.96 and "pile up at 40," in words(results)
    trials = pd.read_csv("trials.csv")
    pooled = table("number-fits").iloc[0]
    assert pooled.at_ends == (trials.response == 40).sum()
    assert pooled.percent_correct == pytest.approx(100 * (trials.response.round() == trials.n_dots).mean())


def test_the_reports_slopes_are_those_of_statsmodels(small, analyse):
    changes = {"stimuli": {"dots": {"arrays": 72}}, "tasks": {"number": {"observer": {"cv": 0.05, "effect": -0.3}}}}
    simulate(small(**changes), "number", 3, "data/sessions")
    results = analyse(draw=True, **changes)
    data = results.fits.tasks["number"].cells[0].data
    cues = {"hull": rivals.hull, "near": rivals.nearest} | {f"o{r * 10:g}": rivals.occupancy(r) for r in (1, 1.5, 2)}
    own = pd.DataFrame({name: [cue(array.xy) for array in data.arrays] for name, cue in cues.items()})
    trials = pd.concat([data.trials.reset_index(drop=True), own.iloc[data.array].reset_index(drop=True)], axis=1)

    def slope(*columns):
        terms = " + ".join(f"np.log({column})" for column in columns)
        return (
            smf.ols(f"np.log(response) ~ {terms} + C(participant):C(n_dots)", trials)
            .fit()
            .params[f"np.log({columns[0]})"]
        )

    others = [*cues, "alpha_area_deg2", "rms_radius_deg"]
    for parameter, expected, tolerance in (
        ("unadjusted_effect", slope("clustering_index"), 1e-6),
        ("hull_area_unadjusted_effect", slope("hull"), 1e-6),
        ("occupancy_1.5_unadjusted_effect", slope("o15"), 0.01),
        ("effect", slope("clustering_index", *others), 0.01),
        ("hull_area_effect", slope("hull", "clustering_index", *others[1:]), 0.01),
    ):
        assert estimate(results, parameter=parameter).estimate == pytest.approx(expected, abs=tolerance)
    assert finding(results).verdict == "yes" and "looked less numerous" in finding(results).sentence
    for one in measures(data):
        full = estimate(results, participant=one.participant, model=one.model, parameter=one.parameter)
        assert one.value.estimate == pytest.approx(full.estimate)


@pytest.mark.parametrize("answers", [[7] * 24, [0] * 24, [1, 40] * 12, [9]])
def test_senseless_answers_give_sense(answers, small, analyse):
    path = simulate(small(), "number", 1, "data/sessions", trial_limit=len(answers))[0]
    trials = pd.read_csv(path / "trials.csv").tail(len(answers))[["array", "n_dots"]]
    Path("bare").mkdir()
    trials.assign(task="number", participant="p", response=answers).to_csv("bare/trials.csv", index=False)
    Path("bare/dots.csv").write_bytes((path / "dots.csv").read_bytes())
    results = analyse("bare", draw=len(answers) == 1)
    assert finding(results).verdict != "yes" and "nan" not in words(results).replace("inan", "")
    assert "Estimates grew" not in words(results)


def test_the_papers_r_is_dismissed_only_when_blind_observers_give_it():
    blind = Interval(-0.85, -0.95, -0.7)
    assert "R alone does not show" in slope_sentence(-0.9, blind, -0.86)
    outside = slope_sentence(-0.99, blind, None)
    assert "R alone" not in outside and "outside" in outside and "published" not in outside


def test_feedback_is_tested_within_those_who_did_both(small, analyse):
    for task in ("number", "number-feedback"):
        simulate(small(), task, 4, "data/sessions")
    results = analyse()
    feedback = finding(results, "feedback_effect")
    assert "within the 4 participants" in feedback.sentence and feedback.claims_tested == 2
    without, taught = (
        estimate(results, task=task, parameter="effect").estimate for task in ("number", "number-feedback")
    )
    assert feedback.estimate == pytest.approx(taught - without)
    slopes = results.fits.trials.groupby(["task", "participant"]).apply(
        lambda x: np.polyfit(x.n_dots, x.response, 1)[0]
    )
    paired = stats.ttest_rel(slopes["number-feedback"], slopes["number"])
    found = estimate(results, participant="(group)", parameter="slope_difference")
    assert (found.low, found.high) == pytest.approx(paired.confidence_interval())
    for task in results.fits.tasks.values():
        named = {model for method in task.paradigm.describe(task.cells[0]).methods for model in method.models}
        assert named == set(results.estimates.query("task == @task.task").model)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"stimuli": {"dots-feedback": {"spread": 0.9}}}, "different recipes, which differ in spread"),
        ({"tasks": {"number-feedback": {"durations_ms": [100]}}}, "different durations"),
    ],
)
def test_feedback_is_not_tested_when_something_else_differs(changes, reason, small, analyse):
    for task in ("number", "number-feedback"):
        simulate(small(**changes), task, 2, "data/sessions")
    results = analyse(**changes)
    feedback = finding(results, "feedback_effect")
    assert feedback.verdict == "cannot tell" and reason in feedback.sentence
    assert "feedback" not in set(results.estimates.model)


def test_each_level_of_a_factor_has_its_own_line_and_its_own_recipe(small, analyse):
    levels = {"usual": {}, "other": {"line": [1, 11], "stimuli": "few"}}
    changes = {
        "stimuli": {"few": {"like": "dots", "numbers": [8, 11]}},
        "tasks": {task: {"factors": {"kind": levels}} for task in ("number", "number-feedback")},
    }
    for task in ("number", "number-feedback"):
        simulate(small(**changes), task, 2, "data/sessions")
    cells = analyse(**changes).fits.tasks["number-feedback"].cells
    assert {cell.data.levels["kind"]: cell.fit.line.highest for cell in cells} == {"usual": 40, "other": 11}
    assert all(cell.fit.feedback.within for cell in cells)
