"""participants.csv: a row for each person, which dotlab and the lab may both edit.

Two hidden files beside it keep a spreadsheet from losing anything. Entries wait in the first while the table is
open or unreadable, and the second remembers each row, in case an older version of the table is saved over it.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from dotlab.errors import InputError, suggestion
from dotlab.experiments.config import Config
from dotlab.experiments.session.stored import read_stored
from dotlab.files import read_text, replace_text
from dotlab.settings import read_json
from dotlab.tables import MAX_MB, cell_text, column_key, read_table

ID, WITHDRAWN = "participant", "withdrawn.json"
Rows = dict[str, dict[str, str]]


class _Withdrawn(BaseModel):
    withdrawn: int


@dataclass
class _Sheet:
    """`header` has each column's name as the lab spelt it. The rest of what the lab wrote is only kept.

    That is a `title` above the header, `loose` rows that are no one's, and columns without a name of their own,
    whose keys start with a space.
    """

    header: dict[str, str] = field(default_factory=lambda: {ID: ID})
    rows: Rows = field(default_factory=dict)
    loose: list[dict[str, str]] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)
    delimiter: str = ","

    def add(self, rows: Rows) -> None:
        for name, cells in rows.items():
            self.header |= {key: key for key in cells if key not in self.header}
            row = self.rows.setdefault(name, {})
            row |= {key: value for key, value in cells.items() if value}
            if row.get("source") == "real":
                row["source"] = ""

    def save(self, path: Path) -> None:
        text = io.StringIO()
        rows = [*(cells | {ID: name} for name, cells in self.rows.items()), *self.loose]
        lines = [*self.title, list(self.header.values()), *([row.get(key, "") for key in self.header] for row in rows)]
        csv.writer(text, delimiter=self.delimiter, lineterminator="\n").writerows(
            map(cell_text, line) for line in lines
        )
        # Without the mark, Excel would take other letters than English ones for Windows-1252.
        replace_text(path, text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue())


def participants_file(sessions: Path) -> Path:
    """Beside data/sessions, and inside a folder of sessions that has another name."""
    return (sessions.parent if sessions.name == "sessions" else sessions) / "participants.csv"


def read_participants(path: Path, known: Iterable[str] = ()) -> Rows:
    """Each person's cells. An ID that a spreadsheet has changed, such as 007 to 7, is matched with the `known`."""
    rows = _current(path, known).rows
    return {name: {key: cell for key, cell in cells.items() if key[0] != " "} for name, cells in rows.items()}


def fields_of(sessions: Path, participant: str) -> dict[str, str]:
    """A table that cannot be read must not keep a participant waiting; `status` names the fault."""
    path = participants_file(sessions)
    try:
        return read_participants(path, [participant]).get(participant, {})
    except InputError, OSError:
        return _read(_pending(path)).rows.get(participant) or _read(_copy(path)).rows.get(participant, {})


def fields_to_ask(config: Config, participant: str, out: Path) -> dict[str, list[str]]:
    """Each field that is still empty, with its choices. No one is asked again after their first session."""
    known = fields_of(out, participant)
    if known and any(name == participant and source != "simulated" for name, source in read_stored(out).people):
        return {}
    kinds = config.participants.fields
    return {name: kind if isinstance(kind, list) else [] for name, kind in kinds.items() if not known.get(name)}


def checked_fields(config: Config, given: Mapping[str, str]) -> dict[str, str]:
    fields, known = {}, config.participants.fields
    for name, value in given.items():
        if (key := column_key(name)) not in known:
            raise InputError(f"participants.fields in the config has no {name}. {suggestion(key, known)}")
        fields[key] = config.participants.checked(key, value)
    return fields


def enter(path: Path, rows: Rows) -> None:
    """Add people, or fill in their cells. An empty value changes nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(".participants.lock")):
        pending = _read(_pending(path))
        pending.add(rows)
        pending.save(_pending(path))
        with suppress(InputError, OSError):  # the entries wait for the next session
            sheet = _current(path)
            if not any(path.with_name(name).exists() for name in (f"~${path.name}", f".~lock.{path.name}#")):
                sheet.save(path)
                sheet.save(_copy(path))
                _pending(path).unlink()


def remove(path: Path, participant: str) -> None:
    with FileLock(path.with_name(".participants.lock")):
        known = [participant, *_read(_copy(path)).rows, *_read(_pending(path)).rows]
        for file in filter(Path.exists, (path, _copy(path), _pending(path))):
            sheet = _read(file, known)
            sheet.rows = {
                name: cells for name, cells in sheet.rows.items() if name.casefold() != participant.casefold()
            }
            sheet.save(file)


def withdrawn_count(path: Path) -> int:
    file = path.with_name(WITHDRAWN)
    return read_json(_Withdrawn, file).withdrawn if file.exists() else 0


def count_withdrawal(path: Path) -> None:
    replace_text(path.with_name(WITHDRAWN), _Withdrawn(withdrawn=withdrawn_count(path) + 1).model_dump_json())


def loose_id(name: str) -> str:
    """What is left of an ID after a spreadsheet or a typist has had it."""
    return re.sub(r"^0+(?=\d+$)", "", name.strip().casefold())


def _current(path: Path, known: Iterable[str] = ()) -> _Sheet:
    copy, pending = _read(_copy(path)), _read(_pending(path))
    sheet = _read(path, [*known, *copy.rows, *pending.rows])
    sheet.add({name: cells for name, cells in copy.rows.items() if name not in sheet.rows})
    # `real` is only ever pending, to clear the mark that a pilot with the same ID left.
    sheet.add(pending.rows)
    return sheet


def _read(path: Path, known: Iterable[str] = ()) -> _Sheet:
    if not path.exists() or not path.stat().st_size:
        return _Sheet()
    table, exact = read_table(path, [ID]), set(known)
    spelling = {loose_id(name): name for name in sorted(exact)}
    ids = dict(zip(table.lines, table.text(ID, optional=ID in table), strict=True))
    if not table.delimiter:
        raise InputError(f"{path} is a workbook under another name. Save it as CSV.")
    sheet, line = _Sheet({}, delimiter=table.delimiter), 1
    reader = csv.reader(
        io.StringIO(read_text(path, MAX_MB)), delimiter=table.delimiter, skipinitialspace=table.delimiter != "\t"
    )
    for raw in reader:
        given, line = ids.get(line, ""), reader.line_num + 1
        if sheet.header:
            cells = dict(zip(sheet.header, (cell.strip() for cell in raw), strict=False))
            name = given if given in exact else spelling.get(loose_id(given), given)
            if name:
                cells.pop(ID)
                if sheet.rows.setdefault(name, cells) != cells:
                    raise InputError(f"{path}, line {reader.line_num}: {name} has two rows that differ. Keep one.")
            elif any(cells.values()):
                sheet.loose.append(cells)
        elif ID in map(column_key, raw):
            for index, label in enumerate(raw):
                key = column_key(label)
                sheet.header[key if key and key not in sheet.header else f" {index}"] = label.strip()
        else:
            sheet.title.append(raw)
    if not sheet.header:
        raise InputError(f"{path}: there is no column {ID}.")
    return sheet


def entries_waiting(path: Path) -> bool:
    return _pending(path).exists()


def _pending(path: Path) -> Path:
    return path.with_name(".participants-pending.csv")


def _copy(path: Path) -> Path:
    return path.with_name(".participants-copy.csv")
