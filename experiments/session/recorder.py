"""Appending trials to a session's files so that none is ever lost."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any, Self

from dotlab.errors import InputError
from dotlab.experiments.rig.timing import Exposure
from dotlab.experiments.rig.triggers import Trigger
from dotlab.files import replace_text
from dotlab.tables import csv_text, whole_length

FRAME_COLUMNS = ("attempt", "screen", "frame", "time_s")
TRIGGER_COLUMNS = ("attempt", "event", "code", "time_s")
_RESERVE_BYTES = 256_000


def mend_torn_ends(folder: Path) -> None:
    """Drop a last line that a crash cut short, so that the next row starts on a line of its own.

    It also finds any file that another program holds, before the participant is kept waiting.
    """
    _opened(folder / "session.json", "rb+").close()
    for path in filter(Path.exists, (folder / name for name in ("trials.csv", "frames.csv", "triggers.csv"))):
        with _opened(path, "rb+") as file:
            text = file.read().decode("latin-1")  # a character for each byte
            if text.endswith("\n"):
                continue
            if path.name == "trials.csv" and whole_length(text) == len(text):
                file.write(b"\n")
            else:
                file.truncate(text.rfind("\n") + 1)


def _opened(path: Path, mode: str) -> FileIO:
    try:
        return FileIO(path, mode)
    except PermissionError:
        raise InputError(
            f"{path} is open in another program, such as Excel, or is read-only. Close it unsaved, and try again."
        ) from None


class _Log:
    """A file that stays open all session: on Windows, one that Excel has since opened could not be opened again."""

    def __init__(self, path: Path, durable: bool) -> None:
        self._path, self._durable = path, durable
        self._file = _opened(path, "ab+")
        self._file.seek(0)
        self._whole = bytearray(self._file.readall())

    def append(self, text: str) -> None:
        """All of the text, or none of it."""
        if self._durable:
            self.undo_edits()
        try:
            rest = text.encode()
            while rest:
                rest = rest[self._file.write(rest) :]
            if self._durable:
                os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(len(self._whole))
            raise
        self._whole += text.encode()

    def undo_edits(self) -> None:
        """A program that saves the file puts an older copy in its place. That is set aside, and ours put back."""
        there = self._path.stat() if self._path.exists() else None
        if there and os.path.samestat(there, os.fstat(self._file.fileno())) and there.st_size == len(self._whole):
            return
        found = self._path.read_bytes() if there else None
        if found != self._whole:
            if found is not None:
                names = (self._path.with_name(f"{self._path.name}.edited-{number}") for number in count(1))
                next(name for name in names if not name.exists()).write_bytes(found)
            replace_text(self._path, self._whole.decode())
        self._file.close()
        self._file = _opened(self._path, "ab+")

    def close(self) -> None:
        self._file.close()


class Recorder:
    """With `durable`, each row is forced to the disk, and space is held back for the one that finds it full."""

    def __init__(self, folder: Path, columns: list[str], durable: bool) -> None:
        self._folder, self._columns, self._durable = folder, columns, durable
        self._reserve = folder / ".reserve"
        self._logs: dict[str, _Log] = {}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as self._held:
            for name in ("trials.csv", "frames.csv", "triggers.csv"):
                if (self._folder / name).exists():
                    self._open(name)
            if self._durable:
                self._held.callback(self._reserve.unlink, missing_ok=True)
                # Random, since a file system that compresses would store zeros in no space.
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
                # While this is open, Windows lets no reader shut out the writing of the session's last status.
                self._held.enter_context(_opened(self._folder / "session.json", "rb+"))
            self._held = self._held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held, suppress(OSError):
            for log in self._logs.values():
                log.undo_edits()

    def append(self, row: dict[str, Any], exposures: dict[str, Exposure], triggers: Sequence[Trigger] = ()) -> None:
        attempt, frames, last = row["attempt"], [], [*exposures.values()][-1]
        for screen, exposure in exposures.items():
            frames += [f"{attempt},{screen},{i},{t:.6f}\n" for i, t in enumerate(exposure.flips_s[:-1], 1)]
        frames.append(f"{attempt},blank,1,{last.flips_s[-1]:.6f}\n")
        texts = {"trials.csv": csv_text([map(row.get, self._columns)]), "frames.csv": "".join(frames)}
        if triggers:
            texts["triggers.csv"] = "".join(f"{attempt},{one.event},{one.code},{one.time_s:.6f}\n" for one in triggers)
        failure = None
        for name, text in texts.items():
            try:
                self._write(name, text)
            except OSError as error:
                failure = error
                self._reserve.unlink(missing_ok=True)
                self._write(name, text)
        if failure:
            raise InputError(
                f"{self._folder}: {failure.strerror}. Every finished trial is saved. Mend that, then resume."
            )

    def _open(self, name: str) -> None:
        self._logs[name] = _Log(self._folder / name, self._durable)
        self._held.callback(self._logs[name].close)

    def _write(self, name: str, text: str) -> None:
        if name == "triggers.csv" and name not in self._logs:
            replace_text(self._folder / name, csv_text([TRIGGER_COLUMNS]))
            self._open(name)
        self._logs[name].append(text)
