"""The waits of a research assistant, in a study that already has 500 participants."""

import time
from contextlib import nullcontext
from pathlib import Path

from dotlab.experiments.config import load_config
from dotlab.experiments.rig.display import CLICK
from dotlab.experiments.rig.forms import Reply
from dotlab.experiments.session.dialog import Desk
from dotlab.experiments.session.simulate import simulate
from tests.benchmarks.stopwatch import command_s, say, seconds
from tests.experiments.test_loop import person
from tests.experiments.test_rig import rig
from tests.studies import write_config

STEPS = [
    ("Who has done what", {}),
    ("Back", {}),
    ("Start", {"mode": "pilot, in a window", "participant": "new"}),
    ("Start", {}),
    ("Go on to number", {}),
    ("Done", {}),
    ("Quit", {}),
]


def main():
    path = write_config(Path(), protocol=["groups", "number"])
    simulate(load_config(path), participants=500)
    say("`status`, with 1,000 sessions, start-up included", seconds(command_s("status")))
    steps, last = iter(STEPS), ["Opening", time.perf_counter()]

    def reached(what):
        say(f"From {last[0]} to {what}", seconds(time.perf_counter() - last[1]))

    def ask(form):
        reached("the next form")
        button, typed = next(steps)
        untouched = {name: one.initial or next(iter(one.choices), "") for name, one in form.entries.items()}
        last[:] = f"“{button}”", time.perf_counter()
        return Reply(button, untouched | typed)

    def open_display(*_):
        reached("the call that opens the window")
        answer = person(lambda n: [(CLICK, 1, 0, -192)])

        def on_flip(display, layers):
            answer(display, layers)
            last[:] = "a session's last screen", time.perf_counter()

        return nullcontext(rig(on_flip=on_flip))

    Desk(lambda: load_config(path), ask, open_display).run()
