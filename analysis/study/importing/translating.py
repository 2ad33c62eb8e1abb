"""One of another program's files as a table under our column names, with the lines that it had."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dotlab.analysis.study.columns import GIVEN, SHARED, all_fields
from dotlab.analysis.study.importing.cells import cells_of, code, unwrapped
from dotlab.analysis.study.importing.mapping import ANY, ImportMap
from dotlab.analysis.study.importing.positions import Arrays
from dotlab.analysis.study.telling import some
from dotlab.errors import InputError
from dotlab.models.arrays import Ints
from dotlab.tables import MISSING, NUMBER, Table, column_key


def trial_rows(table: Table, mapping: ImportMap, tell: Callable[[str], None]) -> Table:
    """Those that the mapping asks for. A row that shows no stimulus, such as a page of instructions, is no trial."""
    for column, wanted in mapping.rows.items():
        table = table.where(_matches(table, column, wanted))
    for column, unwanted in mapping.skip_rows.items():
        table = table.where(not found for found in _matches(table, column, unwanted))
    of_a_stimulus = set(all_fields()) - set(SHARED)
    shown = [column for name, column in mapping.columns.items() if name in of_a_stimulus]
    if source := mapping.positions:
        shown += [str(source.column or source.x)] if not source.file else []
    if shown:
        columns = [_each(cells_of(table, column), lambda cell: cell.casefold() not in MISSING) for column in shown]
        is_trial = list(map(any, zip(*columns, strict=True)))
        if mapping.trial_columns:  # a trial's answer may stand on a row of its own
            keys = [[bool(cell) for cell in cells_of(table, column)] for column in mapping.trial_columns]
            is_trial = [shows or all(named) for shows, *named in zip(is_trial, *keys, strict=True)]
        if not all(is_trial):
            _tell_of_answers(table.where(not one for one in is_trial), mapping, tell)
        table = table.where(is_trial)
    if not len(table):
        raise InputError(f"{table.path}: no row is a trial. Check `rows` and `columns` in the mapping.")
    return table


def _tell_of_answers(table: Table, mapping: ImportMap, tell: Callable[[str], None]) -> None:
    """Rows with no stimulus are trials after all, perhaps, if they hold an answer."""
    known = set(map(code, mapping.responses))
    cells = cells_of(table, mapping.columns["response"]) if "response" in mapping.columns else ()
    lines = [
        str(line)
        for line, cell in zip(table.lines, cells, strict=False)
        if code(cell) in known or (not known and NUMBER.fullmatch(code(cell)))
    ]
    if lines:
        tell(f"{table.path}: passed over an answer with no stimulus, on {table.counted_in} {some(lines, 5)}.")


def _each[Value](cells: Sequence[str], convert: Callable[[str], Value]) -> list[Value]:
    known = {cell: convert(cell) for cell in set(cells)}
    return [known[cell] for cell in cells]


def _matches(table: Table, column: str, values: list[str]) -> list[bool]:
    codes = set(map(code, values))
    return _each(
        cells_of(table, column), lambda cell: code(cell) in codes or (ANY in codes and code(cell) not in MISSING)
    )


def translated(table: Table, mapping: ImportMap, arrays: Arrays | None) -> Table:
    source, named = mapping.positions, {}
    keys = mapping.trial_columns
    in_rows = source and source.x and not source.file
    if in_rows and not keys:
        raise InputError(f"{table.path}: name the columns that make a trial, as in `trial: [block, trial]`.")
    if keys:
        trials = _trials(table, mapping, keys)
        named = {"array": arrays.in_rows(table, trials)} if arrays and in_rows else {}
        table = _one_row_each(table, mapping, trials)
    if arrays and source and not in_rows:
        sides = {name: column for name, column in mapping.columns.items() if name.startswith("array")}
        columns = {"array": source.column} if source.column else sides
        named = {name: arrays.in_cells(table, column) for name, column in columns.items()}
    cells: dict[str, Sequence[str]] = {
        name: _each(cells_of(table, column), unwrapped) for name, column in mapping.columns.items()
    }
    cells |= {name: [value] * len(table) for name, value in _constants(table, mapping).items()} | named
    # A column of whole numbers that has gaps is often saved as 3.0, and that is still participant 3.
    cells["participant"] = _each(cells["participant"], lambda name: re.sub(r"^(\d+)[.,]0$", r"\1", name))
    for name, names in named.items() if arrays else ():
        count = "n_dots" if name == "array" else f"n{name.removeprefix('array')}"
        cells.setdefault(count, [str(len(arrays.named[one])) for one in names])  # type: ignore[union-attr]
    cells |= _others(table, mapping, cells)
    return replace(table, header={name: name for name in cells}, cells=cells)


def _constants(table: Table, mapping: ImportMap) -> dict[str, str]:
    values = dict(mapping.constants)
    for name, pattern in mapping.from_file_name.items():
        if not (found := re.search(pattern, table.path.stem) or re.search(pattern, table.path.name)):
            raise InputError(f"{table.path}: the name does not match {name}_from_file_name.")
        values[name] = found[1] or ""
    return values


def _others(table: Table, mapping: ImportMap, ours: Mapping[str, object]) -> dict[str, Sequence[str]]:
    """The file's other columns. One that merely has a name of ours must not be taken for ours."""
    source = mapping.positions
    spent = [*mapping.columns.values(), *([source.column, source.x, source.y] if source and not source.file else [])]
    used, taken = {column_key(name) for name in spent if name}, {*all_fields(), *ours, "file", "file_line"}
    return {
        key + GIVEN if key in taken else key: cells
        for key, cells in table.cells.items()
        if key not in used and any(cells)
    }


