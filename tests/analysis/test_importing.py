import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from dotlab.analysis.study.importing import import_files
from dotlab.analysis.study.importing.cells import pairs
from dotlab.analysis.study.loading import load_study
from dotlab.errors import InputError
from dotlab.stimuli.elements import read_arrays
from tests.window import ROOT, rows_of

CHOICES = """\
columns: {n_a: Red dots, response: key}
constants: {task: proportion, attribute: color, total: 10}
rows: {block: [main, 2]}
responses: {left: a, right: b}
participant_from_file_name: '^(\\d+)_'
"""
NUMBER = "columns: {participant: id, response: said%s}\nconstants: {task: number}\npositions: {%s}\n"
SAID = "columns: {participant: id, n_dots: n, response: said}\nconstants: {task: number}\n"
PIXELS = "unit: px, deg_per_px: 0.5, origin: [100, 100], y_down: true"


def run_import(mapping, **files):
    for name, text in files.items():
        Path(f"{name.lstrip('_')}.csv").write_text(text)
    Path("map.yaml").write_text(mapping)
    return import_files([f"{name.lstrip('_')}.csv" for name in files if name != "places"], "map.yaml", "imported")


def test_rows_codes_constants_and_the_file_name_make_the_trials():
    text = "block,red dots,key,\nwelcome,,['space'],\nMain ,7,['left'],\n2.0,3,RIGHT,\nmain,5,None,\n"
    done = run_import(CHOICES, _007_run=text)
    assert (done.trials, done.without_response, done.other_rows) == (3, 1, 1)
    assert [
        (row["participant"], row["n_a"], row["n_b"], row["response"], row["file_line"])
        for row in rows_of("imported/trials.csv")
    ] == [("007", "7", "3", "a", "3"), ("007", "3", "7", "b", "4"), ("007", "5", "5", "", "5")]
    with pytest.raises(InputError, match="never written over"):
        run_import(CHOICES, _007_run=text)


@pytest.mark.parametrize(
    ("mapping", "files"),
    [
        (
            NUMBER % ("", f"column: xy, {PIXELS}"),
            {"t": 'id,said,xy\np,2,"[(102, 96), (100, 100)]"\np,3,"[[100,100],[102,96]]"\n'},
        ),
        (
            NUMBER % ("", f"x: x, y: y, trial: t, {PIXELS}"),
            {"t": "id,said,t,x,y\np,2,1,102,96\np,,1,100,100\np,3,2,102,96\np,3,2,100,100\n"},
        ),
        (
            NUMBER % (", array: picture", "x: x, y: y, file: places.csv, array: name, unit: deg"),
            {"t": "id,said,picture\np,2,one\np,3,one\n", "places": "name;x;y\none;1,0;2\none;0;0\n"},
        ),
    ],
    ids=["list in a cell", "row per dot", "separate file"],
)
def test_each_form_of_positions_gives_the_same_array_in_degrees(mapping, files):
    run_import(mapping, **files)
    assert {name: array.xy.tolist() for name, array in read_arrays("imported/dots.csv").items()} == {
        "a001": [[1, 2], [0, 0]]
    }
    assert [(row["array"], row["n_dots"], row["response"]) for row in rows_of("imported/trials.csv")] == [
        ("a001", "2", "2"),
        ("a001", "2", "3"),
    ]


