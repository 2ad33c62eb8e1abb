"""Joining participants.csv to the trials."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from dotlab.analysis.study.columns import GIVEN, taken_names
from dotlab.analysis.study.deposit import read_deposited
from dotlab.analysis.study.finding import Found
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some
from dotlab.errors import InputError
from dotlab.tables import read_table, spelling_key

USUAL_FIELDS = ("age", "sex", "handedness", "vision", "group")
_ID_COLUMNS = ("participant", "participant_id", "id")
# The tables of results get published, so these stay out of them unless they are compared.
_PERSONAL = re.compile(r"name|mail|phone|address|birth|^dob$|note|comment|consent|date|experimenter|contact|initials")

Person = dict[str, str]


def join_people(study: Study, compare: list[str]) -> list[str]:
    """Each file takes the participants.csv of its own study folder. Returns the columns that were joined."""
    trials, taken = study.trials, taken_names()
    places, known = dict[str, Path | None](), dict[Path, Path | None]()
    for name, file in study.files.items():
        folder = file.found.deposit or file.found.study_folder or file.path.parent
        near = file.path.with_name("participants.csv")
        if folder not in known:
            known[folder] = _table_in(folder, file.found)
        places[name] = near if not file.record and near.exists() else known[folder]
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
        shared = len(bearers.get((places[session], key), ())) > 1 and spelling_key(participant) not in people.keys() - {
            key
        }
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


def _table_in(folder: Path, found: Found) -> Path | None:
    path = folder / ("participants.tsv" if found.deposit else "participants.csv")
    return path if path.exists() else None


def _read(path: Path, study: Study, needed: bool) -> dict[str, Person]:
    """A table that no comparison needs must not keep the rest of the analysis waiting."""
    try:
        return _people(path)
    except InputError as error:
        if needed:
            raise
        study.notices.append(f"{str(error).replace(str(path), path.name)} It is not used.")
        return {}


def _people(path: Path) -> dict[str, Person]:
    expected = [*_ID_COLUMNS, *USUAL_FIELDS]
    table = read_deposited(path, expected) if path.suffix == ".tsv" else read_table(path, expected)
    column = next((name for name in _ID_COLUMNS if name in table), _ID_COLUMNS[0])
    people: dict[str, Person] = {}
    for row, name in enumerate(table.text(column)):
        person = {field: cells[row] for field, cells in table.cells.items() if field not in (column, "source")}
        key = spelling_key(name.removeprefix("sub-") if path.suffix == ".tsv" else name)
        if people.setdefault(key, person) != person:
            table.fail(row, f"participant {name} has another row above, which differs. Remove one.")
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
