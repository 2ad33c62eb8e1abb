"""Sessions of simulated observers: the real loop on a simulated display."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import SimulatedDisplay
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.session.counterbalance import condition_order
from dotlab.experiments.session.design import Sets, design
from dotlab.experiments.session.enrolment import (
    Place,
    Request,
    checked_visit,
    free_folder,
    keys_swapped,
    matching,
)
from dotlab.experiments.session.participants import checked_fields, enter, participants_file, read_participants
from dotlab.experiments.session.people import drawn_traits, person_of, person_seed
from dotlab.experiments.session.protocol import Step, require_protocol, task_order
from dotlab.experiments.session.records import SessionRecord
from dotlab.experiments.session.rows import planned_cells
from dotlab.experiments.session.running import plan_session
from dotlab.experiments.session.schedule import Outcome, Schedule
from dotlab.experiments.session.stored import read_stored
from dotlab.experiments.tasks.population import Person
from dotlab.experiments.tasks.task import Condition
from dotlab.stimuli.sets import StimulusSet
from dotlab.workers import run_all

MAX_PARTICIPANTS = 1000


def simulate(
    config: Config,
    task: str | None = None,
    participants: int = 1,
    out: Path | str | None = None,
    seed: int = 0,
    condition: Condition | None = None,
    trial_limit: int | None = None,
    visit: str = "",
    fields: Mapping[str, str] | None = None,
) -> list[Path]:
    """Add this many observers to `out`, each in every visit and condition that matches, and return their folders.

    With no task they go through the protocol. `fields` are given to all of them in participants.csv.
    """
    out, fields = Path(out or config.data("sessions")), checked_fields(config, fields or {})
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"The number of participants must be from 1 to {MAX_PARTICIPANTS:,}.")
    steps = _steps(config, task, condition or {}, visit, 0)
    wanted = {(step.task, step.visit) for step in steps}
    stored, known = read_stored(out), read_participants(participants_file(out))

    def is_free(name: str) -> bool:
        """Someone who did another task does this one too, unless their fields are not those asked for."""
        row, own = known.get(name, {"source": "simulated"}), stored.of(name, "simulated").values()
        alike = row.get("source") == "simulated" and all(row.get(key) in (None, "", fields[key]) for key in fields)
        return alike and not any((record.task, record.visit) in wanted for record in own)

    names = {one.set_name(step.condition) for step in steps for one in config.task(step.task).variants()}
    sets = {name: config.stimulus_set(name) for name in sorted(names)}
    jobs, rows = [], {}
    for number in islice((n for n in count(1) if is_free(f"sim{n:02d}")), participants):
        name = f"sim{number:02d}"
        first = next(iter(stored.of(name, "simulated").values()), None)
        own_seed = (first and first.observer_seed) or person_seed(seed, number)
        traits = drawn_traits(config, number, own_seed) | {k: v for k, v in known.get(name, {}).items() if v} | fields
        rows[name] = {key: traits.get(key, "") for key in config.participants.fields} | {"source": "simulated"}
        sessions = [
            _session(config, step, number, seed, trial_limit, out)
            for step in _steps(config, task, condition or {}, visit, number - 1)
        ]
        jobs.append((config, sessions, person_of(config, own_seed, traits, ""), first, sets))
    done = run_all(_simulate, jobs, f"Simulating {task or 'the protocol'}", alone=True)
    enter(participants_file(out), rows)
    return [folder for folders in done for folder in folders]


def simulated_rows(
    config: Config, task: str, number: int, seed: int = 0, condition: Condition | None = None,
    trial_limit: int | None = None, stored: Sets | None = None,
) -> list[dict[str, Any]]:  # fmt: skip
    """The main trials that `simulate` would give its participant of this number, with no display and no session.

    A row has the cells of trials.csv that do not depend on timing, and the person's fields.
    """
    own_seed, rows, settings = person_seed(seed, number), [], config.task(task)
    traits = drawn_traits(config, number, own_seed)
    fields = {name: traits[name] for name in config.participants.fields if name in traits}
    for step in _steps(config, task, condition or {}, "", number - 1):
        session_seed, person = _seed(config, step, number, seed), person_of(config, own_seed, traits, step.visit)
        planned = design(config, settings, step.condition, session_seed, number - 1, stored=stored, person=person)
        schedule = Schedule(planned.trials, session_seed, 0, trial_limit)
        rng = np.random.default_rng([session_seed, 0, 1])
        who = {"task": task, "participant": f"sim{number:02d}", "visit": step.visit, "source": "simulated", **fields}
        while trial := schedule.next:
            answer = trial.response.as_given(trial.observer(rng))
            schedule.record(Outcome.ANSWERED, answer)
            if not trial.practice:
                rows.append(who | planned_cells(trial, planned) | {"response": answer})
    return rows


def _steps(config: Config, task: str | None, asked: Condition, visit: str, slot: int) -> list[Step]:
    visit, counterbalanced = checked_visit(config, visit), config.protocol.order != "fixed"
    if not task:
        require_protocol(config)
    order = [
        (visit or own, name)
        for own, name in task_order(config, slot if counterbalanced else None)
        if task in (None, "", name) and visit in ("", own or visit)
    ]
    steps = []
    for own, name in order or [(visit, task or "")]:
        conditions = config.task(name).conditions()
        if not task:
            conditions = condition_order(conditions, slot)
        applies = {key: value for key, value in asked.items() if task or key in conditions[0]}
        steps += [Step(name, own, condition) for condition in matching(name, conditions, applies)]
    return steps


def _seed(config: Config, step: Step, number: int, seed: int) -> int:
    index = config.task(step.task).conditions().index(step.condition)
    return int(np.random.default_rng([seed, number, index, *(step.task + step.visit).encode()]).integers(2**48))


def _session(config: Config, step: Step, number: int, seed: int, limit: int | None, out: Path) -> tuple[Request, Place]:
    slot, own_seed = number - 1, _seed(config, step, number, seed)
    request = Request(
        step.task, f"sim{number:02d}", "simulated", step.condition, trial_limit=limit, seed=own_seed, visit=step.visit
    )
    swap = keys_swapped(config.task(step.task), step.condition, slot, [])
    protocol_slot = None if config.protocol.order == "fixed" else slot
    folder = free_folder(out, request, step.condition)
    return request, Place(folder, step.condition, slot, swap, visit=step.visit, protocol_slot=protocol_slot)


def _simulate(
    config: Config, sessions: list[tuple[Request, Place]], person: Person, first: SessionRecord | None,
    sets: dict[str, StimulusSet],
) -> list[Path]:  # fmt: skip
    monitor = config.monitor
    for request, place in sessions:
        at_visit = replace(person, traits={**person.traits, "visit": place.visit})
        session = plan_session(config, request, replace(place, first=first), sets.__getitem__, at_visit)
        display = SimulatedDisplay(monitor.resolution_px, monitor.refresh_hz)
        with ExitStack() as held:
            session.claim(held)
            session.run(session.stage(display, Refresh(monitor.refresh_hz, True), None), durable=False, enrol=False)
        first = first or session.record
    return [place.folder for _, place in sessions]
