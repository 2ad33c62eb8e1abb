"""A session's trials.csv: its columns, a trial's row, and replaying the rows to resume."""

from collections.abc import Container
from typing import Any

from dotlab.errors import InputError
from dotlab.experiments.session.design import Design
from dotlab.experiments.session.records import SessionRecord
from dotlab.experiments.session.schedule import Outcome, Schedule
from dotlab.experiments.session.stage import Attempt
from dotlab.experiments.tasks.trial import MASK, STIMULUS, Trial
from dotlab.stimuli.elements import Array
from dotlab.tables import Table

_REMEDY = "Restore the file, or start a further session."


def timing_columns(screen: str) -> tuple[str, ...]:
    if screen == STIMULUS:
        return "duration_asked_ms", "frames_planned", "duration_measured_ms", "frames_dropped"
    return tuple(f"{screen}_{what}" for what in ("asked_ms", "frames_planned", "measured_ms", "frames_dropped"))


def columns_of(record: SessionRecord, design: Design) -> list[str]:
    trials = design.trials
    own = dict.fromkeys(name for trial in trials for name in trial.columns)
    if taken := own.keys() & record.factors.keys():
        raise InputError(f"{min(taken)} is a column of the task {record.task}, so give the factor another name.")
    screens = dict.fromkeys(screen.name for trial in trials for screen in trial.screens if screen.name != MASK)
    wanted = {"trial": record.format > 1, "phase": True, "visit": record.visit, "block": record.blocked}
    jittered = ["ready_ms"] if len({trial.ready_ms for trial in trials}) > 1 else []
    return [
        "task", "participant", "attempt", *(name for name in wanted if wanted[name]), *record.factors, *own,
        "response", "rt_s", "press", *jittered, *(name for screen in screens for name in timing_columns(screen)),
        _mask_column(record.factors), *timing_columns(MASK),
        # `valid` comes last and is one character, so a row that was cut short always shows it.
        "onset_s", "run", "source", "outcome", "valid",
    ]  # fmt: skip


def planned_cells(trial: Trial, design: Design) -> dict[str, Any]:
    """What is known of a row before its trial is shown."""
    cells: dict[str, Any] = {
        "trial": trial.id,
        "phase": "practice" if trial.practice else "main",
        "block": trial.block,
        "ready_ms": trial.ready_ms,
        **trial.levels,
        **{name: design.names[value] if isinstance(value, Array) else value for name, value in trial.columns.items()},
    }
    for screen in trial.screens:
        cells[timing_columns(screen.name)[0]] = screen.duration_ms
        if screen.name == MASK and (mask := screen.scene.fields[0].array) is not None:
            cells[_mask_column(trial.levels)] = design.names[mask]
    return cells


def row_of(record: SessionRecord, design: Design, number: int, trial: Trial, attempt: Attempt) -> dict[str, Any]:
    onset_s = attempt.exposures[STIMULUS].flips_s[0]
    row = planned_cells(trial, design) | {
        "task": record.task,
        "participant": record.participant,
        "attempt": number,
        "visit": record.visit,
        "response": attempt.answer,
        "onset_s": round(onset_s, 6),
        "run": len(record.runs),
        "source": record.source,
        "outcome": attempt.outcome.value,
        "valid": int(attempt.outcome == Outcome.ANSWERED),
    }
    if attempt.press:
        since_s = attempt.exposures[trial.last_stimulus].flips_s[0]
        row |= {"rt_s": round(attempt.press.time_s - since_s, 4), "press": attempt.press.name}
    for screen, exposure in attempt.exposures.items():
        measured = exposure.frames_planned, round(exposure.measured_ms, 3), exposure.frames_dropped
        row |= zip(timing_columns(screen)[1:], measured, strict=True)
    return row


def replay(table: Table, columns: list[str], design: Design, schedule: Schedule) -> None:
    """Bring a new schedule to where the table's rows left it."""
    if list(table.header) != columns or table.delimiter != ",":
        raise InputError(f"{table.path} was edited, so rows cannot be added to it. {_REMEDY}")
    outcomes = table.codes("outcome", {outcome.value: outcome for outcome in Outcome})
    answers = table.text("response", optional=True)
    for row, outcome in enumerate(outcomes):
        trial = schedule.next
        planned = planned_cells(trial, design) if trial else {}
        names = ["trial", *(name for name, value in trial.columns.items() if isinstance(value, Array))] if trial else []
        if not trial or any(table.cells[name][row] != planned[name] for name in names if name in columns):
            table.fail(row, f"this is not the trial that the session ran here. {_REMEDY}")
        try:
            answer = trial.response.parse(answers[row]) if outcome == Outcome.ANSWERED else None
        except ValueError as error:
            table.fail(row, f"response is {answers[row][:40]!r}, {error} {_REMEDY}")
        schedule.record(outcome, answer)


def _mask_column(factors: Container[str]) -> str:
    """`mask` is the natural name of a factor, so the mask's array gives way to one."""
    return "mask_array" if MASK in factors else MASK
