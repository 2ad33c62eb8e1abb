"""Real PsychoPy windows on a virtual screen. No test here expects that no frame is late."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from dotlab.experiments.session.records import read_record
from dotlab.stimuli.elements import read_arrays
from dotlab.stimuli.export import save_png
from tests.window import has_line, is_message, rows_of, until, virtual_screen

pytestmark = pytest.mark.window

# Long enough for a screenshot. Screenshots and xdotool take frames away, so bad timing is not repeated.
SLOW = {
    "session": {"max_repeats": 0},
    "tasks": {
        "groups": {"durations_ms": [1000], "mask_ms": 700, "ready_ms": 200},
        "number": {"durations_ms": [1000]},
        "proportion": {"duration_ms": 1000, "respond_ms": 9000},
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


@pytest.mark.parametrize("task", ["groups", "number-feedback"])
def test_a_dot_task_shows_its_array_then_the_mask_and_records_real_clicks(small, screen, task):
    config = small(**SLOW)
    process = screen.start("session", task, "--participant", "007", "--pilot", "--trials", 1)
    for trial, value in enumerate((7.5, 31), start=1):
        screen.dismiss()
        shot = screen.wait_for(lambda s: blue(s).any(), "the array")
        screen.xdotool("mousemove", 900, 576, "mousedown", 1)  # too early, and held
        mask = screen.wait_for(lambda s, shot=shot: blue(s).any() and not np.array_equal(s, shot), "the mask")
        screen.wait_for(has_line, "the line")
        assert screen.xdotool("getmouselocation").startswith("x:512 y:480")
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
        assert 1 < float(screen.rows()[-1]["rt_s"]) < 10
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


def test_keys_go_by_their_labels_on_a_french_keyboard_and_a_button_box_may_send_any(small, screen):
    small(session={"max_repeats": 0}, tasks={"proportion": {"keys": ["a", "num_7"], "respond_ms": 30_000}})
    subprocess.run(["setxkbmap", "fr"], env=screen.env, check=True)
    screen.start("session", "proportion", "--participant", "p", "--pilot", "--trials", 1, "--attribute", "color")
    screen.wait_for(is_message, "the instructions")
    for trial, keys in enumerate((["q", "a"], ["Shift_R", "KP_Home"]), start=1):
        screen.dismiss()
        screen.press_until(lambda trial=trial: len(screen.rows()) == trial, "the row", "key", *keys)
    assert sorted(row["press"] for row in screen.rows()) == ["7", "a"]


def test_long_instructions_are_shown_whole_on_pages_that_can_be_turned_back(small, screen):
    small(tasks={"number": {"instructions": "\n\n".join(f"Point {n}: look at the cross." for n in range(14))}})
    process = screen.start("session", "number", "--participant", "p", "--pilot", "--trials", 1)
    first, second = screen.dismiss(), screen.dismiss("Left")
    assert np.array_equal(screen.wait_for(is_message, "the first page"), first)
    inked = [page.max(axis=(1, 2)) > page.min(axis=(1, 2)) for page in (first, second)]
    # 14 points, the notice of practice, and on each page the prompt and its number.
    assert sum(ndimage.label(rows)[1] for rows in inked) == 14 + 1 + 2 * 2
    assert not any(rows[:20].any() or rows[-20:].any() for rows in inked)
    process.send_signal(signal.SIGTERM)
    assert "stopped" in screen.finish(process).stdout


def test_another_window_interrupts_the_trial_takes_no_answer_and_cannot_block_escape(small, screen):
    small(session={"max_repeats": 0}, tasks={"proportion": {"respond_ms": 60_000}})
    process = screen.start(
        "session", "proportion", "--participant", "p", "--pilot", "--attribute", "color", "--trials", 1
    )
    desktop = screen.xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
    screen.dismiss()
    screen.press_until(lambda: len(screen.rows()) == 1, "the practice", "key", "j")
    instructions = screen.dismiss()
    time.sleep(1.5)
    screen.xdotool("windowfocus", desktop, "key", "f")
    paused = screen.wait_for(is_message, "the pause")
    screen.xdotool("key", "f", "space", "j")
    time.sleep(1)
    assert np.array_equal(screen.grab(), paused) and not np.array_equal(paused, instructions)
    assert [(row["outcome"], row["response"]) for row in screen.rows()[1:]] == [("interrupted", "")]
    screen.xdotool("mousemove", 500, 100, "click", 1)
    screen.dismiss()
    time.sleep(0.5)
    screen.xdotool("windowfocus", desktop)
    screen.wait_for(lambda shot: np.array_equal(shot, paused), "the second pause")
    screen.xdotool("key", "Escape")
    screen.wait_for(lambda shot: is_message(shot) and not np.array_equal(shot, paused), "the question")
    screen.dismiss("y")
    assert screen.finish(process).returncode == 1
    assert screen.rows()[2]["array"] == screen.rows()[1]["array"]


def test_kills_and_ctrl_c_in_a_window_lose_and_duplicate_no_trial(small, screen, rng):
    small(session={"max_repeats": 0}, tasks={"proportion": {"ready_ms": 50}})
    arguments = "session", "proportion", "--participant", "r", "--pilot", "--robot", "--trials", 16, "--total", 9
    kept = []
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        process = screen.start(*arguments, *(["--resume"] if kept else []))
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


def test_a_pilot_shrinks_to_a_small_separate_x_screen_and_needs_no_question(small, screen, tmp_path):
    small(monitor={"screen": 1}, tasks={"number": {"question": ""}})
    with virtual_screen(tmp_path, (1024, 768), (640, 480)) as two:
        done = two.run("session", "number-feedback", "--participant", "r", "--pilot", "--robot", "--trials", 1)
    assert done.returncode == 0, done.stderr
    folder = next(Path("data/sessions").glob("r_*"))
    run = read_record(folder).runs[0]
    assert (run.size_px, run.vsync) == ((640, 480), False)
    assert len(rows_of(folder / "frames.csv")) > 20


def test_the_dialog_starts_a_session_takes_its_note_and_resumes_it(small, screen):
    def fill_in(*keys):
        def form():
            assert process.poll() is None, screen.finish(process)
            found = screen.xdotool("search", "--onlyvisible", "--name", "^dotlab$").split()
            return next((window for window in found if window not in seen), None)

        seen.append(until(form, "a form"))
        screen.xdotool("windowfocus", "--sync", seen[-1])
        time.sleep(0.5)
        screen.xdotool("key", *keys, "Return")

    def stop():
        screen.wait_for(is_message, "the instructions")
        seen.extend(screen.xdotool("search", "--onlyvisible", "--name", "^dotlab$").split())
        screen.dismiss("Escape")
        screen.dismiss("y")

    small()
    process, seen = screen.start(), []
    fill_in(*"042", "Tab", "Down", "Tab", "Tab", "Down", "Tab", *"eve")
    fill_in(*"31")
    stop()
    fill_in(*"sneezed")
    fill_in(*["Tab"] * 6)
    fill_in()
    stop()
    record = read_record(Path("data/sessions/042_number_pilot_1"))
    assert (record.experimenter, record.note, len(record.runs)) == ("eve", "sneezed", 2)
    assert rows_of("data/participants.csv")[0]["age"] == "31"
