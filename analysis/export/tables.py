"""Which columns an export holds, and each participant's table of trials."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.columns import GIVEN, all_fields, meaning, taken_names
from dotlab.analysis.study.deposit import NO_VALUE, read_deposited
from dotlab.analysis.study.factors import own_factors
from dotlab.analysis.study.people import USUAL_FIELDS
from dotlab.analysis.study.reading import TrialFile
from dotlab.analysis.study.rows import IMPOSSIBLE
from dotlab.analysis.study.study import Study
from dotlab.errors import InputError, suggestion
from dotlab.tables import Table, cell_text, column_key, read_table

_ALWAYS = ("task", "paradigm", "participant", "source", "condition", "visit", "duration_ms", "rt_s")
_RESTATED = ("given_id", "duration_s", "duration_asked_ms", "rt_ms")
_ANALYSED = (*USUAL_FIELDS, "congruency")
_UNITS = {"_ms": "ms", "_s": "s", "_deg2": "deg^2", "_deg": "deg"}
_OF_A_PERSON = {
    "participant": "The ID under which the tables of trials have this person",
    "age": "Age in years, with 89 for anyone older",
    "sex": "Sex, as it was recorded",
    "handedness": "Handedness, as it was recorded",
    "vision": "Vision, as it was recorded",
    "group": "The group that the person belongs to",
    "source": "real, or simulated for a participant who does not exist",
}


@dataclass(frozen=True)
class Columns:
    """Beyond those that dotlab reads: what goes with each trial, with each person, and nowhere."""

    of_trials: list[str]
    of_people: list[str]
    left_out: list[str]


def chosen_columns(study: Study, trials: pd.DataFrame, compare: Collection[str], keep: Collection[str]) -> Columns:
    """A column of the lab's own may hold anything, so it is exported only if the analysis needs it or on request."""
    taken, asked = taken_names(), {column_key(name) for name in (*compare, *keep)}
    own = [name for name in trials if name not in taken]
    for name in set(map(column_key, keep)) - {"participant"}:
        if name not in trials and name + GIVEN not in trials:
            raise InputError(f"--keep names {name}, but the study has no such column. {suggestion(name, own)}")
    from_sessions = trials.session.isin([name for name, file in study.files.items() if file.record])
    # Columns such as `trial` and `press` are dotlab's only where no bare table has them.
    ours = [name for name in own if meaning(name, ()) and not _filled(trials[name][~from_sessions]).any()]
    ours = [*(name for name in ours if not name.endswith(GIVEN) or name == f"response{GIVEN}"), *own_factors(study)]
    wanted = [
        name
        for name in own
        if name not in ours and (name in _ANALYSED or name.removesuffix(GIVEN) in asked or name in asked)
    ]
    of_people = [name for name in wanted if trials.groupby("participant")[name].nunique(dropna=False).max() == 1]
    of_trials = list(dict.fromkeys([*ours, *(name for name in wanted if name not in of_people)]))
    left_out = [name for name in own if name not in (*ours, *wanted) and _filled(trials[name]).any()]
    return Columns(of_trials, of_people, left_out)


def _filled(values: pd.Series) -> pd.Series:
    return values.notna() & (values != "")


def stored_table(file: TrialFile) -> Table:
    if file.found.deposit:
        return read_deposited(file.path, all_fields())
    return read_table(file.path, all_fields(), file.found.is_session, lambda _: None)


def trial_cells(
    rows: Mapping[str, list[Any]], stored: Table, places: Mapping[int, int], extra: list[str]
) -> dict[str, list[Any]]:
    """What dotlab understood of each cell; or, where it keeps that in another form, the cell as it was."""
    at, cells = [places[line] for line in rows["line"]], {name: rows[name] for name in _ALWAYS}
    is_known = rows["paradigm"][0] in paradigms()
    for name in all_fields():
        if name in stored and name not in (*_ALWAYS, *_RESTATED):
            understood = name in rows and _has_values(rows[name])
            cells[name] = rows[name] if understood else [stored.cells[name][row] for row in at]
    if IMPOSSIBLE in rows["excluded"]:
        wrong = [reason == IMPOSSIBLE for reason in rows["excluded"]]
        for name, mark in (("response", ""), ("outcome", "impossible")):
            old = cells.get(name, [""] * len(at))
            cells[name] = [mark if is_wrong else cell for is_wrong, cell in zip(wrong, old, strict=True)]
    if is_known and (answer := paradigms()[rows["paradigm"][0]].reading.answer) in stored:
        cells[answer] = rows[answer]
    cells |= {name: rows[name] for name in extra if is_known or name != f"response{GIVEN}"}
    return {name: values for name, values in cells.items() if name == "response" or _has_values(values)}


def _has_values(values: Sequence[Any]) -> bool:
    return any(value == value and value not in ("", None) for value in values)


def tsv(cells: Mapping[str, Sequence[Any]]) -> bytes:
    """BIDS has no quoting, so a cell holds no tab, line end or quotation mark."""
    columns = []
    for name, values in cells.items():
        texts = {
            value: " ".join(_text(value).replace('"', "'").split()) or NO_VALUE
            for value in set(values)
            if value == value
        }
        columns.append([name, *(texts.get(value, NO_VALUE) for value in values)])
    return "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)).encode()


def _text(value: Any) -> str:
    """Numbers keep every digit, so that they are read back as they were."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else cell_text(value)


def described(columns: Collection[str], paradigm: str | None) -> dict[str, dict[str, str]]:
    """With no paradigm, the columns are those of participants.tsv."""
    own = [paradigms()[paradigm].reading] if paradigm in paradigms() else []
    entries = {}
    for name in columns:
        known = next((one.columns[name] for one in own if name in one.columns), "") or meaning(name, own)
        text = known if paradigm else _OF_A_PERSON.get(name)
        entries[name] = {"Description": text or f"The lab's own column or factor {name}"}
        if unit := "year" if name == "age" else next((_UNITS[end] for end in _UNITS if name.endswith(end)), None):
            entries[name]["Units"] = unit
    return entries
