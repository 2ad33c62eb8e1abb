"""One trials.csv, with its dots and session record if it has them, as a checked table."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms import paradigms
from dotlab.errors import InputError
from dotlab.experiments.session.records import SessionRecord, read_record
from dotlab.files import check_size
from dotlab.stimuli.elements import Array, read_arrays
from dotlab.tables import MAX_MB, MAX_ROWS, Table, column_key, read_table
from dotlab.workers import run_all

_NUMBERS = ("rt_s", "duration_measured_ms", "frames_dropped")
_YES_NO = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
_WHY_INVALID = {"mistimed": "badly timed", "unanswered": "no answer in time", "interrupted": "interrupted"}


@dataclass(frozen=True, eq=False)
class Dots:
    """A dots.csv. An array's key comes from what it holds, so equal names in other files cannot confuse it."""

    arrays: dict[str, Array]
    keys: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Dots":
        arrays = read_arrays(path)
        return cls(arrays, {name: _key(array) for name, array in arrays.items()})

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: len(array) for name, array in self.arrays.items()}

    @cached_property
    def loose_names(self) -> dict[str, str | None]:
        """With None where two arrays have the same loose name."""
        loose: dict[str, str | None] = {}
        for name in self.arrays:
            loose[loose_name(name)] = None if loose_name(name) in loose else name
        return loose

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(sorted(self.keys.values())).encode()).hexdigest()[:8]


@dataclass(frozen=True, eq=False)
class TrialFile:
    """In `trials`, `excluded` is a reason or empty."""

    path: Path
    trials: pd.DataFrame
    record: SessionRecord | None
    dots: Dots | None


def read_trial_files(paths: list[Path]) -> dict[Path, TrialFile | str]:
    """Each file, or why it is damaged. Those with the same dots.csv are read together, so that it is read once."""
    batches: dict[object, list[Path]] = {}
    lines = 0
    for path in paths:
        key: object = path
        with suppress(InputError, OSError):  # reading the file will name the cause
            check_size(path, MAX_MB)
            lines += path.read_bytes().count(b"\n") - 1
            check_size(path.with_name("dots.csv"), MAX_MB)
            key = hashlib.sha256(path.with_name("dots.csv").read_bytes()).digest()
        _check_rows(lines)
        batches.setdefault(key, []).append(path)
    read = run_all(_read_batch, [(batch,) for batch in batches.values()], "Reading sessions")
    files = dict(sorted(item for batch in read for item in batch.items()))
    # Counting line feeds refuses a large study at once, but misses the rows of workbooks.
    _check_rows(sum(len(file.trials) for file in files.values() if isinstance(file, TrialFile)))
    return files


def own_columns() -> dict[str, str]:
    """What the paradigms read of a table, with the meanings."""
    return {name: text for paradigm in paradigms().values() for name, text in paradigm.reading.columns.items()}


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The study is over the limit of {MAX_ROWS:,} rows. Analyse it in parts.")


def _read_batch(paths: list[Path]) -> dict[Path, TrialFile | str]:
    read: dict[Path, TrialFile | str] = {}
    dots = None
    for path in paths:
        try:
            read[path] = file = _read_trial_file(path, dots)
            dots = file.dots or dots
        except (InputError, OSError) as error:
            read[path] = str(error)
    return read


def _read_trial_file(path: Path, known_dots: Dots | None) -> TrialFile:
    is_session = path.name == "trials.csv" and path.with_name("session.json").exists()
    record = read_record(path.parent) if is_session else None
    table = read_table(path, ["task", "participant", "array", *own_columns()], torn_end=is_session)
    dots_path, dots = path.with_name("dots.csv"), None
    if record:
        table.text("array")
    if "array" in table and (record or dots_path.exists()):
        dots = known_dots or Dots.read(dots_path)
    trials = trials_of(table, record, dots)
    if record and record.status == "complete":
        main = trials.array_key[trials.excluded != "practice"].nunique()
        if main < record.trials_planned:
            raise InputError(
                f"{path}: only {main} of the session's {record.trials_planned} trials are left. Restore it."
            )
    return TrialFile(path, trials, record, dots)


