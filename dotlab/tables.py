"""The one reader and writer of tables: CSV, TSV and xlsx, as people really save them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from dotlab.errors import InputError
from dotlab.files import check_size, read_text

MAX_MB = 100
MAX_ROWS = 1_000_000
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "none", "null"})
_HEADER_WITHIN_ROWS = 30
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Value = TypeVar("Value")
Rows = Iterator[tuple[int, list[str]]]


def column_key(name: str) -> str:
    """Letter case, stray spaces and a space for an underscore do not make another column."""
    return "_".join(name.casefold().split())


@dataclass(frozen=True)
class Table:
    """Cells as text, with the line of each row so that every complaint can name it."""

    path: Path
    header: dict[str, str]
    cells: dict[str, Sequence[str]]
    lines: Sequence[int]
    delimiter: str

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column_key(column) in self.cells

    def fail(self, row: int, cause: str) -> NoReturn:
        raise InputError(f"{self.path}, line {self.lines[row]}: {cause}")

    def where(self, keep: Iterable[bool]) -> "Table":
        rows = [row for row, kept in enumerate(keep) if kept]
        if len(rows) == len(self):
            return self
        cells: dict[str, Sequence[str]] = {key: [old[row] for row in rows] for key, old in self.cells.items()}
        return replace(self, cells=cells, lines=[self.lines[row] for row in rows])

    def text(self, column: str, optional: bool = False) -> Sequence[str]:
        """An optional column may be absent or have empty cells."""
        if column not in self:
            if optional:
                return [""] * len(self)
            raise InputError(f"{self.path}: there is no column {column}. It has {', '.join(self.header.values())}.")
        cells = self.cells[column_key(column)]
        if not optional and "" in cells:
            self.fail(cells.index(""), f"{column} is empty.")
        return cells

    def convert(self, column: str, convert: Callable[[str], Value], optional: bool = False) -> list[Value]:
        """`convert` raises a ValueError that says what is wrong with a cell."""
        cells, known = self.text(column, optional), {}
        for cell in dict.fromkeys(cells):
            try:
                known[cell] = convert(cell)
            except ValueError as error:
                self.fail(cells.index(cell), f"{column} is {cell[:40]!r}, {error}")
        return [known[cell] for cell in cells]

    def codes(self, column: str, meanings: Mapping[str, Value], optional: bool = False) -> list[Value]:
        def meaning(cell: str) -> Value:
            if cell.casefold() not in meanings:
                raise ValueError(f"which is none of {', '.join(sorted(set(meanings) - MISSING))}.")
            return meanings[cell.casefold()]

        return self.convert(column, meaning, optional)

    def numbers(
        self, column: str, optional: bool = False, whole: bool = False, low: float = -np.inf, high: float = np.inf
    ) -> NDArray[np.float64]:
        """Missing cells of an optional column are NaN."""
        cells = self.text(column, optional)
        distinct = list(dict.fromkeys(cells))
        values = _numbers(distinct)
        with_comma = [cell for cell in distinct if "," in cell]
        undecided = self.delimiter != ";" and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma))
        ambiguous = with_comma and (undecided or any("." in cell for cell in distinct))
        not_numbers = (distinct[i] for i in np.flatnonzero(~np.isfinite(values)))
        for cause, wrong in {
            "which is not a number": [cell for cell in not_numbers if not (optional and cell.casefold() in MISSING)],
            "where the comma may mark decimals or thousands. Use a decimal point": with_comma if ambiguous else [],
            "which is not a whole number": list(compress(distinct, np.floor(values) < values)) if whole else [],
            f"outside the limits of {low:g} to {high:g}": list(compress(distinct, (values < low) | (values > high))),
        }.items():
            if wrong:
                self.fail(cells.index(wrong[0]), f"{column} is {wrong[0][:40]!r}, {cause}.")
        if len(distinct) == len(cells):
            return values
        return np.fromiter(map(dict(zip(distinct, values.tolist(), strict=True)).get, cells), float, len(cells))


def _numbers(cells: list[str]) -> NDArray[np.float64]:
    if "_" not in "".join(cells):
        with suppress(ValueError):
            return np.fromiter(map(float, cells), float, len(cells))
    return np.fromiter(map(_number, cells), float, len(cells))


def _number(cell: str) -> float:
    """NaN for what is no number. Python would read 1_0 as ten."""
    try:
        return float(cell.replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        return np.nan


def read_table(path: Path, expected: Collection[str] = (), torn_end: bool = False) -> Table:
    """Read a table whose header, perhaps below a title, is the row most like `expected`.

    With `torn_end`, a last line that a crash cut short is passed over.
    """
    if path.suffix.lower() == ".xlsx":
        sources = {"": _sheet_rows(path)}
    else:
        text = read_text(path, MAX_MB)
        if text.count("\n") > MAX_ROWS + _HEADER_WITHIN_ROWS:
            raise InputError(f"{path}: the file is over the limit of {MAX_ROWS:,} rows.")
        text = text[: whole_length(text)] if torn_end else text
        text_lines = io.StringIO(text).readlines()
        sources = {delimiter: _text_rows(text_lines, delimiter) for delimiter in ",;\t"}
    tops = {delimiter: list(islice(rows, _HEADER_WITHIN_ROWS)) for delimiter, rows in sources.items()}
    wanted = set(map(column_key, expected))
    places = [(delimiter, row) for delimiter, top in tops.items() for row in range(len(top))]
    if not places:
        raise InputError(f"{path}: the file is empty.")
    delimiter, at = max(places, key=lambda place: _header_likeness(tops[place[0]][place[1]][1], wanted))
    (line, names), body = tops[delimiter][at], chain(tops[delimiter][at + 1 :], sources[delimiter])
    keys = [column_key(name) for name in names]
    while not keys[-1]:
        keys.pop()
    if twice := [key for key in keys if key and keys.count(key) > 1 and (key in wanted or not wanted)]:
        raise InputError(f"{path}, line {line}: two columns are called {twice[0]}. Rename one.")
    lines, rows = [], []
    for line, cells in body:
        if not delimiter:
            cells += [""] * (len(keys) - len(cells))
        if len(cells) != len(keys) and (len(cells) < len(keys) or any(cells[len(keys) :])):
            raise InputError(f"{path}, line {line}: the row has {len(cells)} cells but the header has {len(keys)}.")
        if cells != names:  # files that were joined end to end repeat the header
            lines.append(line)
            rows.append(cells)
    columns = list(zip(*rows, strict=False)) or [()] * len(keys)
    header = {key: name for key, name in zip(keys, names, strict=False) if key}
    return Table(path, header, {key: columns[keys.index(key)] for key in header}, lines, delimiter)


def whole_length(text: str) -> int:
    """How much of a table of ours is left without a last line that lacks both its end and its last cell."""
    start = text.rfind("\n") + 1
    header, last = text.partition("\n")[0], text[start:]
    torn = last.count(",") < header.count(",") or last.endswith(",")
    return start if torn else len(text)


def _header_likeness(cells: list[str], wanted: set[str]) -> tuple[int, int]:
    names = {column_key(cell) for cell in cells if cell and not _NUMBER.fullmatch(cell.replace(",", "."))}
    return len(names & wanted), sum(name[0].isalpha() for name in names)


def _text_rows(lines: list[str], delimiter: str) -> Rows:
    csv.field_size_limit(MAX_MB * 1_000_000)
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t"), 1
    for raw in reader:
        if any(cells := list(map(str.strip, raw))):
            # A quotation mark that is never closed would swallow the rest of the file as one cell.
            if line < reader.line_num == len(lines) and '"' not in lines[-1]:
                cells += ["unclosed"] * len(cells)
            yield line, cells
        line = reader.line_num + 1


def _sheet_rows(path: Path) -> Rows:
    from zipfile import BadZipFile, ZipFile

    from openpyxl import load_workbook

    check_size(path, MAX_MB)
    try:
        with ZipFile(path) as packed:
            unpacked_mb = sum(part.file_size for part in packed.infolist()) / 1e6
        if unpacked_mb > 2 * MAX_MB:
            raise InputError(f"{path}: the workbook unpacks to more than the limit of {2 * MAX_MB} MB.")
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (BadZipFile, KeyError):
        raise InputError(f"{path}: this is not an Excel workbook. Save it again as .xlsx or as CSV.") from None
    filled = [sheet for sheet in book.worksheets if any(map(any, sheet.values))]
    if len(filled) > 1:
        names = ", ".join(sheet.title for sheet in filled)
        raise InputError(f"{path}: several sheets hold data ({names}). Save the one you mean as its own file.")
    for sheet in filled:
        sheet.reset_dimensions()
        for line, values in enumerate(sheet.values, start=1):
            if any(cells := ["" if value is None else str(value).strip() for value in values]):
                yield line, cells


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return f"'{value}" if value[:1] in tuple("=+-@\t\r") and not _NUMBER.fullmatch(value) else value
    if isinstance(value, float):
        return f"{value:.10g}" if value == value else ""
    return "" if value is None else str(value)


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    return buffer.getvalue()


def records_text(records: Sequence[Mapping[str, Any]]) -> str:
    """A header of every key that occurs, and a row for each record."""
    columns = list(dict.fromkeys(chain.from_iterable(records)))
    return csv_text([columns, *([record.get(column) for column in columns] for record in records)])
