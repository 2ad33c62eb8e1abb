"""The screens of a trial: the ready signal, the timed screens, the response and the feedback."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import accumulate

import numpy as np
from PIL import Image

from dotlab.experiments.responses.response import Answer
from dotlab.experiments.rig.display import Display, Press
from dotlab.experiments.rig.monitor import Monitor
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.rig.timing import Exposure, frames_for, present
from dotlab.experiments.rig.triggers import Port, Trigger, Triggers
from dotlab.experiments.session.prompter import ROBOT_DELAY_S, Prompter
from dotlab.experiments.session.schedule import Outcome
from dotlab.experiments.session.settings import Texts
from dotlab.experiments.tasks.scene import Scene
from dotlab.experiments.tasks.trial import MASK, STIMULUS, Trial
from dotlab.stimuli.view import View


@dataclass(frozen=True)
class Attempt:
    """`exposures` holds each of the trial's timed screens, by name."""

    exposures: dict[str, Exposure]
    press: Press | None
    answer: Answer | None
    outcome: Outcome
    triggers: Sequence[Trigger] = ()


@dataclass
class Stage:
    """`trials` are all that may be shown. `robot` is the simulated observer's random stream, or None for a person."""

    display: Display
    trials: Sequence[Trial]
    texts: Texts
    monitor: Monitor
    refresh: Refresh
    robot: np.random.Generator | None = None
    port: Port | None = None
    prompter: Prompter = field(init=False)

    def __post_init__(self) -> None:
        fields = [placed for trial in self.trials for screen in trial.screens for placed in screen.scene.fields]
        fill = max(placed.fill for placed in {(one.view, one.offset_deg): one for one in fields}.values())
        self.fitted = cache(partial(fitted, size_px=self.display.size_px, fill=fill))
        self._loaded: dict[str, Scene] = {}
        self.view = self.fitted(self.trials[0].view)
        self.display.set_surround(self.view.colours["surround"])
        self._dark, self._lit = [], []
        if corner := self.monitor.photodiode.corner:
            side, (width, height) = self.monitor.photodiode.size_px, self.view.size_px
            centre = (width - side) / (2 if "right" in corner else -2), (height - side) / (2 if "top" in corner else -2)
            self.display.load_picture("dark", partial(Image.new, "RGB", (side, side), "black"), centre)
            self.display.load_picture("lit", partial(Image.new, "RGB", (side, side), "white"), centre)
            self._dark, self._lit = ["dark"], ["lit"]
        self._response: object = None
        self._response_layers: list[str] = []
        self._nominal_hz = self.refresh.nominal_hz(self.monitor.refresh_hz)
        self._triggers = Triggers(self.monitor.triggers, self.port, self.display.now)
        colour = self.view.colours["text"]
        self.prompter = Prompter(self.display, self.texts, self._triggers, self.robot, colour, self._dark)

    def dress(self, trial: Trial) -> None:
        """Take on this trial's appearance, for it and for the messages before it."""
        view = self.fitted(trial.view)
        if view.colours["surround"] != self.view.colours["surround"]:
            self.display.set_surround(view.colours["surround"])
        self.view, self.prompter.colour = view, view.colours["text"]

    def ask(self, text: str, keys: Sequence[str]) -> str:
        return self.prompter.ask(text, keys)

    def expose(self, trial: Trial) -> dict[str, Exposure]:
        """The ready signal and the timed screens. An empty field ends them, as it is the quickest to draw."""
        self._triggers.require_working()
        self.display.show_pointer(False)
        self.dress(trial)
        self._load("field", trial.blank)
        self._load("ready", trial.ready)
        if self._response != (trial.response, self.view):
            self._load_response(trial, "")
        screens = [(["ready", *self._dark], frames_for(trial.ready_ms, self._nominal_hz))]
        for screen in trial.screens:
            self._load(screen.name, screen.scene)
            patch = self._lit if screen.name.startswith(STIMULUS) else self._dark
            screens.append(([screen.name, *patch], frames_for(screen.duration_ms, self._nominal_hz)))
        flipped = self._marker(trial, [frames for _, frames in screens]) if self.port else None
        exposures = present(self.display, screens, ["field", *self._dark], self.refresh.hz, flipped)
        return {screen.name: exposure for screen, exposure in zip(trial.screens, exposures[1:], strict=True)}

    def run_trial(self, trial: Trial) -> Attempt:
        exposures = self.expose(trial)
        onset_s, end_s = exposures[trial.last_stimulus].flips_s[0], [*exposures.values()][-1].flips_s[-1]
        press, answer = (None, None) if self._triggers.failure else self._take_answer(trial, onset_s, end_s)
        self._triggers.finish_pulse(self.display.work)
        if press:
            self._triggers.send("answer")
            self._triggers.finish_pulse(self.display.work)
        # Another window may have hidden the stimulus, and a trial without its triggers cannot be found in the EEG.
        if self.prompter.focus_lost_s <= end_s or self._triggers.failure:
            outcome = Outcome.INTERRUPTED
        elif press is None:
            outcome = Outcome.INTERRUPTED if self.prompter.interrupted else Outcome.UNANSWERED
        elif any(exposure.frames_dropped for exposure in exposures.values()):
            outcome = Outcome.MISTIMED
        else:
            outcome = Outcome.ANSWERED
        return Attempt(exposures, press, answer, outcome, self._triggers.take_sent())

    def give_feedback(self, trial: Trial, answer: Answer) -> None:
        """On a trial without feedback, a response may still show the answer back."""
        if duration_ms := trial.feedback_ms or trial.response.echo_ms:
            truth = trial.truth if trial.feedback_ms else None
            self.display.flip(trial.response.load_feedback(self.display, self.view, answer, truth) + self._dark)
            self.prompter.idle(duration_ms / 1000)

    def _take_answer(self, trial: Trial, since_s: float, end_s: float) -> tuple[Press | None, Answer | None]:
        response, draft = trial.response, ""
        if response.uses_pointer:
            # Left where it was, the pointer would pull each answer towards the one before.
            self.display.place_pointer(0, -self.view.size_px[1] / 8)
        self.display.flip(self._response_layers)
        if response.uses_pointer:
            # A click is stamped when it is collected, so those made before the line appeared are collected now.
            self.prompter.idle()
            since_s = self.display.now()
            self.display.show_pointer(True)
        robot = []
        if self.robot is not None:
            answer_s = max(since_s, end_s) + min(ROBOT_DELAY_S, response.limit_s / 2)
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

        press = self.prompter.wait(completes, since_s, end_s + response.limit_s, robot)
        return press, response.read(press, self.view, draft) if press else None

    def _marker(self, trial: Trial, frames: list[int]) -> Callable[[int], None]:
        """What sends each screen's trigger after its first flip."""
        kinds = [next(filter(screen.name.startswith, (STIMULUS, MASK)), "") for screen in trial.screens]
        events = dict(zip(accumulate(frames, initial=0), ["ready", *kinds, "response"], strict=True))

        def flipped(number: int) -> None:
            self._triggers.send(events.get(number, ""))
            self._triggers.end_pulse_if_due()

        return flipped

    def _load(self, layer: str, scene: Scene) -> None:
        if self._loaded.get(layer) != scene:
            self.display.load_picture(layer, partial(scene.draw, self.fitted))
            self._loaded[layer] = scene

    def _load_response(self, trial: Trial, draft: str) -> None:
        self._response_layers = trial.response.load(self.display, self.view, draft) + self._dark
        self._response = None if draft else (trial.response, self.view)


def fitted(view: View, size_px: tuple[int, int], fill: float = 1) -> View:
    """A pilot's window may differ from the configured screen, or be too small. A real session is then refused."""
    scale = min(given / wanted for given, wanted in zip(size_px, view.size_px, strict=True))
    return replace(view, size_px=size_px, px_per_deg=view.px_per_deg * scale / max(fill, 1))
