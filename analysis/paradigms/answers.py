"""The two kinds of answer that paradigms share, as they are read from a table: a number, and a choice of A or B."""

from collections.abc import Sequence

import numpy as np

from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.experiments.session.records import SessionRecord
from dotlab.models.arrays import Floats
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.features import FEATURES, QUICK_FEATURES
from dotlab.stimuli.recipes import ATTRIBUTES
from dotlab.tables import MISSING, Table

_NO_LIMIT = 1e12


def _highest_answer(record: SessionRecord) -> float:
    """Beyond a session's line, a response is what a spreadsheet made of its decimal point."""
    own = [(key, value) for key, value in record.settings.items() if key.endswith((".line", ".response"))]
    if any(value == "typed" for _, value in own):
        return _NO_LIMIT
    return max((float(np.max(value)) for key, value in own if key.endswith(".line")), default=_NO_LIMIT)


def read_estimates(table: Table, record: SessionRecord | None) -> dict[str, Sequence[object]]:
    highest = _highest_answer(record) if record else _NO_LIMIT
    return {
        "n_dots": table.numbers("n_dots", whole=True, low=1, high=MAX_DOTS).tolist(),
        "response": table.numbers("response", optional=True, low=0, high=highest).tolist(),
    }


def read_choices(table: Table, record: SessionRecord | None) -> dict[str, Sequence[object]]:
    n_a, n_b = _counts(table)
    for row in np.flatnonzero((n_a + n_b < 1) | (n_a + n_b > MAX_DOTS)):
        table.fail(row, f"n_a and n_b must add up to between 1 and {MAX_DOTS:,}.")
    attributes = table.convert("attribute", lambda cell: ATTRIBUTES.get(cell.casefold(), cell.casefold()))
    return {
        "attribute": attributes,
        "n_a": n_a.tolist(),
        "n_b": n_b.tolist(),
        "n_dots": (n_a + n_b).tolist(),
        "total": (n_a + n_b).tolist(),
        "chose_a": read_a_or_b(table),
    }


def read_a_or_b(table: Table) -> list[float]:
    """1 for A, 0 for B and NaN for no answer. The tidy table, which may be read back, has `chose_a` instead."""
    if "chose_a" in table and not any(table.text("response", optional=True)):
        return table.numbers("chose_a", optional=True, whole=True, low=0, high=1).tolist()
    return table.codes("response", {"a": 1.0, "b": 0.0} | dict.fromkeys(MISSING, np.nan), optional=True)


def _counts(table: Table) -> tuple[Floats, Floats]:
    """Any two of n_a, n_b and total give the third."""
    absent = [name for name in ("n_a", "n_b") if name not in table]
    if "total" not in table or len(absent) == 2:
        n_a, n_b = (table.numbers(name, whole=True, low=0, high=MAX_DOTS) for name in ("n_a", "n_b"))
        return n_a, n_b
    n_a, n_b, total = (
        table.numbers(name, name in absent or not absent, whole=True, low=0, high=MAX_DOTS)
        for name in ("n_a", "n_b", "total")
    )
    n_a, n_b = np.where(np.isnan(n_a), total - n_b, n_a), np.where(np.isnan(n_b), total - n_a, n_b)
    for row in np.flatnonzero(~((n_a >= 0) & (n_b >= 0)) | (np.abs(n_a + n_b - total) > 0)):
        table.fail(row, f"n_a and n_b do not add up to the total of {total[row]:g}.")
    return n_a, n_b


ESTIMATES = Reading(
    {"n_dots": "Number of elements", "response": "The estimate of groups or dots"},
    read_estimates,
    signal=lambda trials: trials.n_dots,
    features=tuple(FEATURES),
)
CHOICES = Reading(
    {
        "attribute": "What tells A from B",
        "n_a": "Number of A elements (red, tilted left, or in the left or first array)",
        "n_b": "Number of B elements",
        "total": "Number of A and B elements together",
        "response": "a or b",
    },
    read_choices,
    signal=lambda trials: trials.n_a / trials.n_dots,
    answer="chose_a",
    derived={"chose_a": "1 if the answer was A, 0 if it was B"},
    features=QUICK_FEATURES,
)
