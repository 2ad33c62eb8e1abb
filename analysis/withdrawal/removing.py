"""Removing a person from each kind of file, and no one else."""

import csv
import io
import json
import shutil
from contextlib import suppress
from itertools import compress, count
from pathlib import Path

from dotlab.analysis.report.output import STATE, published_files
from dotlab.analysis.withdrawal.traces import TABLES, read_ids
from dotlab.files import read_text, replace_text
from dotlab.tables import MAX_MB, Table, read_table

_OF_A_SESSION = ("trials.csv", "dots.csv", "frames.csv", ".lock", "session.json")


def remove_lines(file: Path, theirs: list[str]) -> None:
    if others := [line for line in read_text(file, MAX_MB).splitlines(keepends=True) if line not in theirs]:
        replace_text(file, "".join(others))
    else:
        file.unlink()


def remove_session(folder: Path) -> None:
    """Someone else's session may have been dragged into it, or its files out into the folder of all sessions."""
    target = folder.resolve()
    if folder.is_symlink():
        folder.unlink()
    is_shared = target.name == "sessions" or any(path.is_dir() for path in target.iterdir())
    files = {file for pattern in (_OF_A_SESSION if is_shared else ["*"]) for file in target.glob(pattern)}
    # The record goes last, so that an interrupted removal is still known as theirs.
    for file in sorted(filter(Path.is_file, files), key=lambda file: file.name == "session.json"):
        file.unlink()
    if target.name != "sessions":
        rename_folder(target)


def rename_folder(folder: Path) -> None:
    """Its name is theirs, so it goes if it is empty, and gets another if it is not."""
    with suppress(OSError):
        folder.rmdir()
    if folder.exists():
        folder.rename(next(new for number in count(1) if not (new := folder.with_name(f"data-{number}")).exists()))


def remove_results(folder: Path, files: list[Path]) -> None:
    """The tables, by which the folder is known to name them, go last."""
    for file in sorted(files, key=lambda file: file.suffix in TABLES):
        if file.name != "files.json":
            file.unlink(missing_ok=True)
    for above in sorted({above for file in files for above in file.parents if folder in above.parents}, reverse=True):
        with suppress(OSError):  # it holds something else too
            above.rmdir()
    if not published_files(folder):
        shutil.rmtree(folder / STATE, ignore_errors=True)


def remove_id_lists(folder: Path) -> None:
    values = json.loads(read_text(folder / "session.json", MAX_MB))
    for key in ("exclude", "same_person"):
        values["config"]["analysis"].pop(key, None)
    replace_text(folder / "session.json", json.dumps(values, indent=1, ensure_ascii=False))


def remove_rows(file: Path, lines: set[int]) -> None:
    """With the arrays that only they saw, and the whole table if no one else is in it."""
    table, dots = read_ids(file), file.with_name("dots.csv")
    theirs = [line in lines for line in table.lines]
    if dots.exists() and file.name == "trials.csv" and not file.with_name("frames.csv").exists():
        columns = [table.text(name, optional=True) for name in ("array", "array_a", "array_b")]
        arrays = [pair for column in columns for pair in zip(column, theirs, strict=True)]
        unused = {array for array, own in arrays if own and array} - {array for array, own in arrays if not own}
        positions = read_table(dots, ["array"])
        _drop(positions, [array in unused for array in positions.text("array", optional=True)])
    _drop(table, theirs)


def _drop(table: Table, rows: list[bool]) -> None:
    """Every other line stays as it was written."""
    if all(rows):
        table.path.unlink()
        with suppress(OSError):  # the folder goes only if it is empty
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
