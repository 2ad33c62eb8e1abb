"""Appending trials to a session's files so that none is ever lost."""

import os
from pathlib import Path
from typing import Any

from dotlab.errors import InputError
from dotlab.experiments.rig.timing import Exposure
from dotlab.tables import csv_text, whole_length

FRAME_COLUMNS = ("attempt", "screen", "frame", "time_s")
_RESERVE_BYTES = 256_000


def mend_torn_ends(folder: Path) -> None:
    """Drop a last line that a crash cut short, so that the next row starts on a line of its own."""
    for name in ("trials.csv", "frames.csv"):
        with (folder / name).open("rb+") as file:
            text = file.read().decode("latin-1")  # a character for each byte
            if text.endswith("\n"):
                continue
            if name == "trials.csv" and whole_length(text) == len(text):
                file.write(b"\n")
            else:
                file.truncate(text.rfind("\n") + 1)


class Recorder:
    """With `durable`, each row is forced to the disk, and space is held back for the one that finds it full."""

    def __init__(self, folder: Path, columns: list[str], durable: bool) -> None:
        self._folder, self._columns, self._durable = folder, columns, durable
        self._reserve = folder / ".reserve"
        if durable:
            # Random, since a file system that compresses would store zeros in no space.
            self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))

    def append(self, row: dict[str, Any], exposures: dict[str, Exposure]) -> None:
        frames, last = [], [*exposures.values()][-1]
        for screen, exposure in exposures.items():
            frames += [f"{row['attempt']},{screen},{i},{t:.6f}\n" for i, t in enumerate(exposure.flips_s[:-1], 1)]
        frames.append(f"{row['attempt']},blank,1,{last.flips_s[-1]:.6f}\n")
        failure = None
        for name, text in (("trials.csv", csv_text([map(row.get, self._columns)])), ("frames.csv", "".join(frames))):
            length = (self._folder / name).stat().st_size
            try:
                self._write(name, text)
            except OSError as error:
                failure = error
                self.release_reserve()
                os.truncate(self._folder / name, length)
                self._write(name, text)
        if failure:
            raise InputError(
                f"{self._folder}: {failure.strerror}. Every finished trial is saved. "
                "Mend that, then run the same command with --resume."
            )

    def release_reserve(self) -> None:
        self._reserve.unlink(missing_ok=True)

    def _write(self, name: str, text: str) -> None:
        with (self._folder / name).open("ab") as file:
            file.write(text.encode())
            if self._durable:
                file.flush()
                os.fsync(file.fileno())
