"""A real window on a virtual screen, paced at 140 Hz by a clock. No monitor's vsync is involved."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.stopwatch import say, seconds, timed, versus
from tests.window import ROOT, is_message, virtual_screen

_BARE_WINDOW = (
    "from psychopy import visual; from psychopy.hardware import keyboard; keyboard.Keyboard(); visual.Window((1024, "
    "768), checkTiming=False).flip(); import os; os._exit(0)"
)


def main():
    with virtual_screen(Path.cwd()) as screen:
        subprocess.run([sys.executable, "-m", __name__], env=screen.env | {"PYTHONPATH": str(ROOT)}, check=True)
        bare_s = np.median(
            [
                timed(
                    partial(
                        subprocess.run,
                        [sys.executable, "-c", _BARE_WINDOW],
                        env=screen.env,
                        capture_output=True,
                        check=True,
                    )
                )[0]
                for _ in range(3)
            ]
        )
        for number, (task, state) in enumerate([("groups", "new"), ("proportion", "stored"), ("proportion", "new")]):
            attribute = ["--attribute", "color" if state == "stored" else "orientation", "--total", 65] * (
                task == "proportion"
            )
            process = screen.start("session", task, "--participant", f"p{number}", "--pilot", *attribute)
            took_s = timed(screen.wait_for, is_message, "the instructions")[0]
            say(
                f"First screen of {task}, {state} set",
                f"{seconds(took_s)}, {took_s - bare_s:.2f} s after a bare PsychoPy window",
            )
            process.kill()
            screen.finish(process)


def in_the_window():
    from psychopy import visual

    from dotlab.experiments.config import load_config
    from dotlab.experiments.session.design import design
    from dotlab.experiments.session.live import open_window
    from dotlab.experiments.session.stage import Stage
    from dotlab.stimuli.render import render
    from tests.paced import pace

    config = load_config()
    pace(140)
    with open_window(config, False) as display:
        for name, condition, count in (("proportion", {"attribute": "color", "total": 65}, 500), ("groups", {}, 30)):
            trials = [replace(one, ready_ms=30) for one in design(config, config.task(name), condition).trials]
            view, stage = trials[0].view, Stage(display, trials, config.session.texts, config.monitor.photodiode, 140)
            shown, preparing_s = [], []
            for trial in trials[:count]:
                start_s = display.now()
                shown.append(stage.expose(trial)["stimulus"])
                preparing_s.append(shown[-1].flips_s[0] - start_s - 4 / 140)
            say(
                f"Preparing a trial of {name}",
                f"median {seconds(np.median(preparing_s))}, longest {seconds(max(preparing_s))}",
            )
            if name == "proportion":
                spread = ", ".join(
                    f"{ms:.1f}" for ms in np.percentile([one.measured_ms for one in shown], [0, 5, 50, 95, 100])
                )
                say(
                    "500 × 200 ms: least, 5%, median, 95%, most",
                    f"{spread} ms; {sum(bool(one.frames_dropped) for one in shown)} marked badly timed",
                )
            array = trials[0].screens[-1].scene.fields[0].array
            objects = [
                visual.Circle(display.window, radius=size / 2 * view.px_per_deg, pos=xy * view.px_per_deg, units="pix")
                for xy, size in zip(array.xy, array.size_deg, strict=True)
            ]
            batch = visual.ElementArrayStim(
                display.window,
                "pix",
                nElements=len(array),
                xys=array.xy * view.px_per_deg,
                sizes=array.size_deg * view.px_per_deg,
                elementTex=None,
                elementMask="circle",
            )
            display.load_picture("stimulus", partial(render, array, view))
            ours_s = drawing_s(display, [display._layers["stimulus"]])
            versus(f"Drawing {len(array)} elements", ours_s, "one object each", drawing_s(display, objects))
            versus("The same", ours_s, "ElementArrayStim", drawing_s(display, [batch]))


def drawing_s(display, stimuli):
    """This thread's processor time, since the software renderer's threads stand in for a graphics card."""
    costs = []
    for _ in range(200):
        start = time.thread_time()
        for stimulus in stimuli:
            stimulus.draw()
        costs.append(time.thread_time() - start)
        display.flip([])
    return np.median(costs)


if __name__ == "__main__":
    in_the_window()
