"""Messages and questions, and the two things that can break into any wait: Escape, and another window."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dotlab.experiments.rig.display import FOCUS_LOST, Display, Press
from dotlab.experiments.rig.triggers import Triggers
from dotlab.experiments.session.settings import Texts
from dotlab.stimuli.light import Rgb

ROBOT_DELAY_S = 0.3
# A press that was meant for the screen before must not dismiss a message unread.
_MESSAGE_GUARD_S = 0.2
_REDRAW_S = 0.1
_BACK_KEYS = ("left", "backspace")


class Stopped(Exception):
    """The experimenter ended the session early."""


@dataclass
class Prompter:
    """`robot` is the simulated observer's random stream, or None for a person. `under` is drawn with every text."""

    display: Display
    texts: Texts
    triggers: Triggers
    robot: np.random.Generator | None
    colour: Rgb
    under: list[str]
    escaped: bool = False
    must_stop: bool = False
    focus_lost_s: float = math.inf

    @property
    def interrupted(self) -> bool:
        return self.escaped or self.must_stop or self.focus_lost_s < math.inf

    def ask(self, text: str, keys: Sequence[str], prompt: str = "") -> str:
        """Which of the keys was pressed on the text's last page. A simulated observer presses the first."""
        pages, number = self.display.pages(text, max(prompt, self.texts.proceed, key=len)), 1
        while True:
            last = number == len(pages)
            footer = prompt if last else self.texts.proceed
            if len(pages) > 1:
                footer = f"{footer.strip()}\n{number} / {len(pages)}"
            forward = keys if last else ["space"]
            key = self._key(paragraphs(pages[number - 1], footer), [*forward, *(_BACK_KEYS if number > 1 else ())])
            if self.settle(before_a_trial=False) or key is None:
                continue
            if last and key in keys:
                return key
            number += 1 if key in forward else -1

    def linger(self, text: str, limit_s: float) -> None:
        """A last word, which any interruption simply ends."""
        self.escaped, self.focus_lost_s = False, math.inf
        self._key(text, ["space"], limit_s)

    def settle(self, before_a_trial: bool = True) -> bool:
        """Deal with any interruption, and say whether there was one. Raises Stopped if the session is to end."""
        was_interrupted = self.interrupted
        while self.interrupted:
            if self.must_stop:
                raise Stopped
            escaped, self.escaped, self.focus_lost_s = self.escaped, False, math.inf
            if escaped:
                self._confirm_stop()
            else:
                self._pause(before_a_trial)
        return was_interrupted

    def wait(
        self, accepts: Callable[[Press], bool], since_s: float, until_s: float, robot: Sequence[Press] = ()
    ) -> Press | None:
        """The first acceptable press within the times. An interruption ends the wait, but costs no earlier answer."""
        robot = robot if self.robot is not None else ()
        while True:
            # Noted before the poll, so that a press just inside the limit is still collected.
            now_s = self.display.now()
            last_poll = now_s >= until_s or self.interrupted
            wait_s = now_s if last_poll else min(until_s, robot[0].time_s if robot else math.inf)
            presses: Sequence[Press] = self.display.presses(min(wait_s, self.triggers.pulse_end_s))
            self.triggers.end_pulse_if_due()
            for press in presses:
                self.escaped |= press.name == "escape"
                if press.name == FOCUS_LOST:
                    self.focus_lost_s = min(self.focus_lost_s, press.time_s)
            if robot:
                presses = [press for press in robot if self.display.now() >= press.time_s]
                robot = robot[len(presses) :]
            for press in presses:
                if since_s <= press.time_s <= min(until_s, self.focus_lost_s) and accepts(press):
                    return press
            if last_poll:
                return None

    def idle(self, duration_s: float = 0) -> None:
        """Presses are passed over, but interruptions are noted."""
        self.wait(lambda press: False, 0, self.display.now() + duration_s)

    def _confirm_stop(self) -> None:
        shown_s = self._show(self.texts.stop)
        press = self.wait(lambda press: press.name in ("y", "return", "n", "space"), shown_s, math.inf)
        # If the window cannot get the keyboard back, Escape is the only key that can answer.
        insisted = self.escaped and not self.display.focused
        self.must_stop |= insisted or (press is not None and press.name in ("y", "return"))

    def _pause(self, before_a_trial: bool) -> None:
        """A message comes back with the keyboard. A trial waits until the participant is ready."""
        self.display.show_pointer(True)
        self._show(self.texts.paused)
        while not self.display.focused and not self.interrupted:
            self.idle(_REDRAW_S)
            self.display.flip(["message", *self.under])  # the other window may have been moved across it
        if before_a_trial and not self.interrupted:
            self._key(self.texts.paused, ["space"])

    def _key(self, text: str, keys: Sequence[str], limit_s: float = math.inf) -> str | None:
        shown_s = self._show(text)
        robot = [Press(keys[0], shown_s + ROBOT_DELAY_S)]
        press = self.wait(lambda press: press.name in keys, shown_s + _MESSAGE_GUARD_S, shown_s + limit_s, robot)
        return press.name if press else None

    def _show(self, text: str) -> float:
        self.display.load_text("message", text, self.colour)
        return self.display.flip(["message", *self.under])


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())
