"""Who has done what, what is unfinished or suspect, and what comes next."""

from collections import Counter
from pathlib import Path

from dotlab.errors import InputError, suggestion
from dotlab.experiments.config import Config
from dotlab.experiments.session.counterbalance import condition_order
from dotlab.experiments.session.participants import (
    Rows,
    entries_waiting,
    participants_file,
    read_participants,
    withdrawn_count,
)
from dotlab.experiments.session.protocol import Step, steps_left
from dotlab.experiments.session.records import SessionRecord, Source
from dotlab.experiments.session.stored import Stored, read_stored


def status_text(config: Config, out: Path, participant: str = "") -> str:
    """With a `participant`, only that person, and a line for each of their sessions."""
    stored, file, problems = read_stored(out), participants_file(out), []
    try:
        rows = read_participants(file, [name for name, _ in stored.people])
    except (InputError, OSError) as error:
        rows, problems = {}, [f"{error} Until that is mended, new entries wait beside it."]
    if not problems and entries_waiting(file):
        problems.append(f"{file.name} was open, so its newest entries wait beside it until the next session.")
    with_sessions = {name for name, _ in stored.people}
    waiting: list[tuple[str, Source]] = [(name, "real") for name in rows if name not in with_sessions]
    everyone = sorted([*stored.people, *waiting], key=lambda one: (one[1] != "real", one[1], len(one[0]), one[0]))
    people = [one for one in everyone if participant.casefold() in ("", one[0].casefold())]
    if participant and not people:
        raise InputError(
            f"There is no participant {participant}. {suggestion(participant, list(rows)[:20] or ['none'])}"
        )
    lines = [f"Config: {config.file or 'the shipped one'}", _totals(stored, len(everyone), withdrawn_count(file))]
    if people:
        lines += [
            "",
            *_aligned([("participant", "done", "next"), *(_row(config, stored, rows, *one) for one in people)]),
        ]
    own = {folder: record for one in people for folder, record in stored.of(*one).items()}
    if participant:
        lines += ["", *(_details(folder, record) for folder, record in own.items())]
    problems += [f"{folder.name}: {fault}" for folder, record in own.items() for fault in _faults(folder, record)]
    problems += [fault for one in people for fault in _clashes(one[0], list(stored.of(*one).values()))]
    others = {folder: f"is damaged. {cause}" for folder, cause in stored.damaged.items()}
    others |= dict.fromkeys(stored.copies, "is a copy of another session, and is not counted.")
    prefix = f"{participant.casefold()}_" if participant else ""
    problems += [f"{path.name} {what}" for path, what in others.items() if path.name.casefold().startswith(prefix)]
    if problems:
        lines += ["", "Needs a look:", *(f"  {problem}" for problem in problems)]
    return "\n".join(lines)


def _totals(stored: Stored, people: int, withdrawn: int) -> str:
    complete = sum(record.status == "complete" for record in stored.sessions.values())
    text = f"Participants: {people}. Sessions: {complete} complete, {len(stored.sessions) - complete} unfinished."
    return f"{text} Withdrawn: {withdrawn}." if withdrawn else text


def _row(config: Config, stored: Stored, rows: Rows, name: str, source: Source) -> tuple[str, str, str]:
    own = stored.of(name, source).values()
    done = Counter((record.task, record.visit) for record in own if record.status == "complete")
    labels = [str(Step(task, visit, {})) + (f" ×{n}" if n > 1 else "") for (task, visit), n in done.items()]
    finished = [Step.of(record) for record in own if record.status == "complete"]
    unfinished = [Step.of(record) for record in own if Step.of(record) not in finished]
    if rows.get(name, {}).get("consent", "").casefold() == "no":
        coming = "did not consent"
    elif unfinished:
        coming = f"resume {unfinished[-1]}"
    elif config.protocol.all_tasks:
        coming = str(next(iter(steps_left(config, stored, name, source)), "finished"))
    else:
        coming = _next_condition(config, list(own))
    return name if source == "real" else f"{name} ({source})", ", ".join(labels) or "-", coming


def _next_condition(config: Config, records: list[SessionRecord]) -> str:
    """Without a protocol, all that can come next is the rest of a task that has several sessions."""
    for record in reversed(records):
        done = [one.condition for one in records if (one.task, one.visit) == (record.task, record.visit)]
        conditions = config.tasks[record.task].conditions() if record.task in config.tasks else [{}]
        for condition in condition_order(conditions, record.counterbalance):
            if condition and condition not in done:
                return str(Step(record.task, record.visit, condition))
    return "-"


def _faults(folder: Path, record: SessionRecord) -> list[str]:
    try:
        rows = (folder / "trials.csv").read_bytes().count(b",main,")
    except OSError as error:
        return [f"trials.csv cannot be read ({error.strerror})"]
    faults = list(record.concerns)
    if record.status != "complete":
        state = "unfinished" if record.status == "stopped" else "unfinished (running now, or cut off)"
        faults.insert(0, f"{state}, with {rows} of {record.trials_planned} trials shown")
    elif rows < record.trials_planned:
        faults.append(f"trials.csv was edited: {rows} of its {record.trials_planned} trials are as they were written")
    if record.trial_limit and record.source == "real":
        faults.append(f"cut down to {record.trial_limit} trials")
    return faults


def _clashes(name: str, records: list[SessionRecord]) -> list[str]:
    steps = Counter(str(Step.of(record)) for record in records if record.status == "complete")
    clashes = [f"{name} has done {step} {n} times" for step, n in steps.items() if n > 1]
    if len({record.computer for record in records if record.computer and not record.follows}) > 1:
        clashes.append(f"{name} was enrolled on two computers, and so may be two people")
    return clashes


def _details(folder: Path, record: SessionRecord) -> str:
    parts = [record.status, record.last_run[:10], record.experimenter and f"run by {record.experimenter}"]
    return f"{folder.name}: {', '.join(filter(None, [*parts, ' '.join(record.note.split())]))}"


def _aligned(rows: list[tuple[str, str, str]]) -> list[str]:
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    return [f"{name:{first}}  {done:{second}}  {coming}" for name, done, coming in rows]
