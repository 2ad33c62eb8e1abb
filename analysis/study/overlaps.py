"""The trials of a bare table that a session, another table or the table itself holds already."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dotlab.analysis.study.reading import TrialFile
from dotlab.analysis.wording import counted
from dotlab.models.arrays import Floats, Ints
from dotlab.tables import spelling_key

REPEATED = "repeats an earlier row"
_PASTED_ROWS = 3  # fewer may be alike by chance
_BY_CHANCE = 0.001
_RUN_BYTES = 8 * 8  # eight trials


@dataclass(frozen=True, eq=False)
class _Block:
    """One person's answered trials of one task in one file. `content` stands for each one's stimulus and answer."""

    name: str
    file: TrialFile
    rows: Ints
    content: NDArray[np.uint64]
    rt_s: Floats
    levels: set[tuple[str, str]]

    @cached_property
    def timed(self) -> list[tuple[int, float]]:
        """Empty unless the times vary enough to tell one trial from another."""
        times = self.rt_s.round(3).tolist()
        varied = len({time for time in times if time == time}) > max(2, len(times) / 2)
        return list(zip(self.content.tolist(), times, strict=True)) if varied else []

    @cached_property
    def timed_set(self) -> set[tuple[int, float]]:
        return set(self.timed)

    @cached_property
    def sequence(self) -> bytes:
        return self.content.tobytes()

    @cached_property
    def unordered(self) -> bytes:
        """What sorting the rows leaves alike. With few kinds of row, two people could share it by chance."""
        varied = len(set(self.content.tolist())) > max(_PASTED_ROWS, len(self.content) / 2)
        return np.sort(self.content).tobytes() if varied else self.sequence


def mark_overlaps(
    trials: pd.DataFrame,
    files: Mapping[str, TrialFile],
    content: NDArray[np.uint64],
    reasons: NDArray[np.object_],
    tell: Callable[[str], None],
) -> None:
    sessions = trials.session.to_numpy()
    if "session_given" in trials:  # the tidy table of an earlier analysis
        named = trials.session_given.to_numpy()
        for row in np.flatnonzero(trials.session_given.isin([name for name in files if files[name].record])):
            reasons[row] = f"copy of {named[row]}"
    at = np.flatnonzero((trials.excluded == "").to_numpy() & (reasons == ""))
    keys, rt_s = trials.iloc[at][["given_id", "task", "session", "participant"]], trials.rt_s.to_numpy()
    levels = pd.MultiIndex.from_frame(trials[["condition", "visit"]]).to_numpy()
    blocks: dict[tuple[str, str], list[_Block]] = {}
    for (person, task, name, _), own in keys.groupby(list(keys), sort=False).indices.items():
        rows = at[own]
        block = _Block(name, files[name], rows, content[rows], rt_s[rows], set(levels[rows]) - {("", "")})
        blocks.setdefault((spelling_key(person), task), []).append(block)
    for alike in blocks.values():
        alike.sort(key=lambda block: (not block.file.record, -len(block.rows), block.file.path.suffix != ".csv"))
        for block, earlier in _with_suspects(alike):
            _mark_block(block, [other for other in earlier if other.name != block.name], reasons)
    if (reasons[at] != "").any():
        # The practice and the unanswered trials of a copy go with it.
        used, person = pd.Series(reasons[at], at), trials.groupby(["session", "participant", "task"]).ngroup()
        of_all = used.groupby(person).first()[(used != "").groupby(person).all()]
        reasons[:] = np.where(reasons == "", of_all.reindex(person, fill_value=""), reasons)
    marked = pd.Series(reasons)[reasons != ""]
    for name, own in marked.groupby(sessions[marked.index]):
        if repeats := int((own == REPEATED).sum()):
            tell(f"{name}: left out {counted(repeats, 'trial')} pasted twice.")
        if len(own) > repeats and not files[name].record:
            originals = own[own != REPEATED].str.removeprefix("copy of ").unique()
            where = originals[0] if len(originals) == 1 else f"{len(originals)} other files"
            tell(f"{name}: left out {counted(len(own) - repeats, 'trial')} already in {where}.")


def _with_suspects(blocks: list[_Block]) -> Iterator[tuple[_Block, list[_Block]]]:
    """Each block of a bare table, with the earlier ones that it may copy. Thousands of files may have one ID."""
    sessions, holders = [place for place, block in enumerate(blocks) if block.file.record], dict[Hashable, list[int]]()
    for place, block in enumerate(blocks):
        if block.file.record:
            continue
        starts = range(0, len(block.sequence) - _RUN_BYTES + 1, block.content.itemsize)
        marks = (
            {*block.timed, block.unordered, *(block.sequence[at : at + _RUN_BYTES] for at in starts)}
            if len(blocks) > 1
            else set()
        )
        suspects = (
            {*sessions, *(other for mark in marks for other in holders.get(mark, ()))} if starts else range(place)
        )
        yield block, [blocks[other] for other in sorted(suspects)]
        for mark in marks:
            holders.setdefault(mark, []).append(place)


def _mark_block(block: _Block, earlier: list[_Block], reasons: NDArray[np.object_]) -> None:
    for other in earlier:
        shared = _shared_rows(block, other)
        if shared is not None:
            rows = block.rows[shared]
            reasons[rows[reasons[rows] == ""]] = f"copy of {other.name}"
            if shared.all():
                return
    rows = block.rows[_pasted_twice(block)]
    reasons[rows[reasons[rows] == ""]] = REPEATED


def _pasted_twice(block: _Block) -> NDArray[np.bool_]:
    """Runs of trials that recur in order, times and all. The coarser the times, the longer a run has to be."""
    times = block.rt_s.round(3)
    trials = list(zip(block.content.tolist(), times.tolist(), strict=True))
    if not (again := _recurring(trials, _PASTED_ROWS)).any():
        return again
    counts = np.unique(times[~again], return_counts=True, equal_nan=False)[1]
    alike = (counts * (counts - 1)).sum() / counts.sum() ** 2  # the chance that two trials have one time
    if alike > 0.5 or len(counts) < _PASTED_ROWS:
        return np.zeros_like(again)
    length = _PASTED_ROWS
    while len(trials) ** 2 / 2 * alike**length > _BY_CHANCE:
        length += 1
    return _recurring(trials, length)


def _recurring(trials: list[tuple[int, float]], length: int) -> NDArray[np.bool_]:
    again, first = np.zeros(len(trials), bool), dict[Hashable, int]()
    if len(set(trials)) < len(trials):
        for row in range(len(trials) - length + 1):
            if first.setdefault(tuple(trials[row : row + length]), row) <= row - length:
                again[row : row + length] = True
    return again


def _shared_rows(block: _Block, other: _Block) -> NDArray[np.bool_] | None:
    """The rows of `block` that are copies of those of `other`, or None if the two are unrelated."""
    if block.timed and other.timed:
        if block.timed_set.isdisjoint(other.timed_set):
            return None
        shared = np.array([pair in other.timed_set for pair in block.timed])
        fewest = min(len(block.rows), len(other.rows))
        # Coarse times often agree by chance, but neither all of them nor in the same order.
        in_order = len(set(pairwise(block.timed)) & set(pairwise(other.timed)))
        needed = fewest / 2 if in_order >= fewest / 3 else 0.9 * fewest
        return shared if shared.sum() > needed else None
    # Someone who makes no mistakes gives the same answers under each condition.
    if block.levels and other.levels and block.levels.isdisjoint(other.levels):
        return None
    if (
        block.file.dots
        and other.file.dots
        and set(block.file.dots.keys.values()).isdisjoint(other.file.dots.keys.values())
    ):
        return None
    is_part = len(block.rows) >= _PASTED_ROWS and block.sequence in other.sequence
    if is_part or other.sequence.startswith(block.sequence) or block.unordered == other.unordered:
        return np.ones(len(block.rows), bool)
    if not other.file.record or (start := block.sequence.find(other.sequence) // 8) < 0:
        return None
    return np.isin(np.arange(len(block.rows)), np.arange(start, start + len(other.rows)))