@pytest.mark.parametrize(
    ("mapping", "text", "message"),
    [
        (CHOICES, "block,red dots,key\nmain,7,up\n", "1_a.csv, line 2: response is 'up', which is not listed"),
        (CHOICES, "block,red dots,key\nmain,17,left\n", "line 2: n_a and n_b do not add up"),
        (CHOICES, "block,reds,key\nmain,7,left\n", "no column Red dots"),
        (CHOICES, "block,red dots,key\nother,7,left\n", "no row is a trial"),
        (CHOICES.replace("n_a", "na"), "", "map.yaml: na is not a column of ours"),
        (SAID, "id,n,said\n" + "p,9,8\np,8,-1\np,7,7\n" * 3, "line 3.*So are 3 of 9 answers; `responses`"),
        (SAID.replace("n_dots", "rt_ms: t, n_dots"), "id;n;said;t\np;9;8;512\np;8;8;1.340\n", "line 3.*thousands"),
        (SAID.replace("n_dots", "duration_ms: t, n_dots"), "id,n,said,t\np,9,8,0.2\n", "call it duration_s"),
        (SAID.replace("n_dots", "rt_s: t, n_dots"), "id,n,said,t\np,9,8,1\np,8,8,2\nq,9,8,900\n", "line 4.*rt_ms"),
        (
            SAID.replace("n_dots", "rt_s: t, n_dots"),
            "id,n,said,t\n" + "".join(f"p,{n},8,1.{n}\n" * 3 for n in range(10, 15)),
            "line 2: 3 rows in a row seem to be one trial",
        ),
        (NUMBER % ("", "column: xy, unit: deg"), 'id,said,xy\np,2,"[(500, 1)]"\n', "line 2.*in pixels"),
        (NUMBER % ("", "column: xy, unit: deg"), "id,said,xy\np,2,print(1)\n", "line 2.*not a list"),
        (NUMBER % ("", "column: xy, unit: px"), "", "deg_per_px is needed"),
        (
            NUMBER % ("", "x: x, y: y, trial: t, unit: deg"),
            "id,said,t,x,y\np,2,1,0,0\np,3,1,1,1\n",
            "line 3: said changes",
        ),
    ],
)
def test_what_is_not_understood_stops_the_import_and_nothing_is_written(mapping, text, message):
    with pytest.raises(InputError, match=message):
        run_import(mapping, _1_a=text)
    assert not Path("imported").exists()


def test_aborted_files_and_partial_copies_are_named_and_the_rest_is_imported(shipped):
    text = "block,red dots,key\n" + "main,7,left\nmain,3,right\n" * 2
    files = {"_1_part": text, "_1_whole": text + "main,4,left\n", "_2_empty": "", "_3_cut": text + "main,4"}
    done = run_import(CHOICES, **files, _4_start="block,frameRate\nwelcome,60\n", _5_escape=text + "main,4,escape\n")
    assert (done.trials, done.participants, done.without_response) == (14, 3, 1)
    assert [notice.split()[:3] for notice in done.notices] == [
        ["Passed", "over:", "2_empty.csv:"],
        ["Passed", "over:", "4_start.csv:"],
        ["3_cut.csv,", "line", "6"],
        ["5_escape.csv:", "left", "out"],
        ["1_part.csv:", "left", "out"],
    ]
    assert load_study("imported", shipped.analysis).notices == done.notices


def test_an_answer_may_stand_on_a_row_of_its_own_but_one_with_no_stimulus_is_named():
    done = run_import(SAID, t="id,n,said\np,,space\np,9,8\np,,7\n")
    assert done.notices == ["t.csv: passed over an answer with no stimulus, on line 4."]
    shutil.rmtree("imported")
    run_import(NUMBER % ("", "x: x, y: y, trial: t, unit: deg"), t="id,said,t,x,y\np,,1,0,0\np,,1,1,1\np,2,1,,\n")
    assert [(row["n_dots"], row["response"]) for row in rows_of("imported/trials.csv")] == [("2", "2")]


def test_dates_and_run_numbers_in_file_names_make_no_conditions():
    text = "block,red dots,key\nmain,%d,left\n"
    run_import(CHOICES, _1_dots_2019_Jan_04_10h15=text % 7, _1_dots_2019_Feb_11_09h30=text % 6, _2_dots_2=text % 5)
    assert "condition" not in rows_of("imported/trials.csv")[0]


def test_a_total_that_does_not_add_up_is_refused():
    with pytest.raises(InputError, match="line 2: n_a and n_b do not add up"):
        run_import(CHOICES.replace("total: 10", "total: 10, n_b: 5"), _1_part="block,red dots,key\nmain,7,left\n")


