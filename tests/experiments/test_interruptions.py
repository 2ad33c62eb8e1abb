"""Other windows, Escape, and programs that open a running session's files."""

import ctypes
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from dotlab.errors import InputError
from dotlab.experiments.rig.display import FOCUS_LOST, Press
from dotlab.experiments.session.records import read_record
from tests.experiments.test_loop import main_rows, person
from tests.studies import Watched, run_watched
from tests.window import rows_of

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a reader shut out a writer")


def folder():
    return next(Path("data/sessions").glob("p1_*"))


def during_trial(number, action):
    trials = []

    def on_flip(display, layers):
        if "ready" in layers and display.starts(layers, "ready"):
            trials.append(None)
            if len(trials) == number:
                action()

    return on_flip


@pytest.mark.parametrize(
    ("presses", "outcome"),
    [
        ([(FOCUS_LOST, -0.2), ("f", 0.5)], "interrupted"),
        ([("f", 0.05), (FOCUS_LOST, 0.1)], "interrupted"),
        ([(FOCUS_LOST, 0.4), ("f", 0.4001)], "interrupted"),
        ([("f", 0.4), (FOCUS_LOST, 0.4)], "answered"),
    ],
)
def test_a_trial_that_another_window_broke_into_is_shown_again_after_a_pause(small, presses, outcome):
    config = small()
    on_flip = person(lambda n: presses if n == 4 else [("j", 0.5)])
    session, display = run_watched(config, source="pilot", on_flip=on_flip, trial_limit=4)
    rows = main_rows(session)
    assert rows[1]["outcome"] == outcome and config.session.texts.paused.strip() in map(str.strip, display.texts)
    assert len({row["array"] for row in rows if row["valid"] == "1"}) == 4 == len(rows) - (outcome != "answered")


def test_escape_twice_stops_a_session_whose_window_cannot_get_the_keyboard_back(small):
    display = Watched((1024, 768), 140, focused=False)
    display.pending = [Press(FOCUS_LOST, 3), Press("escape", 5), Press("escape", 7)]
    session, _ = run_watched(small(), source="pilot", display=display)
    assert session.record.status == "stopped" and "Paused" in display.texts[1] and "Stop" in display.texts[2]


@pytest.mark.parametrize("by_renaming", [True, False])
def test_a_stale_copy_saved_over_a_running_sessions_trials_costs_none(small, by_renaming):
    if by_renaming and sys.platform == "win32":
        pytest.skip("Windows does not let an open file be replaced")

    def save_over():
        path = folder() / "trials.csv"
        stale = "".join(path.read_text().splitlines(keepends=True)[:2]).replace(",", ";")
        (path.with_name("saved") if by_renaming else path).write_text(stale)
        if by_renaming:
            path.with_name("saved").replace(path)

    run_watched(small(), on_flip=during_trial(4, save_over), trial_limit=4)
    assert [row["attempt"] for row in rows_of(folder() / "trials.csv")] == list("123456")
    assert ";" in (folder() / "trials.csv.edited-1").read_text()


def open_as_excel(path, held):
    """For itself alone if it can, and otherwise read-only beside the writer. Returns whether it got it alone."""
    create = ctypes.windll.kernel32.CreateFileW
    create.restype = ctypes.c_void_p
    read, write, share_read, share_write, existing = 0x80000000, 0x40000000, 1, 2, 3
    for access, share in ((read | write, share_read), (read, share_read), (read, share_read | share_write)):
        handle = create(os.fspath(path), ctypes.c_ulong(access), share, None, existing, 0, None)
        if handle != ctypes.c_void_p(-1).value:
            held.callback(ctypes.windll.kernel32.CloseHandle, ctypes.c_void_p(handle))
            return share == share_read
    raise ctypes.WinError()


@on_windows
def test_files_opened_in_excel_during_a_session_stop_nothing(small):
    with ExitStack() as held:

        def look():
            for name in ("trials.csv", "frames.csv", "session.json"):
                open_as_excel(folder() / name, held)

        run_watched(small(), on_flip=during_trial(3, look), trial_limit=4)
    assert (len(rows_of(folder() / "trials.csv")), read_record(folder()).status) == (6, "complete")


@on_windows
@pytest.mark.parametrize("name", ["trials.csv", "session.json"])
def test_a_resume_names_the_file_that_excel_still_has(small, name):
    with pytest.raises(ZeroDivisionError):
        run_watched(small(), on_flip=during_trial(3, lambda: 1 / 0), trial_limit=4)
    with ExitStack() as held, pytest.raises(InputError, match=rf"{name} is open in another program"):
        assert open_as_excel(folder() / name, held)
        run_watched(small(), resume=True)
    assert run_watched(small(), resume=True)[0].record.status == "complete"


def test_a_reader_that_never_lets_go_of_session_json_stops_nothing(small):
    with ExitStack() as held:
        read = during_trial(1, lambda: held.enter_context((folder() / "session.json").open()))
        run_watched(small(), on_flip=read, trial_limit=2)
    assert read_record(folder()).status == "complete"