def trials_of(table: Table, record: SessionRecord | None, dots: Dots | None) -> pd.DataFrame:
    if not len(table) and not record:
        raise InputError(f"{table.path}: the table has no trials.")
    tasks = table.codes("task", {name: name for name in ([record.task] if record else paradigms())})
    columns: dict[str, Any] = {
        "task": tasks,
        "paradigm": [record.paradigm] * len(table) if record else tasks,
        # A spreadsheet turns 007 into 7, so a session's own record is believed.
        "participant": [record.participant] * len(table) if record else _participants(table),
        "condition": _one_spelling(table, "condition", table.text("condition", optional=True)),
        "source": [record.source] * len(table) if record else _sources(table),
        "line": table.lines,
        "duration_ms": table.numbers(
            "duration_ms" if "duration_ms" in table else "duration_asked_ms", optional=True, low=0
        ),
        **{name: table.numbers(name, optional=True) for name in _NUMBERS},
    }
    table.text("response", optional="response" in table)
    trials, unanswered = pd.DataFrame(columns), np.zeros(len(table), bool)
    parts = [pd.DataFrame(columns=["n_dots", "response", "chose_a", "n_a", "n_b"], dtype=float).assign(attribute="")]
    for name in sorted(set(columns["paradigm"]) & set(paradigms())):
        rows, reading = (trials.paradigm == name).to_numpy(), paradigms()[name].reading
        parts.append(pd.DataFrame(reading.read(table.where(rows), record), index=trials.index[rows]))
        unanswered[rows] = parts[-1][reading.answer].isna()
    trials = trials.join(pd.concat(parts)).fillna({"attribute": ""})
    trials["array"], trials["array_key"] = _arrays(table, trials.n_dots.tolist(), dots)
    trials["excluded"] = _reasons(table, unanswered.tolist())
    if dots:
        used = trials[trials.excluded == ""]
        for row in used.index[(used.array == "") & used.task.isin(used.task[used.array != ""])]:
            table.fail(row, "array is empty, although other trials of this task name theirs.")
    return trials


def _participants(table: Table) -> Sequence[str]:
    names = table.text("participant")
    for reserved in {POOLED, GROUP} & set(names):
        table.fail(names.index(reserved), f"the participant name {reserved} is kept for the results. Use another.")
    return _one_spelling(table, "participant", names)


def _one_spelling(table: Table, column: str, cells: Sequence[str]) -> Sequence[str]:
    spelling: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        if (other := spelling.setdefault(column_key(cell), cell)) != cell:
            table.fail(cells.index(cell), f"is {column} {cell} the same as {other}? Spell them alike, or rename one.")
    return cells


def _sources(table: Table) -> list[str]:
    """Other labs may use this column for something else, so only our two marks mean anything."""
    marks = {"pilot", "simulated"}
    return table.convert("source", lambda cell: cell.casefold() if cell.casefold() in marks else "real", optional=True)


def _arrays(table: Table, n_dots: list[float], dots: Dots | None) -> tuple[Sequence[str], list[str]]:
    """Each trial's array name and key. Without positions, a key is only the name."""
    names = table.text("array", optional=True)
    if dots:

        def resolve(cell: str) -> str:
            if cell and cell not in dots.arrays and dots.loose_names.get(loose_name(cell)) is None:
                raise ValueError("which is not in dots.csv.")
            return cell if not cell or cell in dots.arrays else str(dots.loose_names[loose_name(cell)])

        names = table.convert("array", resolve, optional=True)
    sizes = dots.sizes if dots else {}
    for row, (name, n) in enumerate(zip(names, n_dots, strict=True)):
        if name and sizes.setdefault(name, int(n)) != n:
            table.fail(row, f"array {name} has {n:g} dots here but {sizes[name]} {'in dots.csv' if dots else 'above'}.")
    if dots:
        return names, [dots.keys.get(name, "") for name in names]
    return names, [name and f"{name.casefold()} of {sizes[name]}" for name in names]


def loose_name(name: str) -> str:
    """What is left of a name after a spreadsheet has had it."""
    return re.sub(r"^0+(?=\d+$)", "", name.casefold())


def _key(array: Array) -> str:
    order = np.lexsort(array.xy.T)
    values = array.values[order].round(6) + 0.0  # which turns -0 into 0
    values[np.isnan(values)] = -1
    return hashlib.sha256(values.tobytes() + " ".join(array.kind[order].tolist()).encode()).hexdigest()[:16]


def _is_practice(phase: str) -> bool:
    if phase.casefold().startswith(("prac", "train")):
        return True
    if phase and not phase.casefold().startswith(("main", "test", "exp")):
        raise ValueError("which is neither practice nor main. Use those words, or rename the column.")
    return False


def _reasons(table: Table, unanswered: list[bool]) -> list[str]:
    valid = table.codes("valid", _YES_NO | {"": True}, optional=True)
    phases = table.convert("phase", _is_practice, optional=True)
    outcomes = table.convert("outcome", str.casefold, optional=True)
    reasons = []
    for is_valid, is_practice, outcome, no_answer in zip(valid, phases, outcomes, unanswered, strict=True):
        invalid = _WHY_INVALID.get(outcome, "" if is_valid else "marked invalid")
        reasons.append("practice" if is_practice else invalid or "no response" * no_answer)
    return reasons
