"""One table's rows as checked columns of trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.analysis.study import times
from dotlab.analysis.study.columns import GIVEN, SHARED, fields_of
from dotlab.analysis.study.dots import Dots, named_arrays
from dotlab.errors import InputError
from dotlab.experiments.session.records import SessionRecord
from dotlab.tables import Table, spelling_key

IMPOSSIBLE = "impossible answer"
_YES_NO = dict.fromkeys(("1", "1.0", "true", "yes", "y", ""), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)
_WHY_INVALID = {
    "mistimed": "badly timed", "unanswered": "no answer in time", "interrupted": "interrupted", "impossible": IMPOSSIBLE
}  # fmt: skip

Column = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """`columns` are numbers or text; in them, `excluded` is a reason or empty. `others` are the lab's own, as text."""

    columns: dict[str, Column]
    others: dict[str, Column]

    def __len__(self) -> int:
        return len(self.columns["line"])


def read_rows(table: Table, record: SessionRecord | None, dots: Dots | None, taken: set[str]) -> Rows:
    """A column of the lab's own whose name is `taken` passes through under another."""
    if not len(table) and not record:
        raise InputError(f"{table.path}: the table has no trials.")
    count, (tasks, kinds) = len(table), _tasks(table, record)
    # A spreadsheet turns 007 into 7, so a session's own record is believed.
    people = [record.participant] * count if record else _participants(table)
    given_ids = [given or own for given, own in zip(table.text("given_id", optional=True), people, strict=True)]
    texts = {
        "task": tasks,
        "paradigm": kinds,
        "participant": people,
        "given_id": given_ids,
        "condition": table.text("condition", optional=True),
        "visit": [record.visit] * count if record and record.visit else table.text("visit", optional=True),
        "source": [record.source] * count if record else _sources(table),
    }
    columns = {name: _text(cells) for name, cells in texts.items()} | {
        "line": np.array(table.lines, int),
        "duration_ms": times.duration_ms(table),
        "rt_s": times.rt_s(table, people),
        **{name: table.numbers(name, optional=True) for name in ("duration_measured_ms", "frames_dropped")},
    }
    unanswered, read = np.zeros(count, bool), set(SHARED)
    for kind in sorted(set(kinds) & set(paradigms())):
        rows, reading = columns["paradigm"] == kind, paradigms()[kind].reading
        own = _own_columns(table if rows.all() else table.where(rows), reading, record, dots)
        unanswered[rows] = pd.isna(answers := own[reading.answer]) | (
            answers == "" if answers.dtype == object else False
        )
        for name, values in own.items():
            column = columns.setdefault(name, np.full(count, "" if values.dtype == object else np.nan, values.dtype))
            columns[name] = column = column.astype(np.result_type(column, values), copy=False)
            column[rows] = values
        read |= {*fields_of(reading), *own}
    if not set(kinds) <= set(paradigms()):
        read.remove("response")
    columns["excluded"] = _text(_reasons(table, unanswered.tolist()))
    if dots:
        _require_arrays(table, columns)
    others = {key: _text(cells) for key, cells in table.cells.items() if key not in read and any(cells)}
    for name, levels in record.factors.items() if record else ():
        others[name] = _text(table.convert(name, partial(_level, levels), optional=name in table))
    return Rows(columns, {key + GIVEN if key in taken else key: cells for key, cells in others.items()})


def _text(cells: Sequence[Any]) -> Column:
    return np.array(cells, dtype=object)


def _tasks(table: Table, record: SessionRecord | None) -> tuple[Sequence[str], Sequence[str]]:
    """Each row's task and paradigm. Without a `paradigm` of ours, a bare table's task must be named after one."""
    if record:
        return [record.task] * len(table), [record.paradigm] * len(table)
    if set(kinds := table.text("paradigm", optional=True)) <= set(paradigms()):
        return table.convert("task", str.casefold), kinds
    names = {spelling_key(name): name for name in paradigms()}

    def task(cell: str) -> str:
        if spelling_key(cell) not in names:
            raise ValueError(f"which is none of {', '.join(paradigms())}.")
        return names[spelling_key(cell)]

    tasks = table.convert("task", task)
    return tasks, tasks


def _own_columns(table: Table, reading: Reading, record: SessionRecord | None, dots: Dots | None) -> dict[str, Column]:
    table.text("response", optional="response" in table or reading.answer in table)
    own = {}
    for name, given in reading.read(table, record).items():
        values = np.asarray(given)
        own[name] = values.astype(float) if values.dtype.kind in "fiub" else _text(given)
    for side in reading.sides:
        sizes = own.get(f"n{side}" if side else "n_dots")
        names, keys = named_arrays(table, f"array{side}", sizes, dots)
        own[f"array{side}"], own[f"array_key{side}"] = _text(names), _text(keys)
    features = [name for name in fields_of(reading) if name in table and name not in (*own, *reading.columns)]
    return own | {name: table.numbers(name, optional=True) for name in features}


def _require_arrays(table: Table, columns: dict[str, Column]) -> None:
    for name in [name for name in columns if name.startswith("array_key")]:
        used, named = columns["excluded"] == "", columns[name] != ""
        naming = set(columns["task"][used & named])
        for row in np.flatnonzero(used & ~named):
            if columns["task"][row] in naming:
                table.fail(row, f"{name.replace('_key', '')} is empty, although other trials of this task name theirs.")


def _level(levels: list[str], cell: str) -> str:
    if not cell or cell in levels:
        return cell
    for level in levels:
        if spelling_key(level) == spelling_key(cell):
            return level
    raise ValueError("which is not a level of this session.")


def _participants(table: Table) -> Sequence[str]:
    names, spellings = table.text("participant"), dict[str, str]()
    for name in dict.fromkeys(names):
        if name in (POOLED, GROUP):
            table.fail(names.index(name), f"the participant name {name} is kept for the results. Use another.")
        if (other := spellings.setdefault(spelling_key(name), name)) != name:
            table.fail(
                names.index(name), f"is participant {name} the same as {other}? Spell them alike, or rename one."
            )
    return names


def _sources(table: Table) -> list[str]:
    """Other labs may use this column for something else, so only our two marks mean anything."""
    marks = {"pilot", "simulated"}
    return table.convert("source", lambda cell: cell.casefold() if cell.casefold() in marks else "real", optional=True)


def _is_practice(phase: str) -> bool:
    if phase.casefold().startswith(("prac", "train")):
        return True
    if phase and not phase.casefold().startswith(("main", "test", "exp")):
        raise ValueError("which is neither practice nor main. Use those words, or rename the column.")
    return False


def _reasons(table: Table, unanswered: list[bool]) -> list[str]:
    valid = table.codes("valid", _YES_NO, optional=True)
    phases = table.convert("phase", _is_practice, optional=True)
    outcomes = table.convert("outcome", lambda cell: _WHY_INVALID.get(cell.casefold()), optional=True)
    reasons = []
    for is_valid, is_practice, outcome, no_answer in zip(valid, phases, outcomes, unanswered, strict=True):
        if is_practice:
            reasons.append("practice")
        elif outcome or not is_valid:
            reasons.append(outcome or "marked invalid")
        else:
            reasons.append("no response" if no_answer else "")
    return reasons
