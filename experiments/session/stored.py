"""The sessions that a folder holds: sound ones, copies of them, and damaged ones."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.session.records import SessionRecord, Source, read_record
from dotlab.experiments.tasks.task import Condition


@dataclass(frozen=True)
class Stored:
    """`copies` lie in a folder that is not the one they began in, beside one that is. They count for nothing."""

    sessions: dict[Path, SessionRecord] = field(default_factory=dict)
    copies: dict[Path, SessionRecord] = field(default_factory=dict)
    damaged: dict[Path, str] = field(default_factory=dict)

    @cached_property
    def people(self) -> dict[tuple[str, Source], dict[Path, SessionRecord]]:
        """Each person's sessions, the earliest first."""
        people: dict[tuple[str, Source], dict[Path, SessionRecord]] = {}
        for folder, record in sorted(self.sessions.items(), key=lambda item: (item[1].began, bool(item[1].follows))):
            people.setdefault((record.participant, record.source), {})[folder] = record
        return people

    def of(self, participant: str, source: Source) -> dict[Path, SessionRecord]:
        return self.people.get((participant, source), {})

    def damaged_of(self, tasks: Collection[str], source: Source) -> dict[Path, str]:
        """Whose each damaged session of these tasks is, going by its folder's name."""
        names = "|".join(map(re.escape, tasks))
        found = {}
        for folder in self.damaged:
            match = re.fullmatch(rf"(.+?)_(?:{names})(?:_.+?)??(?:_(pilot|simulated))?_\d+", folder.name)
            if match and (match[2] or "real") == source:
                found[folder] = match[1]
        return found


def read_stored(out: Path) -> Stored:
    """A damaged session is only noted, so that it cannot keep another participant waiting."""
    stored, found = Stored(), {}
    for folder in sorted(out.glob("[!.]*/")):
        try:
            found[folder] = read_record(folder)
        except (InputError, OSError) as error:
            if (folder / "session.json").exists() or (folder / "frames.csv").exists():
                stored.damaged[folder] = str(error)
    by_id: dict[str, list[Path]] = {}
    for folder, record in found.items():
        by_id.setdefault(record.id, []).append(folder)
    for folders in by_id.values():
        home = folders[0] if len(folders) == 1 else max(folders, key=lambda one: is_home(one, found[one]))
        stored.sessions[home] = found[home]
        stored.copies.update({folder: found[folder] for folder in folders if folder != home})
    return stored


def is_home(folder: Path, record: SessionRecord) -> bool:
    return record.id_in(folder.name) == record.id


def folder_stem(participant: str, task: str, condition: Condition, visit: str, source: Source) -> str:
    parts = [participant, task, *map(str, condition.values()), visit, "" if source == "real" else source]
    return "_".join(filter(None, parts))


def require_home(folder: Path, stored: Stored) -> None:
    """Trials added to a backup would be missing from the session itself."""
    record = stored.sessions[folder]
    if not is_home(folder, record):
        stem = folder_stem(record.participant, record.task, record.condition, record.visit, record.source)
        for name in (f"{stem}_{number}" for number in range(1, 1000)):
            if record.id_in(name) == record.id:
                raise InputError(
                    f"{folder} is a copy of {name}, or was renamed, so it is not continued. "
                    f"Put {name} back, or give this folder that name."
                )
        raise InputError(f"{folder} was renamed or its session.json edited, so it is not continued. Restore it.")
    for copy in (path for path, other in stored.copies.items() if other.id == record.id):
        if _rows(copy) > _rows(folder):
            raise InputError(
                f"{copy} holds more trials than {folder.name}, of which it is a copy. "
                f"Move {folder.name} away and give the copy its name, or move the copy away."
            )


def _rows(folder: Path) -> int:
    return len((folder / "trials.csv").read_bytes().splitlines()) if (folder / "trials.csv").exists() else 0
