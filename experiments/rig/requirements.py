"""What a rig must be for real data, and the record of its last check."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.responses.keys import key_label
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.monitor import Monitor
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.rig.system import computer_id, computer_name_id
from dotlab.experiments.rig.timing import frames_for
from dotlab.experiments.tasks.trial import Trial
from dotlab.settings import read_json

DURATION_TOLERANCE = 0.10


class Unchecked(InputError):
    """The dialog shows the situation alone, and offers the check itself."""

    def __init__(self, situation: str) -> None:
        super().__init__(f"{situation} Run `dotlab check`, or add --pilot to try the task.")
        self.situation = situation


class TaskVerdict(BaseModel):
    """`exposures` holds the duration asked for (ms), its frames, and the duration that those give (ms)."""

    problems: list[str]
    exposures: list[tuple[float, int, float]]
    trials: int
    mistimed: int


class Check(BaseModel):
    """`keys` are those that arrived, or None if the check is from before keys were tried."""

    format: Literal[1] = 1
    made: str
    rig: dict[str, str | float]
    refresh_hz: float
    vsync: bool
    bar_expected_mm: float
    bar_measured_mm: float | None
    problems: list[str]
    tasks: dict[str, TaskVerdict]
    keys: list[str] | None = None

    def problems_for(self, task: str) -> list[str]:
        return self.problems + (self.tasks[task].problems if task in self.tasks else [f"It did not try {task}."])


def rig_identity(monitor: Monitor) -> dict[str, str | float]:
    """A check holds only while these stay the same."""
    return {
        "computer": computer_id(),
        "screen": monitor.screen,
        "resolution_px": "{}x{}".format(*monitor.resolution_px),
        "width_cm": monitor.width_cm,
        "refresh_hz": monitor.refresh_hz,
    }


def passed_check(config: Config, task: str) -> Check:
    """The latest check of this rig, if it passed for the task."""
    identity = rig_identity(config.monitor)
    for path in sorted(config.data("checks").glob("[!.]*/check.json"), reverse=True):
        check = read_json(Check, path)
        # The first checks knew a computer by its name.
        if check.rig in (identity, identity | {"computer": computer_name_id()}):
            if problems := check.problems_for(task):
                raise Unchecked(f"The last check of this rig failed. {problems[0]}")
            return check
    raise Unchecked("This rig has not been checked with these monitor settings.")


def keys_of(trials: Iterable[Trial]) -> list[str]:
    return sorted({key for trial in trials for key in trial.response.keys})


def require_keys(check: Check, trials: Sequence[Trial]) -> None:
    if check.keys is not None and (new := [key_label(key) for key in keys_of(trials) if key not in check.keys]):
        raise Unchecked(f"The last check of this rig did not try the keys {', '.join(new)}.")


def texts_of(config: Config, trials: Iterable[Trial]) -> list[str]:
    """All that a participant may be shown."""
    texts = [config.session.model_dump_json(), *config.participants.consent, config.participants.consent_question]
    for trial in {(trial.instructions, id(trial.response)): trial for trial in trials}.values():
        verdicts = getattr(trial.response, "verdicts", None)
        texts += [trial.instructions, getattr(trial.response, "question", ""), str(verdicts or "")]
    return texts


def display_problems(monitor: Monitor, display: Display, refresh: Refresh) -> list[str]:
    problems = list(display.problems)
    if refresh.limited:
        problems.append(
            f"The screen has no vsync: a frame limiter or variable refresh holds it at {refresh.hz:.0f} Hz, so "
            "durations cannot be exact. In the graphics driver, turn on vertical sync, and turn off G-Sync, FreeSync "
            "and any limit on the frame rate. On a Mac, choose a fixed refresh rate."
        )
    elif not refresh.vsync:
        problems.append(
            "The screen has no vsync, so durations cannot be exact. Turn on vertical sync in the graphics driver, "
            "and turn off variable refresh and remote desktops."
        )
    elif not refresh.matches(monitor.refresh_hz):
        problems.append(
            f"The screen runs at {refresh.hz:.1f} Hz but monitor.refresh_hz is {monitor.refresh_hz:g}. "
            "Change the system's display settings or the config."
        )
    if display.size_px != monitor.resolution_px:
        problems.append(
            "The screen has {} × {} pixels but monitor.resolution_px is {} × {}. ".format(
                *display.size_px, *monitor.resolution_px
            )
            + "Correct the config, or the resolution in the system's display settings."
        )
    if display.keyboard != "ptb":
        problems.append(
            f"The keyboard backend is {display.keyboard}, which cannot time responses. PsychoPy needs psychtoolbox "
            "to load: on Linux, install libjack-jackd2-0 and libasound2."
        )
    return problems


def task_problems(config: Config, task: str, refresh_hz: float) -> list[str]:
    problems = []
    for set_name, placed in config.fields(task):
        try:
            config.require_fit(set_name, placed)
        except InputError as error:
            problems.append(str(error))
            continue
        view, patch = placed.view, config.monitor.photodiode
        if (finest_px := config.stimuli[set_name].finest_deg * view.px_per_deg) < 1:
            problems.append(
                f"Elements of {set_name} would be {finest_px:.2f} pixels wide. Enlarge them, or raise distance_cm."
            )
        margin_px = max(screen - field for screen, field in zip(view.size_px, placed.reach_px, strict=True)) / 2
        if patch.corner and patch.size_px > margin_px:
            problems.append(f"The photodiode patch would reach the field. Set its size_px to {margin_px:.0f} or less.")
    for asked_ms, _, given_ms in achievable(config.exposures_ms(task), refresh_hz):
        if abs(given_ms / asked_ms - 1) > DURATION_TOLERANCE:
            problems.append(
                f"At {refresh_hz:.0f} Hz, {asked_ms:g} ms would last {given_ms:.1f} ms. Ask for a whole number of "
                "frames."
            )
    return list(dict.fromkeys(problems))


def achievable(durations_ms: list[float], refresh_hz: float) -> list[tuple[float, int, float]]:
    return [(ms, frames := frames_for(ms, refresh_hz), 1000 * frames / refresh_hz) for ms in durations_ms]
