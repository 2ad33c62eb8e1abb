"""Many files' rows as one table."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from dotlab.analysis.study.reading import TrialFile
from dotlab.analysis.study.rows import Column, Rows
from dotlab.tables import MISSING, NUMBER

_ALWAYS = {"array": "", "array_key": "", "n_dots": np.nan, "response": np.nan}
_FOLDERS = re.compile(r"^(?:[A-Za-z]:|file:|~)?[\\/](?:[^\\/]*[\\/])+(?=[^\\/]*$)")
_NOT_A_QUANTITY = re.compile(r"0\d.*|\d{11,}|[+-]?[1-9]\d{0,2},\d{3}")


def uniquely_named(files: Iterable[TrialFile]) -> dict[str, TrialFile]:
    """Of files with one name, the one in the folder that dotlab gave it keeps it."""
    files, names, counts = list(files), {}, Counter[str]()
    for file in sorted(files, key=lambda file: (file.path.parent.name != file.name, len(file.path.parts))):
        counts[file.name] += 1
        names[file] = file.name if counts[file.name] == 1 else f"{file.name} #{counts[file.name]}"
    return {names[file]: file for file in files}


def joined_rows(rows: dict[str, Rows]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and the names of the lab's own columns in it, which are still text."""
    lengths = [len(own) for own in rows.values()]
    ours = joined_columns([own.columns for own in rows.values()], lengths)
    others = joined_columns([own.others for own in rows.values()], lengths)
    missing = {
        name: np.full(sum(lengths), empty, object if empty == "" else float)
        for name, empty in _ALWAYS.items()
        if name not in ours
    }
    trials = pd.DataFrame({"session": np.repeat(np.array(list(rows), object), lengths), **ours, **missing})
    trials = trials.astype({"excluded": object, "condition": object})
    own = [name for name in others if name not in trials]
    return pd.concat(
        [trials, pd.DataFrame({name: others[name] for name in own}, trials.index, dtype=object)], axis="columns"
    ), own


def joined_columns(parts: list[dict[str, Column]], lengths: list[int]) -> dict[str, Column]:
    joined = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        is_text = all(part[name].dtype == object for part in parts if name in part)
        joined[name] = np.concatenate(
            [
                part[name] if name in part else np.full(length, "" if is_text else np.nan, object if is_text else float)
                for part, length in zip(parts, lengths, strict=True)
            ]
        )
    return joined


def type_columns(trials: pd.DataFrame, names: Collection[str]) -> None:
    """A column of the lab's own becomes numbers if all its cells are. A path in it loses its folders."""
    for name in names:
        codes, cells = pd.factorize(trials[name])
        filled = (cell for cell in cells if cell.casefold() not in MISSING)
        if all(NUMBER.fullmatch(cell.replace(",", ".")) and not _NOT_A_QUANTITY.fullmatch(cell) for cell in filled):
            numbers = [np.nan if cell.casefold() in MISSING else float(cell.replace(",", ".")) for cell in cells]
            trials[name] = np.array(numbers, float)[codes]
        else:
            trials[name] = np.array([without_folders(cell) for cell in cells], object)[codes]


def without_folders(cell: str) -> str:
    return _FOLDERS.sub("", cell)
