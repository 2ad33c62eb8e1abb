"""A key for each of two or more answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator

from dotlab.errors import suggestion
from dotlab.experiments.responses.response import Answer, Response
from dotlab.experiments.rig.display import Display, Press
from dotlab.experiments.rig.keys import KEYS, key_name
from dotlab.settings import Settings
from dotlab.stimuli.view import View

_MODIFIERS = ("shift", "ctrl", "alt")
LEFT_KEYS = ("left", *(f"l{name}" for name in _MODIFIERS))
RIGHT_KEYS = ("right", *(f"r{name}" for name in _MODIFIERS))


def _response_key(given: object) -> str:
    if (name := key_name(str(given))) not in KEYS:
        raise ValueError(f"this cannot be a response key. {suggestion(name, sorted(KEYS))}")
    return name


def key_label(name: str) -> str:
    """As the instructions call it."""
    if name[1:] in _MODIFIERS:
        name = f"{'left' if name in LEFT_KEYS else 'right'} {name[1:]}"
    return "ENTER" if name == "return" else name.upper()


Key = Annotated[str, BeforeValidator(_response_key)]


class Verdicts(Settings):
    right: str = "Correct"
    wrong: str = "Wrong"


@dataclass(frozen=True, eq=False)
class Keys(Response):
    """`by_answer` gives each answer's key. The first answer scores highest, and the last scores 0."""

    by_answer: Mapping[str, str]
    limit_s: float = math.inf
    verdicts: Verdicts | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self.by_answer.values())

    def load_feedback(self, display: Display, view: View, answer: Answer, truth: Answer | None) -> list[str]:
        if truth is None:
            return ["field"]
        verdicts = self.verdicts or Verdicts()
        display.load_text("feedback", verdicts.right if answer == truth else verdicts.wrong, view.colours["text"])
        return ["field", "feedback"]

    def read(self, press: Press, view: View, draft: str) -> Answer | None:
        return next((answer for answer, key in self.by_answer.items() if key == press.name), None)

    def presses_for(self, answer: Answer, time_s: float, view: View) -> list[Press]:
        return [Press(self.by_answer[str(answer)], time_s)]

    def parse(self, cell: str) -> Answer:
        if cell not in self.by_answer:
            raise ValueError(f"which is none of {', '.join(self.by_answer)}.")
        return cell

    def score(self, answer: Answer) -> float:
        return float([*reversed([*self.by_answer])].index(str(answer)))
