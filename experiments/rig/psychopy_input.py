"""The real keyboard and mouse, and whether the window has them."""

import sys

from psychopy import logging, visual
from psychopy.hardware.keyboard import Keyboard, KeyPress
from pyglet.window import key, mouse

from dotlab.errors import InputError
from dotlab.experiments.rig.display import CLICK, FOCUS_LOST, Press
from dotlab.experiments.rig.keys import key_name
from dotlab.experiments.rig.system import INPUT_MONITORING, is_behind

# `ptb` may name a key by its place on a US keyboard. These are the places that French and German ones change.
_MOVED_KEYS = frozenset(["a", "q", "w", "y", "z", "m", "semicolon", "comma"])
_LETTER_WAIT_S = 0.05
# Key codes that PsychoPy's tables lack or misname: on Windows, they call both Shift keys the left one.
_CORRECTED = {"win32": {161: "rshift", 110: "decimal"}, "darwin": {57: "capslock", 228: "rctrl"}}.get(sys.platform, {})


def now() -> float:
    """On the clock of both a flip and a key's `tDown`."""
    return logging.defaultClock.getTime()


class Input:
    def __init__(self, window: visual.Window, size_px: tuple[int, int]) -> None:
        try:
            self._keyboard = Keyboard()
        except OSError as error:
            remedy = INPUT_MONITORING if sys.platform == "darwin" else f"Plug it in again ({error})."
            raise InputError(f"The keyboard cannot be read. {remedy}") from None
        # PsychoPy would drop Escape with all the rest while another window is in front.
        self._keyboard.device.muteOutsidePsychopy = False
        self.backend: str = self._keyboard.getBackend()
        self.focused = True
        self._handle, self._size_px = window.winHandle, size_px
        self._active = True
        # The keyboard outlives a window, so it may hold what was typed before this one opened.
        self._opened_s = self._focused_since_s = now()
        self._events: list[Press] = []
        self._letters: list[Press] = []
        self._last_down_s: dict[int, float] = {}
        # Polling the mouse misses a quick click; the window's own events do not.
        self._handle.push_handlers(
            on_mouse_press=self._clicked,
            on_key_press=self._typed,
            on_close=self._closed,
            on_activate=self._activated,
            on_deactivate=self._deactivated,
        )
        self._handle.activate()

    def poll(self) -> list[Press]:
        # Keys are read first, so that a loss of focus is known before any key that followed it is judged.
        keys = self._new_keys() if self.backend == "ptb" else []
        self._handle.dispatch_events()
        self.note_focus()
        for pressed in keys:
            name = _CORRECTED.get(pressed.code) or key_name(pressed.name)
            if name == "escape" or (self.focused and pressed.tDown >= self._focused_since_s):
                self._events.append(Press(self._as_labelled(name, pressed.tDown), pressed.tDown))
        found, self._events = sorted(self._events, key=lambda press: press.time_s), []
        if not self.focused and any(press.name == "escape" for press in found):
            self._handle.activate()  # so that the question which follows can be answered
        return found

    def _new_keys(self) -> list[KeyPress]:
        """PsychoPy lists a key as held or as released, never both, and may list it again on release."""
        listed = [*self._keyboard.getKeys(waitRelease=False), *self._keyboard.getKeys(waitRelease=True)]
        new = []
        for pressed in sorted(listed, key=lambda pressed: pressed.tDown):
            if pressed.tDown > self._last_down_s.get(pressed.code, self._opened_s):
                self._last_down_s[pressed.code] = pressed.tDown
                new.append(pressed)
        return new

    def _as_labelled(self, name: str, down_s: float) -> str:
        """The window knows the keyboard's layout, and hears of the same press a moment later."""
        end_s = now() + _LETTER_WAIT_S
        while name in _MOVED_KEYS and now() < end_s:
            self._letters = [letter for letter in self._letters if letter.time_s > down_s - _LETTER_WAIT_S]
            if self._letters:
                return self._letters.pop(0).name
            self._handle.dispatch_events()
        return name

    def note_focus(self) -> None:
        """After the window's events, not among them: in giving a window the focus, X may first take it away."""
        focused = self._active and not is_behind(self._handle)
        if focused and not self.focused:
            self._focused_since_s = now()
        if self.focused and not focused:
            self._events.append(Press(FOCUS_LOST, now()))
        self.focused = focused

    def _activated(self) -> None:
        self._active = True

    def _deactivated(self) -> None:
        self._active = False

    def _clicked(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if not self.focused:
            self._handle.activate()
        elif button == mouse.LEFT:
            width, height = self._handle.get_size()
            # A click is placed at the middle of its pixel.
            place = ((x + 0.5) / width - 0.5) * self._size_px[0], ((y + 0.5) / height - 0.5) * self._size_px[1]
            self._events.append(Press(CLICK, now(), *place))
        return True

    def _typed(self, symbol: int, modifiers: int) -> bool:
        """PsychoPy's own fallback gives wrong names and times, so a pilot without `ptb` uses the window's keys.

        Escape is always taken from here as well, since `ptb` can be deaf and not know it.
        """
        press = Press(key_name(key.symbol_string(symbol)), now())
        if self.backend != "ptb" or press.name == "escape":
            self._events.append(press)
        elif press.name in _MOVED_KEYS:
            self._letters.append(press)
        return True

    def _closed(self) -> bool:
        self._events.append(Press("escape", now()))
        return True
