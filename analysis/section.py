"""What an analysis is given, and what it hands to the report."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import Interval
from dotlab.stimuli.elements import Array

ESTIMATE_COLUMNS = ("task", "participant", "condition", "model", "method", "parameter", "estimate", "low", "high")


def stream(seed: int, *names: str) -> np.random.Generator:
    """Random numbers that depend on what they are for, and not on what else is in the study."""
    return np.random.default_rng([seed, *"\n".join(names).encode()])


@dataclass(frozen=True)
class Dataset:
    """The usable trials of one task in one condition, with each array's features as columns."""

    task: str
    condition: str
    source: str
    trials: pd.DataFrame
    positions: Mapping[str, Array]
    settings: AnalysisSettings
    cache: Cache

    @property
    def paradigm(self) -> str:
        return self.trials.paradigm.iloc[0]

    @property
    def label(self) -> str:
        """What sets these trials apart from others of their paradigm, if anything."""
        return ", ".join(filter(None, (self.task * (self.task != self.paradigm), self.condition)))

    @cached_property
    def people(self) -> list[str]:
        return sorted(self.trials.participant.unique())

    @cached_property
    def person(self) -> Ints:
        return pd.Index(self.people).get_indexer(self.trials.participant)

    @cached_property
    def array(self) -> Ints:
        """Trials that name no array are told apart by their number alone."""
        keys = self.trials.array_key if self.has_arrays else self.trials.n_dots
        return pd.factorize(keys, sort=True)[0]

    @cached_property
    def per_array(self) -> pd.DataFrame:
        """The first trial of each array."""
        return self.trials.iloc[np.unique(self.array, return_index=True)[1]]

    @cached_property
    def response(self) -> Floats:
        return self.trials.response.to_numpy()

    @property
    def mean_response(self) -> Floats:
        return np.bincount(self.array, self.response) / np.bincount(self.array)

    @cached_property
    def has_arrays(self) -> bool:
        return bool((self.trials.array_key != "").all())

    @cached_property
    def arrays(self) -> list[Array]:
        """Empty unless the positions of every array are known."""
        keys = list(self.per_array.array_key)
        return [self.positions[key] for key in keys] if self.has_arrays and self.positions.keys() >= set(keys) else []

    def rng(self, *names: str) -> np.random.Generator:
        return stream(self.settings.seed, self.task, *names)


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    records: Sequence[Mapping[str, Any]]
    shown: bool


@dataclass(frozen=True)
class Plot:
    """`draw(figure, *arguments)` runs later, in any process."""

    name: str
    caption: str
    size_in: tuple[float, float]
    draw: Callable[..., None]
    arguments: tuple[Any, ...]


@dataclass
class Section:
    """`findings` open the report; `notes` say what could not be done, and why."""

    title: str
    task: str = ""
    condition: str = ""
    source: str = "real"
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    items: list[Table | Plot] = field(default_factory=list)
    estimates: list[tuple[Any, ...]] = field(default_factory=list)

    @classmethod
    def about(cls, data: Dataset, title: str) -> "Section":
        return cls(f"{title} ({data.label})" if data.label else title, data.task, data.condition, data.source)

    def estimate(
        self, participant: str, model: str, method: str, values: Mapping[str, Interval | float], detail: str = ""
    ) -> None:
        marks = [self.source * (self.source != "real"), self.condition, detail]
        for parameter, value in values.items():
            given = value if isinstance(value, Interval) else Interval(float(value))
            self.estimates.append(
                (
                    self.task,
                    participant,
                    ", ".join(filter(None, marks)) or "all",
                    model,
                    method,
                    parameter,
                    given.estimate,
                    given.low,
                    given.high,
                )
            )

    def table(self, name: str, caption: str, records: Sequence[Mapping[str, Any]], shown: bool = True) -> None:
        """A table that is not `shown` is saved, and only named in the report."""
        if records:
            self.items.append(Table(self._file_name(name), caption, records, shown))

    def plot(
        self, name: str, caption: str, size_in: tuple[float, float], draw: Callable[..., None], *arguments: Any
    ) -> None:
        self.items.append(Plot(self._file_name(name), caption, size_in, draw, arguments))

    def _file_name(self, name: str) -> str:
        parts = self.task, self.condition[:40], name
        return re.sub(r"[^a-z0-9]+", "-", " ".join(parts).lower()).strip("-")


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
