"""A session in a window: refused unless the rig is fit for it, and safe against every way of stopping."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.requirements import display_problems, passed_check, task_problems
from dotlab.experiments.rig.timing import measure_refresh, pace_by_clock
from dotlab.experiments.session.enrolment import Request, find_place
from dotlab.experiments.session.loop import say_goodbye
from dotlab.experiments.session.running import Session, plan_session
from dotlab.experiments.session.stage import Stopped, fitted
from dotlab.stimuli.render import render

OpenDisplay = Callable[[Config, bool], AbstractContextManager[Display]]


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def open_window(config: Config, windowed: bool) -> AbstractContextManager[Display]:
    if not has_screen():
        raise InputError("There is no screen here (DISPLAY is not set). `dotlab simulate` and `demo` need none.")
    from dotlab.experiments.rig.psychopy_display import open_display

    return open_display(config.monitor, config.session, windowed)


def run_live(
    config: Config, request: Request, out: Path, windowed: bool, open_display: OpenDisplay = open_window
) -> Session:
    real, place = request.source == "real", find_place(config, request, out)
    check = None
    if real:
        _refuse(task_problems(config, request.task, config.monitor.refresh_hz))
        check = passed_check(config, request.task).model_dump(mode="json")
    session = plan_session(config, request, place)
    with ExitStack() as held:
        if place.record:
            session.claim(held)
        display = held.enter_context(open_display(config, windowed))
        view = fitted(session.design.trials[0].view, display.size_px)
        display.set_surround(view.colours["surround"])
        refresh = measure_refresh(display)
        if real:
            _refuse(display_problems(config.monitor, display, refresh))
        elif not refresh.vsync:
            display.load_picture("field", partial(render, None, view))
            refresh = pace_by_clock(display, ["field"], config.monitor.refresh_hz)
        if not place.record:
            session.claim(held)
        stage = session.stage(display, refresh, check)
        # Ctrl-C only raises a flag, so that it cannot land between an answer and its row.
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: setattr(stage, "must_stop", True))
            held.callback(signal.signal, number, before)
        # All that exists now is spared every later collection, which keeps those short.
        gc.freeze()
        held.callback(gc.unfreeze)
        with suppress(Stopped):
            session.run(stage, durable=True)
            say_goodbye(stage)
    return session


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InputError(" ".join(problems))
