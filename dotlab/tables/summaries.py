"""Telling the rows that someone added in a spreadsheet, such as Total or Mean, from the data."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean, median

from dotlab.tables.table import MISSING, NUMBER, Table

_WORDS = (
    "total", "totaal", "sum", "somme", "gesamt", "yhteensä", "razem", "итого", "合计", "合計",
    "mean", "average", "avg", "median", "mittelwert", "moyenne", "gemiddelde", "overall",
)  # fmt: skip
_LABEL = re.compile(rf"(.* )?({'|'.join(_WORDS)})(s|e|me|a)?:?( .*)?|subtotal:?", re.IGNORECASE)
# These are also people's names and initials, so they count only below a row that is surely a summary.
_FURTHER = re.compile(r"(sd|std|(std?|standard)[. ]*dev\w*\.?|sem?|min(imum)?|max(imum)?|count|n):?", re.IGNORECASE)
_ROWS_TO_SUM = 3

Summary = Callable[[list[float]], float]


def summary_rows(table: Table) -> set[int]:
    columns, found = list(table.cells.values()), set[int]()
    if len(table) < 2:
        return found
    for column in columns:
        # A quick look, which settles most columns: without digits, one of numbers is empty.
        text = "".join(column).encode().translate(None, b"0123456789.-").decode().lower()
        if any(word in text for word in _WORDS):
            found |= _labelled(column, columns)
    if not found and _sums_the_rest(columns):
        found.add(len(table) - 1)
    return found


def _labelled(column: Sequence[str], columns: list[Sequence[str]]) -> set[int]:
    """A level that is called `mean` differs from a label: it recurs among other words, in rows that are whole."""
    labels = {cell for cell in set(column) if _LABEL.fullmatch(cell)}
    labels -= {cell for cell, following in pairwise(column) if cell == following}
    rows = {row for row, cell in enumerate(column) if cell in labels}
    for row in range(min(rows, default=len(column)), len(column) - 1):
        if row in rows and _FURTHER.fullmatch(column[row + 1]):
            rows.add(row + 1)
    if not rows or len(rows) == len(column):
        return set()
    data = [row for row in range(len(column)) if row not in rows]
    filled = [other for other in columns if all(other[row] for row in data)]
    if any(other is column for other in filled):
        if all(_is_number(column[row]) for row in data):
            return rows
        # One person's eyesight may be `average`, so further right a word alone is not enough.
        if len({column[row] for row in rows}) == len(rows) and (
            column is columns[0] or any(not other[min(rows)] or _sums_up(other, min(rows)) for other in filled)
        ):
            return rows
    first = {row: next(other for other in columns if other[row]) for row in rows}
    return {row for row in rows if first[row] is column and not all(other[row] for other in filled)}


def _sums_up(column: Sequence[str], row: int, ways: Sequence[Summary] = (sum, fmean, median)) -> bool:
    """Whether the cell is the sum, mean or median of the numbers above it, to the digits that it has."""
    if len(set(column[:row])) < 2 or not all(map(_is_number, column[: row + 1])):
        return False
    *above, value = (float(cell.replace(",", ".")) for cell in column[: row + 1])
    digits = len(column[row].replace(",", ".").partition(".")[2])
    return any(abs(summary(above) - value) <= 0.5 * 10**-digits for summary in ways)


def _sums_the_rest(columns: list[Sequence[str]]) -> bool:
    """Whatever its label: the last row holds sums or means, and a gap or a word where no other row has one.

    A whole and ordinary row is data, even if its numbers happen to be the sums.
    """
    if len(columns[0]) <= _ROWS_TO_SUM or not any(map(_ends_oddly, columns)):
        return False
    numeric, summed = [column for column in columns if _is_number(column[-1])], 0
    # A trial may equal the rounded means by chance, but hardly to the decimals.
    fractions = any(float(column[-1].replace(",", ".")) % 1 for column in numeric)
    if fractions and len(numeric) >= 2 and all(_sums_up(column, len(column) - 1, [fmean]) for column in numeric):
        return True
    for column in numeric:
        cells = [cell for cell in column if cell.casefold() not in MISSING]
        if not all(map(_is_number, cells)):
            return False
        *values, last = (float(cell.replace(",", ".")) for cell in cells)
        if abs(sum(values) - last) > 1e-6 * max(abs(last), 1):
            return False
        summed += len(values) >= _ROWS_TO_SUM and last != 0
    return summed >= 2


def _ends_oddly(column: Sequence[str]) -> bool:
    if not column[-1]:
        return all(column[:-1])
    is_word = not _is_number(column[-1]) and column[-1].casefold() not in MISSING
    # A word such as All, below one ID that every other row has.
    stands_alone = column[-1].isalpha() and len(column[-1]) > 2 and column.count(column[0]) == len(column) - 1
    return is_word and (stands_alone or all(map(_is_number, column[:-1])))


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.replace(",", ".")))
