"""Rows of other programs' tables that cannot be taken at face value."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dotlab.analysis.study.rows import Rows
from dotlab.errors import InputError
from dotlab.models.arrays import Ints
from dotlab.tables import CellError, Table


def without_impossible_answers[Result](
    table: Table, read: Callable[[Table], Result], tell: Callable[[str], None]
) -> Result:
    """`read` the table, with a few answers that cannot be answers taken out and named. Many are a wrong reading."""
    wrong: list[int] = []
    given = table.text("response", optional="response" in table)
    while True:
        try:
            result = read(table)
            break
        except CellError as error:
            answers = list(table.text("response", optional=True))
            rows = [row for row, cell in enumerate(answers) if cell and cell in error.cells]
            wrong += rows
            if error.column != "response" or not rows:
                raise
            if len(wrong) > max(2, len(table) / 10) or 2 * len(wrong) >= len(table):
                remedy = "`responses` in the mapping of `dotlab import` says what a code means."
                raise InputError(f"{error} So are {len(wrong)} of {len(table)} answers; {remedy}") from None
            outcomes = list(table.text("outcome", optional=True))
            for row in rows:
                answers[row], outcomes[row] = "", "impossible"
            table = table.with_cells({"response": answers, "outcome": outcomes})
    if wrong:
        listing = ", ".join(f"{table.counted_in} {table.lines[row]} ({given[row][:20]})" for row in sorted(wrong)[:10])
        more = f" and {len(wrong) - 10} more" if len(wrong) > 10 else ""
        tell(f"{table.path}: left out as an impossible answer: {listing}{more}.")
    return result


def refuse_rows_that_are_not_trials(table: Table, rows: Rows) -> None:
    """A row for each dot, frame or event repeats its trial's stimulus, answer and time."""
    columns, count = rows.columns, len(rows)
    if count < 4 or "n_dots" not in columns:
        return
    same = np.ones(count - 1, bool)
    for name, values in columns.items():
        if name != "line":
            same &= (values[1:] == values[:-1]) | (pd.isna(values[1:]) & pd.isna(values[:-1]))
    starts = np.flatnonzero(np.r_[True, ~same])
    lengths, n_dots = np.diff(np.r_[starts, count]), columns["n_dots"][starts]
    if lengths[lengths > 1].sum() < count / 2:
        return
    times = columns["rt_s"][starts]
    # Right answers to sorted trials make runs too, but those do not grow with the number of dots.
    all_as_long = np.ptp(lengths) == 0 and (lengths > n_dots).any()
    one_for_each_dot = np.mean(lengths % n_dots == 0) > 0.8 and len(starts) > 1 and not all_as_long
    one_time_for_many = len(set(times[~np.isnan(times)])) > max(2, len(starts) / 2)
    if one_for_each_dot or one_time_for_many or _every_error_repeats(rows, starts, lengths):
        longest = int(np.argmax(lengths > 1))
        table.fail(
            starts[longest],
            f"{lengths[longest]} rows in a row seem to be one trial, as in a table with a row for each dot or frame. "
            "In the mapping of `dotlab import`, name the columns that make a trial, as in `trial: [block, trial]`.",
        )


def _every_error_repeats(rows: Rows, starts: Ints, lengths: Ints) -> bool:
    """Sorting a table gathers equal errors too, but then the stimuli only rise or only fall."""
    first = {name: values[starts] for name, values in rows.columns.items()}
    if "chose_a" in first and "n_a" in first:
        shown = first["n_a"] - first["n_b"]
        wrong = (first["chose_a"] - 0.5) * shown < 0
    elif "response" in first and first["response"].dtype == float:
        shown = first["n_dots"]
        wrong = np.abs(first["response"] - shown) > 0
    else:
        return False
    steps = np.diff(shown)
    shuffled = min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) > len(steps) / 3
    return bool(shuffled and wrong.sum() >= 5 and min(np.mean(lengths > 1), np.mean(lengths[wrong] > 1)) > 0.9)