def test_the_lab_can_say_in_the_mapping_or_later_that_two_files_are_one_person(shipped):
    files = {"a": "id,n,said\n3,9,8\n", "b": "id,n,said\n3.0,9.0,7.0\n", "c": "id,n,said\n003,5,4\n"}
    assert run_import(SAID, **files).participants == 3
    assert list(load_study("imported", shipped.analysis).people.index) == ["003 (3)", "3 (1)", "3 (2)"]
    assert list(load_study("imported", shipped.analysis.changed(same_person=[3])).people.index) == ["3"]
    shutil.rmtree("imported")
    assert run_import(SAID + "same_person: 3", **files).participants == 1
    assert load_study("imported", shipped.analysis).notices == []


def test_codes_entries_of_json_and_the_files_own_columns_come_through(shipped):
    answers = [("", "go on"), (9, "8"), (12, "999"), (15, "many"), (20, "1")]
    pd.DataFrame(
        {"id": "p", "n": n, "said": json.dumps({"Q0": said, "Q1": "sure"}), "Condition": "theirs", "cue": "1,5",
         "picture": "C:\\Users\\anna\\a.png", "secs": 0.25, "kind": "catch" if n == 20 else "real"}
        for n, said in answers
    ).to_csv("t.csv", sep=";", index=False)  # fmt: skip
    mapping = SAID.replace("said", "said.Q0, duration_s: secs") + "responses: {999: none, many: 30}\n"
    Path("map.yaml").write_text(mapping + "skip_rows: {kind: catch}")
    assert import_files(["*.csv"], "map.yaml", "imported").other_rows == 2
    trials = load_study("imported", shipped.analysis).trials
    assert trials.response.fillna(-1).tolist() == [8, -1, 30] and "anna" not in Path("imported/trials.csv").read_text()
    kept = trials.iloc[0][["condition", "condition_given", "cue", "picture", "duration_ms"]]
    assert kept.tolist() == ["", "theirs", 1.5, "a.png", 250]


@pytest.mark.parametrize(
    "cell",
    [
        "[[ 1.  2.]\n [-3.  4.]]",
        "array([[1., 2.], [-3., 4.]], dtype=float32)",
        "[array([1., 2.]), array([-3., 4.])]",
        "[(np.int64(1), np.float32(2.0)), (np.int64(-3), 4e0)]",
        '[{"x": 1, "y": 2, "r": 9}, {"x": -3, "y": 4, "r": 9}]',
    ],
)
def test_positions_are_read_as_any_program_prints_them(cell):
    assert pairs(cell).tolist() == [[1, 2], [-3, 4]]
    with pytest.raises(ValueError, match="not a list"):
        pairs(cell[: cell.index("-3")])


def test_without_a_mapping_the_columns_are_listed_and_a_start_is_written(dotlab):
    pd.DataFrame({"Participant": ["p"], "n_dots": [9], "response": [8]}).to_excel("t.xlsx", index=False)
    assert 'n_dots: "9"' in dotlab("import", "t.xlsx").out
    assert "Imported 1 trials" in dotlab("import", "t.xlsx", "--map", "mapping.yaml", "--out", "imported").out


@pytest.mark.parametrize(("name", "trials"), [("number-estimation", 145), ("red-blue-choice", 216)])
def test_the_mappings_in_the_docs_import_two_psychopy_files(human_data, analyse, name, trials):
    manual = (ROOT / "docs" / "importing.md").read_text(encoding="utf-8")
    Path("map.yaml").write_text(re.search(rf"```yaml\n(# {name}\.yaml\n.*?)```", manual, re.S)[1])
    assert import_files([human_data / "psychopy-exports" / f"{name}.csv"], "map.yaml", "imported").trials == trials
    assert analyse("imported").estimates.estimate.notna().any()


@pytest.mark.parametrize("cell", ["No idea", "#DIV/0!", "-27.0", "['X']"])
def test_an_impossible_answer_blocks_nothing_however_it_is_spelt(cell):
    done = run_import(SAID, a=f"id,n,said\np,5,4\np,9,{cell}\np,12,9.0\np,20,num_8\n")
    assert (done.trials, done.without_response) == (4, 1) and "line 3" in done.notices[0]
