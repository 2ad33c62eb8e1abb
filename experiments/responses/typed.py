"""A whole number, typed and then confirmed with Enter."""

import math
import string
from dataclasses import dataclass

from dotlab.experiments.responses.response import Answer, Response
from dotlab.experiments.rig.display import Display, Press
from dotlab.stimuli.view import View

HIGHEST = 9999


@dataclass(frozen=True)
class TypedNumber(Response):
    question: str
    limit_s: float = math.inf

    @property
    def keys(self) -> tuple[str, ...]:
        return ("1", "return")

    def load(self, display: Display, view: View, draft: str) -> list[str]:
        display.load_text("question", self.question, view.colours["text"])
        display.load_text("typed", f"{draft}_", view.colours["text"], -view.size_px[1] / 6)
        return ["question", "typed"]

    def load_feedback(self, display: Display, view: View, answer: Answer, truth: Answer | None) -> list[str]:
        display.load_text("typed", f"{answer:g}", view.colours["text"], -view.size_px[1] / 6)
        if truth is None:
            return ["question", "typed"]
        display.load_text("feedback", f"{truth:g}", view.colours["feedback"], -view.size_px[1] / 4)
        return ["question", "typed", "feedback"]

    def edit(self, draft: str, press: Press) -> str:
        if press.name == "backspace":
            return draft[:-1]
        if press.name in set(string.digits) and 0 < int(draft + press.name) <= HIGHEST:
            return draft + press.name
        return draft

    def read(self, press: Press, view: View, draft: str) -> Answer | None:
        return float(draft) if draft and press.name == "return" else None

    def presses_for(self, answer: Answer, time_s: float, view: View) -> list[Press]:
        return [Press(name, time_s) for name in (*f"{self.as_given(answer):g}", "return")]

    def as_given(self, answer: Answer) -> Answer:
        return float(min(max(round(float(answer)), 1), HIGHEST))
