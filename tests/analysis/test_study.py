import hashlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from dotlab.analysis import analyze as analyze_module
from dotlab.analysis.study.loading import load_study
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate
from tests.analysis.conftest import estimate, table, words
from tests.studies import run_watched

SESSIONS = Path("data/sessions")


def relabel(folder, **changes):
    """Stands in for sessions that only a person at a real rig could make."""
    record = json.loads((folder / "session.json").read_text())
    (folder / "session.json").write_text(json.dumps(record | changes))


def load(config, *paths):
    return load_study(paths or SESSIONS, config.analysis)


def test_practice_pilots_simulations_and_copies_stay_out_of_real_results(small, analyse):
    real, pilot, _ = simulate(small(), "number", 3, SESSIONS)
    relabel(real, source="real")
    relabel(pilot, source="pilot")
    shutil.copytree(real, SESSIONS / "backup" / real.name)
    (SESSIONS / "loose").mkdir()
    shutil.copy(real / "trials.csv", SESSIONS / "loose")
    results = analyse()
    assert results.source == "real" and set(results.estimates.participant) == {"(pooled)", "sim01"}
    assert len(table("all-trials")) == 24
    reasons = table("excluded-trials").excluded.str.replace("of sim.*", "", regex=True)
    assert reasons.value_counts().to_dict() == {
        "copy ": 52, "pilot data beside real data": 24, "simulated data beside real data": 24, "practice": 6
    }  # fmt: skip


def test_sessions_with_other_settings_are_other_conditions_unless_pooled_on_purpose(small, analyse):
    simulate(small(), "number", 1, SESSIONS)
    simulate(small(tasks={"number": {"durations_ms": [100], "break_every": 5}}), "number", 1, SESSIONS)
    assert set(analyse().estimates.condition) == {"simulated, durations_ms=100", "simulated, durations_ms=320"}
    assert set(analyse(analysis={"pool_despite": ["durations_ms"]}).estimates.condition) == {"simulated"}


def test_calibrated_and_uncalibrated_luminances_are_not_pooled(small):
    readings = {"level": [0, 64, 128, 255]} | {gun: [0, 4, 20, 90] for gun in ("red", "green", "blue")}
    for config in (small(), small(monitor={"photometer": readings})):
        simulate(config, "proportion", 1, SESSIONS, condition={"attribute": "color", "total": 9})
        simulate(config, "groups", 1, SESSIONS)
    conditions = load(small(), SESSIONS).used.groupby("task").condition.agg(set)
    assert conditions.to_dict() == {"groups": {""}, "proportion": {"calibrated=false", "calibrated=true"}}


def test_a_task_of_the_labs_own_is_analysed_as_what_it_asks_for(small, analyse):
    config = small(tasks={"brief": {"like": "groups", "durations_ms": [50]}, "taught": {"like": "number-feedback"}})
    for task in ("brief", "taught", "number"):
        simulate(config, task, 2, SESSIONS)
    results = analyse()
    window = estimate(results, task="brief", model="window", parameter="window_deg")
    assert window.estimate == pytest.approx(4, abs=0.5) and window.low < 4 < window.high
    analysed_as = {task: fits.paradigm.name for task, fits in results.fits.tasks.items()}
    assert analysed_as == {"brief": "groups", "taught": "number-feedback", "number": "number"}


def test_arrays_that_share_a_name_across_sets_are_not_confused(small, analyse):
    simulate(small(), "number", 1, SESSIONS)
    shutil.rmtree("data/stimuli")
    simulate(small(stimuli={"dots": {"seed": 77}}), "number", 1, SESSIONS)
    assert analyse().estimates.condition.nunique() == 2
    analyse(analysis={"pool_despite": ["stimuli"]})
    trials = table("all-trials")
    assert (trials.array.nunique(), trials.array_key.nunique(), trials.hull_area_deg2.nunique()) == (24, 48, 48)


