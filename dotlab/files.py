"""Reading and writing whole files so that neither a crash nor a strange name does harm."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from charset_normalizer import from_bytes
from filelock import FileLock, Timeout

from dotlab.errors import InputError

_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def plain_name(name: str, what: str) -> str:
    """A name that is safe as part of a file name and as a spreadsheet cell."""
    if not _PLAIN_NAME.fullmatch(name):
        raise InputError(
            f"{what} {name!r} cannot be used. Use up to 40 letters A–Z, digits, - and _, "
            "starting with a letter or a digit."
        )
    return name


def file_stem(name: str) -> str:
    """Windows keeps a few names, such as aux, for devices, whatever ending follows."""
    return f"{name}_" if _DEVICE.fullmatch(name) else name


def check_size(path: Path, limit_mb: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if path.stat().st_size > limit_mb * 1_000_000:
        raise InputError(f"{path}: the file is over the limit of {limit_mb} MB.")


def read_text(path: Path, limit_mb: int) -> str:
    check_size(path, limit_mb)
    # A sample of one character leaves the library no room to guess by language: the first encoding that fits wins.
    match = from_bytes(path.read_bytes(), steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8.")
    text = str(match)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def replace_text(path: Path, text: str) -> None:
    """Readers see either the old file or the whole new one, unless on Windows one of them will not let go."""
    draft = path.with_name(f".{path.name}.draft")
    _write_through(draft, text)
    try:
        rename_patiently(draft, path)
    except PermissionError:
        try:
            _write_through(path, text)
        finally:
            draft.unlink()


def _write_through(path: Path, text: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def rename_patiently(old: Path, new: Path) -> None:
    """Windows refuses for as long as anything, such as a virus scanner, has either of them open."""
    for wait_s in (0.01, 0.03, 0.1, 0.3, 0.6):
        with suppress(PermissionError):
            old.replace(new)
            return
        time.sleep(wait_s)
    old.replace(new)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Fill a hidden folder, which takes the name `path` only when it is whole and that name is free."""
    draft = path.with_name(f".draft-{secrets.token_hex(4)}")
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            raise InputError(f"{path} exists already, and nothing is ever written over. Choose another place.")
        rename_patiently(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system holds the lock for this process, so a crash releases it."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is being run by another process. Finish or stop that one first.") from None
    try:
        yield
    finally:
        lock.release()
