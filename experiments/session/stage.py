"""The screens of a session: messages, a trial, feedback, and the question after Escape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from dotlab.experiments.responses import Answer
from dotlab.experiments.rig.display import Display, Press
from dotlab.experiments.rig.monitor import Photodiode
from dotlab.experiments.rig.timing import Exposure, frames_for, present
from dotlab.experiments.session.schedule import Outcome
from dotlab.experiments.session.settings import Texts
from dotlab.experiments.tasks.task import Task, Trial
from dotlab.stimuli.render import render
from dotlab.stimuli.view import View

_ROBOT_DELAY_S = 0.3
# A press that was meant for the screen before must not dismiss a message unread.
_MESSAGE_GUARD_S = 0.2


class Stopped(Exception):
    """The experimenter ended the session early."""


@dataclass(frozen=True)
class Attempt:
    """`exposures` holds the stimulus and, if there was one, the mask."""

    exposures: dict[str, Exposure]
    press: Press | None
    answer: Answer | None
    outcome: Outcome


@dataclass
class Stage:
    """`robot` is the simulated observer's random stream, or None when a person answers."""

    display: Display
    view: View
    task: Task
    texts: Texts
    photodiode: Photodiode
    refresh_hz: float
    ready_ms: float
    robot: np.random.Generator | None = None
    escaped: bool = False
    must_stop: bool = False

    def __post_init__(self) -> None:
        self.display.set_surround(self.view.colours["surround"])
        self.display.load_picture("field", partial(render, None, self.view))
        self.display.load_picture("ready", self._ready_signal)
        self._dark, self._lit = [], []
        if corner := self.photodiode.corner:
            side, (width, height) = self.photodiode.size_px, self.view.size_px
            centre = (width - side) / (2 if "right" in corner else -2), (height - side) / (2 if "top" in corner else -2)
            self.display.load_picture("dark", partial(Image.new, "RGB", (side, side), "black"), centre)
            self.display.load_picture("lit", partial(Image.new, "RGB", (side, side), "white"), centre)
            self._dark, self._lit = ["dark"], ["lit"]
        self._response_layers = self.task.response.load(self.display, self.view) + self._dark

    def message(self, text: str, key: str = "space", limit_s: float = math.inf) -> None:
        while True:
            shown_s = self._show(text)
            robot = Press(key, shown_s + _ROBOT_DELAY_S)
            self._await(lambda press: press.name == key, shown_s + _MESSAGE_GUARD_S, shown_s + limit_s, robot)
            if not self.confirm_escape():
                return

    def confirm_escape(self) -> bool:
        """Whether Escape was pressed and then taken back. Raises Stopped if it was meant."""
        asked = self.escaped
        while self.escaped and not self.must_stop:
            self.escaped = False
            shown_s = self._show(self.texts.stop)
            press = self._await(lambda press: press.name in ("y", "return", "n", "space"), shown_s, math.inf, None)
            self.must_stop |= press is not None and press.name in ("y", "return")
        if self.must_stop:
            raise Stopped
        return asked

    def expose(self, trial: Trial) -> dict[str, Exposure]:
        """The ready signal, the stimulus and its mask. An empty field ends them, as it is the quickest to draw."""
        self.display.show_pointer(False)
        screens = {"ready": (["ready", *self._dark], frames_for(self.ready_ms, self.refresh_hz))}
        for layer, array, duration_ms, patch in (
            ("stimulus", trial.array, trial.duration_ms, self._lit),
            ("mask", trial.mask, trial.mask_ms, self._dark),
        ):
            if array is not None:
                self.display.load_picture(layer, partial(render, array, self.view))
                screens[layer] = [layer, *patch], frames_for(duration_ms, self.refresh_hz)
        exposures = present(self.display, list(screens.values()), ["field", *self._dark], self.refresh_hz)
        return dict(list(zip(screens, exposures, strict=True))[1:])

    def run_trial(self, trial: Trial) -> Attempt:
        response = self.task.response
        exposures = self.expose(trial)
        onset_s, end_s = exposures["stimulus"].flips_s[0], [*exposures.values()][-1].flips_s[-1]
        since_s = onset_s
        self.display.flip(self._response_layers)
        if response.uses_pointer:
            # A click is stamped when it is collected, so those made before the line appeared are collected now.
            self._await(lambda press: False, end_s, self.display.now(), None)
            since_s = self.display.now()
            self.display.show_pointer(True)
        robot = None
        if self.robot is not None:
            answer_s = max(since_s, end_s) + min(_ROBOT_DELAY_S, response.limit_s / 2)
            robot = response.press_for(self.task.observer(trial.array, self.robot), answer_s, self.view)
        press = self._await(
            lambda press: response.read(press, self.view) is not None, since_s, end_s + response.limit_s, robot
        )
        if press is None:
            stopping = self.escaped or self.must_stop
            return Attempt(exposures, None, None, Outcome.INTERRUPTED if stopping else Outcome.UNANSWERED)
        mistimed = any(exposure.frames_dropped for exposure in exposures.values())
        answer = response.read(press, self.view)
        return Attempt(exposures, press, answer, Outcome.MISTIMED if mistimed else Outcome.ANSWERED)

    def give_feedback(self, trial: Trial) -> None:
        layers = self.task.response.load_feedback(self.display, self.view, self.task.signal(trial.array))
        shown_s = self.display.flip(layers + self._dark)
        self._await(lambda press: False, shown_s, shown_s + self.task.feedback_ms / 1000, None)

    def _show(self, text: str) -> float:
        self.display.load_text("message", text, self.view.colours["text"])
        return self.display.flip(["message", *self._dark])

    def _await(
        self, accepts: Callable[[Press], bool], since_s: float, until_s: float, robot: Press | None
    ) -> Press | None:
        """The first acceptable press within the times. Escape ends the wait, but never costs an answer."""
        robot = robot if self.robot is not None else None
        while True:
            # Noted before the poll, so that a press just inside the limit is still collected.
            now_s = self.display.now()
            last_poll = now_s >= until_s or self.escaped or self.must_stop
            wait_s = now_s if last_poll else min(until_s, robot.time_s if robot else math.inf)
            presses: Sequence[Press] = self.display.presses(wait_s)
            self.escaped |= any(press.name == "escape" for press in presses)
            if robot:
                presses = [robot] if self.display.now() >= robot.time_s else []
            for press in presses:
                if since_s <= press.time_s <= until_s and accepts(press):
                    return press
            if last_poll:
                return None

    def _ready_signal(self) -> Image.Image:
        picture = render(None, self.view)
        arm, (x, y) = max(4, round(0.02 * min(picture.size))), (side // 2 for side in picture.size)
        for across, down in ((arm, 1), (1, arm)):
            ImageDraw.Draw(picture).rectangle(
                [x - across, y - down, x + across - 1, y + down - 1], self.view.colours["text"]
            )
        return picture
