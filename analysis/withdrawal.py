"""All that a study holds on one person, and removing it."""

import csv
import io
import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path

from dotlab.analysis.report.output import STATE, published_files
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session import participants
from dotlab.experiments.session.outputs import outputs
from dotlab.experiments.session.records import read_record
from dotlab.files import locked, read_text, replace_text
from dotlab.tables import MAX_MB, Table, read_table

_TABLES = (".csv", ".tsv", ".txt")
_TEXTS = (*_TABLES, ".json", ".html", ".yaml", ".yml", ".md")
_ID_COLUMNS = ("participant", "participant_id")
# What an analysis writes, for a folder whose own list of that is damaged.
_RESULTS = ("report.html", "estimates.csv", "findings.csv", "contrasts.csv", "figures/*", "tables/*")


@dataclass(frozen=True)
class Holding:
    path: Path
    what: str
    remove: Callable[[], None]


@dataclass(frozen=True)
class Withdrawal:
    """`left` are the lab's own files that name the person, which dotlab does not change."""

    holdings: list[Holding]
    left: list[Path]
    register: Path

    def carry_out(self) -> None:
        """If it is interrupted, running it again finds the rest."""
        for holding in self.holdings:
            holding.remove()
        participants.count_withdrawal(self.register)


def find_holdings(config: Config, participant: str, sessions: Path | None = None) -> Withdrawal:
    """Nothing is changed yet."""
    name, sessions = participant.strip(), sessions or config.data("sessions")
    if not name:
        raise InputError("Name the participant who withdraws.")
    data, register = config.data(""), participants.participants_file(sessions)
    nearby = [state.parent for state in data.parent.glob(f"*/{STATE}")]
    roots = [data, sessions, *outputs(config), *nearby]
    files = list({file.resolve(): file for root in reversed(roots) for file in _files_in(root)}.values())
    by_folder: dict[Path, list[Path]] = {}
    for file in sorted(files):
        by_folder.setdefault(file.parent, []).append(file)

    results = [folder.parent for folder in by_folder if folder.name == STATE]
    made = {folder: _made_in(folder) for folder in results}
    holdings = [
        Holding(folder, "results or an export, with their cache", partial(_remove_results, folder, own))
        for folder, own in made.items()
        if any(_names(file, name) for file in own)
    ]
    handled = {file.resolve() for own in (*made.values(), [register]) for file in own}
    left = [config.file] if config.file and _names(config.file, name) else []
    for folder, inside in by_folder.items():
        if (folder / "session.json").exists() or (folder / "frames.csv").exists():
            holdings += _in_session(folder, name)
            continue
        for file in inside:
            if file.resolve() in handled or folder.name == STATE or file.name.startswith(".participants"):
                continue
            ours = file.name in ("trials.csv", register.name) or file.resolve().is_relative_to(sessions.resolve())
            if ours and file.suffix.lower() in _TABLES and (rows := sum(_rows_of(file, name))):
                holdings.append(Holding(file, f"rows of this table: {rows}", partial(_remove_rows, file, name)))
            elif file.name not in ("dots.csv", "set.json", "features.csv") and _names(file, name):
                left.append(file)
    if any(known.casefold() == name.casefold() for known in participants.read_participants(register, [name])):
        holdings.append(Holding(register, "their row", partial(participants.remove, register, name)))
    if not holdings:
        named = f" They are named only in {', '.join(map(str, left))}." if left else ""
        raise InputError(f"This study holds nothing on {name}. `dotlab status` lists its participants.{named}")
    return Withdrawal(holdings, left, register)


