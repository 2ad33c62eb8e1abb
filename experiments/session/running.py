"""One session, from its plan to its files: begun, run, or resumed where it stopped."""

import hashlib
import json
import secrets
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config, flattened
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.timing import Refresh
from dotlab.experiments.session.enrolment import Place, Request
from dotlab.experiments.session.loop import run_trials
from dotlab.experiments.session.recorder import FRAME_COLUMNS, Recorder, mend_torn_ends
from dotlab.experiments.session.records import Run, SessionRecord, read_record, software_versions, timestamp
from dotlab.experiments.session.schedule import Outcome, Schedule
from dotlab.experiments.session.stage import Attempt, Stage
from dotlab.experiments.tasks.task import Task, Trial
from dotlab.files import locked, new_folder, replace_text
from dotlab.stimuli.elements import Array, arrays_text
from dotlab.stimuli.sets import StimulusSet
from dotlab.stimuli.view import View
from dotlab.tables import csv_text, read_table

# `valid` comes last and is one character, so a row that was cut short always shows it.
_AFTER_THE_TASKS_COLUMNS = (
    "response", "rt_s", "press", "duration_asked_ms", "frames_planned", "duration_measured_ms", "frames_dropped",
    "mask", "mask_asked_ms", "mask_frames_planned", "mask_measured_ms", "mask_frames_dropped",
    "onset_s", "run", "source", "outcome", "valid",
)  # fmt: skip


@dataclass
class Session:
    config: Config
    place: Place
    record: SessionRecord
    task: Task
    schedule: Schedule

    @property
    def columns(self) -> list[str]:
        own = self.task.columns(self.task.trials[0].array)
        return ["task", "participant", "attempt", "phase", "array", *own, *_AFTER_THE_TASKS_COLUMNS]

    def claim(self, held: ExitStack) -> None:
        """Make the folder or pick up where it left off, and hold it against other processes."""
        folder = self.place.folder
        if self.place.record is None:
            shown = {array for trial in self.task.trials for array in (trial.array, trial.mask) if array is not None}
            with new_folder(folder) as draft:
                replace_text(draft / "dots.csv", _dots_text(tuple(sorted(shown, key=lambda array: array.name))))
                replace_text(draft / "trials.csv", csv_text([self.columns]))
                replace_text(draft / "frames.csv", csv_text([FRAME_COLUMNS]))
                self.record.save(draft)
        held.enter_context(locked(folder))
        self.record = read_record(folder)
        table = read_table(folder / "trials.csv", self.columns, torn_end=True)
        if list(table.header) != self.columns or table.delimiter != ",":
            raise InputError(f"{table.path} was edited, so rows cannot be added to it. Restore it, or use --new.")
        outcomes = table.codes("outcome", {outcome.value: outcome for outcome in Outcome})
        for row, (array, outcome) in enumerate(zip(table.text("array"), outcomes, strict=True)):
            if not self.schedule.queue or self.schedule.queue[0].array.name != array:
                table.fail(row, "this is not the trial that the session ran here. Restore the file, or use --new.")
            self.schedule.record(outcome)
        mend_torn_ends(folder)

    def stage(self, display: Display, view: View, refresh: Refresh, check: dict[str, Any] | None) -> Stage:
        """Note a new sitting, and load its screens."""
        record = self.record
        # A duration close to half a frame must not round differently after a resume.
        first_hz = record.runs[0].refresh_hz if record.runs else refresh.hz
        refresh_hz = first_hz if abs(first_hz / refresh.hz - 1) < 0.005 else refresh.hz
        run = Run(
            started=timestamp(), refresh_hz=refresh.hz, vsync=refresh.vsync, size_px=view.size_px,
            px_per_deg=view.px_per_deg, keyboard=display.keyboard, check=check, versions=software_versions(),
        )  # fmt: skip
        record.runs, record.status = [*record.runs, run], "running"
        record.save(self.place.folder)
        robot = np.random.default_rng([record.seed, 0, len(record.runs)]) if record.source == "simulated" else None
        ready_ms = self.config.task(record.task).ready_ms
        photodiode = self.config.monitor.photodiode
        return Stage(display, view, self.task, self.config.session.texts, photodiode, refresh_hz, ready_ms, robot)

    def run(self, stage: Stage, durable: bool) -> None:
        """Whatever ends the trials, the session's status is left true."""
        recorder = Recorder(self.place.folder, self.columns, durable)
        try:
            run_trials(
                stage,
                self.schedule,
                lambda trial, attempt: recorder.append(self._row(trial, attempt), attempt.exposures),
                self.config.task(self.record.task).break_every,
                self.config.session.pause_after,
            )
        finally:
            recorder.release_reserve()
            self.record.status = "stopped" if self.schedule.queue else "complete"
            self.record.save(self.place.folder)

    def _row(self, trial: Trial, attempt: Attempt) -> dict[str, Any]:
        stimulus = attempt.exposures["stimulus"]
        row = {
            "task": self.record.task,
            "participant": self.record.participant,
            "attempt": self.schedule.attempts + 1,
            "phase": "practice" if trial.practice else "main",
            "array": trial.array.name,
            **self.task.columns(trial.array),
            "response": attempt.answer,
            "duration_asked_ms": trial.duration_ms,
            "frames_planned": stimulus.frames_planned,
            "duration_measured_ms": round(stimulus.measured_ms, 3),
            "frames_dropped": stimulus.frames_dropped,
            "onset_s": round(stimulus.flips_s[0], 6),
            "run": len(self.record.runs),
            "source": self.record.source,
            "outcome": attempt.outcome.value,
            "valid": int(attempt.outcome == Outcome.ANSWERED),
        }
        if attempt.press:
            row |= {"rt_s": round(attempt.press.time_s - stimulus.flips_s[0], 4), "press": attempt.press.name}
        if trial.mask is not None:
            mask = attempt.exposures["mask"]
            row |= {
                "mask": trial.mask.name,
                "mask_asked_ms": trial.mask_ms,
                "mask_frames_planned": mask.frames_planned,
                "mask_measured_ms": round(mask.measured_ms, 3),
                "mask_frames_dropped": mask.frames_dropped,
            }
        return row


