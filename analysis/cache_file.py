"""Where the cache keeps its results between runs. A missing, damaged or foreign file only costs time."""

import hmac
import os
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

_SECRET_BYTES = 32


class Entry(NamedTuple):
    """`parts` are the keys of the results that this one was made from."""

    pickled: bytes
    parts: list[str]


class CacheFile:
    """Unpickling can run code, so each entry is signed with a secret of this user's, and with the code's `version`.

    What came with a colleague's results, or from other code, is never opened.
    """

    def __init__(self, path: Path, version: str) -> None:
        self._path, self._version = path, version
        self._reader: sqlite3.Connection | None = None
        if path.is_file():
            with suppress(sqlite3.Error):
                self._reader = sqlite3.connect(path, timeout=0)

    def get(self, key: str) -> Entry | None:
        if self._reader:
            with suppress(sqlite3.Error, TypeError):
                query = "select signature, parts, pickled from results where key = ?"
                for signature, parts, pickled in self._reader.execute(query, [key]).fetchall():
                    if hmac.compare_digest(signature, self._signature(key, parts, pickled)):
                        return Entry(pickled, parts.split())
        return None

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def update(self, new: Mapping[str, Entry], kept: Collection[str]) -> None:
        """Add entries, and wipe all but those that are `kept`. A file that cannot be changed is removed."""
        self.close()
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                for setting in ("secure_delete = on", "synchronous = off", "journal_mode = memory"):
                    database.execute(f"pragma {setting}")
                database.execute("create table if not exists results (key primary key, signature, parts, pickled)")
                stale = [row for row in database.execute("select key from results").fetchall() if row[0] not in kept]
                database.executemany("delete from results where key = ?", stale)
                for key, entry in new.items():
                    parts = " ".join(entry.parts)
                    row = key, self._signature(key, parts, entry.pickled), parts, entry.pickled
                    database.execute("replace into results values (?, ?, ?, ?)", row)
        except sqlite3.Error:
            with suppress(OSError):
                self._path.unlink()

    def _signature(self, key: str, parts: str, pickled: bytes) -> bytes:
        signer = hmac.new(_secret(), repr((self._version, key, parts)).encode(), "sha256")
        signer.update(pickled)
        return signer.digest()


@cache
def _secret() -> bytes:
    """If the user's cache folder cannot keep one, it serves this run alone."""
    path, secret = user_cache_path("dotlab") / "secret", os.urandom(_SECRET_BYTES)
    with suppress(OSError):
        if path.exists() and len(kept := path.read_bytes()) == _SECRET_BYTES:
            return kept
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_bytes(secret)
    return secret
