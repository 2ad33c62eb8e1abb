import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from io import FileIO
from pathlib import Path

import pytest

from dotlab.errors import InputError
from dotlab.experiments.session import recorder
from dotlab.experiments.session.records import read_record
from tests.experiments.test_loop import person
from tests.studies import run_watched
from tests.window import ROOT, rows_of


def folder_of(name="p1", study="."):
    return next(Path(study, "data/sessions").glob(f"{name}_*"))


def order_of(name="p1", study="."):
    return [
        (row["attempt"], row["trial"], row["array"], row["duration_asked_ms"], row["mask"], row["outcome"])
        for row in rows_of(folder_of(name, study) / "trials.csv")
    ]


def at_trial(number, action):
    begun = []

    def on_flip(display, layers):
        if display.flips and display.starts(layers, "stimulus"):
            begun.append(1)
            if len(begun) == number:
                action()

    return on_flip


def crash_at(config, number):
    with pytest.raises(ZeroDivisionError):
        run_watched(config, on_flip=at_trial(number, lambda: 1 / 0))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_100_kills_at_random_moments_lose_and_duplicate_no_trial_of_a_factorial_session(small):
    factors = {
        "exposure": {"brief": {"duration_ms": 50}, "long": {}},
        "mask": {"masked": {"mask_ms": 20}, "bare": {}},
    }
    config = small(
        stimuli={
            "color": {"repeats": 64, "levels": dict.fromkeys(("13", "33", "65"))},
            "orientation": {"levels": {"9": [4]}},
        },
        tasks={"proportion": {"totals": [9], "factors": factors, "blocked": ["mask"], "ready_ms": [50, 90]}},
    )
    command = [sys.executable, "-m", "tests.experiments.kills", "100"]
    report = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(ROOT)}))
    assert len(report) == 100 and all(kill["kept"] and kill["begun"] - kill["added"] in (0, 1) for kill in report)
    assert min(kill["begun"] for kill in report) > 0
    run_watched(config, resume=True)
    assert order_of() == order_of("undisturbed", "apart")


def test_a_resume_shows_the_instructions_and_keeps_the_order_and_pending_repeats(small):
    def answers(first, stop_at=None):
        def answer(n):
            if n + first == stop_at:
                raise ZeroDivisionError
            return [] if n + first in (4, 6) else [("f", 0.5)]

        return person(answer)

    config = small()
    run_watched(config, participant="whole", source="pilot", on_flip=answers(0))
    with pytest.raises(ZeroDivisionError):
        run_watched(config, source="pilot", on_flip=answers(0, stop_at=8))
    assert (len(order_of()), read_record(folder_of()).status) == (7, "stopped")
    with pytest.raises(InputError, match=r"unfinished session.*--resume"):
        run_watched(config, source="pilot")
    session, display = run_watched(config, source="pilot", on_flip=answers(7), resume=True, seed=None)
    assert order_of() == order_of("whole") and "Red and green" in display.texts[0]
    assert (session.record.status, len(session.record.runs)) == ("complete", 2)


@pytest.mark.parametrize("cut", [1, 2, 3, 40])
def test_a_torn_last_line_does_no_harm(small, cut):
    config = small()
    run_watched(config, participant="whole")
    crash_at(config, 6)
    for name in ("trials.csv", "frames.csv"):
        os.truncate(folder_of() / name, (folder_of() / name).stat().st_size - cut)
    run_watched(config, resume=True)
    assert order_of() == order_of("whole")
    assert all(len(flip) == 4 and flip["time_s"] for flip in rows_of(folder_of() / "frames.csv"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_stops_the_session_with_every_trial_saved(small, number):
    session, _ = run_watched(small(), on_flip=at_trial(5, lambda: signal.raise_signal(number)))
    assert [outcome for *_, outcome in order_of()] == ["answered"] * 4 + ["interrupted"]
    assert session.record.status == "stopped"


def test_the_trial_that_finds_the_disk_full_is_saved_in_the_reserve(small, monkeypatch):
    class FillsUp(FileIO):
        def write(self, data):
            if self.name.name == "trials.csv" and len(order_of()) == 4 and (folder_of() / ".reserve").exists():
                super().write(data[:20])
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(recorder, "FileIO", FillsUp)
    with pytest.raises(InputError, match=r"No space left.*resume"):
        run_watched(small())
    assert [row["valid"] for row in rows_of(folder_of() / "trials.csv")] == ["1"] * 5
    assert run_watched(small(), resume=True)[0].record.status == "complete"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tasks": {"proportion": {"duration_ms": 150}}}, "task.duration_ms changed"),
        ({"monitor": {"width_cm": 40}}, "monitor.width_cm changed"),
        ({"stimuli": {"color": {"seed": 99}}}, "stimuli changed"),
    ],
)
def test_a_resume_is_refused_after_the_config_or_the_set_changed(small, changes, message):
    crash_at(small(), 4)
    Path("data/stimuli").rename("data/old")
    with pytest.raises(InputError, match=message):
        run_watched(small(**changes), resume=True)
    Path("data/stimuli").rename("data/other")
    assert run_watched(small(analysis={"seed": 5}), resume=True)[0].record.status == "complete"


