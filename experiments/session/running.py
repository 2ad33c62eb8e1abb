"""One session, from its plan to its files: begun, run, or resumed where it stopped."""

import secrets
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import Display
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.rig.system import computer_id
from dotlab.experiments.rig.triggers import Port
from dotlab.experiments.session.concerns import concerns
from dotlab.experiments.session.design import Design, Sets, design
from dotlab.experiments.session.enrolment import Place, Request
from dotlab.experiments.session.loop import run_trials
from dotlab.experiments.session.outputs import note_output
from dotlab.experiments.session.participants import enter, fields_of, participants_file
from dotlab.experiments.session.people import person_of
from dotlab.experiments.session.prompter import Stopped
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
from dotlab.experiments.session.shaping import binds, edits, session_config, shaping_settings
from dotlab.experiments.session.stage import Attempt, Stage, fitted
from dotlab.experiments.tasks.population import Person
from dotlab.experiments.tasks.trial import Trial
from dotlab.files import locked, new_folder, replace_text
from dotlab.stimuli.elements import arrays_text
from dotlab.tables import csv_text, read_table

MAX_NOTE_LENGTH = 2000


@dataclass
class Session:
    config: Config
    place: Place
    record: SessionRecord
    request: Request
    design: Design
    schedule: Schedule
    edits: dict[str, Any] = field(default_factory=dict)
    # Consent was asked for and not given, so the session leaves no folder.
    declined: bool = False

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
                replace_text(draft / "dots.csv", arrays_text([shown[name] for name in sorted(shown)], sorted(shown)))
                replace_text(draft / "trials.csv", csv_text([self.columns]))
                replace_text(draft / "frames.csv", csv_text([FRAME_COLUMNS]))
                self.record.save(draft)
            note_output(self.config, folder.parent)
            held.callback(self._leave_no_trace)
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

    def run(self, stage: Stage, durable: bool, enrol: bool = True) -> None:
        """Whatever ends the trials, the session's status is left true."""
        recorder = Recorder(self.place.folder, self.columns, durable)

        def save(trial: Trial, attempt: Attempt) -> None:
            row = row_of(self.record, self.design, self.schedule.attempts + 1, trial, attempt)
            recorder.append(row, attempt.exposures, attempt.triggers)

        break_every = self.config.task(self.record.task).break_every
        try:
            if enrol:
                self._enrol(stage)
            with recorder:
                run_trials(stage, self.schedule, save, break_every, self.config.session.pause_after)
        finally:
            self.record.status = "stopped" if self.schedule.next else "complete"
            self.record.trials_planned = self.schedule.total
            self.record.concerns = concerns(self.schedule)
            self.record.save(self.place.folder)

    def _leave_no_trace(self) -> None:
        if self.declined:
            shutil.rmtree(self.place.folder, ignore_errors=True)

    def _enrol(self, stage: Stage) -> None:
        """Ask for consent unless it was given before. Only then are the person's fields kept."""
        record, settings, out = self.record, self.config.participants, self.place.folder.parent
        known = fields_of(out, record.participant)
        # A pilot with a real participant's ID must neither mark that person's row nor consent for them.
        is_real_row = bool(known) and not known.get("source")
        mark = {"source": "real" if is_real_row else record.source}
        cells = dict.fromkeys(settings.fields, "") | dict(self.request.fields) | mark
        agreed = "yes" if record.source == "real" else f"yes ({record.source})"
        if settings.consent and known.get("consent", "").casefold() not in ("yes", agreed):
            self.declined = True
            for page in settings.consent:
                stage.prompter.ask(page, ["space"], prompt=self.config.session.texts.proceed)
            if stage.ask(settings.consent_question, ("y", "n")) != "y":
                enter(participants_file(out), {record.participant: {"consent": "no"} | mark})
                raise Stopped
            self.declined, record.consented = False, timestamp()
            record.save(self.place.folder)
            cells["consent"] = agreed
        enter(participants_file(out), {record.participant: cells})


def add_note(session: Session, text: str) -> None:
    """The experimenter's closing note, after any from an earlier sitting."""
    if text.strip() and not session.declined:
        session.record.note = f"{session.record.note}\n{text.strip()[:MAX_NOTE_LENGTH]}".strip()
        session.record.save(session.place.folder)


def plan_session(
    config: Config, request: Request, place: Place, stored: Sets | None = None, person: Person | None = None
) -> Session:
    """No session is written yet, so one that is then refused leaves no trace."""
    settings, old, first = config.task(request.task), place.record, place.first
    seed, limit = secrets.randbits(48) if request.seed is None else request.seed, request.trial_limit
    max_repeats = config.session.max_repeats
    if old:
        seed, limit, max_repeats = old.seed, old.trial_limit, old.settings.get("session.max_repeats", max_repeats)
    if request.source == "simulated" and not person:
        fields = fields_of(place.folder.parent, request.participant) | dict(request.fields)
        earlier = old or first
        person = person_of(config, (earlier and earlier.observer_seed) or seed, fields, place.visit)
        drawn = {name: value for name, value in person.traits.items() if name in config.participants.fields}
        request = replace(request, fields=drawn)
    planned = design(config, settings, place.condition, seed, place.counterbalance, place.swap_keys, stored, person)
    shaping = shaping_settings(config, settings, planned.checksums)
    edited = edits(old.settings, shaping) if old else {}
    changed = [key for key in edited if old and binds(key, old.settings)]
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
        follows=(first.follows or first.id) if first else None,
        experimenter=request.experimenter,
        source=request.source,
        seed=seed,
        counterbalance=place.counterbalance,
        protocol_slot=place.protocol_slot,
        observer_seed=person.seed if person else None,
        swap_keys=place.swap_keys,
        trial_limit=limit,
        trials_planned=schedule.total,
        stimulus_set=set_name,
        stimulus_checksum=checksum,
        stimulus_sets=planned.checksums,
        calibrated=config.monitor.photometer is not None,
        settings=shaping,
        config=session_config(config, request.task, planned.sets),
    )
    record.id = record.id or record.id_in(place.folder.name)
    return Session(config, place, record, request, planned, schedule, edited)
