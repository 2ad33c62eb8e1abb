"""An array of elements, and the table that stores arrays: a row for each element."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, as_positions
from dotlab.settings import MAX_DOTS
from dotlab.tables import Table, csv_text, read_table

COLUMNS = ("array", "x_deg", "y_deg", "size_deg", "kind", "tilt_deg", "width_deg")
DECIMALS = 4
MAX_DEG = 180


@dataclass(frozen=True, eq=False)
class Array:
    """Positions are from the centre of the field, with y upwards.

    `size_deg` is a diameter or a line's length (NaN if unknown), and `width_deg` the stroke of a line or ring.
    A positive tilt is clockwise from vertical. The kinds are dot, ring, disc_a, disc_b, line_a and line_b.
    """

    name: str
    xy: Floats
    size_deg: Floats
    kind: NDArray[np.str_]
    tilt_deg: Floats
    width_deg: Floats

    @classmethod
    def of(
        cls, name: str, xy: ArrayLike, size_deg: ArrayLike = np.nan, kind: ArrayLike = "dot",
        tilt_deg: ArrayLike = 0.0, width_deg: ArrayLike = 0.0,
    ) -> "Array":  # fmt: skip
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

    def of_kind(self, kind: str) -> "Array":
        mine = self.kind == kind
        parts = self.xy, self.size_deg, self.kind, self.tilt_deg, self.width_deg
        return Array(self.name, *(part[mine] for part in parts))


def checksum(arrays: Iterable[Array]) -> str:
    """Of the values, not the bytes of a file, so that line ends and number formats do not matter."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(" ".join([array.name, *array.kind.tolist(), ""]).encode())
        values = array.values
        digest.update(np.rint(np.where(np.isnan(values), -1, values) * 10**DECIMALS).astype("<i8").tobytes())
    return digest.hexdigest()


def arrays_text(arrays: Iterable[Array]) -> str:
    lines = [",".join(COLUMNS) + "\n"]
    for array in arrays:
        name = csv_text([[array.name]])[:-1]
        for (x, y, size, tilt, width), kind in zip(array.values.tolist(), array.kind.tolist(), strict=True):
            lines.append(f"{name},{x},{y},{size if size == size else ''},{kind},{tilt:g},{width:g}\n")
    return "".join(lines)


def read_arrays(path: Path | str) -> dict[str, Array]:
    """Any table with x_deg and y_deg. Without an `array` column it is one array, named after the file."""
    table = read_table(Path(path), COLUMNS)
    xy = np.column_stack([table.numbers(axis, low=-MAX_DEG, high=MAX_DEG) for axis in ("x_deg", "y_deg")])
    if not len(table):
        raise InputError(f"{path}: the table has no dots.")
    if "array" not in table and (others := set(table.header) - set(COLUMNS)):
        raise InputError(f"{path}: there is no column array. Is {min(others)} meant? Then rename it.")
    names = table.text("array") if "array" in table else [table.path.stem] * len(table)
    size, width = (table.numbers(name, optional=True, low=0, high=MAX_DEG) for name in ("size_deg", "width_deg"))
    tilt, width = np.nan_to_num(table.numbers("tilt_deg", optional=True)), np.nan_to_num(width)
    kind = np.array(table.convert("kind", lambda cell: cell.casefold()[:40] or "dot", optional=True))
    return {
        name: Array(name, xy[rows], size[rows], kind[rows], tilt[rows], width[rows])
        for name, rows in rows_by_array(table, names).items()
    }


def rows_by_array(table: Table, names: Iterable[str]) -> dict[str, NDArray[np.intp]]:
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows.setdefault(name, []).append(row)
    spelling: dict[str, str] = {}
    for name, own in rows.items():
        if len(own) > MAX_DOTS:
            table.fail(own[MAX_DOTS], f"array {name} is over the limit of {MAX_DOTS:,} dots.")
        if (other := spelling.setdefault(name.casefold(), name)) != name:
            table.fail(own[0], f"is array {name} the same as {other}? Spell them alike, or rename one.")
    return {name: np.array(own) for name, own in rows.items()}
