"""A session in a window: refused unless the rig is fit for it, and safe against every way of stopping."""

import gc
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.refresh import Refresh, measure_refresh, pace_by_clock
from dotlab.experiments.rig.requirements import display_problems, passed_check, require_keys, task_problems, texts_of
from dotlab.experiments.rig.system import has_screen, require_psychopy, use_physical_pixels
from dotlab.experiments.rig.text import require_fonts
from dotlab.experiments.rig.triggers import open_port
from dotlab.experiments.session.enrolment import Request, find_place
from dotlab.experiments.session.prompter import Stopped
from dotlab.experiments.session.running import Session, plan_session
from dotlab.experiments.session.stage import fitted
from dotlab.fonts import is_installed
from dotlab.stimuli.render import render
from dotlab.stimuli.view import View

OpenDisplay = Callable[[Config, bool], AbstractContextManager[Display]]
_CLOSING_S = 5.0


def open_window(config: Config, windowed: bool) -> AbstractContextManager[Display]:
    require_psychopy()
    if not has_screen():
        raise InputError("There is no screen here (DISPLAY is not set). `dotlab simulate` and `demo` need none.")
    use_physical_pixels()
    from dotlab.experiments.rig.psychopy_display import open_display

    return open_display(config.monitor, config.session, windowed)


def run_live(
    config: Config, request: Request, out: Path, windowed: bool, open_display: OpenDisplay = open_window
) -> Session:
    place, check = find_place(config, request, out), None
    if request.source == "real":
        _refuse(task_problems(config, request.task, config.monitor.refresh_hz))
        check = passed_check(config, request.task)
    session = plan_session(config, request, place)
    trials = session.design.trials
    require_fonts(texts_of(config, trials), config.session.font)
    if not is_installed(config.session.font):
        print(f"session.font: {config.session.font} is not installed, so another font is used.", file=sys.stderr)
    if check:
        require_keys(check, trials)
    with ExitStack() as held:
        if place.record:
            session.claim(held)
        port = held.enter_context(open_port(config.monitor.triggers))
        display = held.enter_context(open_display(config, windowed))
        view = fitted(trials[0].view, display.size_px)
        display.set_surround(view.colours["surround"])
        if check:
            refresh = measure_refresh(display)
            _refuse(display_problems(config.monitor, display, refresh))
        else:
            refresh = _any_refresh(display, view, config.monitor.refresh_hz)
        if not place.record:
            session.claim(held)
        stage = session.stage(display, refresh, check.model_dump(mode="json") if check else None, port)
        # Ctrl-C only raises a flag, so that it cannot land between an answer and its row.
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: setattr(stage.prompter, "must_stop", True))
            held.callback(signal.signal, number, before)
        # All that exists now is spared every later collection, which keeps those short.
        gc.freeze()
        held.callback(gc.unfreeze)
        with suppress(Stopped):
            session.run(stage, durable=True)
            stage.prompter.linger(config.session.texts.closing, _CLOSING_S)
    return session


def _any_refresh(display: Display, view: View, wanted_hz: float) -> Refresh:
    """A pilot is never refused, so it spends little time on proof, and makes do with the clock."""
    refresh = measure_refresh(display, seconds=0.2, patience_s=0.2)
    if refresh.vsync:
        return refresh
    display.load_picture("field", partial(render, None, view))
    return pace_by_clock(display, ["field"], min(wanted_hz, round(refresh.hz)) if refresh.limited else wanted_hz)


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InputError(" ".join(problems))
