"""Real PsychoPy windows on a virtual screen. It has no vsync, so no test here expects that no frame is late."""

import json
import signal
import subprocess
import time
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from dotlab.stimuli.elements import read_arrays
from dotlab.stimuli.export import save_png
from tests.window import has_line, is_message, rows_of, until, virtual_screen

pytestmark = pytest.mark.window

# Long enough for a screenshot. Screenshots and xdotool take frames away, so bad timing is not repeated.
SLOW = {
    "session": {"max_repeats": 0},
    "tasks": {
        "groups": {"durations_ms": [700], "mask_ms": 500, "ready_ms": 200},
        "number": {"durations_ms": [700]},
        "proportion": {"duration_ms": 700},
    },
}


def blobs(mask):
    """The centre (pixels from the middle, y up), area and tilt of each blob."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    found = []
    for label in range(1, count + 1):
        rows, columns = np.nonzero(labels == label)
        x, y = columns - 511.5, 383.5 - rows
        spread = np.cov(x, y)
        found.append(
            (x.mean(), y.mean(), len(x), np.degrees(np.arctan2(2 * spread[0, 1], spread[1, 1] - spread[0, 0]) / 2))
        )
    return np.array(found)


def check_elements(found, array, distance_cm):
    px_per_deg = 1024 / 38.4 * distance_cm * np.tan(np.radians(1))
    apart = np.linalg.norm(found[:, None, :2] - array.xy * px_per_deg, axis=2)
    assert len(found) == len(array) and apart.min(axis=0).max() < 1
    found = found[apart.argmin(axis=0)]
    if array.width_deg.any():
        assert found[:, 3] == pytest.approx(array.tilt_deg, abs=3)
        assert found[:, 2] / px_per_deg**2 == pytest.approx(array.size_deg * array.width_deg, rel=0.25)
    else:
        assert np.sqrt(4 / np.pi * found[:, 2]) == pytest.approx(array.size_deg * px_per_deg, abs=1)


def shown_array(screen, config, set_name, shot):
    """The last trial's array, after checking that the screenshot is its exported PNG, pixel for pixel."""
    array = read_arrays(next(Path("data/sessions").glob("*/dots.csv")))[screen.rows()[-1]["array"]]
    save_png(array, config.view(set_name), Path("export.png"))
    with Image.open("export.png") as exported:
        assert np.array_equal(np.asarray(exported), shot)
    return array


def blue(shot):
    return shot[..., 2] - shot[..., 0] > 110


@pytest.mark.parametrize("task", ["groups", "number", "number-feedback"])
def test_a_dot_task_shows_its_array_then_the_mask_and_records_real_clicks(small, screen, task):
    config = small(**SLOW)
    process = screen.start("session", task, "--participant", "007", "--pilot", "--trials", 1)
    for trial, value in enumerate((7.5, 31), start=1):
        screen.dismiss()
        shot = screen.wait_for(lambda s: blue(s).any(), "the array")
        mask = screen.wait_for(lambda s, shot=shot: blue(s).any() and not np.array_equal(s, shot), "the mask")
        screen.xdotool("mousemove", 900, 576, "mousedown", 1)  # too early, and held
        screen.wait_for(has_line, "the line")
        screen.xdotool("mouseup", 1, "mousemove", 500, 200, "click", 1)  # off the line
        x = round(51.2 + 921.6 * (value - 1) / 39)
        screen.xdotool("mousemove", x, 576, "click", "--delay", 0, 1, "mousemove", 100, 576, "click", 1)
        until(lambda trial=trial: len(screen.rows()) == trial, "the row")
        row = screen.rows()[-1]
        assert (row["participant"], row["source"], float(row["response"])) == (
            "007",
            "pilot",
            pytest.approx(value, abs=0.05),
        )
        if task == "number-feedback":
            bar = blobs((screen.wait_for(lambda s: s.min(axis=2).max() == 255, "the bar") == 255).all(axis=2))
            assert bar[:, 0] == pytest.approx([921.6 * ((int(row["n_dots"]) - 1) / 39 - 0.5)], abs=1)
        array = shown_array(screen, config, config.tasks[task].stimuli, shot)
        check_elements(blobs(blue(shot)), array, 50)
        assert (shot == [0, 0, 255]).all(axis=2).any() and blue(mask).sum() > blue(shot).sum()
    screen.dismiss()
    assert screen.finish(process).returncode == 0


