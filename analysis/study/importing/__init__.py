"""Turning another program's trial files into a trials.csv and a dots.csv."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from dotlab.analysis.study.columns import all_fields, readings, taken_names
from dotlab.analysis.study.copies import copied_rows
from dotlab.analysis.study.finding import Found
from dotlab.analysis.study.identities import distinct_ids
from dotlab.analysis.study.importing.file_names import conditions_in_names
from dotlab.analysis.study.importing.mapping import ImportMap, read_map
from dotlab.analysis.study.importing.positions import Arrays
from dotlab.analysis.study.importing.translating import recoded, translated, trial_rows
from dotlab.analysis.study.joining import joined_columns, joined_rows, uniquely_named, without_folders
from dotlab.analysis.study.reading import IMPORT_NOTES, TrialFile
from dotlab.analysis.study.rows import IMPOSSIBLE, Column, Rows, read_rows
from dotlab.analysis.study.suspects import refuse_rows_that_are_not_trials, without_impossible_answers
from dotlab.analysis.study.tidy import tidy_csv
from dotlab.analysis.wording import listed
from dotlab.errors import InputError
from dotlab.files import replace_text
from dotlab.stimuli.elements import arrays_text
from dotlab.tables import MAX_MB, MAX_ROWS, Table, read_table

_KINDS_OF_FILE = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".json", ".jsonl")
_HOW_TO_JOIN = 'If they are one person, list the ID, or "*" for all, under same_person in the mapping.'
_IN_OUR_UNITS = {"rt_ms": "rt_s", "duration_s": "duration_ms", "duration_asked_ms": "duration_ms"}


@dataclass(frozen=True)
class Imported:
    """`notices` name each file, row or answer that was passed over, and the people who were kept apart."""

    trials: int
    without_response: int
    other_rows: int
    participants: int
    arrays: int
    notices: list[str]


def import_files(files: Sequence[Path | str], map_path: Path | str, out: Path | str) -> Imported:
    """A file that cannot be read is passed over and named. If most cannot, nothing is written."""
    mapping, out = read_map(Path(map_path)), Path(out)
    for name in ("trials.csv", "dots.csv"):
        if (out / name).exists():
            raise InputError(f"{out / name} exists already, and is never written over. Choose another --out.")
    arrays = Arrays(mapping.positions, Path(map_path).parent) if mapping.positions else None
    named = uniquely_named(TrialFile(Found(path), path.name) for path in expanded(files))
    conditions = conditions_in_names([file.path for file in named.values()], mapping)
    cells, other_rows = _read_all(named, mapping, arrays, conditions)
    whole = {name: file for name, file in named.items() if file.rows}
    if 2 * len(whole) < len(named):
        first = next(file.damage for file in named.values() if file.damage)
        count = f"{len(named) - len(whole)} of the {len(named)} files cannot be read, so none is imported."
        raise InputError(f"{first}\n{count}" if len(named) > 1 else first)
    notices = [f"Passed over: {file.without_folders(file.damage, name)}" for name, file in named.items() if file.damage]
    notices += [file.without_folders(notice, name) for name, file in whole.items() for notice in file.notices]
    if conditions:
        notices.append(
            f"The files' names are taken as the conditions {listed(sorted(set(conditions.values())))}. "
            "`pool_despite: [condition]` in the config joins them."
        )
    trials, _ = joined_rows({name: file.rows for name, file in whole.items() if file.rows})
    kept = copied_rows(trials, whole, notices.append) == ""
    notes = list(notices)  # the analysis speaks for itself of who is kept apart
    table = pd.DataFrame(joined_columns(list(cells.values()), [len(file.rows or ()) for file in whole.values()]))
    table, trials = table.assign(file=trials.session, file_line=trials.line)[kept], trials[kept]
    names = distinct_ids(trials, whole, mapping.same_person, notices.append, _HOW_TO_JOIN)
    table["participant"] = [names[key] for key in zip(trials.session, trials.participant, strict=True)]
    if len(notices) > len(notes):
        table["given_id"] = trials.participant
    shown = set(table.filter(regex="^array(_.)?$").to_numpy().flat)
    used = [array for name, array in arrays.named.items() if name in shown] if arrays else []
    texts = {IMPORT_NOTES: "".join(f"{note}\n" for note in notes), "dots.csv": arrays_text(used) if used else ""}
    _write(out, texts | {"trials.csv": tidy_csv(table).decode()})
    unanswered = int(trials.excluded.isin(["no response", IMPOSSIBLE]).sum())
    return Imported(len(table), unanswered, other_rows, len(set(names.values())), len(used), notices)


def expanded(files: Sequence[Path | str]) -> list[Path]:
    """A folder stands for the tables in it. Windows' shells leave * to the program."""
    paths = []
    for path in map(Path, files):
        if path.is_dir():
            found = [one for one in path.iterdir() if one.suffix.lower() in _KINDS_OF_FILE and one.name[0] not in ".~"]
        else:
            found = [path] if path.exists() else list(path.parent.glob(path.name))
        if not found:
            raise InputError(f"{path}: there is no {'table in this folder' if path.is_dir() else 'such file'}.")
        paths += sorted(found)
    return list(dict.fromkeys(paths))


