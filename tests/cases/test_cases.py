"""Small made-up files of the kinds that labs really have, through the command line."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from dotlab.analysis.cache import Cache
from dotlab.analysis.fitting import fit_study
from dotlab.analysis.study.loading import load_study
from dotlab.errors import InputError
from dotlab.experiments.config import load_config
from dotlab.stimuli.elements import read_arrays


@pytest.fixture
def case(dotlab):
    def run(name, more="", instead=("", "")):
        shutil.copytree(Path(__file__).with_name(name), ".", dirs_exist_ok=True)
        Path("map.yaml").write_text(Path("map.yaml").read_text().replace(*instead) + more)
        files = sorted(path for path in Path().glob("*.*") if path.suffix != ".yaml")
        return dotlab("import", *files, "--map", "map.yaml", "--out", "imported")

    return run


def study(path="imported"):
    return load_study(path, load_config().analysis)


def power_laws(by):
    estimates = fit_study(study(), load_config().analysis, Cache()).estimates
    own = estimates.query("model == 'power_law' and method == 'default' and participant != '(pooled)'")
    own = own[(own.participant == "(group)") == (by != "participant")]
    own = own.assign(parameter=own.parameter.str.removeprefix("mean_"))
    return {key: rows.set_index("parameter").estimate[["beta", "cv"]].tolist() for key, rows in own.groupby(by)}


def near(*values):
    return pytest.approx(values, abs=0.011)


@pytest.mark.parametrize(
    ("name", "responses"),
    [
        ("json-response-cell", [8, 16, 21, 24, 34, 47, 41]),
        ("jspsych-json-file", [9, 13, 22, 23, 28, 43, 38]),
        ("keypad-key-names", [3, 4, 5, 6, 7, 8]),
        ("utf16-export", [9, 13, 14, 20, 21, 30, 28, 37, 44, 39]),
        ("total-row", [9, 17, 26, 14, 20]),
    ],
)
def test_the_answers_are_those_in_the_file(case, name, responses):
    assert case(name).status == 0 and study().used.response.tolist() == responses


def test_a_total_row_is_named_by_the_import_and_by_the_analysis(case):
    assert "p01_total.csv, line 7 sums up" in case("total-row").out and "line 7 sums up" in study().notices[0]


def test_numpys_spelling_of_positions_is_read(case):
    case("numpy-repr-positions")
    arrays = list(read_arrays("imported/dots.csv").values())
    assert [len(array) for array in arrays] == [2, 3, 4, 5] and arrays[0].xy.tolist() == [[0.15, -4.53], [-0.93, -5.61]]


def test_one_impossible_answer_is_left_out_and_listed(case):
    assert "line 12 (-27)" in case("one-negative-estimate").out
    assert study().trials.excluded.tolist() == [""] * 10 + ["impossible answer"]


def test_a_row_for_each_dot_is_refused_until_the_mapping_says_what_a_trial_is(case):
    done = case("row-per-dot-counted-as-trials")
    assert done.status == 2 and "name the columns that make a trial" in done.err
    assert "Imported 6 trials" in case("row-per-dot-counted-as-trials", "trial: trial\n").out


def test_milliseconds_are_not_taken_for_seconds(case):
    done = case("rt-in-milliseconds")
    assert done.status == 2 and "cannot be seconds" in done.err
    case("rt-in-milliseconds", instead=("rt_s:", "rt_ms:"))
    assert study().used.rt_s.tolist() == [0.9, 1.2, 0.8, 0.95, 1.1, 0.7, 1.3, 0.85]


def test_one_id_in_two_files_is_two_people(case):
    done = case("same-id-two-people")
    assert "Participants: 2" in done.out and "7 (1) in p07.csv and 7 (2) in p07_1.csv" in done.out
    assert power_laws("participant") == {"7 (1)": near(1.00, 0.05), "7 (2)": near(0.54, 0.05)}
    assert "kept apart" in study().notices[0] and study().people.age.tolist() == [21, 58]


def test_durations_are_fitted_apart(case):
    case("durations-pooled-unsaid")
    assert power_laws("duration_ms") == {80: near(0.57, 0.04), 1500: near(1.01, 0.04)}


def test_a_condition_can_come_from_the_file_name(case):
    case("standard-vs-probe-no-pse", 'condition_from_file_name: "_([a-z]+)$"\nsame_person: "*"\n')
    used = study().used
    assert used.groupby("condition").participant.agg(set).to_dict() == {"adapted": {"Z1"}, "plain": {"Z1"}}
    assert study().factors == {"proportion": ["condition"]} and len(used) == 176


def test_files_of_one_id_whose_names_differ_in_a_word_are_conditions_unasked(case):
    assert "taken as the conditions adapted and plain" in case("standard-vs-probe-no-pse").out
    assert study().levels == {"condition": ["adapted", "plain"]}


def test_two_spellings_of_an_id_are_refused_and_a_negative_time_is_none():
    table = pd.read_csv(Path(__file__).with_name("ids-and-rt-codes") / "trials.csv", dtype=str)
    with pytest.raises(InputError, match="is participant 7 the same as 007"):
        study(table)
    used = study(table.replace({"participant": {"7": "007"}})).used
    assert len(used) == 22 and used.rt_s.isna().sum() == 7
