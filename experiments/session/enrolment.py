"""Which session a request stands for, and what to do about an ID that is in use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf
from pathlib import Path

from dotlab.errors import InputError, suggestion
from dotlab.experiments.config import Config
from dotlab.experiments.responses.keys import LEFT_KEYS, RIGHT_KEYS
from dotlab.experiments.session.counterbalance import condition_order, swaps_keys
from dotlab.experiments.session.participants import checked_fields
from dotlab.experiments.session.protocol import Step, protocol_slot, require_protocol, steps_left, task_slot
from dotlab.experiments.session.records import SessionRecord, Source
from dotlab.experiments.session.stored import Stored, folder_stem, read_stored, require_home
from dotlab.experiments.study_settings import visit_name
from dotlab.experiments.tasks.task import Condition, TaskSettings, condition_label
from dotlab.files import plain_name


@dataclass(frozen=True)
class Request:
    """With no `task`, `settled` makes it the protocol's next step. `condition` is as much as was asked for.

    `again` starts a session beside an earlier one, and `fields` are for participants.csv.
    """

    task: str
    participant: str
    source: Source
    condition: Condition
    resume: bool = False
    again: bool = False
    trial_limit: int | None = None
    seed: int | None = None
    visit: str = ""
    experimenter: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Place:
    """`record` is the session to resume, or None for a new one. `first` is the participant's earliest session."""

    folder: Path
    condition: Condition
    counterbalance: int
    swap_keys: bool
    record: SessionRecord | None = None
    visit: str = ""
    protocol_slot: int | None = None
    first: SessionRecord | None = None


class AlreadyEnrolled(InputError):
    def __init__(self, situation: str, resumable: bool) -> None:
        resume = "--resume to continue it, or " if resumable else ""
        super().__init__(f"{situation} Add {resume}--new to start a further session.")
        self.situation, self.choices = situation, ["resume", "new"] if resumable else ["new"]


def stored_sessions(out: Path, task: str, source: Source) -> dict[Path, SessionRecord]:
    return {path: one for path, one in read_stored(out).sessions.items() if (one.task, one.source) == (task, source)}


def unfinished_sessions(out: Path) -> dict[Path, SessionRecord]:
    return {folder: record for folder, record in read_stored(out).sessions.items() if record.status != "complete"}


def settled(config: Config, request: Request, out: Path, ask: Callable[[AlreadyEnrolled], str | None]) -> Request:
    """The request with its task and visit filled in, after `ask` has chosen what to do if its ID is in use."""
    request = replace(request, fields=checked_fields(config, request.fields))
    stored = read_stored(out)
    request = _with_step(config, request, stored)
    try:
        _place(config, request, stored, out)
    except AlreadyEnrolled as reuse:
        if (choice := ask(reuse)) not in reuse.choices:
            raise
        return replace(request, resume=choice == "resume", again=choice == "new")
    return request


def find_place(config: Config, request: Request, out: Path) -> Place:
    stored = read_stored(out)
    return _place(config, _with_step(config, request, stored), stored, out)


def _with_step(config: Config, request: Request, stored: Stored) -> Request:
    name, visit = plain_name(request.participant, "The participant ID"), checked_visit(config, request.visit)
    for other, source in stored.people:
        if source == request.source and other != name and other.casefold() == name.casefold():
            raise InputError(f"There is a participant {other} already. Use that spelling, or another ID.")
    if request.resume and request.again:
        raise InputError("Choose one of --resume and --new.")

    def fits(step: Step) -> bool:
        condition_fits = all(step.condition.get(key, value) == value for key, value in request.condition.items())
        return request.task in ("", step.task) and visit in ("", step.visit) and condition_fits

    own = stored.of(name, request.source).values()
    if request.resume:
        latest = sorted((one for one in own if one.status != "complete"), key=lambda one: one.last_run)
        steps = [Step.of(record) for record in reversed(latest)]
    elif not request.task:
        require_protocol(config)
        steps = list(steps_left(config, stored, name, request.source))
    else:
        # A task that is named belongs to the visit that the participant has reached.
        visits = [one for one, tasks in config.protocol.by_visit.items() if one and request.task in tasks]
        if visits and not visit:
            left = next(iter(steps_left(config, stored, name, request.source)), None)
            order = list(config.protocol.visits)
            begun = [one for one in visits if not left or order.index(one) <= order.index(left.visit)]
            visit = begun[-1] if begun else visits[0]
        return replace(request, visit=visit)
    if step := next(filter(fits, steps), None):
        return replace(request, task=step.task, visit=step.visit, condition=step.condition)
    if request.task:
        return replace(request, visit=visit)
    _require_undamaged(stored, name, request.source, list(config.tasks))
    if request.resume:
        raise InputError(f"There is no unfinished {request.source} session for {name}.")
    part = "what was asked for of the" if visit or request.condition else "the whole"
    raise InputError(f"{name} has finished {part} protocol. To run a task again, name it.")