def _read_all(
    files: dict[str, TrialFile], mapping: ImportMap, arrays: Arrays | None, conditions: dict[Path, str]
) -> tuple[dict[str, dict[str, Column]], int]:
    """The columns to write of each file that can be read, and the number of rows that are not trials."""
    cells, other_rows, count = {}, 0, 0
    expected, fields, taken = [*mapping.columns.values(), *mapping.rows], all_fields(), taken_names()
    for name, file in files.items():
        try:
            whole = read_table(file.path, expected, tell=file.notices.append)
            table = trial_rows(whole, mapping, file.notices.append)
            ours = translated(table, mapping, arrays)
            if file.path in conditions:
                ours = ours.with_cells({"condition": [conditions[file.path]] * len(ours)})
            checked, rows = without_impossible_answers(
                ours, lambda one: _checked(one, mapping, taken), file.notices.append
            )
            if not mapping.trial_columns:
                refuse_rows_that_are_not_trials(ours, rows)
            if arrays:
                _check_sizes(ours, rows, arrays)
        except InputError as error:
            file.damage = str(error)
            continue
        except OSError as error:
            file.damage = f"{file.path}: {error.strerror}."
            continue
        file.rows, cells[name] = Rows(rows.columns, {}), _to_write(checked, ours, rows, fields)
        other_rows, count = other_rows + len(whole) - len(table), count + len(rows)
        if count > MAX_ROWS:
            raise InputError(f"The files together are over the limit of {MAX_ROWS:,} trials. Import them in parts.")
    return cells, other_rows


def _checked(table: Table, mapping: ImportMap, taken: set[str]) -> tuple[Table, Rows]:
    """As `analyze` will check them, but with the original lines."""
    table = recoded(table, mapping)
    return table, read_rows(table, None, None, taken)


def _check_sizes(table: Table, rows: Rows, arrays: Arrays) -> None:
    for column in [name for name in ("array", "array_a", "array_b") if name in table]:
        counts = rows.columns.get("n_dots" if column == "array" else f"n{column.removeprefix('array')}", ())
        for row, (name, count) in enumerate(zip(table.text(column), counts, strict=False)):
            if name in arrays.named and len(arrays.named[name]) != count:
                table.fail(row, f"the trial has {count:g} dots but {len(arrays.named[name])} positions.")


def _to_write(checked: Table, original: Table, rows: Rows, fields: list[str]) -> dict[str, Column]:
    """Our columns as they were understood, since files differ in their decimal marks. The others as they were."""
    columns = {}
    counts = {name for reading in readings() for name in reading.columns if name != "response"}
    for key, cells in checked.cells.items():
        name = _IN_OUR_UNITS.get(key, key)
        if name in fields and name in rows.columns:
            columns[name] = rows.columns[name]
        else:
            known = {cell: without_folders(cell) for cell in set(cells)}
            columns[name] = np.array([known[cell] for cell in cells], object)
    columns |= {name: values for name, values in rows.columns.items() if name in counts and name not in columns}
    if (impossible := rows.columns["excluded"] == IMPOSSIBLE).any():
        columns["impossible_answer"] = np.where(impossible, np.array(original.cells["response"], object), "")
    return columns


def _write(out: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if len(text) > MAX_MB * 1e6 or text.count("\n") > MAX_ROWS + 1:
            raise InputError(
                f"{name} would be over the limit of {MAX_MB} MB or {MAX_ROWS:,} rows. Import the files in parts."
            )
    out.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        if text:
            replace_text(out / name, text)
