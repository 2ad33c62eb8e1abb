"""Removing a person from each kind of file, and no one else."""

import csv
import io
import json
import shutil
from contextlib import suppress
from itertools import compress
from pathlib import Path

from dotlab.analysis.report.output import STATE, published_files
from dotlab.analysis.withdrawal.traces import (
    ID_COLUMNS,
    TABLES,
    files_in,
    their_rows,
    token,
)
from dotlab.files import read_text, replace_text
from dotlab.tables import MAX_MB, Table, read_table


def remove_lines(file: Path, name: str) -> None:
    lines = read_text(file, MAX_MB).splitlines(keepends=True)
    replace_text(file, "".join(line for line in lines if not token(name).search(line)))


def remove_session(folder: Path) -> None:
    target = folder.resolve()
    if folder.is_symlink():
        folder.unlink()
    # The record goes last, so that an interrupted removal is still known as theirs.
    for file in sorted(files_in(target), key=lambda file: file.name == "session.json"):
        if file.parent == target:
            file.unlink()
    shutil.rmtree(target)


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


def remove_exclusions(folder: Path) -> None:
    values = json.loads(read_text(folder / "session.json", MAX_MB))
    del values["config"]["analysis"]["exclude"]
    replace_text(folder / "session.json", json.dumps(values, indent=1, ensure_ascii=False))


def remove_rows(file: Path, name: str) -> None:
    """With the arrays that only they saw, and the whole table if no one else is in it."""
    table, theirs, dots = read_table(file, ID_COLUMNS), their_rows(file, name), file.with_name("dots.csv")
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