def _place(config: Config, request: Request, stored: Stored, out: Path) -> Place:
    name, settings = request.participant, config.task(request.task)
    if not request.again:
        _require_undamaged(stored, name, request.source, [request.task])
    history = stored.of(name, request.source)
    slot = task_slot(config, stored, name, request.source, request.task)
    # Sessions from before the protocol had visits belong to its first.
    visits = {request.visit, ""} if request.visit == next(iter(config.protocol.by_visit)) else {request.visit}
    own = {
        folder: record
        for folder, record in history.items()
        if record.task == request.task
        and record.visit in visits
        and request.condition.items() <= record.condition.items()
    }
    complete = [record for record in own.values() if record.status == "complete"]
    finished = [record.condition for record in complete]
    # A session that was cut down to try something does not stand in for a longer one.
    in_full = [one.condition for one in complete if (one.trial_limit or inf) >= (request.trial_limit or inf)]
    unfinished = sorted((path for path in own if own[path].status != "complete"), key=lambda path: own[path].last_run)
    if request.resume:
        if not unfinished:
            raise InputError(f"{out} holds no unfinished {request.source} session of {request.task} for {name}.")
        folder, record = unfinished[-1], own[unfinished[-1]]
        require_home(folder, stored)
        if record.condition not in settings.conditions():
            raise InputError(
                f"{folder.name} cannot be resumed, as the config no longer has its condition. Put that back."
            )
        return Place(folder, record.condition, record.counterbalance, record.swap_keys, record, record.visit)
    wanted = matching(request.task, condition_order(settings.conditions(), slot), request.condition)
    step = Step(request.task, request.visit, min(wanted, key=in_full.count))
    if not request.again:
        if any(own[folder].condition not in finished for folder in unfinished):
            raise AlreadyEnrolled(f"{name} has an unfinished session, {unfinished[-1].name}.", resumable=True)
        if step.condition in finished:
            raise AlreadyEnrolled(f"{name} has finished {step} already.", resumable=bool(unfinished))
    earlier = [record for record in history.values() if record.task == request.task]
    return Place(
        free_folder(out, request, step.condition),
        step.condition,
        slot,
        keys_swapped(settings, step.condition, slot, earlier),
        visit=request.visit,
        protocol_slot=protocol_slot(config, stored, name, request.source),
        first=next(iter(history.values()), None),
    )


def _require_undamaged(stored: Stored, participant: str, source: Source, tasks: list[str]) -> None:
    for folder, owner in stored.damaged_of(tasks, source).items():
        if owner == participant:
            raise InputError(f"{stored.damaged[folder]} Restore it, or start a further session.")


def keys_swapped(settings: TaskSettings, condition: Condition, slot: int, earlier: list[SessionRecord]) -> bool:
    """Anyone who has begun keeps their mapping. Otherwise left and right stay on their own sides."""
    sided = settings.sided_keys(condition)
    for record in earlier:
        alike = record.condition.keys() == condition.keys() and bool(settings.sided_keys(record.condition)) == bool(
            sided
        )
        if alike or record.format == 1:
            return record.swap_keys
    if sided:
        return sided[0] in RIGHT_KEYS and sided[1] in LEFT_KEYS
    return settings.swap_keys and swaps_keys(settings.conditions(), slot)


def checked_visit(config: Config, given: str) -> str:
    visit, known = given and visit_name(given), config.protocol.visits
    if visit and known and visit not in known:
        raise InputError(f"The protocol has no visit {visit}. {suggestion(visit, known)}")
    return visit


def matching(task: str, conditions: list[Condition], asked: Condition) -> list[Condition]:
    if found := [one for one in conditions if asked.items() <= one.items()]:
        return found
    offered = ", ".join(condition_label(one) for one in conditions if one) or "none"
    raise InputError(f"{task} has no condition {condition_label(asked)}. It has {offered}.")


def free_folder(out: Path, request: Request, condition: Condition) -> Path:
    stem = folder_stem(request.participant, request.task, condition, request.visit, request.source)
    return next(folder for number in count(1) if not (folder := out / f"{stem}_{number}").exists())
