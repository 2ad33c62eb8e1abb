"""What the session loop needs of a screen, a keyboard and a mouse, and a simulated set of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from PIL import Image

from dotlab.stimuli.light import Rgb

CLICK = "click"
# Reported among the presses, when another window takes the keyboard.
FOCUS_LOST = "focus lost"


@dataclass(frozen=True)
class Press:
    """A key or the left button going down. A click's place is in pixels from the centre, with y upwards."""

    name: str
    time_s: float
    x_px: float = 0.0
    y_px: float = 0.0


class Display(Protocol):
    """Pictures and texts are loaded into named layers beforehand, so a frame only has to name them."""

    size_px: tuple[int, int]
    keyboard: str
    # What this display knows to make it unfit for real data, each with its remedy.
    problems: list[str]
    # Whether this window has the keyboard, as of the last call of `presses`.
    focused: bool
    # Where there is no vertical blank to wait for, the clock can pace the flips at this interval.
    pace_s: float | None

    def set_surround(self, colour: Rgb) -> None: ...

    def load_picture(
        self, layer: str, draw: Callable[[], Image.Image], centre_px: tuple[float, float] = (0, 0)
    ) -> None: ...

    def load_text(self, layer: str, text: str, colour: Rgb, y_px: float = 0) -> None: ...

    def pages(self, text: str, footer: str) -> list[str]:
        """The text in parts that each fit the screen above the footer."""

    def show_pointer(self, visible: bool) -> None: ...

    def place_pointer(self, x_px: float, y_px: float) -> None: ...

    def flip(self, layers: Sequence[str]) -> float:
        """Show these layers from the next frame on, and return that frame's time."""

    def now(self) -> float: ...

    def work(self, duration_s: float) -> None:
        """Keep the processor busy, as drawing would."""

    def presses(self, until_s: float) -> list[Press]:
        """Each new press, once, in order. With none, it may wait a moment, but never past `until_s`.

        While another window is in front, Escape is the only key that is reported.
        """


@dataclass
class SimulatedDisplay:
    """A monitor with perfect vsync on a virtual clock. `pending` holds the presses to come."""

    size_px: tuple[int, int]
    refresh_hz: float
    keyboard: str = "simulated"
    pace_s: float | None = None
    time_s: float = 0.0
    pending: list[Press] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    focused: bool = True

    def set_surround(self, colour: Rgb) -> None:
        """Nothing is drawn."""

    def load_picture(
        self, layer: str, draw: Callable[[], Image.Image], centre_px: tuple[float, float] = (0, 0)
    ) -> None:
        """Nothing is drawn."""

    def load_text(self, layer: str, text: str, colour: Rgb, y_px: float = 0) -> None:
        """Nothing is drawn."""

    def pages(self, text: str, footer: str) -> list[str]:
        return [text]

    def show_pointer(self, visible: bool) -> None:
        """Nothing is drawn."""

    def place_pointer(self, x_px: float, y_px: float) -> None:
        """Nothing is drawn."""

    def flip(self, layers: Sequence[str]) -> float:
        self.time_s = (math.floor(self.time_s * self.refresh_hz + 1e-6) + 1) / self.refresh_hz
        return self.time_s

    def now(self) -> float:
        return self.time_s

    def work(self, duration_s: float) -> None:
        self.time_s += duration_s

    def presses(self, until_s: float) -> list[Press]:
        next_s = min([until_s, *(press.time_s for press in self.pending)])
        if next_s == math.inf:
            raise RuntimeError("The session waits for a press that will never come")
        self.time_s = max(self.time_s, next_s)
        due = sorted((press for press in self.pending if press.time_s <= self.time_s), key=lambda press: press.time_s)
        self.pending = [press for press in self.pending if press.time_s > self.time_s]
        return due
