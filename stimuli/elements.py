"""An array of elements, and the table that stores arrays: a row for each element."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, as_positions
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.light import color_name
from dotlab.tables import MISSING, Table, read_table
from dotlab.tables.writing import cells_text

COLUMNS = ("array", "x_deg", "y_deg", "size_deg", "kind", "tilt_deg", "width_deg")
GROUPING_COLUMNS = ("color", "x2_deg", "y2_deg")
# What a lab's own table may also hold: `link` is a label that two joined dots share.
KNOWN_COLUMNS = (*COLUMNS, *GROUPING_COLUMNS, "colour", "link")
DECIMALS = 4
MAX_DEG = 180


class Line(NamedTuple):
    """A straight line that is drawn beneath the dots. One that joins two dots runs from centre to centre."""

    x_deg: float
    y_deg: float
    x2_deg: float
    y2_deg: float
    width_deg: float
    color: str = ""

    @property
    def ends(self) -> Floats:
        return np.array([[self.x_deg, self.y_deg], [self.x2_deg, self.y2_deg]])


@dataclass(frozen=True, eq=False)
class Array:
    """Positions are from the centre of the field, with y upwards.

    `size_deg` is a diameter or a line's length (NaN if unknown), and `width_deg` the stroke of a line or ring.
    A positive tilt is clockwise from vertical. The kinds are dot, ring, disc_a, disc_b, line_a and line_b.
    `color` is empty, or has an entry for each element, where "" stands for the colour of its kind.
    `lines` are no elements, and are not counted.
    """

    name: str
    xy: Floats
    size_deg: Floats
    kind: NDArray[np.str_]
    tilt_deg: Floats
    width_deg: Floats
    color: tuple[str, ...] = ()
    lines: tuple[Line, ...] = ()

    @classmethod
    def of(
        cls, name: str, xy: ArrayLike, size_deg: ArrayLike = np.nan, kind: ArrayLike = "dot",
        tilt_deg: ArrayLike = 0.0, width_deg: ArrayLike = 0.0,
    ) -> Array:  # fmt: skip
        """One value may stand for all the elements."""
        positions = as_positions(xy)
        size, tilt, width = (np.full(len(positions), value, float) for value in (size_deg, tilt_deg, width_deg))
        return cls(name, positions, size, np.full(len(positions), np.asarray(kind)), tilt, width)

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def n_a(self) -> int:
        return int(np.count_nonzero((self.kind == "disc_a") | (self.kind == "line_a")))

    @property
    def values(self) -> Floats:
        return np.column_stack([self.xy, self.size_deg, self.tilt_deg, self.width_deg])

    @property
    def paints(self) -> list[str]:
        """The name of each element's colour, as a view knows it."""
        kinds = self.kind.tolist()
        return [own or kind for own, kind in zip(self.color, kinds, strict=True)] if self.color else kinds

    @property
    def n_joined_pairs(self) -> int:
        return sum(len(self.dots_at_ends(line)) == 2 for line in self.lines)

    @property
    def grouping_text(self) -> str:
        """The colours and lines, whatever the order of their rows. It is empty for a plain array."""
        colors = sorted(zip((self.xy + 0.0).tolist(), self.color, strict=False))
        lines = sorted((sorted((line.ends + 0.0).tolist()), float(line.width_deg), line.color) for line in self.lines)
        return repr([colors, lines]) if colors or lines else ""

    def dots_at_ends(self, line: Line) -> NDArray[np.intp]:
        return np.flatnonzero((np.abs(self.xy[:, None] - line.ends).max(axis=2) < 10**-DECIMALS).any(axis=1))

    def of_kind(self, kind: str) -> Array:
        return self.part(self.kind == kind)

    def part(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Array:
        """Some of the elements, without the lines."""
        color = tuple(np.array(self.color)[rows].tolist()) if self.color else ()
        return Array(
            self.name, self.xy[rows], self.size_deg[rows], self.kind[rows], self.tilt_deg[rows], self.width_deg[rows],
            color if any(color) else (),
        )  # fmt: skip


def checksum(arrays: Iterable[Array]) -> str:
    """Of the values, not the bytes of a file, so that line ends and number formats do not matter."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(" ".join([array.name, *array.kind.tolist(), ""]).encode())
        values = array.values
        digest.update(np.rint(np.where(np.isnan(values), -1, values) * 10**DECIMALS).astype("<i8").tobytes())
        digest.update(array.grouping_text.encode())
    return digest.hexdigest()


def arrays_text(arrays: Iterable[Array], names: Iterable[str] | None = None) -> str:
    """Under their own names, or these. The columns for colours and lines are there only if some array has them."""
    arrays = list(arrays)
    grouped = any(array.color or array.lines for array in arrays)
    named = zip(arrays, [array.name for array in arrays] if names is None else names, strict=True)
    header = ",".join(COLUMNS + GROUPING_COLUMNS if grouped else COLUMNS) + "\n"
    return header + "".join(_rows_text(array, _cell(name), grouped) for array, name in named)


@lru_cache(maxsize=10_000)  # many sessions hold the same arrays
def _rows_text(array: Array, name: str, grouped: bool) -> str:
    rows, tails = [], [f",{_cell(color)},," if grouped else "" for color in array.color or [""] * len(array)]
    for (x, y, size, tilt, width), kind, tail in zip(array.values.tolist(), array.kind.tolist(), tails, strict=True):
        rows.append(f"{name},{x},{y},{size if size == size else ''},{kind},{tilt:g},{width:g}{tail}\n")
    for x, y, x2, y2, width, color in array.lines:
        rows.append(f"{name},{x},{y},,line,,{width},{_cell(color)},{x2},{y2}\n")
    return "".join(rows)


def _cell(text: str) -> str:
    return cells_text([text])[0] if text else ""


def read_arrays(path: Path | str) -> dict[str, Array]:
    """Any table with x_deg and y_deg. Without an `array` column it is one array, named after the file."""
    return arrays_in(read_table(Path(path), COLUMNS))


def arrays_in(table: Table) -> dict[str, Array]:
    xy = np.column_stack([table.numbers(axis, low=-MAX_DEG, high=MAX_DEG) for axis in ("x_deg", "y_deg")])
    if not len(table):
        raise InputError(f"{table.path}: the table has no dots.")
    if "array" not in table and (others := set(table.header) - set(KNOWN_COLUMNS)):
        raise InputError(f"{table.path}: there is no column array. Is {min(others)} meant? Then rename it.")
    names = table.text("array") if "array" in table else [table.path.stem] * len(table)
    size, width = (table.numbers(name, optional=True, low=0, high=MAX_DEG) for name in ("size_deg", "width_deg"))
    tilt, width = np.nan_to_num(table.numbers("tilt_deg", optional=True)), np.nan_to_num(width)
    kind = np.array(table.convert("kind", lambda cell: cell.casefold()[:40] or "dot", optional=True))
    arrays = {
        name: (Array(name, xy[rows], size[rows], kind[rows], tilt[rows], width[rows]), rows)
        for name, rows in rows_by_array(table, names).items()
    }
    if not any(column in table for column in KNOWN_COLUMNS[len(COLUMNS) :]):
        return {name: array for name, (array, _) in arrays.items()}
    grouping = _GroupingColumns.of(table)
    return {name: grouping.applied(array, rows) for name, (array, rows) in arrays.items()}


@dataclass(frozen=True)
class _GroupingColumns:
    table: Table
    color: list[str]
    far_end: Floats
    link: list[str]

    @classmethod
    def of(cls, table: Table) -> _GroupingColumns:
        if "color" in table and "colour" in table:
            raise InputError(f"{table.path}: there are columns called both color and colour. Keep one.")
        color = table.convert("colour" if "colour" in table else "color", _color_cell, optional=True)
        ends = [table.numbers(axis, optional=True, low=-MAX_DEG, high=MAX_DEG) for axis in ("x2_deg", "y2_deg")]
        for row in np.flatnonzero(np.isnan(ends[0]) != np.isnan(ends[1])):
            table.fail(row, "a line needs both x2_deg and y2_deg.")
        return cls(table, color, np.column_stack(ends), table.convert("link", _label_cell, optional=True))

    def applied(self, array: Array, rows: NDArray[np.intp]) -> Array:
        """`array` has an element for each of its rows, of which those with a far end are really lines."""
        is_line = ~np.isnan(self.far_end[rows, 0])
        if is_line.all():
            self.table.fail(rows[0], f"array {array.name} has lines and no dots.")
        lines, linked = [], defaultdict(list)
        for index, row in enumerate(rows.tolist()):
            if is_line[index]:
                (x, y), (x2, y2) = array.xy[index].tolist(), self.far_end[row].tolist()
                lines.append(Line(x, y, x2, y2, float(array.width_deg[index]), self.color[row]))
            elif self.link[row]:
                linked[self.link[row]].append(index)
        for label, dots in linked.items():
            if len(dots) != 2:
                self.table.fail(
                    rows[dots[-1]],
                    f"a link joins two dots, but {len(dots)} in array {array.name} have the link {label}. "
                    "Leave it empty for a dot that is not joined.",
                )
            (x, y), (x2, y2) = array.xy[dots].tolist()
            lines.append(Line(x, y, x2, y2, 0.0))
        colored = replace(array, color=tuple(self.color[row] for row in rows))
        return replace(colored.part(~is_line), lines=tuple(lines))


def _label_cell(cell: str) -> str:
    """A spreadsheet or pandas may have written the label 1 as 1.0."""
    return "" if cell.casefold() in MISSING else cell.casefold().removesuffix(".0")


def _color_cell(cell: str) -> str:
    """Any label will do for measuring. One that is to be shown is checked when its set is made."""
    return "" if cell.casefold() in MISSING else color_name(cell)[:40]


def rows_by_array(table: Table, names: Iterable[str]) -> dict[str, NDArray[np.intp]]:
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows.setdefault(name, []).append(row)
    spelling: dict[str, str] = {}
    for name, own in rows.items():
        if len(own) > MAX_DOTS:
            table.fail(own[MAX_DOTS], f"array {name} is over the limit of {MAX_DOTS:,} dots.")
        if (other := spelling.setdefault(normalize("NFKC", name).casefold().rstrip(".,;:"), name)) != name:
            table.fail(own[0], f"is array {name} the same as {other}? Spell them alike, or rename one.")
    return {name: np.array(own) for name, own in rows.items()}
