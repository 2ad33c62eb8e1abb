"""The rig check: vsync, the keys, the displays of each task, and a bar to measure with a ruler."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import cycle, zip_longest
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.special import bdtrc

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.responses.keys import key_label
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.keys import KEYS
from dotlab.experiments.rig.refresh import measure_refresh
from dotlab.experiments.rig.requirements import (
    Check,
    TaskVerdict,
    achievable,
    display_problems,
    keys_of,
    rig_identity,
    task_problems,
    texts_of,
)
from dotlab.experiments.rig.system import INPUT_MONITORING
from dotlab.experiments.rig.text import require_fonts
from dotlab.experiments.rig.triggers import open_port
from dotlab.experiments.session.design import design
from dotlab.experiments.session.live import OpenDisplay, open_window
from dotlab.experiments.session.records import timestamp
from dotlab.experiments.session.stage import Stage
from dotlab.experiments.tasks.trial import Trial
from dotlab.files import new_folder, replace_text

BAR_TOLERANCE = 0.015
MAX_MISTIMED = 0.1
KEY_WAIT_S = 30
_READY_MS = 150
# A task that has had badly timed trials is tried until the matter is clear, or for this many.
_TRIALS_WHEN_IN_DOUBT = 60
_BLACK, _GREY = (0, 0, 0), (128, 128, 128)


def run_check(
    config: Config, seconds: float = 50, bar_mm: float | None = None, open_display: OpenDisplay = open_window
) -> tuple[Check, Path]:
    """Check the rig, and save the result whether it passed or not."""
    monitor = config.monitor
    # Short enough for a 30 cm ruler.
    bar_px = int(monitor.resolution_px[0] * min(0.8, 25 / monitor.width_cm)) // 2 * 2 + monitor.resolution_px[0] % 2
    expected_mm = 10 * monitor.width_cm * bar_px / monitor.resolution_px[0]
    verdicts: dict[str, TaskVerdict] = {}
    trials: dict[str, list[Trial]] = {}
    for task in config.tasks:
        verdicts[task], trials[task] = _prepared(config, task)
    intervals_ms: list[float] = []
    keys: list[str] = []
    with open_port(monitor.triggers) as port, open_display(config, False) as display:
        display.load_text("message", "Checking this rig. Flashing displays will follow.", _BLACK)
        end_s = display.flip(["message"]) + min(seconds / 25, 2)
        while display.now() < end_s:
            _keys(display, end_s)
        refresh = measure_refresh(display, min(max(seconds / 30, 0.4), 2))
        problems = display_problems(monitor, display, refresh)
        if not problems:
            keys = _ask_for_keys(display, ["space", *keys_of(one for own in trials.values() for one in own)])
            problems += _key_problems(["space"], keys)
        for task, verdict in verdicts.items():
            if not problems:
                verdict.problems += _key_problems(keys_of(trials[task]), keys)
            if not problems and not verdict.problems:
                stage = Stage(display, trials[task], config.session.texts, monitor, refresh, port=port)
                intervals_ms += _exercise(stage, 0.8 * seconds / len(config.tasks), verdict)
        if not problems:
            bar_mm = bar_mm or _ask_for_length(display, bar_px)
            if abs(bar_mm / expected_mm - 1) > BAR_TOLERANCE:
                problems.append(
                    f"The bar measured {bar_mm:g} mm where {expected_mm:.0f} were expected. If that is right, "
                    f"set monitor.width_cm to {monitor.width_cm * bar_mm / expected_mm:.1f}."
                )
        if not intervals_ms:
            intervals_ms = list(1000 * np.diff([display.flip([]) for _ in range(60)]))
    check = Check(
        made=timestamp(), rig=rig_identity(monitor), refresh_hz=refresh.hz, vsync=refresh.vsync,
        bar_expected_mm=expected_mm, bar_measured_mm=bar_mm, problems=problems, tasks=verdicts, keys=keys,
    )  # fmt: skip
    return check, _saved(config, check, intervals_ms)


def verdict_text(check: Check) -> str:
    lines = [
        f"Refresh: {check.refresh_hz:.2f} Hz, vsync proven." if check.vsync else "Refresh: no vsync.",
        *check.problems,
    ]
    if check.keys:
        lines.append(f"Keys that arrived: {', '.join(map(key_label, check.keys))}.")
    for task, verdict in check.tasks.items():
        timed = f" ({verdict.mistimed} of {verdict.trials} trials badly timed)" if verdict.trials else ""
        lines.append(f"{task}: {'CANNOT run' if check.problems_for(task) else 'ready'}{timed}")
        lines += [f"  {asked:g} ms = {frames} frames = {given:.1f} ms" for asked, frames, given in verdict.exposures]
        lines += [f"  {problem}" for problem in verdict.problems]
    return "\n".join(lines)


def _prepared(config: Config, task: str) -> tuple[TaskVerdict, list[Trial]]:
    """What can be told without a window, and the task's trials in every condition and at every level."""
    settings, hz, trials = config.task(task), config.monitor.refresh_hz, []
    problems = task_problems(config, task, hz)
    try:
        if not problems:
            trials = [one for condition in settings.conditions() for one in design(config, settings, condition).trials]
            require_fonts(texts_of(config, trials), config.session.font)
    except InputError as error:
        problems.append(str(error))
    exposures = achievable(config.exposures_ms(task), hz)
    return TaskVerdict(problems=problems, exposures=exposures, trials=0, mistimed=0), trials