def _trials(table: Table, mapping: ImportMap, keys: list[str]) -> list[Ints]:
    """A trial is a run of rows, since trial numbers start again with each participant or block."""
    columns = [*keys, *(column for name, column in mapping.columns.items() if name == "participant")]
    changes = np.zeros(len(table) - 1, bool)
    for column in columns:
        cells = np.array(table.text(column) if column in keys else cells_of(table, column), object)
        changes |= (cells[1:] != cells[:-1]) & (cells[1:] != "")
    return np.split(np.arange(len(table)), np.flatnonzero(changes) + 1)


def _one_row_each(table: Table, mapping: ImportMap, trials: list[Ints]) -> Table:
    """A value may stand on any of a trial's rows. Other columns are kept if they too have one value a trial."""
    mapped, cells = {column_key(column) for column in mapping.columns.values()}, {}
    spans = [(int(rows[0]), int(rows[-1]) + 1) for rows in trials]
    for key, old in table.cells.items():
        values = [set(old[start:end]) - {""} for start, end in spans]
        if (varying := next((at for at, own in enumerate(values) if len(own) > 1), None)) is None:
            cells[key] = [own.pop() if own else "" for own in values]
        elif key in mapped:
            rows = [row for row in range(*spans[varying]) if old[row]]
            row = next(row for row in rows if old[row] != old[rows[0]])
            table.fail(row, f"{table.header[key]} changes within one trial. Name more columns under `trial`.")
    lines = [table.lines[start] for start, _ in spans]
    return replace(table, header={key: table.header[key] for key in cells}, cells=dict(cells), lines=lines)


def recoded(table: Table, mapping: ImportMap) -> Table:
    """Once answers are named, a code that is not listed is none of them, even if it is spelt like one."""
    meanings = {code(given): "" if meaning == "none" else meaning for given, meaning in mapping.responses.items()}
    are_named = any(meaning and not NUMBER.fullmatch(meaning) for meaning in meanings.values())

    def answer(cell: str) -> str:
        if (given := code(cell)) in meanings or given in MISSING:
            return meanings.get(given, "")
        if are_named:
            raise ValueError("which is not listed under `responses` in the mapping.")
        # An impossible answer is found again by its cell, so only a number may be rewritten.
        return given if given.isdecimal() else cell

    return table.with_cells({"response": table.convert("response", answer, optional=True)})