def plan_session(config: Config, request: Request, place: Place, stimuli: StimulusSet) -> Session:
    """Nothing is written yet, so a session that is then refused leaves no trace."""
    settings, old = config.task(request.task), place.record
    set_name = settings.set_name(place.condition)
    shaping = _shaping_settings(config, request.task, set_name, stimuli)
    seed, limit = secrets.randbits(48) if request.seed is None else request.seed, request.trial_limit
    if old:
        changed = [key for key in sorted({*shaping, *old.settings}) if shaping.get(key) != old.settings.get(key)]
        changed += ["--trials"] * (limit not in (None, old.trial_limit))
        if changed:
            raise InputError(
                f"{place.folder.name} cannot be resumed, as {', '.join(changed[:5])} changed since it began. "
                "Put back the values in its session.json, or start a further session with --new."
            )
        seed, limit = old.seed, old.trial_limit
    task = settings.describe(stimuli, place.condition, place.swap_keys, np.random.default_rng(seed))
    practice, main = ([trial for trial in task.trials if trial.practice == which] for which in (True, False))
    if not main or (limit or 0) > len(main):
        raise InputError(
            f"The set {set_name} has only {len(main)} trials for this session. Ask for fewer, or add arrays."
        )
    task = replace(task, trials=practice[:limit] + main[:limit])
    identity = json.dumps([request.task, request.participant, place.folder.name, seed, limit, shaping])
    record = old or SessionRecord(
        id=hashlib.sha256(identity.encode()).hexdigest()[:24],
        task=request.task,
        participant=request.participant,
        condition=place.condition,
        source=request.source,
        seed=seed,
        counterbalance=place.counterbalance,
        swap_keys=place.swap_keys,
        trial_limit=limit,
        trials_planned=len(main[:limit]),
        stimulus_set=set_name,
        stimulus_checksum=stimuli.checksum,
        calibrated=config.monitor.photometer is not None,
        settings=shaping,
        config=config.model_dump(mode="json"),
    )
    return Session(config, place, record, task, Schedule(task.trials, seed, config.session.max_repeats))


def _shaping_settings(config: Config, task: str, set_name: str, stimuli: StimulusSet) -> dict[str, Any]:
    sections = {
        "monitor": config.monitor,
        "appearance": config.looks(set_name),
        "task": config.task(task),
        "session": config.session,
    }
    values = {name: section.model_dump(mode="json") for name, section in sections.items()}
    return flattened(values) | {"stimuli": f"{set_name} {stimuli.checksum[:8]}"}


@lru_cache(maxsize=16)
def _dots_text(arrays: tuple[Array, ...]) -> str:
    """Simulated participants all see the same arrays."""
    return arrays_text(arrays)
