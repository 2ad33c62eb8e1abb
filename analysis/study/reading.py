"""One table of trials, with its dots and its session's record if it has them."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.study.columns import all_fields, taken_names
from dotlab.analysis.study.deposit import Sidecar, read_deposited, read_sidecar
from dotlab.analysis.study.dots import Dots
from dotlab.analysis.study.finding import Found
from dotlab.analysis.study.rows import Rows, read_rows
from dotlab.analysis.study.sessions import own_rows
from dotlab.analysis.study.suspects import refuse_rows_that_are_not_trials, without_impossible_answers
from dotlab.errors import InputError
from dotlab.experiments.session.records import SessionRecord, read_record
from dotlab.files import check_size, read_text
from dotlab.stimuli.elements import Array, arrays_in
from dotlab.tables import MAX_MB, MAX_ROWS, Table, column_key, read_table
from dotlab.workers import run_all

IMPORT_NOTES = "passed-over.txt"


@dataclass(eq=False)
class TrialFile:
    """`name` is fit to publish, but may be another file's too. `rows` are given up once the study has them."""

    found: Found
    name: str
    record: SessionRecord | None = None
    dots: Dots | None = None
    rows: Rows | None = None
    sidecar: Sidecar | None = None
    notices: list[str] = field(default_factory=list)
    damage: str = ""

    @property
    def path(self) -> Path:
        return self.found.path

    def without_folders(self, sentence: str, name: str) -> str:
        """Results get published, and the user's folders are no part of them."""
        if self.found.is_session:
            return sentence.replace(f"{self.path.parent}{os.sep}", f"{name}/")
        root = self.found.deposit or self.path.parent
        sentence = sentence.replace(str(self.path), name)
        return sentence.replace(f"{root}{os.sep}", "") if root.parts else sentence


def read_files(found: list[Found], cache: Cache, positions: bool = True) -> list[TrialFile]:
    """Without `positions`, the dots.csv of sessions is passed over."""
    lines = 0
    for one in found:
        with suppress(InputError, OSError):  # reading the file will name the cause
            check_size(one.path, MAX_MB)
            lines += one.path.read_bytes().count(b"\n") - 1 if one.path.suffix.lower() != ".xlsx" else 0
        _check_rows(lines)
    # A paradigm that was registered from outside is known to this process alone.
    files = run_all(_Reader(cache, positions).read, [(one,) for one in found], "Reading sessions", alone=True)
    # Counting line feeds refuses a large study at once, but misses the rows of workbooks.
    _check_rows(sum(len(file.rows or ()) for file in files))
    return files


def read_frame(trials: pd.DataFrame, dots: pd.DataFrame | Mapping[str, Array] | None) -> TrialFile:
    _check_rows(len(trials))
    file = TrialFile(Found(Path("trials")), "trials")
    if isinstance(dots, pd.DataFrame):
        dots = arrays_in(_table_of(dots, "dots"))
    file.dots = Dots(dict(dots)) if dots else None
    _read_bare(file, _table_of(trials, "trials"), taken_names())
    return file


def _table_of(frame: pd.DataFrame, name: str) -> Table:
    frame = frame.reset_index([level for level in frame.index.names if level and level not in frame.columns])
    header = {column_key(str(column)): str(column) for column in frame.columns}
    if len(header) < len(frame.columns):
        raise InputError(f"{name}: two columns have one name. Rename one.")
    cells = {}
    for key, column in zip(header, frame.columns, strict=True):
        values = frame[column]
        codes, distinct = pd.factorize(values.astype(str).where(values.notna()) if values.dtype == object else values)
        texts = [
            str(value).strip().removesuffix(".0" if isinstance(value, float) else "") for value in distinct.tolist()
        ]
        cells[key] = np.array([*texts, ""], object)[codes].tolist()
    return Table(Path(name), header, cells, range(len(frame)), ",", "row")


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The study is over the limit of {MAX_ROWS:,} rows. Analyse it in parts.")


class _Reader:
    """What many files share is read and held once: a dots.csv, and the config of their sessions."""

    def __init__(self, cache: Cache, positions: bool) -> None:
        self._positions = positions
        self._cache, self._expected, self._taken = cache, all_fields(), taken_names()
        self._dots: dict[bytes, Dots] = {}
        self._last: SessionRecord | None = None

    def read(self, found: Found) -> TrialFile:
        file = TrialFile(found, _name(found, None))
        try:
            self._fill(file)
        except InputError as error:
            file.damage = str(error)
        except OSError as error:
            file.damage = f"{error.filename or file.path}: {error.strerror}."
        if (last := self._last) and (own := file.record) and (own.config, own.settings) == (last.config, last.settings):
            own.config, own.settings = last.config, last.settings
        self._last = file.record or last
        return file

    def _fill(self, file: TrialFile) -> None:
        found, path, tell = file.found, file.path, file.notices.append
        dots_path: Path | None = path.with_name("dots.csv")
        if found.deposit:
            file.sidecar = read_sidecar(path)
            file.record, table = file.sidecar.session, read_deposited(path, self._expected)
            dots_path = found.deposit / file.sidecar.arrays if file.sidecar.arrays else None
        elif found.is_session:
            file.record = read_record(path.parent)
            file.name = _name(found, file.record)
            table = own_rows(read_table(path, self._expected, torn_end=True, tell=tell), file.record, tell)
            dots_path = dots_path if self._positions else None
        else:
            table = read_table(path, self._expected, tell=tell)
            if (notes := path.with_name(IMPORT_NOTES)).exists():
                file.notices += read_text(notes, MAX_MB).splitlines()
        if dots_path and any(key.startswith("array") for key in table.cells) and (file.record or dots_path.exists()):
            file.dots = self._dots_in(dots_path)
        if file.record:
            file.rows = read_rows(table, file.record, file.dots, self._taken)
        else:
            _read_bare(file, table, self._taken)

    def _dots_in(self, path: Path) -> Dots:
        check_size(path, MAX_MB)
        if (digest := hashlib.sha256(path.read_bytes()).digest()) not in self._dots:
            self._dots[digest] = Dots(path, self._cache, digest)
        return self._dots[digest]


def _read_bare(file: TrialFile, table: Table, taken: set[str]) -> None:
    read = partial(read_rows, record=None, dots=file.dots, taken=taken)
    rows = without_impossible_answers(table, read, file.notices.append)
    if "file_line" not in table and not file.sidecar:  # an import or an export has been checked
        refuse_rows_that_are_not_trials(table, rows)
    file.rows = rows


def _name(found: Found, record: SessionRecord | None) -> str:
    """Only a folder's name that dotlab gave is used: a session's."""
    folder = found.path.absolute().parent
    if found.is_session:
        start = re.escape(f"{record.participant}_{record.task}") if record else r"[A-Za-z0-9][\w-]*"
        given = re.match(rf"{start}(_[\w-]+)?_\d+", folder.name)
        name = given[0] if given else f"{record.participant}_{record.task}" if record else "session"
        return name if found.path.name == "trials.csv" else f"{name} (conflicted copy)"
    return found.path.name
