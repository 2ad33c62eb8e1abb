"""The real window, keyboard and mouse."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyglet
from PIL import Image
from psychopy import core, logging, monitors, visual
from psychopy.hardware.keyboard import Keyboard
from pyglet.window import key, mouse

from dotlab.errors import InputError
from dotlab.experiments.rig.display import CLICK, Press
from dotlab.experiments.rig.monitor import Monitor
from dotlab.experiments.session.settings import SessionSettings
from dotlab.stimuli.light import Rgb

_LANGUAGE_STYLES = {"ltr": "LTR", "rtl": "RTL", "arabic": "Arabic"}
_POLL_S = 0.001
# `ptb` may name a key by its place on a US keyboard. These are the places that French and German ones change.
_MOVED_KEYS = frozenset(["a", "q", "w", "y", "z", "m", "semicolon", "comma", ";", ","])
_LETTER_WAIT_S = 0.05


@contextmanager
def open_display(monitor: Monitor, session: SessionSettings, windowed: bool) -> Iterator["PsychoPyDisplay"]:
    logging.console.setLevel(logging.ERROR)
    screens = pyglet.canvas.get_display().get_screens()
    if monitor.screen >= len(screens) and not windowed:
        raise InputError(f"monitor.screen is {monitor.screen}, but the screens here are 0 to {len(screens) - 1}.")
    number = min(monitor.screen, len(screens) - 1)
    size = screens[number].width, screens[number].height
    if windowed:
        shrink = min(size[0] / monitor.resolution_px[0], size[1] / monitor.resolution_px[1], 1)
        size = int(monitor.resolution_px[0] * shrink), int(monitor.resolution_px[1] * shrink)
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


class PsychoPyDisplay:
    def __init__(self, window: visual.Window, session: SessionSettings) -> None:
        self.window = window
        self.size_px = int(window.frameBufferSize[0]), int(window.frameBufferSize[1])
        self.pace_s: float | None = None
        self._session = session
        self._due_s = 0.0
        self._layers: dict[str, Any] = {}
        self._keyboard = Keyboard()
        self.keyboard: str = self._keyboard.getBackend()
        self._events: list[Press] = []
        self._letters: list[Press] = []
        self._last_down_s: dict[str, float] = {}
        # Polling the mouse misses a quick click; the window's own events do not.
        window.winHandle.push_handlers(on_mouse_press=self._clicked, on_key_press=self._typed, on_close=self._closed)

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
        if layer not in self._layers:
            style = _LANGUAGE_STYLES[self._session.direction]
            self._layers[layer] = visual.TextStim(
                self.window, "", self._session.font, wrapWidth=1.7, languageStyle=style, colorSpace="rgb255"
            )
        stimulus = self._layers[layer]
        stimulus.color, stimulus.pos, stimulus.height = colour, self._norm((0, y_px)), 0.06
        # PsychoPy wraps only at spaces, which Chinese and Japanese lack. Their characters are square.
        per_line = int(stimulus.wrapWidth / stimulus.height * self.size_px[0] / self.size_px[1])
        stimulus.text = re.sub(rf"(\S{{{per_line}}})(?=\S)", "\\1\n", text or " ")
        # Long instructions shrink rather than run off the screen.
        while any(side > 0.92 * screen for side, screen in zip(stimulus.boundingBox, self.size_px, strict=True)):
            stimulus.height *= 0.9
        self._warm_up(layer)

    def show_pointer(self, visible: bool) -> None:
        self.window.mouseVisible = visible

    def flip(self, layers: Sequence[str]) -> float:
        for layer in layers:
            self._layers[layer].draw()
        if self.pace_s:
            # A flip that is a little late is made up for by the next; after a stall the count starts anew.
            late = self.now() - self._due_s > 2 * self.pace_s
            self._due_s = self.now() if late else self._due_s + self.pace_s
            time.sleep(max(self._due_s - self.now() - _POLL_S, 0))
            self.work(self._due_s - self.now())
        return self.window.flip()

    def now(self) -> float:
        """On the clock of both `flip` and a key's `tDown`."""
        return logging.defaultClock.getTime()

    def work(self, duration_s: float) -> None:
        end_s = self.now() + duration_s
        while self.now() < end_s:
            pass

    def presses(self, until_s: float) -> list[Press]:
        self.window.winHandle.dispatch_events()
        if self.keyboard == "ptb":
            # PsychoPy lists a key as held or as released, never both, and may list it again on release.
            keys = [*self._keyboard.getKeys(waitRelease=False), *self._keyboard.getKeys(waitRelease=True)]
            for pressed in sorted(keys, key=lambda pressed: pressed.tDown):
                if pressed.tDown > self._last_down_s.get(pressed.name, -1):
                    self._last_down_s[pressed.name] = pressed.tDown
                    self._events.append(Press(self._as_labelled(_key_name(pressed.name), pressed.tDown), pressed.tDown))
        found, self._events = sorted(self._events, key=lambda press: press.time_s), []
        if not found:
            time.sleep(max(min(until_s - self.now(), _POLL_S), 0))
        return found

    def _as_labelled(self, name: str, down_s: float) -> str:
        """The window knows the keyboard's layout, and hears of the same press a moment later."""
        end_s = self.now() + _LETTER_WAIT_S
        while name in _MOVED_KEYS and self.now() < end_s:
            self._letters = [letter for letter in self._letters if letter.time_s > down_s - _LETTER_WAIT_S]
            if self._letters:
                return self._letters.pop(0).name
            self.window.winHandle.dispatch_events()
        return name

    def _norm(self, px: tuple[float, float]) -> tuple[float, float]:
        return 2 * px[0] / self.size_px[0], 2 * px[1] / self.size_px[1]

    def _warm_up(self, layer: str) -> None:
        """The first draw of a stimulus can take many frames, so it happens unseen."""
        self._layers[layer].draw()
        self.window.clearBuffer()
        pyglet.gl.glFinish()

    def _clicked(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if button == mouse.LEFT:
            width, height = self.window.winHandle.get_size()
            # A click is placed at the middle of its pixel.
            place = ((x + 0.5) / width - 0.5) * self.size_px[0], ((y + 0.5) / height - 0.5) * self.size_px[1]
            self._events.append(Press(CLICK, self.now(), *place))
        return True

    def _typed(self, symbol: int, modifiers: int) -> bool:
        """PsychoPy's own fallback gives wrong names and times, so a pilot without `ptb` uses the window's keys."""
        press = Press(_key_name(key.symbol_string(symbol)), self.now())
        if self.keyboard != "ptb":
            self._events.append(press)
        elif press.name in _MOVED_KEYS:
            self._letters.append(press)
        return True

    def _closed(self) -> bool:
        self._events.append(Press("escape", self.now()))
        return True


def _key_name(name: str) -> str:
    name = name.lower().removeprefix("num_").lstrip("_")
    return "return" if name == "enter" else name
