"""A table's response times and exposures in our units. Values that cannot be in their column's unit are refused."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dotlab.models.arrays import Floats
from dotlab.tables import Table

_LONGEST_USUAL_RT_S = 100
_SHORTEST_USUAL_EXPOSURE_MS = 4


def rt_s(table: Table, people: Sequence[str]) -> Floats:
    """A negative time, such as -999, is a code for none."""
    column = "rt_ms" if "rt_ms" in table and "rt_s" not in table else "rt_s"
    times = table.numbers(column, optional=True)
    _refuse_points_for_thousands(table, column, times)
    times = np.where(times < 0, np.nan, times)
    if (times >= _LONGEST_USUAL_RT_S).any():
        usual = pd.Series(times).groupby(np.array(people, object)).transform("median").to_numpy()
        for row in np.flatnonzero((usual >= _LONGEST_USUAL_RT_S) & (times >= usual)) if column == "rt_s" else ():
            table.fail(row, f"rt_s is {times[row]:g}, which cannot be seconds. If it is milliseconds, call it rt_ms.")
    elif column == "rt_ms" and (times > 0).any() and np.nanmax(times) < 20:
        table.fail(int(np.nanargmax(times)), "rt_ms is too short for milliseconds. If it is seconds, call it rt_s.")
    return times / 1000 if column == "rt_ms" else times


def duration_ms(table: Table) -> Floats:
    column = next((name for name in ("duration_ms", "duration_asked_ms", "duration_s") if name in table), "duration_ms")
    times = table.numbers(column, optional=True, low=0)
    _refuse_points_for_thousands(table, column, times)
    if column == "duration_s":
        for row in np.flatnonzero(times > 60):
            table.fail(row, f"duration_s is {times[row]:g}. If that is milliseconds, call it duration_ms.")
        return (times * 1000).round(6)
    if column == "duration_ms" and (times > 0).any() and np.median(times[times > 0]) < _SHORTEST_USUAL_EXPOSURE_MS:
        row = int(np.argmax(times > 0))
        table.fail(row, f"duration_ms is {times[row]:g}, which is too short. If it is seconds, call it duration_s.")
    return times


def _refuse_points_for_thousands(table: Table, column: str, times: Floats) -> None:
    """Among hundreds of milliseconds, 1.340 is what a German spreadsheet makes of 1340."""
    if column.endswith("_ms") and (times >= 50).any():
        for row in np.flatnonzero((times >= 1) & (times < 10)):
            if re.fullmatch(r"\d\.\d{3}", cell := table.text(column, optional=True)[row]):
                table.fail(row, f"{column} is {cell!r}, where the point may mark thousands. Save it without that mark.")
