"""Remembering each fit and figure under its inputs, so that a new participant redoes only what they change."""

import hashlib
import io
import json
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from types import GenericAlias
from typing import Any, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter

import dotlab
from dotlab.experiments.session.records import software_versions
from dotlab.workers import Job, run_all

Result = TypeVar("Result")
_ITEMS_IN_A_JOB = 100


class Cache:
    """Results are kept as JSON, not pickled: opening a colleague's results must not run their code."""

    def __init__(self, path: Path | None = None) -> None:
        self._old: dict[str, str] = {}
        self._used: dict[str, str] = {}
        self.computed = 0
        if path:
            with suppress(OSError, ValueError):  # a missing or damaged cache only costs time
                self._old = dict(json.loads(path.read_bytes()))

    def run(
        self, function: Callable[..., Result], jobs: Sequence[Job], label: str, known_as: Sequence[Job] = ()
    ) -> list[Result]:
        """`function(*job)` for each job. Its return type must be plain data.

        `known_as` stands in for jobs that are slow to hash, and must decide them wholly.
        """
        adapter = _adapter(function)
        keys = [_key(function, job) for job in known_as or jobs]
        self._used |= {key: self._old[key] for key in keys if key in self._old}
        missing = {key: job for key, job in zip(keys, jobs, strict=True) if key not in self._used}
        for key, result in zip(missing, run_all(function, list(missing.values()), label), strict=True):
            self._used[key] = adapter.dump_json([result]).decode()
        self.computed += len(missing)
        return [adapter.validate_json(self._used[key])[0] for key in keys]

    def run_together(
        self, function: Callable[..., list[Result]], items: Sequence[Any], shared: tuple[Any, ...], label: str
    ) -> list[Result]:
        """`function(some_items, *shared)` gives a result for each item, and each is remembered under its own item.

        For work that costs little more for many items than for one.
        """
        adapter, common = _adapter(function), _key(function, shared)
        keys = [_key(function, (common, item)) for item in items]
        self._used |= {key: self._old[key] for key in keys if key in self._old}
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in self._used}
        left = list(missing.values())
        jobs = [(left[at : at + _ITEMS_IN_A_JOB], *shared) for at in range(0, len(left), _ITEMS_IN_A_JOB)]
        for key, result in zip(missing, chain.from_iterable(run_all(function, jobs, label)), strict=True):
            self._used[key] = adapter.dump_json([[result]]).decode()
        self.computed += len(missing)
        return [adapter.validate_json(self._used[key])[0][0] for key in keys]

    def text(self) -> str:
        """Only what this run used, so that nothing of a removed participant stays behind."""
        return json.dumps(self._used)


def _key(function: Callable[..., Any], job: tuple[Any, ...]) -> str:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, protocol=4)
    pickler.fast = True  # or the bytes would depend on which equal objects happen to be the same one
    pickler.dump((_code_version(), function, job))
    return hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]


@cache
def _adapter(function: Callable[..., Any]) -> TypeAdapter[list[Any]]:
    config = ConfigDict(ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64")
    results: Any = GenericAlias(list, get_type_hints(function)["return"])
    return TypeAdapter(results, config=config)


@cache
def _code_version() -> str:
    packages = [Path(__file__).parents[1] / name for name in ("models", "stimuli", "experiments", "analysis")]
    ground = Path(dotlab.__file__).parent.glob("*.py")
    sources = sorted([*ground, *(path for package in packages for path in package.rglob("*.py"))])
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + repr(software_versions()).encode()).hexdigest()
