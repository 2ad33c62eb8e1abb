"""Joining participants.csv to the trials."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from dotlab.analysis.study.columns import GIVEN, taken_names
from dotlab.analysis.study.deposit import read_deposited
from dotlab.analysis.study.finding import DEPOSIT, Found
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some
from dotlab.errors import InputError
from dotlab.experiments.session.participants import ID, read_participants
from dotlab.tables import spelling_key

USUAL_FIELDS = ("age", "sex", "handedness", "vision", "group")
_NOT_FIELDS = (ID, "participant_id", "source")
# The tables of results get published, so these stay out of them unless they are compared.
_PERSONAL = re.compile(r"name|mail|phone|address|birth|^dob$|note|comment|consent|date|experimenter|contact|initials")

Person = dict[str, str]


def join_people(study: Study, compare: list[str]) -> list[str]:
    """Each file takes the participants.csv of its own study folder. Returns the columns that were joined."""
    trials, taken = study.trials, taken_names()
    nearest = cache(_table_near)
    places = {name: nearest(_folders(file.found)) for name, file in study.files.items()}
    tables = {path: _read(path, study, bool(compare)) for path in dict.fromkeys(places.values()) if path}
    if not tables:
        return []
    codes, entries = pd.factorize(pd.MultiIndex.from_frame(trials[["session", "participant", "given_id"]]))
    bearers: dict[tuple[Path | None, str], set[str]] = {}
    for place in np.unique(codes[study.in_use]):
        session, participant, given = entries[place]
        bearers.setdefault((places[session], spelling_key(given)), set()).add(participant)
    rows, unclear = list[Person](), set()
    for session, participant, given in entries:
        people, key = tables.get(places[session]) or {}, spelling_key(given)  # type: ignore[arg-type]
        has_own_row = spelling_key(participant) != key and spelling_key(participant) in people
        shared = len(bearers.get((places[session], key), ())) > 1 and not has_own_row
        rows.append({} if shared else people.get(spelling_key(participant)) or people.get(key, {}))
        if shared and any(people.get(key, {}).values()):
            unclear.add(participant)
    if unclear:
        study.notices.append(
            f"participants.csv has one row for {some(sorted(unclear))}, so it is used for none of them."
        )
    joined = []
    for field in dict.fromkeys(field for row in rows for field in row):
        if field in compare or not _PERSONAL.search(field):
            joined.append(column := field + GIVEN if field in taken - {"condition"} else field)
            _fill(study, column, np.array([row.get(field, "") for row in rows], object)[codes])
    return joined


def _folders(found: Found) -> tuple[Path, ...]:
    """Where a table's participants may be listed, nearest first."""
    if found.deposit:
        return (found.deposit,)
    folder = found.path.absolute().parent
    return (folder.parent if found.is_session else folder, *filter(None, [found.study_folder]))


def _table_near(folders: tuple[Path, ...]) -> Path | None:
    for folder in folders:
        if (folder / DEPOSIT).exists():
            return folder / "participants.tsv"
        if (folder / "participants.csv").exists() or any(folder.glob(".participants-*.csv")):
            return folder / "participants.csv"
    return None


def _read(path: Path, study: Study, needed: bool) -> dict[str, Person]:
    """A table that no comparison needs must not keep the rest of the analysis waiting."""
    try:
        return _people(path)
    except InputError as error:
        if needed:
            raise
        study.notices.append(f"{str(error).replace(str(path.parent) + os.sep, '')} It is not used.")
        return {}


def _people(path: Path) -> dict[str, Person]:
    if path.suffix == ".tsv":
        table = read_deposited(path, [ID, *USUAL_FIELDS])
        rows = {
            name: {key: cells[row] for key, cells in table.cells.items()} for row, name in enumerate(table.text(ID))
        }
    else:
        rows = read_participants(path)
    people: dict[str, Person] = {}
    for name, row in rows.items():
        person = {field: cell for field, cell in row.items() if field not in _NOT_FIELDS}
        if people.setdefault(spelling_key(name), person) != person:
            raise InputError(f"{path}: {name} has another row under another spelling, which differs. Keep one.")
    return people


def _fill(study: Study, column: str, values: np.ndarray) -> None:
    trials = study.trials
    if column in trials:
        own = trials[column].to_numpy(object)
        both = (own != "") & (values != "") & (own != values)
        pairs = set(zip(trials.participant[both], own[both], values[both], strict=True))
        if differing := sorted({who for who, one, other in pairs if spelling_key(one) != spelling_key(other)}):
            study.notices.append(
                f"{column} differs between the trials and participants.csv for {some(differing)}. The trials' is used."
            )
        values = np.where(own == "", values, own)
    trials[column] = values
