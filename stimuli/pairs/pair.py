"""A pair of arrays, and the table that stores pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dotlab.stimuli.elements import Array
from dotlab.tables import read_table, records_text

_NAMES = ("pair", "array_a", "array_b")


@dataclass(frozen=True, eq=False)
class Pair:
    """A is the left or the first array. `facts` are the design's columns, the same for every pair of a set."""

    name: str
    a: Array
    b: Array
    facts: dict[str, str]

    @property
    def practice(self) -> bool:
        return self.name.startswith("practice")


def pairs_text(pairs: list[Pair]) -> str:
    return records_text(
        [{"pair": pair.name, "array_a": pair.a.name, "array_b": pair.b.name, **pair.facts} for pair in pairs]
    )


def read_pairs(path: Path, arrays: Mapping[str, Array]) -> list[Pair]:
    def array(name: str) -> Array:
        if name not in arrays:
            raise ValueError("which is not in dots.csv. Restore both files.")
        return arrays[name]

    table = read_table(path, _NAMES)
    facts = {column: table.text(column, optional=True) for column in table.header if column not in _NAMES}
    rows = zip(table.text("pair"), table.convert("array_a", array), table.convert("array_b", array), strict=True)
    return [Pair(*own, {column: cells[row] for column, cells in facts.items()}) for row, own in enumerate(rows)]