@pytest.mark.parametrize("attribute", ["color", "orientation"])
def test_the_proportion_task_shows_its_elements_and_records_real_keys(small, screen, attribute):
    config = small(**SLOW)
    process = screen.start(
        "session", "proportion", "--participant", "p", "--pilot", "--trials", 1, "--attribute", attribute, "--total", 33
    )
    for trial, (held, pressed, answer) in enumerate((("j", "f", "a"), ("f", "j", "b")), start=1):
        screen.dismiss()
        screen.xdotool("keydown", held)
        shot = screen.wait_for(lambda s: (s.min(axis=2) < 100).sum() > 1000 and not is_message(s), "the display")
        time.sleep(1)  # long enough for the held key to repeat
        screen.xdotool("keyup", held, "key", "--delay", 0, pressed, held)
        until(lambda trial=trial: len(screen.rows()) == trial, "the row")
        assert (screen.rows()[-1]["press"], screen.rows()[-1]["response"]) == (pressed, answer)
        assert 1 < float(screen.rows()[-1]["rt_s"]) < 3
        array = shown_array(screen, config, attribute, shot)
        assert array.n_a == int(screen.rows()[-1]["n_a"])
        if attribute == "color":
            for kind, gun in (("disc_a", 0), ("disc_b", 1)):
                check_elements(blobs((shot[..., 2] < 131) & (shot.argmax(axis=2) == gun)), array.of_kind(kind), 170)
        else:
            check_elements(blobs(shot[..., 0] < 131), array, 170)
            assert set(array.of_kind("line_a").tilt_deg) == {-20}
    screen.dismiss()
    assert screen.finish(process).returncode == 0


def test_keys_go_by_their_labels_on_a_french_keyboard_and_text_without_spaces_wraps(small, screen):
    task = {"keys": ["a", "m"], "instructions": {"color": "点の数" * 40 + "{a_key}{b_key}"}}
    small(session={"max_repeats": 0}, tasks={"proportion": task})
    subprocess.run(["setxkbmap", "fr"], env=screen.env, check=True)
    screen.start("session", "proportion", "--participant", "p", "--pilot", "--trials", 1)
    screen.wait_for(is_message, "the instructions")
    screen.xdotool("mousemove", 500, 300)
    for trial, keys in enumerate(("qa", "m"), start=1):
        assert screen.dismiss()[:, [*range(30), *range(-30, 0)]].min() > 100
        time.sleep(1)
        screen.xdotool("key", *keys)
        until(lambda trial=trial: len(screen.rows()) == trial, "the row")
    assert [(row["press"], row["response"]) for row in screen.rows()] == [("a", "a"), ("m", "b")]


def test_paced_at_140_hz_a_display_lasts_28_flips_and_a_stall_is_caught(small, screen, tmp_path):
    small(monitor={"resolution_px": [640, 480]})  # so that software rendering keeps up
    arguments = "session", "proportion", "--participant", "r", "--robot", "--trials", 4, "--total", 65
    with virtual_screen(tmp_path, (640, 480)) as fast:
        assert fast.run(*arguments, paced=True, STALL_AT=str(2 * 28 + 14), FLIP_LOG="flips.txt").returncode == 0
    rows = screen.rows()
    counts = [
        len(list(same)) for layers, same in groupby(Path("flips.txt").read_text().split("\n")) if layers == "stimulus"
    ]
    assert counts == [28] * len(rows)
    assert (rows[2]["outcome"], rows[2]["source"]) == ("mistimed", "simulated") and int(rows[2]["frames_dropped"]) >= 3
    assert rows[2]["array"] in [row["array"] for row in rows[3:]]


