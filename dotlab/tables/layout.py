"""Finding the table in a file: its header below any title, and the further headers of files joined end to end."""

import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from dotlab.errors import InputError
from dotlab.tables.sources import (
    HEADER_WITHIN_ROWS,
    Rows,
    json_rows,
    long_cells,
    sheet_rows,
    table_text,
    text_rows,
    whole_length,
)
from dotlab.tables.summaries import summary_rows
from dotlab.tables.table import NUMBER, Table, column_key

_JSON_START = re.compile(r'\s*\[?\s*\{\s*"')

Tell = Callable[[str], None]


def read_table(path: Path, expected: Collection[str] = (), torn_end: bool = False, tell: Tell | None = None) -> Table:
    """Read a table whose header, perhaps below a title, is the row most like `expected`.

    With `torn_end`, a last line of ours that a crash cut short is passed over. With `tell`, so is any last row that
    is too short. A row of totals or means is always passed over, and named through `tell` or else in the log.
    """
    wanted, suffix = set(map(column_key, expected)), path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        table = _table(path, {"": sheet_rows(path)}, wanted, tell)
    elif _JSON_START.match(text := table_text(path)) or suffix == ".json":  # JATOS saves JSON as .txt
        table = _table(path, {"": json_rows(path, text)}, wanted, tell, "record")
    else:
        text = text[: whole_length(text)] if torn_end else text
        if (plain := _plain_table(path, text, wanted)) is not None:
            table = plain
        else:
            lines = io.StringIO(text).readlines()
            with long_cells():
                table = _table(path, {mark: text_rows(lines, mark) for mark in ",;\t"}, wanted, tell)
    if not (summaries := summary_rows(table)):
        return table
    for row in sorted(summaries):
        (tell or _log)(f"{table.place(row)} sums up other rows, so it is passed over.")
    return table.where(row not in summaries for row in range(len(table)))


def _log(sentence: str) -> None:
    import logging

    logging.getLogger("dotlab").warning(sentence)


def _plain_table(path: Path, text: str, wanted: set[str]) -> Table | None:
    """A table as dotlab writes it is cut up in one go, which is several times faster than row by row."""
    if not text.isascii() or any(mark in text for mark in '" \t;') or "\n," in text:
        return None
    lines = text.removesuffix("\n").split("\n")
    names = lines[0].split(",")
    keys = [name.lower() for name in names]
    if len(set(keys) - {""}) < max(len(keys), 2) or len(wanted.intersection(keys)) < 2:
        return None
    if {line.count(",") for line in lines} != {len(keys) - 1}:
        return None
    body = ",".join(lines[1:])
    lowered = f",{body},".lower()
    if any(f",{key}," in lowered for key in [key for key in keys if key in wanted][:2]):  # a further header
        return None
    cells = body.split(",") if body else []
    columns: dict[str, Sequence[str]] = {key: cells[at :: len(keys)] for at, key in enumerate(keys)}
    return Table(path, dict(zip(keys, names, strict=True)), columns, range(2, len(lines) + 1), ",")


@dataclass
class _Part:
    """The rows below one header."""

    header: dict[str, str]
    keys: list[str]
    rows: list[list[str]] = field(default_factory=list)

    @classmethod
    def below(cls, names: list[str], where: str, wanted: set[str]) -> _Part:
        keys = [column_key(name) for name in names]
        while not keys[-1]:
            keys.pop()
        if twice := [key for key in keys if key and keys.count(key) > 1 and (key in wanted or not wanted)]:
            raise InputError(f"{where}: two columns are called {twice[0]}. Rename one.")
        return cls({key: name for key, name in zip(keys, names, strict=False) if key}, keys)

    def columns(self) -> dict[str, Sequence[str]]:
        columns = list(zip(*self.rows, strict=False)) or [()] * len(self.keys)
        return {key: columns[self.keys.index(key)] for key in self.header}


def _table(path: Path, sources: dict[str, Rows], wanted: set[str], tell: Tell | None, unit: str = "line") -> Table:
    tops = {delimiter: list(islice(rows, HEADER_WITHIN_ROWS)) for delimiter, rows in sources.items()}
    places = [(delimiter, row) for delimiter, top in tops.items() for row in range(len(top))]
    if not places:
        raise InputError(f"{path}: the file is empty.")
    delimiter, at = max(places, key=lambda place: _header_likeness(tops[place[0]][place[1]][1], wanted))
    # Of joined files, a later one may have the fuller header.
    keys = set(map(column_key, tops[delimiter][at][1])) - {""}
    at = next(row for row, (_, cells) in enumerate(tops[delimiter]) if row == at or _is_header(cells, keys))
    (line, names), body = tops[delimiter][at], chain(tops[delimiter][at + 1 :], sources[delimiter])
    spellings = {spell(name) for name in names if name for spell in (str, str.lower, str.upper, str.capitalize)}
    parts, lines = [_Part.below(names, f"{path}, line {line}", wanted)], []
    misfits: list[tuple[int, int]] = []  # since the last row of data
    for line, cells in body:
        width = len(parts[-1].keys)
        if not spellings.isdisjoint(cells) and _is_header(cells, keys):
            parts.append(_Part.below(cells, f"{path}, line {line}", wanted))
            _cut_off(path, misfits[: max(len(misfits) - at, 0)], width, tell)  # the others are this file's title
            misfits = []
            continue
        if not delimiter:
            cells += [""] * (width - len(cells))
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            if not cells[0].startswith("#"):
                misfits.append((line, len(cells)))
            continue
        if misfits:
            _cut_off(path, misfits, width, None)
        lines.append(line)
        parts[-1].rows.append(cells)
    _cut_off(path, misfits, len(parts[-1].keys), tell)
    header = {key: name for part in reversed(parts) for key, name in part.header.items()}
    header = {key: header[key] for part in parts for key in part.header}
    own = [(part.columns(), [""] * len(part.rows)) for part in parts]
    columns: dict[str, Sequence[str]] = {
        key: list(chain.from_iterable(known.get(key, empty) for known, empty in own)) for key in header
    }
    return Table(path, header, columns, lines, delimiter, unit)


def _cut_off(path: Path, misfits: list[tuple[int, int]], width: int, tell: Tell | None) -> None:
    """Short rows at the end of a file, a footer or an aborted trial, are named. Any other misfit is refused."""
    for line, count in misfits:
        if not tell or count > width:
            raise InputError(f"{path}, line {line}: the row has {count} cells but the header has {width}.")
        tell(f"{path}, line {line} has only {count} of the {width} cells, so it is passed over.")


def _is_header(cells: list[str], keys: set[str]) -> bool:
    names = set(map(column_key, cells)) - {""}
    shared = len(names & keys)
    mostly = shared > max(1, min(len(names), len(keys)) / 2) and not any(map(NUMBER.fullmatch, names - keys))
    return names == keys or mostly


def _header_likeness(cells: list[str], wanted: set[str]) -> tuple[int, int]:
    names = {column_key(cell) for cell in cells if cell and not NUMBER.fullmatch(cell.replace(",", "."))}
    return len(names & wanted), sum(name[0].isalpha() for name in names)
