"""Which config file is meant when none is named."""

from collections.abc import Sequence
from pathlib import Path

from dotlab.errors import InputError
from dotlab.settings import read_yaml

_NAMES = ("config.yaml", "config.yml")


def config_in(folder: Path) -> Path | None:
    files = sorted(path for path in folder.glob("[Cc][Oo][Nn][Ff][Ii][Gg].*") if path.is_file())
    found = [path for path in files if path.name.casefold() in _NAMES]
    if len(found) > 1:
        raise InputError(f"There are both {found[0]} and {found[1]}. Keep one, or name one with --config.")
    for path in files:
        if not found and path.name.casefold().removesuffix(".txt") in _NAMES:
            raise InputError(f"{path} would be ignored, as an editor has added .txt to it. Rename it to config.yaml.")
    return found[0] if found else None


def find_config(near: Sequence[Path] = ()) -> Path | None:
    """That of the study which holds these data, or else of the study that the current folder belongs to."""
    found = {file.resolve(): file for path in near for file in _belonging_to(path) or _below(path)}
    here = next(iter(_belonging_to(Path())), None)
    if not found:
        return here
    first, *others = found.values()
    for other in others:
        if read_yaml(other).get("analysis") != read_yaml(first).get("analysis"):
            raise InputError(f"These data belong to {first} and {other}, which differ. Name one with --config.")
    return here if here and here.resolve() in found else first


def _belonging_to(path: Path) -> list[Path]:
    """A study's folder holds its config and its data/."""
    folder = path if path.is_dir() else path.parent
    places = [folder]
    # Walking by `..` keeps the path as short as it was typed.
    for above in (folder.resolve(), *folder.resolve().parents):
        folder = folder.parent if folder.name not in ("", "..") and not folder.is_symlink() else folder / ".."
        if above.name.casefold() == "data":
            places.append(folder)
    return next(([file] for place in places if (file := config_in(place))), [])


def _below(path: Path) -> list[Path]:
    return [file for data in sorted(path.glob("[!.]*/data")) if (file := config_in(data.parent))]
