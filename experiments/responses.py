"""The kinds of response: what each shows, and which presses it takes as an answer."""

import math
import string
from dataclasses import dataclass
from typing import Protocol

from PIL import Image, ImageDraw

from dotlab.experiments.rig.display import CLICK, Display, Press
from dotlab.stimuli.view import View

KEYS = frozenset([*string.ascii_lowercase, *string.digits, "left", "right", "up", "down"])
Answer = float | str


class Response(Protocol):
    @property
    def limit_s(self) -> float:
        """How long the participant has, from the end of the last timed screen."""

    @property
    def uses_pointer(self) -> bool:
        """A click counts once the response screen is up; a key counts from the stimulus onset."""

    def load(self, display: Display, view: View) -> list[str]:
        """Load the response screen, and return its layers."""

    def load_feedback(self, display: Display, view: View, truth: float) -> list[str]: ...

    def read(self, press: Press, view: View) -> Answer | None: ...

    def press_for(self, answer: Answer, time_s: float, view: View) -> Press:
        """How a simulated observer gives this answer."""


@dataclass(frozen=True)
class TwoKeys:
    a_key: str
    b_key: str
    limit_s: float
    uses_pointer: bool = False

    def load(self, display: Display, view: View) -> list[str]:
        return ["field"]

    def load_feedback(self, display: Display, view: View, truth: float) -> list[str]:
        return ["field"]

    def read(self, press: Press, view: View) -> Answer | None:
        return {self.a_key: "a", self.b_key: "b"}.get(press.name)

    def press_for(self, answer: Answer, time_s: float, view: View) -> Press:
        return Press(self.a_key if answer == "a" else self.b_key, time_s)


@dataclass(frozen=True)
class NumberLine:
    """A continuous scale across 90% of the screen, a quarter of its height below the centre."""

    low: int
    high: int
    question: str
    limit_s: float = math.inf
    uses_pointer: bool = True

    def x_px(self, value: float, view: View) -> float:
        return 0.9 * view.size_px[0] * ((value - self.low) / (self.high - self.low) - 0.5)

    def y_px(self, view: View) -> int:
        return -(view.size_px[1] // 4)

    def load(self, display: Display, view: View) -> list[str]:
        display.load_picture("line", lambda: self._draw(view, None), (0, self.y_px(view)))
        display.load_text("question", self.question, view.colours["text"])
        return ["line", "question"]

    def load_feedback(self, display: Display, view: View, truth: float) -> list[str]:
        display.load_picture("feedback", lambda: self._draw(view, truth), (0, self.y_px(view)))
        return ["feedback", "question"]

    def read(self, press: Press, view: View) -> Answer | None:
        value = self.low + (self.high - self.low) * (press.x_px / (0.9 * view.size_px[0]) + 0.5)
        # The end ticks can be hit from their outer side too.
        on_line = abs(press.x_px) <= self.x_px(self.high, view) + view.size_px[0] / 250
        if press.name == CLICK and on_line and abs(press.y_px - self.y_px(view)) <= view.size_px[1] / 25:
            return round(min(max(value, self.low), self.high), 3)
        return None

    def press_for(self, answer: Answer, time_s: float, view: View) -> Press:
        return Press(CLICK, time_s, self.x_px(float(answer), view), self.y_px(view))

    def _draw(self, view: View, truth: float | None) -> Image.Image:
        width, unit = view.size_px[0], max(1, round(view.size_px[1] / 768))
        picture = Image.new("RGB", (width, 100 * unit + view.size_px[1] % 2), view.colours["surround"])
        pen, middle = ImageDraw.Draw(picture), picture.height // 2

        def bar(left: float, right: float, half_width: int, half_height: int, colour: str) -> float:
            x0, x1 = (round(width / 2 + self.x_px(value, view)) for value in (left, right))
            box = x0 - half_width * unit, middle - half_height * unit
            pen.rectangle([box, (x1 + half_width * unit - 1, middle + half_height * unit - 1)], view.colours[colour])
            return x0

        span = self.high - self.low
        label_step = next(step for step in (1, 5, 10, 50, 100, 200) if span / step <= 12)
        bar(self.low, self.high, 1, 1, "text")
        for value in range(self.low, self.high + 1):
            clear_of_ends = min(value - self.low, self.high - value) >= label_step / 2
            if value in (self.low, self.high) or (value % label_step == 0 and clear_of_ends):
                place = bar(value, value, 1, 14, "text"), middle + 26 * unit
                pen.text(place, str(value), view.colours["text"], anchor="mt", font_size=20 * unit)
            elif span <= 150 or value % (label_step // 5) == 0:
                bar(value, value, 1, 7, "text")
        if truth is not None:
            bar(truth, truth, 3, 24, "feedback")
        return picture
