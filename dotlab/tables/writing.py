"""Writing tables that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from dotlab.tables.table import NUMBER

_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return f"'{value}" if value[:1] in tuple("=+-@\t\r") and not NUMBER.fullmatch(value) else value
    if isinstance(value, float):
        return f"{value:.10g}" if value == value else ""
    return "" if value is None else str(value)


def cells_text(values: Iterable[Any]) -> list[str]:
    """Each value as it stands in a line of CSV."""
    texts = [f"{value:.10g}" if type(value) is float and value == value else cell_text(value) for value in values]
    if _NEEDS_QUOTES.search("".join(texts)):
        return ['"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text for text in texts]
    return texts


def csv_text(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    return buffer.getvalue()


def records_text(records: Sequence[Mapping[str, Any]]) -> str:
    """A header of every key that occurs, and a row for each record."""
    columns = list(dict.fromkeys(chain.from_iterable(records)))
    return csv_text([columns, *([record.get(column) for column in columns] for record in records)])
