"""A table's cells as text, and turning them into values with complaints that name the line."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from dotlab.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "undefined", "[]", "-", "--", "–", "."})
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SPACE_FOR_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}(?!\d))")


class CellError(InputError):
    """The message names the first of the `cells` of a `column` that are wrong in one way."""

    def __init__(self, message: str, column: str = "", cells: Collection[str] = ()) -> None:
        super().__init__(message)
        self.column, self.cells = column, cells


def column_key(name: str) -> str:
    """Letter case, stray spaces and a space for an underscore do not make another column."""
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())


@lru_cache(maxsize=65_536)
def spelling_key(name: str) -> str:
    """What two spellings of one ID or level share, such as 007 and 7, P_01 and p1, or 0.5 and 0,50."""
    name = unicodedata.normalize("NFKC", name).casefold().strip().removesuffix(".")
    if NUMBER.fullmatch(number := name.replace(",", ".")):
        return f"{Decimal(number).normalize():f}"
    name = re.sub(r"(?<![\d.,])0+(?=\d)", "", name)
    name = re.sub(r"[\s_]+-(?=\d)", "−", name)  # the sign in tilt_-45 is no separator
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|(?<=\d)[\s_-]+(?=[^\W\d_])", "", name)


@dataclass(frozen=True)
class Table:
    """Cells as text, with the line of each row so that every complaint can name it."""

    path: Path
    header: dict[str, str]
    cells: dict[str, Sequence[str]]
    lines: Sequence[int]
    delimiter: str
    counted_in: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column_key(column) in self.cells

    def fail(self, row: int, cause: str) -> NoReturn:
        raise InputError(f"{self.place(row)}: {cause}")

    def refuse(self, column: str, wrong: Sequence[str], cause: str) -> NoReturn:
        row = self.cells[column_key(column)].index(wrong[0]) if column in self else 0
        raise CellError(f"{self.place(row)}: {column} is {wrong[0][:40]!r}, {cause}", column, set(wrong))

    def place(self, row: int) -> str:
        return f"{self.path}, {self.counted_in} {self.lines[row]}"

    def with_cells(self, cells: Mapping[str, Sequence[str]]) -> Table:
        """With these columns added or replaced."""
        return replace(self, header={key: key for key in cells} | self.header, cells={**self.cells, **cells})

    def where(self, keep: Iterable[bool]) -> Table:
        rows = [row for row, kept in enumerate(keep) if kept]
        return self if len(rows) == len(self) else self.taking(rows)

    def taking(self, rows: Sequence[int]) -> Table:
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

    def convert[Value](self, column: str, convert: Callable[[str], Value], optional: bool = False) -> list[Value]:
        """`convert` raises a ValueError that says what is wrong with a cell."""
        cells, known, wrong = self.text(column, optional), {}, {}
        for cell in dict.fromkeys(cells):
            try:
                known[cell] = convert(cell)
            except ValueError as error:
                wrong[cell] = str(error)
        if wrong:
            self.refuse(column, list(wrong), next(iter(wrong.values())))
        return [known[cell] for cell in cells]

    def codes[Value](self, column: str, meanings: Mapping[str, Value], optional: bool = False) -> list[Value]:
        def meaning(cell: str) -> Value:
            if (key := unicodedata.normalize("NFKC", cell).casefold()) not in meanings:
                raise ValueError(f"which is none of {', '.join(sorted(set(meanings) - MISSING))}.")
            return meanings[key]

        return self.convert(column, meaning, optional)

    def numbers(
        self, column: str, optional: bool = False, whole: bool = False, low: float = -np.inf, high: float = np.inf
    ) -> NDArray[np.float64]:
        """Missing cells of an optional column are NaN."""
        if optional and column not in self:
            return np.full(len(self), np.nan)
        cells = self.text(column, optional)
        values = _plain_numbers(cells)
        if values is not None and ((values >= low) & (values <= high) & (not whole or values % 1 == 0)).all():
            return values
        distinct = list(dict.fromkeys(cells))
        values = np.fromiter(map(_number, distinct), float, len(distinct))
        with_comma = [cell for cell in distinct if "," in cell]
        undecided = self.delimiter != ";" and all(map(_MAYBE_THOUSANDS.fullmatch, with_comma))
        ambiguous = with_comma and (undecided or any("." in cell and cell != "." for cell in distinct))
        if ambiguous and (unclear := [cell for cell in with_comma if np.isfinite(_number(cell))]):
            cause = "where the comma may mark decimals or thousands. Use a decimal point."
            self.fail(cells.index(unclear[0]), f"{column} is {unclear[0][:40]!r}, {cause}")
        not_numbers = (distinct[i] for i in np.flatnonzero(~np.isfinite(values)))
        for cause, wrong in {
            "which is not a number": [cell for cell in not_numbers if not (optional and cell.casefold() in MISSING)],
            "which is not a whole number": _those(distinct, np.floor(values) < values) if whole else [],
            f"outside the limits of {low:g} to {high:g}": _those(distinct, (values < low) | (values > high)),
        }.items():
            if wrong:
                self.refuse(column, wrong, f"{cause}.")
        return np.fromiter(map(dict(zip(distinct, values.tolist(), strict=True)).get, cells), float, len(cells))


def _those(cells: list[str], chosen: NDArray[np.bool_]) -> list[str]:
    return list(compress(cells, chosen)) if chosen.any() else []


def _plain_numbers(cells: Sequence[str]) -> NDArray[np.float64] | None:
    """None unless every cell is a finite number as Python spells it, which is the usual case and the quick one."""
    with suppress(ValueError):
        values = np.fromiter(map(float, cells), float, len(cells))
        if np.isfinite(values).all() and "_" not in "".join(cells):
            return values
    return None


def _number(cell: str) -> float:
    """NaN for what is no number. Python would read 1_0 as ten."""
    if not cell.isascii() or " " in cell:
        cell = _SPACE_FOR_THOUSANDS.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    try:
        return float(cell.replace(",", ".").replace("_", " "))
    except ValueError:
        return np.nan