def test_a_resume_is_refused_after_a_row_was_removed(small):
    crash_at(small(), 6)
    lines = (folder_of() / "trials.csv").read_text().splitlines(keepends=True)
    (folder_of() / "trials.csv").write_text("".join(lines[:2] + lines[3:]))
    with pytest.raises(InputError, match="line 3: this is not the trial"):
        run_watched(small(), resume=True)


def test_a_second_process_cannot_write_a_running_session(small):
    attempts = []

    def intrude():
        command = [
            sys.executable,
            ROOT / "run.py",
            "session",
            "proportion",
            "--participant",
            "p1",
            "--robot",
            "--resume",
        ]
        attempts.append(subprocess.run(command, capture_output=True, text=True, check=False))

    run_watched(small(), on_flip=at_trial(3, intrude))
    assert attempts[0].returncode == 2 and "another process" in attempts[0].stderr


def test_a_participants_own_damaged_session_is_named_and_keeps_no_one_else_waiting(small):
    folder = run_watched(small(), trial_limit=2)[0].place.folder
    (folder / "session.json").write_text("{")
    with pytest.raises(InputError, match=r"session\.json.*damaged"):
        run_watched(small(), resume=True)
    assert run_watched(small(), participant="p2", trial_limit=2)[0].record.status == "complete"


def test_a_short_trial_run_does_not_use_up_a_condition(small):
    first = run_watched(small(), condition={}, trial_limit=2)[0].record.condition
    assert run_watched(small(), condition={}, again=True)[0].record.condition == first
    assert run_watched(small(), condition={})[0].record.condition != first


def test_a_participant_keeps_their_keys_when_the_conditions_change(small):
    keys = [
        run_watched(small(), participant=name, trial_limit=1)[0].design.trials[0].response.keys[0] for name in "xyz"
    ]
    fewer = small(tasks={"proportion": {"totals": [13]}})
    later = [
        run_watched(fewer, participant=name, condition={"attribute": "color"}, trial_limit=1)[0]
        .design.trials[0]
        .response.keys[0]
        for name in "xyz"
    ]
    assert keys == later == ["f", "j", "f"]


def test_a_session_whose_condition_is_gone_is_not_resumed(small):
    with pytest.raises(ZeroDivisionError):
        run_watched(small(), on_flip=lambda display, layers: 1 / ("stimulus" not in layers))
    with pytest.raises(InputError, match="no longer has its condition"):
        run_watched(small(tasks={"proportion": {"stimuli": {"color": None}}}), condition={}, resume=True)


@pytest.mark.parametrize("copy", ["{} copy", "a backup", "{}_old", "p1_proportion_color_9_simulated_2"])
def test_a_resume_never_continues_in_a_copy(small, copy):
    crash_at(small(), 4)
    home = folder_of()
    backup = Path(shutil.copytree(home, home.with_name(copy.format(home.name))))
    before = (backup / "trials.csv").read_bytes()
    home.rename("aside")
    with pytest.raises(InputError, match=f"is a copy of {home.name}"):
        run_watched(small(), resume=True)
    Path("aside").rename(home)
    assert run_watched(small(), resume=True)[0].place.folder == home.resolve()
    with pytest.raises(InputError, match="no unfinished"):
        run_watched(small(), resume=True)
    assert (backup / "trials.csv").read_bytes() == before


def test_texts_breaks_and_the_observer_may_change_before_a_resume(small):
    run_watched(small(), participant="whole")
    crash_at(small(), 4)
    task = {
        "break_every": 7,
        "instructions": {"color": "{a_key} {b_key}"},
        "observer": {"lapse": 0},
        "swap_keys": False,
    }
    edited = small(tasks={"proportion": task}, session={"texts": {"proceed": "Weiter"}, "max_repeats": 5})
    record = run_watched(edited, resume=True)[0].record
    assert order_of() == order_of("whole") and record.runs[1].edits["task.break_every"] == 7
