"""The rig check: vsync, the heaviest displays of each task, and a bar to measure with a ruler."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.requirements import (
    Check,
    TaskVerdict,
    achievable,
    display_problems,
    rig_identity,
    task_problems,
)
from dotlab.experiments.rig.timing import measure_refresh
from dotlab.experiments.session.design import design
from dotlab.experiments.session.live import OpenDisplay, open_window
from dotlab.experiments.session.records import timestamp
from dotlab.experiments.session.stage import Stage
from dotlab.files import new_folder, replace_text

BAR_TOLERANCE = 0.015
MAX_MISTIMED = 0.1
_READY_MS = 150


def run_check(
    config: Config, seconds: float, bar_mm: float | None, open_display: OpenDisplay = open_window
) -> tuple[Check, Path]:
    """Check the rig, and save the result whether it passed or not."""
    monitor = config.monitor
    verdicts: dict[str, TaskVerdict] = {}
    intervals_ms: list[float] = []
    # Short enough for a 30 cm ruler.
    bar_px = int(monitor.resolution_px[0] * min(0.8, 25 / monitor.width_cm)) // 2 * 2 + monitor.resolution_px[0] % 2
    expected_mm = 10 * monitor.width_cm * bar_px / monitor.resolution_px[0]
    with open_display(config, False) as display:
        display.load_text("message", "Checking this rig. Flashing displays will follow.", (0, 0, 0))
        end_s = display.flip(["message"]) + seconds / 25
        while display.now() < end_s:
            _keys(display, end_s)
        refresh = measure_refresh(display, seconds / 30)
        problems = display_problems(monitor, display, refresh)
        refresh_hz = refresh.hz if refresh.vsync else monitor.refresh_hz
        for task in config.tasks:
            verdicts[task] = verdict = TaskVerdict(
                problems=task_problems(config, task, refresh_hz),
                exposures=achievable(config.exposures_ms(task), refresh_hz),
                trials=0,
                mistimed=0,
            )
            if not problems and not verdict.problems:
                intervals_ms += _exercise(config, task, display, refresh_hz, 0.8 * seconds / len(config.tasks), verdict)
        if not problems:
            bar_mm = bar_mm or _ask_for_length(display, bar_px)
            if abs(bar_mm / expected_mm - 1) > BAR_TOLERANCE:
                problems.append(
                    f"The bar measured {bar_mm:g} mm where {expected_mm:.0f} were expected. If that is right, "
                    f"set monitor.width_cm to {monitor.width_cm * bar_mm / expected_mm:.1f}."
                )
        if not intervals_ms:
            intervals_ms = list(1000 * np.diff([display.flip(["message"]) for _ in range(120)]))
    check = Check(
        made=timestamp(), rig=rig_identity(monitor), refresh_hz=refresh.hz, vsync=refresh.vsync,
        bar_expected_mm=expected_mm, bar_measured_mm=bar_mm, problems=problems, tasks=verdicts,
    )  # fmt: skip
    number = 1 + max((int(path.name[:4]) for path in config.data("checks").glob("[0-9]" * 4 + "_*")), default=0)
    folder = config.data("checks") / f"{number:04d}_{check.made[:10]}"
    with new_folder(folder) as draft:
        replace_text(draft / "check.json", check.model_dump_json(indent=1))
        replace_text(draft / "verdict.txt", verdict_text(check) + "\n")
        _histogram(intervals_ms, monitor.refresh_hz).savefig(draft / "frame-intervals.png", dpi=120)
    return check, folder


def verdict_text(check: Check) -> str:
    lines = [
        f"Refresh: {check.refresh_hz:.2f} Hz, vsync proven." if check.vsync else "Refresh: no vsync.",
        *check.problems,
    ]
    for task, verdict in check.tasks.items():
        timed = f" ({verdict.mistimed} of {verdict.trials} trials badly timed)" if verdict.trials else ""
        lines.append(f"{task}: {'CANNOT run' if check.problems_for(task) else 'ready'}{timed}")
        lines += [f"  {asked:g} ms = {frames} frames = {given:.1f} ms" for asked, frames, given in verdict.exposures]
        lines += [f"  {problem}" for problem in verdict.problems]
    return "\n".join(lines)


def _exercise(
    config: Config, name: str, display: Display, refresh_hz: float, seconds: float, verdict: TaskVerdict
) -> list[float]:
    """Show the fullest arrays of each of the task's sets, as a session would, and return the frame intervals."""
    settings, intervals_ms = config.task(name), []
    by_size = sorted(settings.conditions(), key=lambda condition: str(condition.get("total")).zfill(6))
    conditions = {settings.set_name(condition): condition for condition in by_size}
    for condition in conditions.values():
        trials = design(config, settings, condition).trials
        stage = Stage(display, trials, config.session.texts, config.monitor.photodiode, refresh_hz)
        end_s = display.now() + seconds / len(conditions)
        for trial in sorted(trials, key=lambda trial: -sum(map(len, trial.arrays))):
            exposures = stage.expose(replace(trial, ready_ms=_READY_MS)).values()
            verdict.trials += 1
            verdict.mistimed += any(exposure.frames_dropped for exposure in exposures)
            intervals_ms += [1000 * step for exposure in exposures for step in np.diff(exposure.flips_s)]
            _keys(display, display.now())
            if display.now() > end_s:
                break
    if verdict.mistimed > MAX_MISTIMED * verdict.trials:
        verdict.problems.append("Too many frames are dropped. Close other programs and unplug other screens.")
    return intervals_ms


def _keys(display: Display, until_s: float) -> list[str]:
    names = [press.name for press in display.presses(until_s)]
    if "escape" in names:
        raise InputError("The check was stopped with Escape, and nothing was saved.")
    return names


def _ask_for_length(display: Display, bar_px: int) -> float:
    """The expected length is not shown, so it cannot be copied in place of measuring."""
    display.set_surround((128, 128, 128))
    display.load_picture("bar", lambda: Image.new("RGB", (bar_px, 24 + display.size_px[1] % 2), "white"))
    typed, shown = "", None
    while True:
        if typed != shown:
            prompt = (
                f"Measure the white bar with a ruler.\nType its length in whole millimetres, then Enter:\n{typed}_ mm"
            )
            display.load_text("message", prompt, (0, 0, 0), display.size_px[1] / 5)
            display.flip(["bar", "message"])
            shown = typed
        for name in _keys(display, math.inf):
            if name == "return" and int(typed or 0):
                return float(typed)
            typed = typed[:-1] if name == "backspace" else (typed + name * name.isdigit())[:4]


def _histogram(intervals_ms: list[float], refresh_hz: float) -> Figure:
    figure, frame_ms = Figure(figsize=(6, 3.5), layout="constrained"), 1000 / refresh_hz
    axes = figure.add_subplot(xlabel="Interval between flips (ms)", ylabel="Flips", yscale="log")
    axes.hist(intervals_ms, np.linspace(0, max(2.5 * frame_ms, *intervals_ms), 101).tolist(), color="#0072b2")
    axes.axvline(frame_ms, color="black", linewidth=0.8, label=f"One frame at {refresh_hz:g} Hz")
    axes.axvline(1.5 * frame_ms, color="#d55e00", linestyle="--", label="A dropped frame from here")
    axes.legend(frameon=False)
    return figure
