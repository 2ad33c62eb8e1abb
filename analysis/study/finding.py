"""Finding a study's tables of trials, and the files that belong to each."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dotlab.analysis.study.telling import some
from dotlab.errors import InputError

SESSIONS = "sessions"
DEPOSIT = "dataset_description.json"
_TABLES = (".csv", ".tsv", ".xlsx")
_COMPANIONS = ("dots", "frames", "participants")


@dataclass(frozen=True)
class Found:
    """`deposit` is the root of the exported data set that the table is part of."""

    path: Path
    is_session: bool = False
    deposit: Path | None = None

    @property
    def study_folder(self) -> Path | None:
        """The folder that holds sessions/, if the table lies beneath one."""
        parts = self.path.absolute().parts
        if SESSIONS not in parts[:-1]:
            return None
        return Path(*parts[: len(parts) - 2 - parts[-2::-1].index(SESSIONS)])


def find_tables(paths: Sequence[Path], tell: Callable[[str], None]) -> list[Found]:
    found: list[Found] = []
    unread: list[str] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        if path.is_file():
            found.append(Found(path, _is_trials(path.name) and path.with_name("session.json").exists()))
        elif (path / DEPOSIT).exists():
            found += [Found(table, deposit=path) for table in path.glob("sub-*/beh/*_beh.tsv")]
        else:
            found += _walk(path, unread, tell)
    if not found:
        raise InputError(
            f"There is no trials.csv in {', '.join(map(str, paths))}. `dotlab import` converts other files."
        )
    if unread := [name for name in unread if name not in {path.name for path in paths}]:
        tell(f"Not read, as only sessions and tables called trials.csv are: {some(sorted(unread))}.")
    ordered = sorted(found, key=lambda one: one.path.parts, reverse=True)
    return list({os.path.realpath(one.path): one for one in ordered}.values())[::-1]


def _is_trials(name: str) -> bool:
    """Dropbox, OneDrive and Syncthing each add something to the name of a conflicted copy."""
    return name.casefold().startswith("trials") and name.casefold().endswith(".csv")


def _walk(root: Path, unread: list[str], tell: Callable[[str], None]) -> Iterator[Found]:
    seen = set()
    for place, subfolders, names in os.walk(root, onerror=lambda error: _tell_closed(error, tell), followlinks=True):
        folder, status = Path(place), Path(place).stat()
        # A link may lead back up. An export within the study would count everyone twice.
        if (identity := (status.st_dev, status.st_ino or folder.resolve())) in seen or DEPOSIT in names:
            subfolders.clear()
            continue
        seen.add(identity)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "__MACOSX")
        names = [name for name in names if not name.startswith((".", "~$"))]
        if "session.json" in names:
            yield from (Found(folder / name, True) for name in [*filter(_is_trials, names)] or ["trials.csv"])
            continue
        tables = [name for name in names if name.casefold() in [f"trials{suffix}" for suffix in _TABLES]]
        yield from (Found(folder / name) for name in tables)
        for name in sorted(set(names) - set(tables)):
            if not (folder / name).exists():
                tell(f"The link {name} leads nowhere, so it is passed over. Is a drive not connected?")
            elif name.casefold().endswith((*_TABLES, ".zip")) and not name.casefold().startswith(_COMPANIONS):
                unread += [name] if Found(folder / name).study_folder else []


def _tell_closed(error: OSError, tell: Callable[[str], None]) -> None:
    tell(f"A folder could not be opened ({error.strerror}), so any session in it is passed over.")
