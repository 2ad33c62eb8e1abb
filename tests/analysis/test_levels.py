from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis.cache import Cache
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.answers import read_a_or_b
from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.analysis.study.durations import intended_ms
from dotlab.analysis.study.loading import load_study
from dotlab.analysis.study.tidy import dictionary, tidy_table, with_features
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate


def trials(people=6, **columns):
    """Each further column cycles through its values, over people if its name starts with _, else over trials."""
    rows = [
        {"task": "number", "participant": f"{who:03d}", "n_dots": 8 + at, "response": 7.5 + at}
        | {name.lstrip("_"): own[(who if name[0] == "_" else at) % len(own)] for name, own in columns.items()}
        for who in range(people)
        for at in range(12)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def load(shipped):
    return lambda source, dots=None, **changes: load_study(source, shipped.analysis.changed(**changes), dots)


@pytest.mark.parametrize(
    ("columns", "compare", "levels"),
    [
        ({"visit": ["follow-up", "post", "pre"]}, [], {"visit": ["pre", "post", "follow-up"]}),
        ({"condition": ["load 10", "load 2"]}, [], {"condition": ["load 2", "load 10"]}),
        ({"condition": ["dim", "Bright", "bright ", "bright"]}, [], {"condition": ["dim", "bright"]}),
        ({"condition": ["0.50", ".5", "0.50"]}, [], {}),
        ({"_group": ["patients", "controls", None]}, ["Group"], {"group": ["controls", "patients", ""]}),
        ({"_group": [3, 1, 2]}, ["group"], {"group": [1, 2, 3]}),
        ({"cue": ["x", "y"], "duration_ms": [50, 500]}, ["cue"], {"cue": ["x", "y"]}),
        (
            {"cue": ["x", "y"], "duration_ms": [500, 50, None]},
            ["cue"],
            {"cue": ["x", "y"], "duration_ms": [50, 500, ""]},
        ),
        (
            {"session": [2, 1], "_method": ["b", "a"]},
            ["session", "method"],
            {"session_given": [1, 2], "method_given": ["b", "a"]},
        ),
        ({"duration_ms": [99.2, 501, 100.4, 498.5]}, [], {"duration_ms": [100, 500]}),
    ],
)
def test_factors_and_the_order_of_their_levels(load, columns, compare, levels):
    study = load(trials(**columns), compare=compare)
    assert study.levels == levels and study.factors == {"number": list(levels)} and len(study.used) == 72
    assert list(Path().iterdir()) == []


def test_durations_are_pooled_only_on_request_and_a_paradigm_may_keep_them_apart_itself(load):
    table = trials(duration_ms=[50, 500])
    assert load(table, pool_despite=["duration_ms"]).factors == {"number": []}
    assert load(table.assign(task="groups")).factors == {"groups": []}


@pytest.mark.parametrize("intended", [[100, 2000], [50, 100, 150], [33.3, 50, 66.7], [500]])
def test_jitter_and_dropped_frames_make_no_levels(rng, intended):
    true = rng.choice(intended, 600)
    dropped = 16.7 * (rng.random(600) < 0.02) * (true == max(intended))
    found = intended_ms(true + rng.normal(0, 0.5, 600) + dropped)
    assert len(set(found)) == len(intended) and np.abs(found - true).max() < 2


def test_durations_that_were_meant_to_differ_stay_as_they_are(rng):
    for durations in (rng.choice([200.0, 210, 220], 90), rng.uniform(100, 2000, 500)):
        assert np.array_equal(intended_ms(durations), durations)


def test_participants_csv_as_excel_saves_it_gives_groups_and_covariates(load):
    Path("data/sessions/lab").mkdir(parents=True)
    trials().to_csv("data/sessions/lab/trials.csv", index=False)
    rows = "".join(f"{who};{20 + who},5;{('Ältere', 'Jüngere')[who % 2]};Name {who}\r\n" for who in range(5))
    Path("data/participants.csv").write_bytes(f"Participant;Age;Group;Full name\r\n{rows}".encode("cp1252"))
    study = load("data/sessions", compare=["group", "age"])
    assert study.covariates == ["age"] and study.levels == {"group": ["Ältere", "Jüngere", ""]}
    assert study.people.age.dropna().to_dict() == {f"00{who}": 20.5 + who for who in range(5)}
    assert "full_name" not in study.trials and "group is not known for 005" in study.notices[0]


@pytest.mark.parametrize(
    ("columns", "name", "message"),
    [
        ({"_age": [20, 30]}, "agee", "compare names agee.*Did you mean age"),
        ({"_age": [20, 21, 22, 23, 24, "25 years"]}, "age", "'25 years' for 005"),
        ({}, "response", "compare names response"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(load, columns, name, message):
    with pytest.raises(InputError, match=message):
        load(trials(**columns), compare=[name])


def test_a_sessions_factors_keep_the_order_of_the_config_and_imply_their_durations(small):
    levels = {"slow": {"durations_ms": [500]}, "007": {"durations_ms": [50]}}
    config = small(tasks={"number": {"factors": {"pace": levels}}})
    simulate(config, "number", 1, "sessions")
    assert load_study("sessions", config.analysis).levels == {"pace": ["slow", "7"]}


def test_a_paradigms_exclusions_see_one_person_at_one_level(load, monkeypatch):
    def exclude(own, rules):
        seen.append((set(own.participant), set(own.condition), len(own)))
        return ["first", *[""] * (len(own) - 1)]

    seen, number = [], paradigms()["number"]
    monkeypatch.setitem(paradigms(), "number", replace(number, reading=replace(number.reading, exclude=exclude)))
    study = load(trials(2, condition=["x", "y"]))
    assert seen == [({who}, {level}, 6) for level in "xy" for who in ("000", "001")]
    assert study.trials.line[study.trials.excluded == "first"].tolist() == [0, 1, 12, 13]


def test_the_labs_own_columns_reach_the_tidy_table_beside_ours(load, shipped):
    table = pd.DataFrame({"task": "number", "participant": "p", "n_dots": 3, "response": [2, 3], "array": "a"})
    table = table.assign(hull_area_deg2=99, Confidence=[1, None], line="x", excluded=0, code=["007", "12"])
    dots = pd.DataFrame({"array": "a", "x_deg": [0, 4, 0], "y_deg": [0, 0, 3]})
    tidy = tidy_table(with_features(load(table, dots), shipped.analysis, Cache()))
    names = ["hull_area_deg2", "hull_area_deg2_given", "confidence", "line_given", "excluded_given", "code"]
    assert tidy.iloc[0][names].tolist() == [6, 99, 1, "x", 0, "007"]
    assert "lab's own column hull_area_deg2" in dictionary(names)[1]["meaning"]


def test_a_new_paradigm_may_have_two_arrays_or_answers_that_are_words(load, shipped, monkeypatch):
    def two(table, record):
        return {"n_dots": table.numbers("n_a"), "n_a": table.numbers("n_a"), "chose_a": read_a_or_b(table)}

    def three(table, record):
        keys = {"left": "left", "up": "up", "right": "right", "": None}
        return {"n_dots": table.numbers("n_a"), "response": table.codes("response", keys, optional=True)}

    readings = {
        "two": Reading({"n_a": ""}, two, lambda t: t.n_a, "chose_a", features=("hull_area_deg2",), sides=("_a", "_b")),
        "three": Reading({"n_a": ""}, three, lambda t: t.n_dots),
    }
    for name, reading in readings.items():
        monkeypatch.setitem(paradigms(), name, replace(paradigms()["number"], name=name, reading=reading))
    dots = pd.DataFrame({"array": [*"sssttt"], "x_deg": [0, 4, 0, 0, 2, 0], "y_deg": [0, 0, 3] * 2})
    table = pd.DataFrame({"task": ["two", "three", "three"], "response": ["a", "UP", None], "n_a": 3, "participant": 1})
    tidy = with_features(load(table.assign(array_a="s", array_b="t"), dots), shipped.analysis, Cache())
    assert tidy.iloc[0][["hull_area_deg2_a", "hull_area_deg2_b", "chose_a"]].tolist() == [6, 3, 1]
    assert tidy.response[1:].tolist() == ["up"]
    assert with_features(load(table.assign(hull_area_deg2_b=5)), shipped.analysis, Cache()).hull_area_deg2_b[0] == 5


def test_a_session_of_a_task_with_no_paradigm_is_tabled_and_named(small, analyse):
    folder = simulate(small(), "number", 2, "data/sessions")[0]
    record = (folder / "session.json").read_text(encoding="utf-8")
    record = record.replace('"paradigm": "number"', '"paradigm": "x"').replace('"task": "number"', '"task": "own"')
    (folder / "session.json").write_text(record, encoding="utf-8")
    (folder / "trials.csv").write_text((folder / "trials.csv").read_text().replace("number,", "own,"))
    fits = analyse().fits
    assert list(fits.tasks) == ["number"] and "no analysis for the task own" in fits.study.notices[0]
    assert fits.trials.response_given[fits.trials.task == "own"].notna().sum() == 24
