"""A key for each of two or more answers."""

import math
import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator

from dotlab.errors import suggestion
from dotlab.experiments.responses.response import Answer, Response
from dotlab.experiments.rig.display import Display, Press
from dotlab.settings import Settings
from dotlab.stimuli.view import View

_MODIFIERS = ("shift", "ctrl", "alt")
LEFT_KEYS = ("left", *(f"l{name}" for name in _MODIFIERS))
RIGHT_KEYS = ("right", *(f"r{name}" for name in _MODIFIERS))
_NAMED = (*LEFT_KEYS, *RIGHT_KEYS, "up", "down", "space", "return", "tab", "pageup", "pagedown", "home", "end")
_PUNCTUATION = {",": "comma", ".": "period", "/": "slash", ";": "semicolon", "-": "minus", "=": "equal"}
KEYS = frozenset(
    [*string.ascii_lowercase, *string.digits, *_NAMED, *_PUNCTUATION.values(), *(f"f{n}" for n in range(1, 13))]
)


def key_name(given: object) -> str:
    """The name under which a display reports this key. A digit of the keypad is that digit."""
    name = str(given).strip().casefold()
    name = re.sub(r"^(num|numpad|keypad|kp)[ _]?(?=\d$|enter$)", "", name).replace("control", "ctrl")
    name = re.sub(r"^([lr])(?:eft|ight)?[ _]?(?=shift|ctrl|alt)", r"\1", name)
    name = {"enter": "return", **_PUNCTUATION}.get(name, name)
    if name not in KEYS:
        raise ValueError(f"{given} cannot be a response key. {suggestion(name, ['a to z', '0 to 9', *_NAMED])}")
    return name


def key_label(name: str) -> str:
    """As the instructions call it."""
    if name[1:] in _MODIFIERS:
        name = f"{'left' if name in LEFT_KEYS else 'right'} {name[1:]}"
    return "ENTER" if name == "return" else name.upper()


Key = Annotated[str, BeforeValidator(key_name)]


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
        display.load_text("feedback", verdicts.right if answer == truth else verdicts.wrong, view.colours["feedback"])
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