def test_without_vsync_the_check_fails_and_no_real_session_starts(small, screen):
    small()
    checked = screen.run("check", "--seconds", 6)
    assert checked.returncode == 1 and "no vsync" in checked.stdout
    refused = screen.run("session", "groups", "--participant", "p")
    assert refused.returncode == 2 and "no vsync" in refused.stderr and not screen.rows()


def test_a_checked_rig_runs_a_real_session_that_escape_stops(small, screen):
    small(monitor={"refresh_hz": 40}, tasks={"groups": {"durations_ms": [200]}})
    process = screen.start("check", "--seconds", 6, paced=True, PACE_HZ="40")
    bar = blobs((screen.wait_for(lambda s: (s[384] == 255).all(axis=1).sum() > 600, "the bar") == 255).all(axis=2))
    screen.xdotool("key", *str(round(bar[0, 2] / 24 * 384 / 1024)), "Return")
    checked = screen.finish(process)
    assert checked.returncode == 0, checked.stdout
    process = screen.start("session", "proportion", "--participant", "p", paced=True, PACE_HZ="40")
    screen.dismiss()
    time.sleep(1.2)
    screen.xdotool("key", "f")
    until(lambda: len(screen.rows()) == 1, "the row")
    screen.xdotool("key", "Escape")
    screen.dismiss("y")
    stopped = screen.finish(process)
    assert stopped.returncode == 1 and "--resume" in stopped.stdout
    record = json.loads(next(Path("data/sessions").glob("*/session.json")).read_text())
    assert (record["source"], record["runs"][0]["keyboard"], record["runs"][0]["check"]["vsync"]) == (
        "real",
        "ptb",
        True,
    )


def test_kills_and_ctrl_c_in_a_window_lose_and_duplicate_no_trial(small, screen, rng):
    small(session={"max_repeats": 0}, tasks={"proportion": {"ready_ms": 50}})
    arguments = "session", "proportion", "--participant", "r", "--pilot", "--robot", "--trials", 16, "--total", 9
    kept = []
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        process = screen.start(*arguments, *["--resume"] * bool(kept))
        until(lambda kept=kept: len(screen.rows()) > len(kept), "a trial")
        time.sleep(rng.uniform(0, 0.8))
        process.send_signal(number)
        assert "Traceback" not in screen.finish(process).stderr
        assert screen.rows()[: len(kept)] == kept
        kept = screen.rows()
    assert screen.run(*arguments, "--resume").returncode == 0
    answered = [row["array"] for row in screen.rows() if row["phase"] == "main" and row["response"]]
    assert len(answered) == len(set(answered)) == 16
    assert [int(row["attempt"]) for row in screen.rows()] == list(range(1, len(screen.rows()) + 1))


def test_a_pilot_shrinks_to_a_small_screen_and_needs_no_question(small, screen, tmp_path):
    small(tasks={"number": {"question": ""}})
    with virtual_screen(tmp_path, (640, 480)) as laptop:
        assert (
            laptop.run(
                "session", "number-feedback", "--participant", "r", "--pilot", "--robot", "--trials", 1
            ).returncode
            == 0
        )
    run = json.loads(next(Path("data/sessions").glob("*/session.json")).read_text())["runs"][0]
    assert (run["size_px"], run["vsync"]) == ([640, 480], False)
    assert len(rows_of(next(Path("data/sessions").glob("*/frames.csv")))) > 20


def test_with_no_arguments_a_dialog_starts_the_session(small, screen):
    small()
    screen.start()
    window = until(
        lambda: screen.xdotool("search", "--onlyvisible", "--name", "^dotlab$").split() or None, "the dialog"
    )[0]
    screen.xdotool("windowfocus", "--sync", window)
    time.sleep(0.5)
    screen.xdotool("key", "0", "4", "2", "Tab", "Down", "Tab", "Tab", "Down", "Return")
    screen.wait_for(is_message, "the instructions")
    assert [path.name for path in Path("data/sessions").iterdir()] == ["042_number_pilot_1"]