def _files_in(folder: Path, seen: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Through links too, as the analysis reads those."""
    if folder.is_dir() and folder.resolve() not in seen:
        for path in folder.iterdir():
            if path.is_file():
                yield path
            elif not (path / "data" / "sessions").exists():  # which would be another study
                yield from _files_in(path, seen | {folder.resolve()})


def _in_session(folder: Path, name: str) -> Iterator[Holding]:
    try:
        record = read_record(folder)
    except (InputError, OSError):
        owners = {one.casefold() for one in _ids(folder / "trials.csv")}
        if owners == {name.casefold()} or (not owners and folder.name.casefold().startswith(f"{name.casefold()}_")):
            yield Holding(folder, "a damaged session", partial(_remove_session, folder))
            return
    else:
        if record.participant.casefold() == name.casefold():
            with locked(folder):  # which refuses a session that is running
                pass
            yield Holding(folder, f"a session of {record.task}", partial(_remove_session, folder))
            return
        excluded = record.config.get("analysis", {}).get("exclude", {})
        if _token(name).search(" ".join([*excluded.get("participants", []), *excluded.get("sessions", [])])):
            yield Holding(folder / "session.json", "an old list of exclusions", partial(_remove_exclusions, folder))
    for file in folder.glob("trials*.csv*"):
        if rows := sum(_rows_of(file, name)):
            yield Holding(file, f"rows of this table: {rows}", partial(_remove_rows, file, name))


def _made_in(folder: Path) -> list[Path]:
    listed = published_files(folder) or [file for pattern in _RESULTS for file in folder.glob(pattern)]
    earlier = [file for old in folder.glob("earlier-*") for file in _files_in(old)]
    return [file for file in (*listed, *earlier, *_files_in(folder / STATE)) if file.stem != "plan" and file.is_file()]


def _token(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)


def _names(file: Path, name: str) -> bool:
    """A short or numeric ID occurs in any text by chance, so it counts only where an ID is expected."""
    if f"sub-{re.sub('[^a-z0-9]', '', name.casefold())}" in map(str.casefold, file.parts):
        return True
    if file.suffix.lower() in (*_TABLES, ".xlsx") and any(_rows_of(file, name)):
        return True
    if file.suffix.lower() not in _TEXTS or file.parent.name == STATE:
        return False
    with suppress(InputError):
        text = read_text(file, MAX_MB)
        if name.isdecimal() or len(name) < 3:
            return bool(re.search(rf"""["']{re.escape(name)}["']""", text)) and file.suffix in (".yaml", ".yml")
        return bool(_token(name).search(re.sub(r"base64,[\w+/=]+", "", text)))
    return False


def _table(file: Path) -> Table | None:
    with suppress(InputError, OSError):
        return read_table(file, _ID_COLUMNS, torn_end=file.with_name("frames.csv").exists())
    return None


def _ids(file: Path) -> list[str]:
    table = _table(file)
    columns = [column for column in _ID_COLUMNS if table is not None and column in table]
    return list(table.text(columns[0], optional=True)) if table is not None and columns else []


def _rows_of(file: Path, name: str) -> list[bool]:
    return [cell.casefold() == name.casefold() for cell in _ids(file)]


def _remove_session(folder: Path) -> None:
    target = folder.resolve()
    if folder.is_symlink():
        folder.unlink()
    # The record goes last, so that an interrupted removal is still known as theirs.
    for file in sorted(_files_in(target), key=lambda file: file.name == "session.json"):
        if file.parent == target:
            file.unlink()
    shutil.rmtree(target)


def _remove_results(folder: Path, files: list[Path]) -> None:
    """The tables, by which the folder is known to name them, go last."""
    for file in sorted(files, key=lambda file: file.suffix in _TABLES):
        if file.name != "files.json":
            file.unlink(missing_ok=True)
    for above in sorted({above for file in files for above in file.parents if folder in above.parents}, reverse=True):
        with suppress(OSError):  # it holds something else too
            above.rmdir()
    if not published_files(folder):
        shutil.rmtree(folder / STATE, ignore_errors=True)


def _remove_exclusions(folder: Path) -> None:
    values = json.loads(read_text(folder / "session.json", MAX_MB))
    del values["config"]["analysis"]["exclude"]
    replace_text(folder / "session.json", json.dumps(values, indent=1, ensure_ascii=False))


def _remove_rows(file: Path, name: str) -> None:
    """With the arrays that only they saw, and the whole table if no one else is in it."""
    table, theirs, dots = read_table(file, _ID_COLUMNS), _rows_of(file, name), file.with_name("dots.csv")
    if "array" in table and dots.exists() and file.name == "trials.csv" and not file.with_name("frames.csv").exists():
        arrays = list(zip(table.text("array", optional=True), theirs, strict=True))
        unused = {array for array, own in arrays if own} - {array for array, own in arrays if not own}
        positions = read_table(dots, ["array"])
        _drop(positions, [array in unused for array in positions.text("array", optional=True)])
    _drop(table, theirs)


def _drop(table: Table, rows: list[bool]) -> None:
    """Every other line stays as it was written."""
    if all(rows):
        table.path.unlink()
        with suppress(OSError):  # the folder, which may bear their name, goes only if it is empty
            table.path.parent.rmdir()
    elif any(rows):
        lines = io.StringIO(read_text(table.path, MAX_MB)).readlines()
        gone: set[int] = set()
        for start in compress(table.lines, rows):
            # A quoted cell may run over several lines.
            reader = csv.reader((lines[index] for index in range(start - 1, len(lines))), delimiter=table.delimiter)
            next(reader)
            gone.update(range(start, start + reader.line_num))
        replace_text(table.path, "".join(text for line, text in enumerate(lines, start=1) if line not in gone))
