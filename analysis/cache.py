"""Remembering each fit and figure under its inputs, so that a new participant redoes only what they change."""

import hashlib
import io
import pickle
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import dotlab
from dotlab.analysis.cache_file import CacheFile, Entry
from dotlab.experiments.session.records import software_versions
from dotlab.workers import Backlog, Job, run_all

_ITEMS_IN_A_JOB = 100


class Cache:
    """With no `path`, results are remembered only for as long as this object lives."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = CacheFile(path, _code_version()) if path else None
        self._entries: dict[str, Entry] = {}
        self._new: set[str] = set()
        self._used: list[str] = []
        self._backlog = Backlog()

    @property
    def computed(self) -> int:
        return len(self._new)

    def run[Result](
        self, function: Callable[..., Result], jobs: Sequence[Job], label: str, known_as: Sequence[Job] = ()
    ) -> list[Result]:
        """`function(*job)` for each job. `known_as` stands in for jobs that are slow to hash, and decides them."""
        keys = _keys(function, known_as or jobs)
        if any(key in self._backlog for key in keys):
            for key, result in self._backlog.finish().items():
                self._store(key, result)
        missing = {key: job for key, job in zip(keys, jobs, strict=True) if not self._has(key)}
        for key, result in zip(missing, run_all(function, list(missing.values()), label), strict=True):
            self._store(key, result)
        return list(map(self._recall, keys))

    def begin(self, function: Callable[..., Any], jobs: Sequence[Job]) -> None:
        """Let workers that are running anyway start on jobs that `run` will be asked for."""
        for key, job in zip(_keys(function, jobs), jobs, strict=True):
            if not self._has(key):
                self._backlog.add(key, function, job)

    def close(self) -> None:
        """After an error or Ctrl-C, nothing that was begun keeps the workers busy."""
        self._backlog.clear()
        if self._file:
            self._file.close()

    def run_together[Result](
        self, function: Callable[..., list[Result]], items: Sequence[Any], shared: tuple[Any, ...], label: str
    ) -> list[Result]:
        """`function(some_items, *shared)` gives a result for each item, and each is remembered under its own item.

        For work that costs little more for many items than for one.
        """
        common = _keys(function, [shared])
        keys = _keys(function, [(common, item) for item in items])
        missing = {key: item for key, item in zip(keys, items, strict=True) if not self._has(key)}
        left = list(missing.values())
        jobs = [(left[at : at + _ITEMS_IN_A_JOB], *shared) for at in range(0, len(left), _ITEMS_IN_A_JOB)]
        for key, result in zip(missing, chain.from_iterable(run_all(function, jobs, label)), strict=True):
            self._store(key, result)
        return list(map(self._recall, keys))

    def whole[Result](self, function: Callable[..., Result], job: Job, known_as: Callable[[], object]) -> Result:
        """One call in this process, which may itself use the cache. What it used is kept for when its inputs change."""
        if not self._file:
            return function(*job)
        (key,), start = _keys(function, [(known_as(),)]), len(self._used)
        if not self._has(key):
            self._store(key, function(*job), self._used[start:])
        return self._recall(key)

    def save(self) -> None:
        """Only what this run used is kept, so that nothing of a removed participant stays behind."""
        if self._file:
            used = set(self._used)
            self._file.update({key: self._entries[key] for key in self._new & used}, used)

    def _has(self, key: str) -> bool:
        if key not in self._entries and self._file and (entry := self._file.get(key)):
            self._entries[key] = entry
        return key in self._entries

    def _store(self, key: str, result: object, parts: Sequence[str] = ()) -> None:
        self._entries[key] = Entry(pickle.dumps(result, protocol=5), list(dict.fromkeys(parts)))
        self._new.add(key)

    def _recall(self, key: str) -> Any:
        """Even a new result is unpickled, so that whatever is made of it has the same key in every run."""
        pickled, parts = self._entries[key]
        self._used += [key, *parts]
        return pickle.loads(pickled)


def is_shipped(function: Callable[..., Any]) -> bool:
    """The cache cannot tell when a lab's own code changes, and workers do not have what it registered."""
    return getattr(function, "__module__", "").startswith("dotlab.")


def _keys(function: Callable[..., Any], jobs: Sequence[Job]) -> list[str]:
    keys = []
    for job in jobs:
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer, protocol=4)
        pickler.fast = True  # or the bytes would depend on which equal objects happen to be the same one
        pickler.dump((function, job))
        keys.append(hashlib.sha256(buffer.getbuffer()).hexdigest()[:32])
    return keys


@cache
def _code_version() -> str:
    packages = [Path(__file__).parents[1] / name for name in ("models", "stimuli", "experiments", "analysis")]
    sources = sorted({path for folder in (Path(dotlab.__file__).parent, *packages) for path in folder.rglob("*.py")})
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + repr(software_versions()).encode()).hexdigest()