def _exercise(stage: Stage, seconds: float, verdict: TaskVerdict) -> list[float]:
    """Show the task's displays as a session would, and return the frame intervals."""
    display, intervals_ms = stage.display, []
    end_s = display.now() + seconds
    for trial in _each_kind_in_turn(stage):
        exposures = stage.expose(replace(trial, ready_ms=_READY_MS)).values()
        verdict.trials += 1
        verdict.mistimed += any(exposure.frames_dropped for exposure in exposures)
        intervals_ms += [1000 * step for exposure in exposures for step in np.diff(exposure.flips_s)]
        _keys(display, display.now())
        if display.now() < end_s:
            continue
        if verdict.mistimed <= MAX_MISTIMED * verdict.trials:
            break
        beyond_chance = bdtrc(verdict.mistimed - 1, verdict.trials, MAX_MISTIMED) < 0.0005
        if beyond_chance or verdict.trials >= _TRIALS_WHEN_IN_DOUBT:
            verdict.problems.append("Too many frames are dropped. Close other programs, and do not mirror the screen.")
            break
    return intervals_ms


def _each_kind_in_turn(stage: Stage) -> Iterator[Trial]:
    """Without end, and the fullest of each kind first."""
    kinds: dict[Hashable, list[Trial]] = defaultdict(list)
    for trial in sorted(stage.trials, key=lambda trial: -sum(map(len, trial.arrays))):
        kinds[trial.instructions, *trial.levels.values(), *(one.duration_ms for one in trial.screens)].append(trial)
    return cycle(trial for turn in zip_longest(*kinds.values()) for trial in turn if trial)


def _ask_for_keys(display: Display, wanted: list[str]) -> list[str]:
    """Those of them that arrive, by the same way as a participant's answers."""
    waiting, last_other = list(dict.fromkeys(wanted)), ""
    end_s, shown = display.now() + KEY_WAIT_S, ""
    while waiting and display.now() < end_s:
        labels = "     ".join(map(key_label, waiting))
        prompt = f"Press each of these on the participant's keyboard or button box:\n\n{labels}\n\n{last_other}"
        if prompt != shown:
            display.load_text("message", shown := prompt, _BLACK)
            display.flip(["message"])
        for name in _keys(display, end_s):
            if name in waiting:
                waiting.remove(name)
                end_s, last_other = display.now() + KEY_WAIT_S, ""
            elif name in KEYS and name not in wanted:
                # This is how a lab finds out what its button box sends.
                last_other = f"That key was: {name}"
    return [name for name in dict.fromkeys(wanted) if name not in waiting]


def _key_problems(needed: list[str], arrived: list[str]) -> list[str]:
    if not arrived:
        return [f"No key arrived. Click on the window before you press them. {INPUT_MONITORING}"]
    if missing := ", ".join(key_label(name) for name in needed if name not in arrived):
        return [f"These keys did not arrive: {missing}. Check the keyboard or button box, and the task's keys."]
    return []


def _keys(display: Display, until_s: float) -> list[str]:
    names = [press.name for press in display.presses(until_s)]
    if "escape" in names:
        raise InputError("The check was stopped with Escape, and nothing was saved.")
    return names


def _ask_for_length(display: Display, bar_px: int) -> float:
    """The expected length is not shown, so it cannot be copied in place of measuring."""
    display.set_surround(_GREY)
    display.load_picture("bar", lambda: Image.new("RGB", (bar_px, 24 + display.size_px[1] % 2), "white"))
    typed, shown = "", None
    while True:
        if typed != shown:
            prompt = (
                f"Measure the white bar with a ruler.\nType its length in whole millimetres, then Enter:\n{typed}_ mm"
            )
            display.load_text("message", prompt, _BLACK, display.size_px[1] / 5)
            display.flip(["bar", "message"])
            shown = typed
        for name in _keys(display, math.inf):
            if name == "return" and int(typed or 0):
                return float(typed)
            if name == "backspace":
                typed = typed[:-1]
            elif name.isdigit() and len(typed) < 4:
                typed += name


def _saved(config: Config, check: Check, intervals_ms: list[float]) -> Path:
    number = 1 + max((int(path.name[:4]) for path in config.data("checks").glob("[0-9]" * 4 + "_*")), default=0)
    folder = config.data("checks") / f"{number:04d}_{check.made[:10]}"
    with new_folder(folder) as draft:
        replace_text(draft / "check.json", check.model_dump_json(indent=1))
        replace_text(draft / "verdict.txt", verdict_text(check) + "\n")
        _histogram(intervals_ms, config.monitor.refresh_hz).savefig(draft / "frame-intervals.png", dpi=120)
    return folder


def _histogram(intervals_ms: list[float], refresh_hz: float) -> Figure:
    figure, frame_ms = Figure(figsize=(6, 3.5), layout="constrained"), 1000 / refresh_hz
    axes = figure.add_subplot(xlabel="Interval between flips (ms)", ylabel="Flips", yscale="log")
    axes.hist(intervals_ms, np.linspace(0, max(2.5 * frame_ms, *intervals_ms), 101).tolist(), color="#0072b2")
    axes.axvline(frame_ms, color="black", linewidth=0.8, label=f"One frame at {refresh_hz:g} Hz")
    axes.axvline(1.5 * frame_ms, color="#d55e00", linestyle="--", label="A dropped frame from here")
    axes.legend(frameon=False)
    return figure
