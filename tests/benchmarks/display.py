"""A real window on a virtual screen, whose swaps wait for a clock. No monitor is involved."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from dotlab.experiments.rig.refresh import measure_refresh
from tests.benchmarks.stopwatch import say, seconds, timed, versus
from tests.rig.pseudo_terminal import amplifier
from tests.rig.screens import LateStamps
from tests.window import ROOT, VSYNC, until, virtual_screen

_BARE_WINDOW = (
    "from psychopy import visual; from psychopy.hardware import keyboard; keyboard.Keyboard(); visual.Window((1024, "
    "768), checkTiming=False).flip(); import os; os._exit(0)"
)
HZ = 140


def main():
    refusals()
    with virtual_screen(Path.cwd()) as screen:
        command = [*VSYNC, str(HZ), sys.executable, "-m", __name__]
        Path("window").mkdir()
        subprocess.run(command, env=screen.env | {"PYTHONPATH": str(ROOT)}, cwd="window", check=True)
        first_screens(screen)


def refusals(starts=4000):
    rng = np.random.default_rng(1)
    for hz in (60, 144, 240, 360):
        found = [measure_refresh(LateStamps((9, 9), hz, rng=rng)) for _ in range(starts)]
        refused = sum(not (refresh.vsync and refresh.matches(hz)) for refresh in found)
        say(f"A simulated good rig at {hz} Hz, timestamps 0.5 ms late", f"refused in {refused} of {starts} starts")


def first_screens(screen):
    def has_text():
        # A sparse look now and then, which takes little from the program that is being timed.
        time.sleep(0.03)
        shot = screen.grab(step=8)
        return bool(shot[0, 0].min() > 100 and (shot.max(axis=2) < 60).sum() > 10)

    command = [*VSYNC, "60", sys.executable, "-c", _BARE_WINDOW]
    bare = partial(subprocess.run, command, env=screen.env, capture_output=True, check=True)
    bare_s = np.median([timed(bare)[0] for _ in range(3)])
    for number, task in enumerate(["groups", "groups", "proportion", "comparison"]):
        process = screen.start("session", task, "--participant", f"p{number}", "--pilot", vsync=[60])
        took_s = timed(until, has_text, "the instructions")[0]
        state = "stored" if number == 1 else "new"
        say(
            f"First screen of {task} at 60 Hz, {state} set",
            f"{seconds(took_s)}, {took_s - bare_s:.2f} s after a bare PsychoPy window",
        )
        process.kill()
        screen.finish(process)
        until(lambda: not has_text(), "the window to go")


def trigger_latency(display, config, trials, refresh):
    from dotlab.experiments.rig.triggers import open_port
    from dotlab.experiments.session.stage import Stage

    with amplifier() as eeg, open_port(config.monitor.triggers.model_copy(update={"port": eeg.port})) as port:
        stage = Stage(display, trials, config.session.texts, config.monitor, refresh, port=port)
        shown = [stage.expose(trial) for trial in trials[:100]]
    offset_s = time.monotonic() - display.now()
    flips_s = [(one["stimulus"].flips_s[0], one["mask"].flips_s[0], one["mask"].flips_s[-1]) for one in shown]
    for where, times_s in (
        ("written", [trigger.time_s for trigger in stage.prompter.triggers.take_sent()]),
        ("read at the far end", [arrived_s - offset_s for code, arrived_s in eeg.received if code]),
    ):
        late_s = np.array(times_s) - np.ravel(flips_s)
        say(
            f"From a flip to its byte {where}, {len(late_s)} triggers",
            f"median {seconds(np.median(late_s))}, longest {seconds(late_s.max())}, {(late_s > 0.001).sum()} over 1 ms",
        )
    stage = Stage(display, trials, config.session.texts, config.monitor, refresh)
    without = [stage.expose(trial) for trial in trials[:100]]
    mistimed = [sum(any(one.frames_dropped for one in trial.values()) for trial in run) for run in (shown, without)]
    say("Badly timed trials of 100, with triggers and without", "{} and {}".format(*mistimed))


def in_the_window():
    from psychopy import visual

    from dotlab.experiments.config import load_config
    from dotlab.experiments.session.design import design
    from dotlab.experiments.session.live import open_window
    from dotlab.experiments.session.stage import Stage
    from dotlab.stimuli.render import render

    config = load_config()
    with open_window(config, False) as display:
        say("Measured refresh", refresh := measure_refresh(display))
        for name, condition, count in (("proportion", {"attribute": "color", "total": 65}, 500), ("groups", {}, 30)):
            trials = [replace(one, ready_ms=30) for one in design(config, config.task(name), condition).trials]
            view, stage = trials[0].view, Stage(display, trials, config.session.texts, config.monitor, refresh)
            shown, preparing_s = [], []
            for trial in trials[:count]:
                start_s = display.now()
                shown.append(stage.expose(trial)["stimulus"])
                preparing_s.append(shown[-1].flips_s[0] - start_s - 4 / HZ)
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
        trigger_latency(display, config, trials, refresh)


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
