"""The rows of each kind of file, each with its line, before anything is known of the header."""

import csv
import io
import json
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dotlab.errors import InputError
from dotlab.files import check_size, read_text

MAX_MB = 100
MAX_ROWS = 1_000_000
HEADER_WITHIN_ROWS = 30

Rows = Iterator[tuple[int, list[str]]]


def table_text(path: Path) -> str:
    text = read_text(path, MAX_MB)
    check_rows(path, text.count("\n"))
    if "\0" in text.rstrip("\0"):
        raise InputError(f"{path}: this is not a table that dotlab reads. Save it as CSV UTF-8 or as .xlsx.")
    # Each of several files that were joined may bring its own byte-order mark.
    return unicodedata.normalize("NFC", text.rstrip("\0").replace("\ufeff", ""))


def check_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS + HEADER_WITHIN_ROWS:
        raise InputError(f"{path}: the file is over the limit of {MAX_ROWS:,} rows.")


def whole_length(text: str) -> int:
    """How much of a table of ours is left without a last line that lacks both its end and its last cell."""
    start = text.rfind("\n") + 1
    header, last = text.partition("\n")[0], text[start:]
    torn = last.count(",") < header.count(",") or last.endswith(",")
    return start if torn else len(text)


@contextmanager
def long_cells() -> Iterator[None]:
    """A cell may hold a whole picture. The limit belongs to the process, so it is put back."""
    before = csv.field_size_limit(MAX_MB * 1_000_000)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def text_rows(lines: list[str], delimiter: str) -> Rows:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t"), 1
    for raw in reader:
        if any(cells := list(map(str.strip, raw))):
            # A quotation mark that is never closed would swallow the rest of the file as one cell.
            if line < reader.line_num == len(lines) and '"' not in lines[-1]:
                cells += ["unclosed"] * len(cells)
            yield line, cells
        line = reader.line_num + 1


def sheet_rows(path: Path) -> Rows:
    check_size(path, MAX_MB)
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on each style that it does not know
            filled = _filled_sheets(path)
    except InputError, OSError:
        raise
    except Exception:  # damage surfaces as any error of the zip, zlib or XML libraries
        raise InputError(f"{path}: this is not a whole Excel workbook. Save it again as .xlsx or as CSV.") from None
    if len(filled) > 1:
        names = ", ".join(filled)
        raise InputError(f"{path}: several sheets hold data ({names}). Save the one you mean as its own file.")
    return (row for rows in filled.values() for row in rows)


def _filled_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    content = io.BytesIO(path.read_bytes())
    with ZipFile(content) as packed:
        if sum(part.file_size for part in packed.infolist()) > 2 * MAX_MB * 1e6:
            raise InputError(f"{path}: the workbook unpacks to more than the limit of {2 * MAX_MB} MB.")
    filled: dict[str, list[tuple[int, list[str]]]] = {}
    for sheet in load_workbook(content, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        for line, values in enumerate(sheet.values, start=1):
            if any(cells := ["" if value is None else str(value).strip() for value in values]):
                filled.setdefault(sheet.title, []).append((line, cells))
    return filled


def json_rows(path: Path, text: str) -> Rows:
    """A header, then a row for each record of a list, as jsPsych saves it, or of one list after another."""
    text, decoder, at = text.rstrip(), json.JSONDecoder(), 0
    records: list[Any] = []
    try:
        while at < len(text):
            if text[at].isspace():
                at += 1
                continue
            value, at = decoder.raw_decode(text, at)
            records += _records(value)
    except (ValueError, RecursionError) as error:
        where = f"{path}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else path
        raise InputError(f"{where}: the JSON is damaged or cut short. Export it again.") from None
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: this should be a list with a record for each trial, as jsPsych saves it.")
    check_rows(path, len(records))
    names = list({name: None for record in records for name in record})
    if names:
        yield 0, [name.strip() for name in names]
    for number, record in enumerate(records, start=1):
        if any(cells := [_json_cell(record.get(name)) for name in names]):
            yield number, cells


def _records(value: Any) -> list[Any]:
    """An object that holds one list of records, such as {"subject": 3, "trials": [...]}, shares the rest with them."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [name for name in ("trials", "data") if isinstance(value.get(name), list)]
    if len(lists) != 1 or not all(isinstance(record, dict) for record in value[lists[0]]):
        return [value]
    shared = {name: own for name, own in value.items() if name != lists[0]}
    return [shared | record for record in value[lists[0]]]


def _json_cell(value: Any) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
