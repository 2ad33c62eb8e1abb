"""The check and real sessions, unmodified, against a swap that waits for a clock."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest

from dotlab.experiments.rig.requirements import keys_of
from dotlab.experiments.session.design import design
from dotlab.experiments.session.records import read_record
from tests.conftest import require
from tests.rig.pseudo_terminal import amplifier
from tests.window import is_message, rows_of, until, virtual_screen

pytestmark = pytest.mark.window

# A rate and a size that software rendering holds on a busy machine. Every duration is near whole frames.
HZ = 25
RIG = {"resolution_px": [640, 480], "refresh_hz": HZ}
TASKS = {"groups": {"durations_ms": [120, 240], "ready_ms": 200}, "proportion": {"ready_ms": 200}}
X_NAMES = {"left": "Left", "right": "Right", "return": "Return"}


@pytest.fixture
def monitor(tmp_path):
    for program in ("Xvfb", "xdotool", "gcc"):
        require(program)
    with virtual_screen(tmp_path, (640, 480)) as screen:
        yield screen


def pass_the_check(screen, keys):
    process = screen.start("check", "--seconds", 3, vsync=[HZ])
    screen.wait_for(is_message, "the check")

    def bar_px():
        assert process.poll() is None, screen.finish(process)
        return (screen.grab()[240] == 255).all(axis=1).sum()

    screen.press_until(lambda: bool(bar_px() > 400), "the bar", "key", "space", *keys)
    screen.xdotool("key", *str(round(bar_px() * 384 / 640)), "Return")
    checked = screen.finish(process)
    assert checked.returncode == 0 and "vsync proven" in checked.stdout, checked


def test_a_checked_rig_runs_a_real_session_of_each_task_with_its_triggers(small, monitor):
    with amplifier() as eeg:
        config = small(monitor=RIG | {"triggers": {"port": eeg.port}}, tasks=TASKS)
        designs = [design(config, task, task.conditions()[0]) for task in config.tasks.values()]
        keys = [X_NAMES.get(key, key) for key in keys_of(trial for one in designs for trial in one.trials)]
        pass_the_check(monitor, keys)
        assert {1, 2, 3} <= set(eeg.codes)
        for task in config.tasks:
            eeg.received.clear()
            process = monitor.start("session", task, "--participant", "p", "--trials", 1, vsync=[HZ])
            answer = "key", "space", *keys, "mousemove", 300, 360, "click", 1
            monitor.press_until(lambda process=process: process.poll() is not None, "the end", *answer)
            done = monitor.finish(process)
            assert done.returncode == 0, done
            check_session(next(Path("data/sessions").glob(f"p_{task}_*")), eeg)


def check_session(folder, eeg):
    record, sent = read_record(folder), rows_of(folder / "triggers.csv")
    assert (record.source, record.status, record.runs[0].keyboard) == ("real", "complete", "ptb")
    assert record.runs[0].vsync and record.runs[0].refresh_hz == pytest.approx(HZ, rel=0.015)
    for row in rows_of(folder / "trials.csv"):
        assert int(row["frames_planned"]) == round(float(row["duration_asked_ms"]) * HZ / 1000)
        if row["valid"] == "1":
            assert float(row["duration_measured_ms"]) == pytest.approx(float(row["duration_asked_ms"]), abs=1000 / HZ)
        events = [one["event"] for one in sent if one["attempt"] == row["attempt"]]
        assert events[0] == "stimulus" and "response" in events and ("answer" in events) == bool(row["response"])
    assert [code for code in eeg.codes if code] == [int(one["code"]) for one in sent]


def test_a_stall_of_the_whole_process_is_caught_and_the_trial_returns(small, monitor):
    with amplifier() as eeg:
        small(monitor=RIG | {"triggers": {"port": eeg.port}}, tasks={"proportion": {"duration_ms": 2000}})
        process = monitor.start("session", "proportion", "--participant", "r", "--robot", "--trials", 1, vsync=[HZ])
        until(lambda: eeg.codes.count(1) == 2, "the stimulus after the practice")
        process.send_signal(signal.SIGSTOP)
        time.sleep(4 / HZ)
        process.send_signal(signal.SIGCONT)
        until(lambda: len(monitor.rows()) > 2, "its repeat")
    _, first, second, *_ = monitor.rows()
    assert (first["outcome"], first["frames_planned"]) == ("mistimed", "50") and int(first["frames_dropped"]) >= 3
    assert second["array"] == first["array"]
    flips = [row for row in rows_of(next(Path("data/sessions").glob("*/frames.csv"))) if row["attempt"] == "2"]
    assert len(flips) == 51 and np.diff([float(row["time_s"]) for row in flips]).max() > 3 / HZ


@pytest.mark.parametrize(("vsync", "cause"), [(["--limiter", HZ], "frame limiter"), ([], "no vsync")])
def test_without_true_vsync_the_check_fails_and_no_real_session_starts(small, monitor, vsync, cause):
    small(monitor=RIG, tasks=TASKS)
    checked = monitor.run("check", "--seconds", 3, vsync=vsync)
    assert checked.returncode == 1 and cause in checked.stdout and "proven" not in checked.stdout
    refused = monitor.run("session", "groups", "--participant", "p", vsync=vsync)
    assert refused.returncode == 2 and cause in refused.stderr and not monitor.rows()
