"""The arrays that a table of trials names."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from dotlab.analysis.cache import Cache
from dotlab.models.arrays import Floats
from dotlab.stimuli.elements import Array, read_arrays
from dotlab.tables import Table, spelling_key


class Dots:
    """A dots.csv. An array's key comes from what it holds, so equal names in other files cannot confuse it.

    Where the keys and sizes are cached, the file is parsed only if something asks for the positions.
    """

    def __init__(self, source: Path | dict[str, Array], cache: Cache | None = None, digest: bytes = b"") -> None:
        self._source = source
        self.keys, self.sizes = (cache or Cache()).whole(_keys_and_sizes, (self,), lambda: digest)

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return read_arrays(self._source) if isinstance(self._source, Path) else self._source

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(sorted(self.keys.values())).encode()).hexdigest()[:8]

    @cached_property
    def _by_spelling(self) -> dict[str, str | None]:
        """With None where two arrays share one."""
        found: dict[str, str | None] = {}
        for name in self.keys:
            found[spelling_key(name)] = None if spelling_key(name) in found else name
        return found

    def resolve(self, cell: str) -> str:
        """A spreadsheet may have turned the name 007 into 7."""
        name = cell if not cell or cell in self.keys else self._by_spelling.get(spelling_key(cell))
        if name is None:
            raise ValueError("which is not in dots.csv.")
        return name


def _keys_and_sizes(dots: Dots) -> tuple[dict[str, str], dict[str, int]]:
    arrays = dots.arrays.items()
    return {name: _key(array) for name, array in arrays}, {name: len(array) for name, array in arrays}


class ArraysByKey(Mapping[str, Array]):
    def __init__(self, tables: Iterable[Dots]) -> None:
        self._places = {key: (dots, name) for dots in tables for name, key in dots.keys.items()}

    def __getitem__(self, key: str) -> Array:
        dots, name = self._places[key]
        return dots.arrays[name]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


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
