"""Putting a new set of results in place of the last, without harm to anything else in the folder."""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from dotlab.errors import InputError
from dotlab.files import locked, rename_patiently, replace_text

STATE = ".dotlab"
_MAKERS = {"report.html": "analysis", "dataset_description.json": "export"}

# For each command that wrote here, each file's name and the checksums that it may have if no one has edited it.
Manifest = dict[str, dict[str, list[str]]]


def publish(out: Path, files: dict[str, bytes]) -> list[str]:
    """Replace what the same command wrote last time, and say what could not be done.

    Everything is written aside first, so an interrupted run leaves the last results whole. A file that was edited,
    or is open in a program that holds on to it, stays as it is, and the new one goes beside it.
    """
    state, notices = out / STATE, []
    state.mkdir(parents=True, exist_ok=True)
    with locked(state):
        if (manifest := _read_manifest(out)) is None:
            manifest, notices = {}, _set_aside(out, list(files))
        maker = _maker(list(files))
        last, placed = manifest.get(maker, {}), {}
        sums: dict[str, list[str]] = {}
        for name, content in files.items():
            if name not in last and (out / name).exists():
                raise InputError(
                    f"{out / name} was not written by dotlab's {maker}, so it is not replaced. Choose another --out."
                )
            checksum = _checksum(content)
            if checksum in last.get(name, []) and _holds(out / name, content):
                sums[name] = [checksum]
                continue
            place, why = _place(out, name, last)
            placed[place], sums[place] = content, [checksum]
            if why:
                notices.append(f"{name} {why}, so it is kept as it is and is out of date. The new one is {place}.")
        draft = state / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        for number, (name, content) in enumerate(placed.items()):
            (draft / str(number)).write_bytes(content)
            (out / name).parent.mkdir(parents=True, exist_ok=True)
        both = {name: last.get(name, []) + sums.get(name, []) for name in last | sums}
        replace_text(state / "files.json", json.dumps(manifest | {maker: both}))
        try:
            _move_into_place(draft, out, list(placed))
        except KeyboardInterrupt:
            _move_into_place(draft, out, list(placed))
        for name in sorted(last.keys() - sums.keys()):
            if name in files:
                sums[name] = last[name]
            elif why := _why_kept(out, name, last):
                sums[name] = last[name]
                notices.append(f"{name} is no part of the new results, but it {why}, so it is kept.")
            else:
                (out / name).unlink(missing_ok=True)
                with suppress(OSError):  # only an empty folder goes
                    os.removedirs((out / name).parent)
        replace_text(state / "files.json", json.dumps(manifest | {maker: sums}))
        draft.rmdir()
    return notices


def published_files(out: Path) -> list[Path]:
    """What dotlab has written into a folder of results and is still there, edited or not."""
    return [out / name for own in (_read_manifest(out) or {}).values() for name in own if (out / name).exists()]


def _maker(names: list[str]) -> str:
    return next((maker for name, maker in _MAKERS.items() if name in names), "plan")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.read_bytes() == content
    return False


def _read_manifest(out: Path) -> Manifest | None:
    """None if it is damaged."""
    path = out / STATE / "files.json"
    if not path.exists():
        return {}
    with suppress(ValueError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        if isinstance(stored, list):
            # Release 0.1 kept only names, and wrote them last: a file that is newer has been edited.
            written_s = path.stat().st_mtime + 2
            whole = [name for name in stored if (out / name).is_file() and (out / name).stat().st_mtime <= written_s]
            sums = {name: [_checksum((out / name).read_bytes())] for name in whole}
            stored = {_maker(stored): {name: sums.get(name, []) for name in stored}}
        root = out.resolve()
        return {
            maker: {name: list(sums) for name, sums in own.items() if (out / name).resolve().is_relative_to(root)}
            for maker, own in stored.items()
        }
    return None


def _set_aside(out: Path, names: list[str]) -> list[str]:
    """Without the list of its files, dotlab cannot tell which were edited, so it keeps them all."""
    earlier = next(folder for number in count(1) if not (folder := out / f"earlier-{number}").exists())
    for name in names:
        if (out / name).exists():
            (earlier / name).parent.mkdir(parents=True, exist_ok=True)
            rename_patiently(out / name, earlier / name)
    if not earlier.exists():
        return []
    return [f"The list of the last results was damaged, so they were moved to {earlier.name} and not replaced."]


def _place(out: Path, name: str, last: dict[str, list[str]]) -> tuple[str, str]:
    """Where a file can go, and why not under its own name."""
    if not (why := _why_kept(out, name, last)):
        return name, ""
    stem, suffix = name.removesuffix(Path(name).suffix), Path(name).suffix
    others = (f"{stem}-new{number if number > 1 else ''}{suffix}" for number in count(1))
    return next(other for other in others if not _why_kept(out, other, last)), why


def _why_kept(out: Path, name: str, last: dict[str, list[str]]) -> str:
    path = out / name
    if name.startswith(STATE) or not path.exists():
        return ""
    try:
        os.close(os.open(path, os.O_WRONLY))
        return "" if _checksum(path.read_bytes()) in last.get(name, []) else "has been edited"
    except PermissionError:
        return "is open in another program or is read-only"


def _move_into_place(draft: Path, out: Path, names: list[str]) -> None:
    for path in list(draft.iterdir()):
        target = out / names[int(path.name)]
        try:
            rename_patiently(path, target)
        except PermissionError:  # on Windows a mere reader blocks a rename, but not a write
            target.write_bytes(path.read_bytes())
            path.unlink()
