"""The two kinds of answer that paradigms share, as they are read from a table: a number, and a choice of A or B."""

from collections.abc import Sequence

import numpy as np

from dotlab.analysis.paradigms.paradigm import Reading
from dotlab.experiments.session.records import SessionRecord
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.features import FEATURES, QUICK_FEATURES
from dotlab.stimuli.recipes import ATTRIBUTES
from dotlab.tables import MISSING, Table


def read_estimates(table: Table, record: SessionRecord | None) -> dict[str, Sequence[object]]:
    # Beyond a session's line, a response is what a spreadsheet made of its decimal point.
    highest = record.settings.get("task.line", [0, np.inf])[1] if record else 1e12
    return {
        "n_dots": table.numbers("n_dots", whole=True, low=1, high=MAX_DOTS).tolist(),
        "response": table.numbers("response", optional=True, low=0, high=highest).tolist(),
    }


def read_choices(table: Table, record: SessionRecord | None) -> dict[str, Sequence[object]]:
    n_a, n_b = (table.numbers(name, whole=True, low=0, high=MAX_DOTS) for name in ("n_a", "n_b"))
    for row in np.flatnonzero((n_a + n_b < 1) | (n_a + n_b > MAX_DOTS)):
        table.fail(row, f"n_a and n_b must add up to between 1 and {MAX_DOTS:,}.")
    attributes = table.convert("attribute", lambda cell: ATTRIBUTES.get(cell.casefold(), cell.casefold()))
    return {
        "attribute": attributes,
        "n_a": n_a.tolist(),
        "n_b": n_b.tolist(),
        "n_dots": (n_a + n_b).tolist(),
        "chose_a": table.codes("response", {"a": 1.0, "b": 0.0} | dict.fromkeys(MISSING, np.nan), optional=True),
    }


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
        "response": "a or b",
    },
    read_choices,
    signal=lambda trials: trials.n_a / trials.n_dots,
    answer="chose_a",
    derived={"chose_a": "1 if the answer was A, 0 if it was B"},
    features=QUICK_FEATURES,
)
