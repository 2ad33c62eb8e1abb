"""What a paradigm is given to fit."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.findings import Levels
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.session.records import SessionRecord
from dotlab.models.arrays import Floats, Ints
from dotlab.stimuli.elements import Array


def stream(seed: int, *names: str) -> np.random.Generator:
    """Random numbers that depend on what they are for, and not on what else is in the study."""
    return np.random.default_rng([seed, *"\n".join(names).encode()])


@dataclass(frozen=True, eq=False)
class Dataset:
    """The usable trials of one task at one level of each of its factors, with each array's features as columns.

    `records` are the sessions behind them, and none for a bare table. `peers` are all the study's datasets.
    """

    task: str
    paradigm: str
    levels: Levels
    source: str
    trials: pd.DataFrame
    positions: Mapping[str, Array]
    settings: AnalysisSettings
    cache: Cache = field(default_factory=Cache)
    records: Sequence[SessionRecord] = ()
    peers: Sequence[Dataset] = ()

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

    @cached_property
    def fingerprint(self) -> str:
        """It changes with all that a fit can see. Positions are covered by the trials' `array_key`."""
        keys = self.trials.array_key.unique()
        facts = self.task, self.paradigm, self.levels, self.source, self.settings, len(self.positions.keys() & keys)
        digest = hashlib.sha256(repr(facts).encode())
        for name, column in self.trials.items():
            codes, values = (column.to_numpy(), column[:0]) if column.dtype.kind in "fiub" else pd.factorize(column)
            digest.update(repr((name, column.dtype, values.tolist())).encode() + codes.tobytes())
        for record in self.records:
            digest.update(record.model_dump_json().encode())
        return digest.hexdigest()

    def rng(self, *names: str) -> np.random.Generator:
        return stream(self.settings.seed, self.task, *names)
