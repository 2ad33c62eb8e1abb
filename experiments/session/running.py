"""One session, from its plan to its files: begun, run, or resumed where it stopped."""

import secrets
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.rig.system import computer_id
from dotlab.experiments.rig.triggers import Port
from dotlab.experiments.session.design import Design, Sets, design
from dotlab.experiments.session.enrolment import Place, Request
from dotlab.experiments.session.loop import run_trials
from dotlab.experiments.session.recorder import FRAME_COLUMNS, Recorder, mend_torn_ends
from dotlab.experiments.session.records import (
    Run,
    SessionRecord,
    read_record,
    software_versions,
    timestamp,
)  # fmt: skip
from dotlab.experiments.session.rows import columns_of, replay, row_of
from dotlab.experiments.session.schedule import Schedule
from dotlab.experiments.session.shaping import binds, edits, shaping_settings, shareable
from dotlab.experiments.session.stage import Attempt, Stage, fitted
from dotlab.experiments.tasks.trial import Trial
from dotlab.files import locked, new_folder, replace_text
from dotlab.stimuli.elements import Array, arrays_text
from dotlab.tables import csv_text, read_table


@dataclass
class Session:
    config: Config
    place: Place
    record: SessionRecord
    request: Request
    design: Design
    schedule: Schedule
    edits: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[str]:
        return columns_of(self.record, self.design)

    def claim(self, held: ExitStack) -> None:
        """Make the folder or pick up where it left off, and hold it against other processes."""
        folder = self.place.folder
        if self.place.record is None:
            possible = [*self.schedule.planned, *(trial for trial in self.design.trials if trial.chooser)]
            fields = [placed for trial in possible for screen in trial.screens for placed in screen.scene.fields]
            shown = {self.design.names[placed.array]: placed.array for placed in fields if placed.array is not None}
            with new_folder(folder) as draft:
                replace_text(draft / "dots.csv", _dots_text(tuple(sorted(shown.items()))))
                replace_text(draft / "trials.csv", csv_text([self.columns]))
                replace_text(draft / "frames.csv", csv_text([FRAME_COLUMNS]))
                self.record.save(draft)
        held.enter_context(locked(folder))
        self.record = read_record(folder)
        table = read_table(folder / "trials.csv", self.columns, torn_end=True)
        replay(table, self.columns, self.design, self.schedule)
        mend_torn_ends(folder)

    def stage(
        self, display: Display, refresh: Refresh, check: dict[str, Any] | None, port: Port | None = None
    ) -> Stage:
        """Note a new sitting, and load its screens."""
        record, view = self.record, fitted(self.design.trials[0].view, display.size_px)
        run = Run(
            started=timestamp(), refresh_hz=refresh.hz, vsync=refresh.vsync, size_px=view.size_px,
            px_per_deg=view.px_per_deg, keyboard=display.keyboard, check=check, versions=software_versions(),
            experimenter=self.request.experimenter, edits=self.edits,
        )  # fmt: skip
        record.runs, record.status = [*record.runs, run], "running"
        record.save(self.place.folder)
        robot = np.random.default_rng([record.seed, 0, len(record.runs)]) if record.source == "simulated" else None
        return Stage(display, self.design.trials, self.config.session.texts, self.config.monitor, refresh, robot, port)

    def run(self, stage: Stage, durable: bool) -> None:
        """Whatever ends the trials, the session's status is left true."""
        recorder = Recorder(self.place.folder, self.columns, durable)

        def save(trial: Trial, attempt: Attempt) -> None:
            row = row_of(self.record, self.design, self.schedule.attempts + 1, trial, attempt)
            recorder.append(row, attempt.exposures, attempt.triggers)

        break_every = self.config.task(self.record.task).break_every
        try:
            with recorder:
                run_trials(stage, self.schedule, save, break_every, self.config.session.pause_after)
        finally:
            self.record.status = "stopped" if self.schedule.next else "complete"
            self.record.trials_planned = self.schedule.total
            self.record.save(self.place.folder)


def plan_session(config: Config, request: Request, place: Place, stored: Sets | None = None) -> Session:
    """No session is written yet, so one that is then refused leaves no trace."""
    settings, old = config.task(request.task), place.record
    seed, limit = secrets.randbits(48) if request.seed is None else request.seed, request.trial_limit
    max_repeats = config.session.max_repeats
    if old:
        seed, limit, max_repeats = old.seed, old.trial_limit, old.settings.get("session.max_repeats", max_repeats)
    planned = design(config, settings, place.condition, seed, place.counterbalance, place.swap_keys, stored)
    shaping = shaping_settings(config, settings, planned.checksums)
    edited = edits(old.settings, shaping) if old else {}
    changed = list(filter(binds, edited))
    if request.trial_limit not in (None, limit):
        changed.append("the number of trials")
    if changed:
        raise InputError(
            f"{place.folder.name} cannot be resumed, as {', '.join(changed[:5])} changed since it began. "
            "Put back the values in its session.json, or start a further session."
        )
    schedule, (set_name, checksum) = (
        Schedule(planned.trials, seed, max_repeats, limit),
        next(iter(planned.checksums.items())),
    )
    if schedule.total < (limit or 1):
        raise InputError(
            f"The set {set_name} has only {schedule.total} trials for this session. Ask for fewer, or add arrays."
        )
    record = old or SessionRecord(
        id="",
        task=request.task,
        participant=request.participant,
        paradigm=settings.paradigm,
        condition=place.condition,
        factors={name: list(levels) for name, levels in settings.factors.items()},
        blocked=settings.blocked,
        visit=place.visit,
        computer=computer_id(),
        follows=place.follows,
        experimenter=request.experimenter,
        source=request.source,
        seed=seed,
        counterbalance=place.counterbalance,
        swap_keys=place.swap_keys,
        trial_limit=limit,
        trials_planned=schedule.total,
        stimulus_set=set_name,
        stimulus_checksum=checksum,
        stimulus_sets=planned.checksums,
        calibrated=config.monitor.photometer is not None,
        settings=shaping,
        config=shareable(config),
    )
    record.id = record.id or record.id_in(place.folder.name)
    return Session(config, place, record, request, planned, schedule, edited)


@lru_cache(maxsize=16)
def _dots_text(named: tuple[tuple[str, Array], ...]) -> str:
    """Simulated participants all see the same arrays."""
    return arrays_text(replace(array, name=name) for name, array in named)
