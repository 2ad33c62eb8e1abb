"""A pair of arrays, and the table that stores pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.geometry.hull import hull_area_deg2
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


@lru_cache(maxsize=20_000)  # every simulated observer of a set asks again
def dewind_features(array: Array) -> tuple[float, float]:
    """Size and Spacing (DeWind et al., 2015), with the hull as the field area."""
    area = float(np.pi / 4 * (array.size_deg**2).sum())
    return area * area / len(array), hull_area_deg2(array.xy) ** 2 / len(array)


def cue_ratios(pairs: Sequence[Pair]) -> dict[str, Floats]:
    """The log₂ of A over B, as the model `cues` takes them. It is 0 where an array has no hull."""
    a, b = np.array([[dewind_features(pair.a), dewind_features(pair.b)] for pair in pairs]).transpose(1, 2, 0)
    size, spacing = np.log2(np.divide(a, b, out=np.ones_like(a), where=a * b > 0))
    return {"size": size, "spacing": spacing}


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
