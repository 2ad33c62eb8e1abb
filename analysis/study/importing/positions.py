"""Each imported trial's dots, in degrees."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dotlab.analysis.study.importing.cells import cells_of, pairs, unwrapped
from dotlab.analysis.study.importing.mapping import Positions
from dotlab.models.arrays import Floats, Ints
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.elements import MAX_DEG, Array, rows_by_array
from dotlab.tables import Table, read_table


class Arrays:
    """The different arrays of all the files, each under a name of ours."""

    def __init__(self, source: Positions, folder: Path) -> None:
        self._source, self._by_content = source, dict[bytes, str]()
        self.named: dict[str, Array] = {}
        self._listed: dict[str, Floats] = {}
        if source.file:
            dots = read_table(folder / source.file, [str(source.x), str(source.y), str(source.array)])
            xy, groups = self._xy(dots), rows_by_array(dots, dots.text(str(source.array)))
            self._listed = {name: xy[rows] for name, rows in groups.items()}

    def in_cells(self, table: Table, column: str) -> list[str]:
        """The cells hold positions, or the names under which the separate file has them."""
        return table.convert(column, lambda cell: self._name(self._look_up(cell) if self._listed else pairs(cell)))

    def in_rows(self, table: Table, trials: Sequence[Ints]) -> list[str]:
        is_dot = np.array([bool(cell) for cell in cells_of(table, str(self._source.x))])
        xy, names = np.full((len(table), 2), np.nan), []
        xy[is_dot] = self._xy(table.where(is_dot))
        for rows in trials:
            if not is_dot[rows].any():
                table.fail(rows[0], "the trial has no positions.")
            try:
                names.append(self._name(xy[rows[is_dot[rows]]]))
            except ValueError as error:
                table.fail(rows[0], f"the trial has an array {error}")
        return names

    def _look_up(self, name: str) -> Floats:
        if name not in self._listed:
            raise ValueError(f"which is not in {Path(str(self._source.file)).name}.")
        return self._listed[name]

    def _xy(self, table: Table) -> Floats:
        cells = {
            axis: list(map(unwrapped, cells_of(table, str(column))))
            for axis, column in (("x", self._source.x), ("y", self._source.y))
        }
        return np.column_stack([table.with_cells(cells).numbers(axis) for axis in cells])

    def _name(self, given: Floats) -> str:
        source = self._source
        xy = ((given - source.origin) * (source.deg_per_px or 1) * np.array([1, -1 if source.y_down else 1])).round(6)
        if len(xy) > MAX_DOTS:
            raise ValueError(f"which is over the limit of {MAX_DOTS:,} dots.")
        if np.abs(xy).max() > MAX_DEG:
            raise ValueError(f"with a dot {np.abs(xy).max():.0f}° from the centre. Are the positions in pixels?")
        name = self._by_content.setdefault((xy[np.lexsort(xy.T)] + 0.0).tobytes(), f"a{len(self.named) + 1:03d}")
        if name not in self.named:
            self.named[name] = Array.of(name, xy)
        return name
