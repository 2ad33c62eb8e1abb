"""Counting once the trials that were saved twice: in a backup, a conflicted copy, or a table of all sessions."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dotlab.analysis.study.columns import readings
from dotlab.analysis.study.overlaps import mark_overlaps
from dotlab.analysis.study.reading import TrialFile


def copied_rows(
    trials: pd.DataFrame, files: Mapping[str, TrialFile], tell: Callable[[str], None]
) -> NDArray[np.object_]:
    """For each row, why it is a copy, or "". A session outranks a bare table, and a fuller file a shorter one."""
    reasons = np.full(len(trials), "", object)
    rows_of = trials.groupby("session", sort=False).indices
    content, kept = _content(trials), dict[str, list[str]]()
    sessions = [name for name, file in files.items() if file.found.is_session and name in rows_of]
    for name in sorted(sessions, key=lambda name: -len(rows_of[name])):
        record, own = files[name].record, content[rows_of[name]]
        assert record
        for other in kept.setdefault(record.id, []):
            alike = np.array_equal(own, content[rows_of[other]][: len(own)])
            # Two computers can make one ID from one seed, but not in the same second.
            if alike or _started(files[other]) == _started(files[name]):
                reasons[rows_of[name]] = f"copy of {other}"
                tell(_copy_sentence(name, other, len(own), len(rows_of[other]), alike))
                break
        else:
            kept[record.id].append(name)
    if any(not file.found.is_session and not file.found.deposit for file in files.values()):
        mark_overlaps(trials, files, content, reasons, tell)
    return reasons


def _content(trials: pd.DataFrame) -> NDArray[np.uint64]:
    names = {name for reading in readings() for name in (reading.answer, *reading.columns)} | {"task", "n_dots"}
    return pd.util.hash_pandas_object(trials[sorted(names & set(trials))], index=False).to_numpy()


def _started(file: TrialFile) -> list[str]:
    return [run.started for run in file.record.runs[:1]] if file.record else []


def _copy_sentence(name: str, other: str, own: int, theirs: int, alike: bool) -> str:
    if not alike:
        return (
            f"{name} and {other} are one session, but their rows differ. Only {other} is used; check that it is right."
        )
    if own < theirs:
        return f"{name} is a shorter copy of {other}, with {own} of its {theirs} rows, and is left out."
    return f"{name} is a copy of {other}, and is left out."
