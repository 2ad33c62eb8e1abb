"""A comparison's rows, as they are read from a table."""

from collections.abc import Sequence

import numpy as np

from dotlab.analysis.paradigms.answers import read_a_or_b
from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.experiments.session.records import SessionRecord
from dotlab.models.arrays import Floats
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.features import QUICK_FEATURES
from dotlab.tables import MISSING, Table

MAX_GROUPINGS = 12
_SIDES = {"a": "a", "b": "b"} | dict.fromkeys(MISSING, "")


def _read(table: Table, record: SessionRecord | None) -> dict[str, Sequence[object]]:
    n_a, n_b = (table.numbers(name, whole=True, low=1, high=MAX_DOTS) for name in ("n_a", "n_b"))
    columns: dict[str, Sequence[object]] = {"n_a": n_a.tolist(), "n_b": n_b.tolist(), "n_dots": (n_a + n_b).tolist()}
    if "standard" in table:
        columns["standard"] = _standard_sides(table, n_a, n_b)
    if "grouping" in table:
        columns["grouping"] = names = table.text("grouping", optional=True)
        if len(distinct := list(dict.fromkeys(names))) > MAX_GROUPINGS:
            cause = f"grouping has more than the limit of {MAX_GROUPINGS} levels. Merge some, or rename the column."
            table.fail(names.index(distinct[MAX_GROUPINGS]), cause)
    if "grouped" in table:
        columns["grouped"] = table.codes("grouped", _SIDES, optional=True)
    for name in ("field_area_deg2_a", "field_area_deg2_b"):
        if name in table:
            columns[name] = table.numbers(name, optional=True, low=0).tolist()
    return columns | {"chose_a": read_a_or_b(table)}


def _standard_sides(table: Table, n_a: Floats, n_b: Floats) -> list[str]:
    """The column gives the standard's side or its number. A number that both arrays have leaves the side open."""
    if {cell.casefold() for cell in table.text("standard", optional=True)} & {"a", "b"}:
        return table.codes("standard", _SIDES, optional=True)
    number = table.numbers("standard", optional=True)
    for row in np.flatnonzero(np.isfinite(number) & (number != n_a) & (number != n_b)):
        table.fail(row, f"standard is {number[row]:g}, which is neither n_a nor n_b. Give its number, or a or b.")
    sides = np.select([n_a == n_b, number == n_a, number == n_b], ["", "a", "b"], "")
    return [str(side) for side in sides]


READING = Reading(
    {
        "n_a": "Number of A elements (red, tilted left, or in the left or first array)",
        "n_b": "Number of B elements",
        "response": "a or b",
        "standard": "The array, a or b, that is the fixed standard",
        "grouping": "The name of the way in which one array's dots are grouped",
        "grouped": "The array, a or b, that the grouping applies to",
        "field_area_deg2_a": "Area of the field over which A's dots were scattered; it is used in place of the hull",
        "field_area_deg2_b": "Area of the field over which B's dots were scattered; it is used in place of the hull",
    },
    _read,
    signal=lambda trials: trials.n_a / trials.n_dots,
    signal_is_only_cue=False,
    answer="chose_a",
    derived={"chose_a": "1 if the answer was A, 0 if it was B"},
    features=QUICK_FEATURES,
    sides=("_a", "_b"),
)
