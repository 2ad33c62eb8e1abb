"""The arrays that a table of trials names."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.stimuli.elements import Array
from dotlab.tables import Table, spelling_key


@dataclass(frozen=True, eq=False)
class Dots:
    """A dots.csv. An array's key comes from what it holds, so equal names in other files cannot confuse it."""

    arrays: dict[str, Array]

    @cached_property
    def keys(self) -> dict[str, str]:
        return {name: _key(array) for name, array in self.arrays.items()}

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: len(array) for name, array in self.arrays.items()}

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(sorted(self.keys.values())).encode()).hexdigest()[:8]

    @cached_property
    def _by_spelling(self) -> dict[str, str | None]:
        """With None where two arrays share one."""
        found: dict[str, str | None] = {}
        for name in self.arrays:
            found[spelling_key(name)] = None if spelling_key(name) in found else name
        return found

    def resolve(self, cell: str) -> str:
        """A spreadsheet may have turned the name 007 into 7."""
        name = cell if not cell or cell in self.arrays else self._by_spelling.get(spelling_key(cell))
        if name is None:
            raise ValueError("which is not in dots.csv.")
        return name


def named_arrays(
    table: Table, column: str, n_dots: Floats | None, dots: Dots | None
) -> tuple[Sequence[str], list[str]]:
    """Each trial's array name and key. Without positions, a key is only the name."""
    names = table.convert(column, dots.resolve, optional=True) if dots else table.text(column, optional=True)
    if not any(names):
        return names, list(names)
    sizes: dict[str, float] = {}
    for row, (name, n) in enumerate(zip(names, [] if n_dots is None else n_dots.tolist(), strict=False)):
        size = dots.sizes.get(name) if dots else sizes.setdefault(name, n)
        if name and size != n:
            table.fail(row, f"array {name} has {n:g} dots here but {size:g} {'in dots.csv' if dots else 'above'}.")
    if dots:
        return names, [dots.keys.get(name, "") for name in names]
    keys = {name: name and f"{spelling_key(name)} of {sizes.get(name, 0):g}" for name in set(names)}
    return names, [keys[name] for name in names]


def _key(array: Array) -> str:
    order = np.lexsort(array.xy.T)
    values = array.values[order].round(6) + 0.0  # which turns -0 into 0
    values[np.isnan(values)] = -1
    kinds = " ".join(array.kind[order].tolist()) + array.grouping_text
    return hashlib.sha256(values.tobytes() + kinds.encode()).hexdigest()[:16]
