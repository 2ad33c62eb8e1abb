"""A click on a number line."""

import math
from dataclasses import dataclass
from typing import ClassVar

from PIL import Image, ImageDraw

from dotlab.experiments.responses.response import Answer, Response
from dotlab.experiments.rig.display import CLICK, Display, Press
from dotlab.stimuli.view import View


@dataclass(frozen=True)
class NumberLine(Response):
    """A continuous scale across 90% of the screen, a quarter of its height below the centre."""

    low: int
    high: int
    question: str
    limit_s: float = math.inf
    uses_pointer: ClassVar[bool] = True
    echo_ms: ClassVar[float] = 200.0

    def x_px(self, value: float, view: View) -> float:
        return 0.9 * view.size_px[0] * ((value - self.low) / (self.high - self.low) - 0.5)

    def y_px(self, view: View) -> int:
        return -(view.size_px[1] // 4)

    def load(self, display: Display, view: View, draft: str) -> list[str]:
        display.load_picture("line", lambda: self._draw(view, None, None), (0, self.y_px(view)))
        display.load_text("question", self.question, view.colours["text"])
        return ["line", "question"]

    def load_feedback(self, display: Display, view: View, answer: Answer, truth: Answer | None) -> list[str]:
        display.load_picture("feedback", lambda: self._draw(view, answer, truth), (0, self.y_px(view)))
        return ["feedback", "question"]

    def read(self, press: Press, view: View, draft: str) -> Answer | None:
        value = self.low + (self.high - self.low) * (press.x_px / (0.9 * view.size_px[0]) + 0.5)
        # The end ticks can be hit from their outer side too.
        on_line = abs(press.x_px) <= self.x_px(self.high, view) + view.size_px[0] / 250
        if press.name == CLICK and on_line and abs(press.y_px - self.y_px(view)) <= view.size_px[1] / 25:
            return self.as_given(value)
        return None

    def presses_for(self, answer: Answer, time_s: float, view: View) -> list[Press]:
        return [Press(CLICK, time_s, self.x_px(float(answer), view), self.y_px(view))]

    def as_given(self, answer: Answer) -> Answer:
        return round(min(max(float(answer), self.low), self.high), 3)

    def _draw(self, view: View, answer: Answer | None, truth: Answer | None) -> Image.Image:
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
            bar(float(truth), float(truth), 3, 24, "feedback")
        if answer is not None:
            # An arrowhead above the line, so that it and the bar never hide each other.
            x, tip = width / 2 + self.x_px(float(answer), view), middle - 26 * unit
            corners = [(x, tip), (x - 9 * unit, tip - 18 * unit), (x + 9 * unit, tip - 18 * unit)]
            pen.polygon(corners, view.colours["text"])
        return picture
