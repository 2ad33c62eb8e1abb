"""Which session comes next for a participant: counterbalancing, and what to do about an ID that is in use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from math import inf
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.counterbalance import condition_order, swaps_keys
from dotlab.experiments.session.records import SessionRecord, Source, read_record
from dotlab.experiments.tasks.task import Condition
from dotlab.files import plain_name


@dataclass(frozen=True)
class Request:
    """`condition` holds as much of one as was asked for. `again` starts a session beside an earlier one."""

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


@dataclass(frozen=True)
class Place:
    """`record` is the session to resume, or None for a new one."""

    folder: Path
    condition: Condition
    counterbalance: int
    swap_keys: bool
    record: SessionRecord | None = None
    visit: str = ""
    follows: str | None = None


class AlreadyEnrolled(InputError):
    def __init__(self, situation: str, resumable: bool) -> None:
        resume = "--resume to continue it, or " if resumable else ""
        super().__init__(f"{situation} Add {resume}--new to start a further session.")
        self.situation, self.choices = situation, ["resume", "new"] if resumable else ["new"]


def stored_sessions(out: Path, task: str, source: Source) -> dict[Path, SessionRecord]:
    """A damaged session is passed over here, so that it cannot keep another participant waiting."""
    found = {}
    for path in sorted(out.glob("[!.]*/session.json")):
        try:
            record = read_record(path.parent)
        except InputError:
            continue
        if (record.task, record.source) == (task, source):
            found[path.parent] = record
    return found


def find_place(config: Config, request: Request, out: Path) -> Place:
    conditions = config.task(request.task).conditions()
    name = plain_name(request.participant, "The participant ID")
    if request.resume and request.again:
        raise InputError("Choose one of --resume and --new.")
    sessions = stored_sessions(out, request.task, request.source)
    for record in sessions.values():
        if record.participant != name and record.participant.casefold() == name.casefold():
            raise InputError(f"There is a participant {record.participant} already. Use that spelling, or another ID.")
    for path in out.glob(f"{name}_{request.task}_*/session.json") if not request.again else ():
        read_record(path.parent)  # this participant's own damaged session is not passed over
    own = {folder: record for folder, record in sessions.items() if record.participant == name}
    taken = {record.counterbalance for record in sessions.values()}
    earlier = next(iter(own.values()), None)
    slot = earlier.counterbalance if earlier else next(i for i in count() if i not in taken)
    swap = earlier.swap_keys if earlier else swaps_keys(conditions, slot)
    wanted = matching(request.task, condition_order(conditions, slot), request.condition)
    own = {folder: record for folder, record in own.items() if request.condition.items() <= record.condition.items()}
    complete = [record for record in own.values() if record.status == "complete"]
    finished = [record.condition for record in complete]
    # A session that was cut down to try something does not stand in for a longer one.
    in_full = [one.condition for one in complete if (one.trial_limit or inf) >= (request.trial_limit or inf)]
    unfinished = sorted(
        (folder for folder, record in own.items() if record.status != "complete"),
        key=lambda folder: [run.started for run in own[folder].runs[-1:]],
    )
    if request.resume:
        if not unfinished:
            raise InputError(f"{out} holds no unfinished {request.source} session of {request.task} for {name}.")
        record = own[unfinished[-1]]
        if record.condition not in conditions:
            raise InputError(
                f"{unfinished[-1].name} cannot be resumed, as the config no longer has its condition. Put that back."
            )
        return Place(unfinished[-1], record.condition, slot, record.swap_keys, record)
    condition = min(wanted, key=in_full.count)
    if not request.again:
        if any(own[folder].condition not in finished for folder in unfinished):
            raise AlreadyEnrolled(f"{name} has an unfinished session, {unfinished[-1].name}.", resumable=True)
        if condition in finished:
            done = f"{request.task} {condition_label(condition)}".strip()
            raise AlreadyEnrolled(f"{name} has finished {done} already.", resumable=bool(unfinished))
    return Place(free_folder(out, request, condition), condition, slot, swap)


def settled(config: Config, request: Request, out: Path, ask: Callable[[AlreadyEnrolled], str | None]) -> Request:
    """The request, after `ask` has chosen what to do if its ID is in use."""
    try:
        find_place(config, request, out)
    except AlreadyEnrolled as reuse:
        if (choice := ask(reuse)) not in reuse.choices:
            raise
        return replace(request, resume=choice == "resume", again=choice == "new")
    return request


def matching(task: str, conditions: list[Condition], asked: Condition) -> list[Condition]:
    if found := [one for one in conditions if asked.items() <= one.items()]:
        return found
    offered = ", ".join(condition_label(one) for one in conditions if one) or "none"
    raise InputError(f"{task} has no condition {condition_label(asked)}. It has {offered}.")


def free_folder(out: Path, request: Request, condition: Condition) -> Path:
    marks = [] if request.source == "real" else [request.source]
    stem = "_".join([request.participant, request.task, *map(str, condition.values()), *marks])
    return next(folder for number in count(1) if not (folder := out / f"{stem}_{number}").exists())


def condition_label(condition: Condition) -> str:
    return " ".join(map(str, condition.values()))