def test_a_bare_file_and_its_spreadsheet_copy_count_once(small):
    Path("a.csv").write_text("task,participant,n_dots,response\nnumber,001,10,9\nnumber,002,10,8\n")
    pd.read_csv("a.csv").to_excel("b.xlsx", index=False)
    assert list(load(small(), "a.csv", "b.xlsx").used.participant) == ["001", "002"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_study_over_the_limit_of_rows_is_refused(small, monkeypatch, name):
    monkeypatch.setattr("dotlab.analysis.study.reading.MAX_ROWS", 500)
    trials = pd.DataFrame({"task": "number", "participant": "p", "n_dots": 9, "response": [8] * 501})
    (trials.to_csv if name.endswith("csv") else trials.to_excel)(name, index=False)
    with pytest.raises(InputError, match="over the limit of 500 rows"):
        load(small(), name)


def test_phases_and_impossible_counts_of_groups_are_not_passed_over(small):
    rows = "task,participant,n_dots,response,phase\ngroups,p,9,3,Practise\ngroups,p,9,4363,test\ngroups,p,9,4,"
    Path("a.csv").write_text(rows)
    assert list(load(small(), "a.csv").trials.excluded) == ["practice", "with far more groups than dots", ""]
    Path("a.csv").write_text(rows + "warm-up")
    with pytest.raises(InputError, match=r"line 4.*neither practice nor main"):
        load(small(), "a.csv")


def test_an_unfinished_session_is_used_and_damaged_ones_are_named_while_the_rest_go_on(small, dotlab):
    unfinished, bad_cell, bad_record, short, no_dots, _ = simulate(small(), "number", 6, SESSIONS)
    text = (unfinished / "trials.csv").read_text()
    (unfinished / "trials.csv").write_text(text[: len(text) // 2])
    relabel(unfinished, status="running")
    (bad_cell / "trials.csv").write_text(
        (bad_cell / "trials.csv")
        .read_text()
        .replace(",main,a005,8,", ",main,a005,9,")
        .replace(",main,a001,8,", ",main,a001,x,")
    )
    (bad_record / "session.json").write_text("{")
    (short / "trials.csv").write_text("".join((short / "trials.csv").read_text().splitlines(keepends=True)[:9]))
    (no_dots / "dots.csv").unlink()
    before = {path: hashlib.sha256(path.read_bytes()).digest() for path in SESSIONS.rglob("*.*")}
    done = dotlab("analyze", "--out", "out")
    assert done.status == 1 and set(table("all-trials").participant) == {"sim01", "sim06"}
    assert f"Unfinished, and used as far as they go: {unfinished.name}" in done.out
    for cause in (
        "n_dots is 'x'",
        "session.json, line 1",
        "only 6 of the session's 24",
        "dots.csv: there is no such file",
    ):
        assert cause in done.err
    assert "These files are damaged" in Path("out/report.html").read_text(encoding="utf-8")
    assert before == {path: hashlib.sha256(path.read_bytes()).digest() for path in SESSIONS.rglob("*.*")}


def test_a_session_that_lost_its_array_column_cannot_cost_the_others_their_positions(small):
    path = simulate(small(), "number", 2, SESSIONS)[0] / "trials.csv"
    pd.read_csv(path).drop(columns="array").to_csv(path, index=False)
    study = load(small(), SESSIONS)
    assert "no column array" in study.damaged[0] and set(study.used.array_key) <= set(study.arrays)


def test_each_exclusion_rule_is_applied_and_listed(small, analyse):
    folders = simulate(small(), "number", 3, SESSIONS) + simulate(small(), "number", 1, SESSIONS, trial_limit=4)
    rules = {"participants": ["SIM01", "nobody"], "sessions": [folders[1].name], "min_trials": 5}
    results = analyse(analysis={"exclude": rules})
    assert table("exclusions").set_index("participant").reason.to_dict() == {
        "sim01": "participant excluded in the config",
        "sim02": "session excluded in the config",
        "sim04": "fewer than 5 usable trials",
    }
    assert "excludes the participant nobody" in words(results)
    with pytest.raises(InputError, match=r"No trial is left.*faster than 5 s"):
        analyse(analysis={"exclude": {"min_rt_s": 5}})


def test_badly_timed_trials_are_left_out_and_counted(small, analyse):
    onsets = []

    def stall(display, layers):
        onsets.extend([1] * (bool(display.flips) and display.starts(layers, "stimulus")))
        display.work(0.02 * (len(onsets) in (5, 9) and "stimulus" in layers))

    run_watched(small(), on_flip=stall)
    analyse()
    session = table("sessions").iloc[0]
    assert (session.used, session.badly_timed, len(table("all-trials"))) == (40, 2, 40)


def test_a_session_whose_psychopy_had_another_package_name_is_analysed(small, analyse, monkeypatch):
    monkeypatch.setattr("dotlab.experiments.session.running.software_versions", lambda: {"dotlab": "0.2.0"})
    run_watched(small())
    assert "PsychoPy of unrecorded version" in analyse().report.read_text(encoding="utf-8")


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_session_that_went_through_a_spreadsheet_gives_the_same_numbers(small, analyse, separator):
    folder = run_watched(small(), "groups", participant="007")[0].place.folder
    clean = analyse().estimates
    for name in ("trials.csv", "dots.csv"):
        saved = pd.read_csv(folder / name).assign(**{"": ""})
        saved.to_csv(
            folder / name,
            sep=separator,
            decimal="," if separator == ";" else ".",
            index=False,
            encoding="utf-8-sig",
            lineterminator="\r\n",
        )
    pd.testing.assert_frame_equal(analyse().estimates, clean)
    assert "007" in set(clean.participant)


def test_the_same_input_gives_the_same_files_and_a_new_participant_changes_no_one_elses(small, analyse):
    for task in ("groups", "number"):
        simulate(small(), task, 3, SESSIONS)
    simulate(small(), "proportion", 2, SESSIONS, condition={"attribute": "color", "total": 9})
    first, files = analyse(), Path("out/estimates.csv").read_bytes()
    assert analyse().computed == 0 and Path("out/estimates.csv").read_bytes() == files
    shutil.rmtree("out")
    assert analyse().computed == first.computed and Path("out/estimates.csv").read_bytes() == files
    simulate(small(), "proportion", 1, SESSIONS, condition={"attribute": "color", "total": 9})
    after = analyse()
    # Three fits each of the newcomer and the pool, one comparison, four figures, the task as a whole and the contrasts.
    assert after.computed <= 13
    own = [
        rows[rows.participant.isin(["sim01", "sim02"])].reset_index(drop=True)
        for rows in (first.estimates, after.estimates)
    ]
    pd.testing.assert_frame_equal(*own)
    simulate(small(), "proportion", 1, SESSIONS, condition={"attribute": "color", "total": 9})
    assert analyse().computed <= after.computed  # so no one who was there before is fitted again


def test_an_interrupted_run_leaves_the_last_results_and_other_files_are_never_touched(small, analyse, monkeypatch):
    simulate(small(), "number", 1, SESSIONS)
    analyse()
    Path("out/figures/mine.png").write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").rglob("[!.]*.*")}
    simulate(small(), "number", 1, SESSIONS)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(analyze_module, "write_page", lambda *_: 1 / 0)
        analyse()
    assert before == {path: path.read_bytes() for path in Path("out").rglob("[!.]*.*")}
    assert estimate(analyse(), participant="sim02", parameter="cv").estimate > 0
    assert Path("out/figures/mine.png").read_text() == "mine"
    shutil.rmtree("out/.dotlab")
    with pytest.raises(InputError, match="was not written by dotlab"):
        analyse()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("number,p,a,2,5\nnumbr,p,a,2,5", "line 3: task is 'numbr'"),
        ("number,p,a,2,5\nnumber,P,a,2,5", "line 3: is participant P the same as p"),
        ("number,p,a,3,5", "line 2: array a has 3 dots here but 2 in dots.csv"),
        ("number,p,b,2,5", "line 2: array is 'b', which is not in dots.csv"),
        ("number,p,a,2,5\nnumber,p,,2,5", "line 3: array is empty"),
        ("number,p,a,2.5,5", "line 2.*not a whole number"),
        ("number,(pooled),a,2,5", "line 2.*kept for the results"),
        ("proportion,p,a,2,a", "no column n_a"),
    ],
)
def test_a_wrong_row_is_named(small, rows, message):
    Path("trials.csv").write_text(f"task,participant,array,n_dots,response\n{rows}\n")
    Path("dots.csv").write_text("array,x_deg,y_deg\na,0,0\na,1,1\n")
    with pytest.raises(InputError, match=f"trials.csv.*{message}"):
        load(small(), "trials.csv")
