"""The screens of a session: messages, a trial, feedback, and the question after Escape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from PIL import Image

from dotlab.experiments.responses.response import Answer
from dotlab.experiments.rig.display import Display, Press
from dotlab.experiments.rig.monitor import Photodiode
from dotlab.experiments.rig.timing import Exposure, frames_for, present
from dotlab.experiments.session.schedule import Outcome
from dotlab.experiments.session.settings import Texts
from dotlab.experiments.tasks.scene import Scene
from dotlab.experiments.tasks.trial import STIMULUS, Trial
from dotlab.stimuli.view import View

_ROBOT_DELAY_S = 0.3
# A press that was meant for the screen before must not dismiss a message unread.
_MESSAGE_GUARD_S = 0.2


class Stopped(Exception):
    """The experimenter ended the session early."""


@dataclass(frozen=True)
class Attempt:
    """`exposures` holds each of the trial's timed screens, by name."""

    exposures: dict[str, Exposure]
    press: Press | None
    answer: Answer | None
    outcome: Outcome


@dataclass
class Stage:
    """`trials` are all that may be shown. `robot` is the simulated observer's random stream, or None for a person."""

    display: Display
    trials: Sequence[Trial]
    texts: Texts
    photodiode: Photodiode
    refresh_hz: float
    robot: np.random.Generator | None = None
    escaped: bool = False
    must_stop: bool = False

    def __post_init__(self) -> None:
        fields = [placed for trial in self.trials for screen in trial.screens for placed in screen.scene.fields]
        fill = max(placed.fill for placed in {(one.view, one.offset_deg): one for one in fields}.values())
        self.fitted = cache(partial(fitted, size_px=self.display.size_px, fill=fill))
        self._loaded: dict[str, Scene] = {}
        self.view = self.fitted(self.trials[0].view)
        self.display.set_surround(self.view.colours["surround"])
        self._dark, self._lit = [], []
        if corner := self.photodiode.corner:
            side, (width, height) = self.photodiode.size_px, self.view.size_px
            centre = (width - side) / (2 if "right" in corner else -2), (height - side) / (2 if "top" in corner else -2)
            self.display.load_picture("dark", partial(Image.new, "RGB", (side, side), "black"), centre)
            self.display.load_picture("lit", partial(Image.new, "RGB", (side, side), "white"), centre)
            self._dark, self._lit = ["dark"], ["lit"]
        self._response: object = None
        self._response_layers: list[str] = []

    def dress(self, trial: Trial) -> None:
        """Take on this trial's appearance, for it and for the messages before it."""
        view = self.fitted(trial.view)
        if view.colours["surround"] != self.view.colours["surround"]:
            self.display.set_surround(view.colours["surround"])
        self.view = view

    def message(self, text: str, key: str = "space", limit_s: float = math.inf) -> None:
        self.ask(text, (key,), limit_s)

    def ask(self, text: str, keys: Sequence[str], limit_s: float = math.inf) -> str | None:
        """Which of the keys was pressed in time. A simulated observer presses the first."""
        while True:
            shown_s = self._show(text)
            robot = [Press(keys[0], shown_s + _ROBOT_DELAY_S)]
            press = self._await(lambda press: press.name in keys, shown_s + _MESSAGE_GUARD_S, shown_s + limit_s, robot)
            if not self.confirm_escape():
                return press.name if press else None

    def confirm_escape(self) -> bool:
        """Whether Escape was pressed and then taken back. Raises Stopped if it was meant."""
        asked = self.escaped
        while self.escaped and not self.must_stop:
            self.escaped = False
            shown_s = self._show(self.texts.stop)
            press = self._await(lambda press: press.name in ("y", "return", "n", "space"), shown_s, math.inf)
            self.must_stop |= press is not None and press.name in ("y", "return")
        if self.must_stop:
            raise Stopped
        return asked

    def expose(self, trial: Trial) -> dict[str, Exposure]:
        """The ready signal and the timed screens. An empty field ends them, as it is the quickest to draw."""
        self.display.show_pointer(False)
        self.dress(trial)
        self._load("field", trial.blank)
        self._load("ready", trial.ready)
        if self._response != (trial.response, self.view):
            self._load_response(trial, "")
        screens = [(["ready", *self._dark], frames_for(trial.ready_ms, self.refresh_hz))]
        for screen in trial.screens:
            self._load(screen.name, screen.scene)
            patch = self._lit if screen.name.startswith(STIMULUS) else self._dark
            screens.append(([screen.name, *patch], frames_for(screen.duration_ms, self.refresh_hz)))
        exposures = present(self.display, screens, ["field", *self._dark], self.refresh_hz)
        return {screen.name: exposure for screen, exposure in zip(trial.screens, exposures[1:], strict=True)}

    def run_trial(self, trial: Trial) -> Attempt:
        response, draft = trial.response, ""
        exposures = self.expose(trial)
        since_s, end_s = exposures[STIMULUS].flips_s[0], [*exposures.values()][-1].flips_s[-1]
        self.display.flip(self._response_layers)
        if response.uses_pointer:
            # A click is stamped when it is collected, so those made before the line appeared are collected now.
            self._await(lambda press: False, end_s, self.display.now())
            since_s = self.display.now()
            self.display.show_pointer(True)
        robot = []
        if self.robot is not None:
            answer_s = max(since_s, end_s) + min(_ROBOT_DELAY_S, response.limit_s / 2)
            robot = response.presses_for(trial.observer(self.robot), answer_s, self.view)

        def completes(press: Press) -> bool:
            nonlocal draft
            if response.read(press, self.view, draft) is not None:
                return True
            if (edited := response.edit(draft, press)) != draft:
                draft = edited
                self._load_response(trial, draft)
                self.display.flip(self._response_layers)
            return False

        press = self._await(completes, since_s, end_s + response.limit_s, robot)
        if press is None:
            stopping = self.escaped or self.must_stop
            return Attempt(exposures, None, None, Outcome.INTERRUPTED if stopping else Outcome.UNANSWERED)
        mistimed = any(exposure.frames_dropped for exposure in exposures.values())
        answer = response.read(press, self.view, draft)
        return Attempt(exposures, press, answer, Outcome.MISTIMED if mistimed else Outcome.ANSWERED)

    def give_feedback(self, trial: Trial, answer: Answer) -> None:
        """On a trial without feedback, a response may still show the answer back."""
        if duration_ms := trial.feedback_ms or trial.response.echo_ms:
            truth = trial.truth if trial.feedback_ms else None
            shown_s = self.display.flip(
                trial.response.load_feedback(self.display, self.view, answer, truth) + self._dark
            )
            self._await(lambda press: False, shown_s, shown_s + duration_ms / 1000)

    def _load(self, layer: str, scene: Scene) -> None:
        if self._loaded.get(layer) != scene:
            self.display.load_picture(layer, partial(scene.draw, self.fitted))
            self._loaded[layer] = scene

    def _load_response(self, trial: Trial, draft: str) -> None:
        self._response_layers = trial.response.load(self.display, self.view, draft) + self._dark
        self._response = None if draft else (trial.response, self.view)

    def _show(self, text: str) -> float:
        self.display.load_text("message", text, self.view.colours["text"])
        return self.display.flip(["message", *self._dark])

    def _await(
        self, accepts: Callable[[Press], bool], since_s: float, until_s: float, robot: Sequence[Press] = ()
    ) -> Press | None:
        """The first acceptable press within the times. Escape ends the wait, but never costs an answer."""
        robot = robot if self.robot is not None else ()
        while True:
            # Noted before the poll, so that a press just inside the limit is still collected.
            now_s = self.display.now()
            last_poll = now_s >= until_s or self.escaped or self.must_stop
            wait_s = now_s if last_poll else min(until_s, robot[0].time_s if robot else math.inf)
            presses: Sequence[Press] = self.display.presses(wait_s)
            self.escaped |= any(press.name == "escape" for press in presses)
            if robot:
                presses = [press for press in robot if self.display.now() >= press.time_s]
                robot = robot[len(presses) :]
            for press in presses:
                if since_s <= press.time_s <= until_s and accepts(press):
                    return press
            if last_poll:
                return None


def fitted(view: View, size_px: tuple[int, int], fill: float = 1) -> View:
    """A pilot's window may differ from the configured screen, or be too small. A real session is then refused."""
    scale = min(given / wanted for given, wanted in zip(size_px, view.size_px, strict=True))
    return replace(view, size_px=size_px, px_per_deg=view.px_per_deg * scale / max(fill, 1))
