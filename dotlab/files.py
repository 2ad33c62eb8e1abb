"""Reading and writing whole files so that neither a crash nor a strange name does harm."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dotlab.errors import InputError

_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


def plain_name(name: str, what: str) -> str:
    """A name that is safe as part of a file name and as a spreadsheet cell."""
    if not _PLAIN_NAME.fullmatch(name):
        raise InputError(
            f"{what} {name!r} cannot be used. Use up to 40 letters A–Z, digits, - and _, "
            "starting with a letter or a digit."
        )
    return name


def check_size(path: Path, limit_mb: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if path.stat().st_size > limit_mb * 1_000_000:
        raise InputError(f"{path}: the file is over the limit of {limit_mb} MB.")


def read_text(path: Path, limit_mb: int) -> str:
    check_size(path, limit_mb)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def replace_text(path: Path, text: str) -> None:
    """Readers see either the old file or the whole new one."""
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Fill a hidden folder, which takes the name `path` only when it is whole and that name is free."""
    draft = path.with_name(f".draft-{secrets.token_hex(4)}")
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            raise InputError(f"{path} exists already, and nothing is ever written over. Choose another place.")
        draft.rename(path)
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
