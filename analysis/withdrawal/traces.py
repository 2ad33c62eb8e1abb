"""Whether a file names a person."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dotlab.analysis.report.output import STATE
from dotlab.analysis.study.finding import DEPOSIT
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


def written_files(out: Path) -> list[Path]:
    """Where dotlab writes within an --out. That may be a desktop, whose other folders are none of this study's."""
    sessions = [record.parent for record in out.glob("*/session.json")]
    return [file for folder in (out, out / STATE, *sessions) for file in folder.glob("*") if file.is_file()]


def is_of_an_export(folder: Path) -> bool:
    """An export, or the results of one."""
    trials = _table(folder / "tables" / "all-trials.csv")
    sessions = set(trials.text("session", optional=True)) if trials else set()
    return (folder / DEPOSIT).exists() or any(session.endswith("_beh.tsv") for session in sessions)


def lines_naming(notes: Path, name: str) -> list[str]:
    """An import's notes count lines and trials too, so a number is an ID only within a file's name."""
    lines = read_text(notes, MAX_MB).splitlines(keepends=True)
    if not name.isdecimal():
        return [line for line in lines if token(name).search(line)]
    in_a_name = re.compile(rf"(?<!\d){name}(?!\d)\S*\.[a-z]", re.IGNORECASE)
    return [line for line in lines if in_a_name.search(line)]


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


def read_ids(file: Path) -> Table:
    return read_table(file, ID_COLUMNS, file.with_name("frames.csv").exists(), lambda _: None)


def _table(file: Path) -> Table | None:
    with suppress(InputError, OSError):
        return read_ids(file)
    return None


def _ids(table: Table) -> Sequence[str]:
    return next((table.text(column, optional=True) for column in ID_COLUMNS if column in table), [])


def ids_in(file: Path) -> Sequence[str]:
    return _ids(table) if (table := _table(file)) else []


def their_lines(file: Path, names: Collection[str]) -> set[int]:
    """There are none in JSON, whose records are not lines."""
    table = _table(file)
    if not table or table.counted_in != "line":
        return set()
    return {line for line, cell in zip(table.lines, _ids(table), strict=False) if cell.casefold() in names}


def given_id(name: str) -> str:
    """People who were kept apart despite having one ID are called `7 (1)` and `7 (2)`."""
    return re.sub(r" \(\d+\)$", "", name.casefold())
