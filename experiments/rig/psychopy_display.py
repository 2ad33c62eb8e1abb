"""The real window."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyglet
from PIL import Image
from psychopy import core, logging, monitors, visual

from dotlab.errors import InputError
from dotlab.experiments.rig.display import Press
from dotlab.experiments.rig.monitor import Monitor
from dotlab.experiments.rig.psychopy_input import Input, now
from dotlab.experiments.rig.system import scaling_problem
from dotlab.experiments.rig.text import Typesetter
from dotlab.experiments.session.settings import SessionSettings
from dotlab.stimuli.light import Rgb

_POLL_S = 0.001


@contextmanager
def open_display(monitor: Monitor, session: SessionSettings, windowed: bool) -> Iterator[PsychoPyDisplay]:
    logging.console.setLevel(logging.ERROR)
    screens_px = _screens_px()
    if monitor.screen >= len(screens_px) and not windowed:
        raise InputError(
            f"monitor.screen is {monitor.screen}, but the screens here are 0 to {len(screens_px) - 1}. "
            "Connect the participant's screen and extend the desktop to it, or change the config."
        )
    number = min(monitor.screen, len(screens_px) - 1)
    size = screens_px[number]
    if windowed:
        shrink = min(size[0] / monitor.resolution_px[0], size[1] / monitor.resolution_px[1], 1)
        size = int(monitor.resolution_px[0] * shrink), int(monitor.resolution_px[1] * shrink)
    if number and sys.platform == "linux":
        # pyglet would share the context that it made on the first X screen, which no other X screen can do.
        pyglet.gl.current_context = None
    window = visual.Window(
        size,
        fullscr=not windowed,
        screen=number,
        monitor=monitors.Monitor("dotlab", autoLog=False),
        # Unlike `pix`, these units mean the same on a Retina screen.
        units="norm",
        colorSpace="rgb255",
        color=(128, 128, 128),
        allowGUI=windowed,
        checkTiming=False,
        autoLog=False,
        title="dotlab",
    )
    try:
        if not windowed:
            core.rush(True)
        yield PsychoPyDisplay(window, session)
    finally:
        if not windowed:
            core.rush(False)
        window.close()


def _screens_px() -> list[tuple[int, int]]:
    """In PsychoPy's numbering: on Linux, a separate X screen comes before the parts of the first one."""
    screens = list(pyglet.canvas.get_display().get_screens())
    if sys.platform == "linux":
        from pyglet.libs.x11 import xlib

        connection = pyglet.canvas.get_display()._display
        separate = [xlib.XScreenOfDisplay(connection, n).contents for n in range(1, xlib.XScreenCount(connection))]
        screens[1 : 1 + len(separate)] = separate
    return [(screen.width, screen.height) for screen in screens]


class PsychoPyDisplay:
    def __init__(self, window: visual.Window, session: SessionSettings) -> None:
        self.window = window
        self.size_px = int(window.frameBufferSize[0]), int(window.frameBufferSize[1])
        self.pace_s: float | None = None
        self._due_s = 0.0
        self._layers: dict[str, visual.ImageStim] = {}
        self._typesetter = Typesetter(self.size_px, session.font, session.direction != "ltr")
        self._input = Input(window, self.size_px)
        self.keyboard, self.focused = self._input.backend, True
        scaled = scaling_problem(window.winHandle, self.size_px, window.winHandle.get_size())
        self.problems = [scaled] if scaled else []

    def set_surround(self, colour: Rgb) -> None:
        self.window.color = colour
        self.window.clearBuffer()

    def load_picture(
        self, layer: str, draw: Callable[[], Image.Image], centre_px: tuple[float, float] = (0, 0)
    ) -> None:
        picture = draw()
        if layer in self._layers:
            self._layers[layer].image = picture
        else:
            self._layers[layer] = visual.ImageStim(self.window, picture, interpolate=False, autoLog=False)
        self._layers[layer].size, self._layers[layer].pos = self._norm(picture.size), self._norm(centre_px)
        self._warm_up(layer)

    def load_text(self, layer: str, text: str, colour: Rgb, y_px: float = 0) -> None:
        self.load_picture(layer, partial(self._typesetter.draw, text, colour), (0, round(y_px)))

    def pages(self, text: str, footer: str) -> list[str]:
        return self._typesetter.pages(text, footer)

    def show_pointer(self, visible: bool) -> None:
        self.window.mouseVisible = visible

    def place_pointer(self, x_px: float, y_px: float) -> None:
        """The pointer is left alone while the experimenter is using it in another window."""
        if self._input.focused:
            width, height = self.window.winHandle.get_size()
            x, y = self._norm((x_px, y_px))
            self.window.winHandle.set_mouse_position(round(width * (1 + x) / 2), round(height * (1 + y) / 2))

    def flip(self, layers: Sequence[str]) -> float:
        for layer in layers:
            self._layers[layer].draw()
        if self.pace_s:
            # A flip that is a little late is made up for by the next; after a stall the count starts anew.
            late = now() - self._due_s > 2 * self.pace_s
            self._due_s = now() if late else self._due_s + self.pace_s
            time.sleep(max(self._due_s - now() - _POLL_S, 0))
            self.work(self._due_s - now())
        flip_s = self.window.flip()
        self._input.note_focus()
        return flip_s

    def now(self) -> float:
        return now()

    def work(self, duration_s: float) -> None:
        end_s = now() + duration_s
        while now() < end_s:
            pass

    def presses(self, until_s: float) -> list[Press]:
        found = self._input.poll()
        self.focused = self._input.focused
        if not found:
            time.sleep(max(min(until_s - now(), _POLL_S), 0))
        return found

    def _norm(self, px: tuple[float, float]) -> tuple[float, float]:
        return 2 * px[0] / self.size_px[0], 2 * px[1] / self.size_px[1]

    def _warm_up(self, layer: str) -> None:
        """The first draw of a stimulus can take many frames, so it happens unseen."""
        self._layers[layer].draw()
        self.window.clearBuffer()
        pyglet.gl.glFinish()
