"""Whether a file names a person."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dotlab.analysis.report.output import STATE
from dotlab.errors import InputError
from dotlab.files import read_text
from dotlab.tables import MAX_MB, Table, read_table

TABLES = (".csv", ".tsv", ".txt")
_TEXTS = (*TABLES, ".json", ".html", ".yaml", ".yml", ".md")
ID_COLUMNS = ("participant", "participant_id")


def files_in(folder: Path, seen: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Through links too, as the analysis reads those."""
    if folder.is_dir() and folder.resolve() not in seen:
        for path in folder.iterdir():
            if path.is_file():
                yield path
            elif not (path / "data" / "sessions").exists():  # which would be another study
                yield from files_in(path, seen | {folder.resolve()})


def token(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)


def names_them(file: Path, name: str) -> bool:
    """A short or numeric ID occurs in any text by chance, so it counts only where an ID is expected."""
    if f"sub-{re.sub('[^a-z0-9]', '', name.casefold())}" in map(str.casefold, file.parts):
        return True
    ids = ids_in(file) if file.suffix.lower() in (*TABLES, ".xlsx") else []
    if any(name.casefold() in (one.casefold(), given_id(one)) for one in set(ids)):
        return True
    if file.suffix.lower() not in _TEXTS or file.parent.name == STATE:
        return False
    with suppress(InputError):
        text = read_text(file, MAX_MB)
        if name.isdecimal() or len(name) < 3:
            return bool(re.search(rf"""["']{re.escape(name)}["']""", text)) and file.suffix in (".yaml", ".yml")
        return bool(token(name).search(re.sub(r"base64,[\w+/=]+", "", text)))
    return False


def _table(file: Path) -> Table | None:
    with suppress(InputError, OSError):
        return read_table(file, ID_COLUMNS, torn_end=file.with_name("frames.csv").exists())
    return None


def ids_in(file: Path) -> list[str]:
    table = _table(file)
    columns = [column for column in ID_COLUMNS if table is not None and column in table]
    return list(table.text(columns[0], optional=True)) if table is not None and columns else []


def their_rows(file: Path, name: str) -> list[bool]:
    return [cell.casefold() == name.casefold() for cell in ids_in(file)]


def given_id(name: str) -> str:
    """People who were kept apart despite having one ID are called `7 (1)` and `7 (2)`."""
    return re.sub(r" \(\d+\)$", "", name.casefold())
