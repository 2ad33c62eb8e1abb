"""Each person's value of one measure at each level, and the design that those values turn out to have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.paradigms.paradigm import Measures

Level = str | float
# A factor is within people if at least this share of them had several of its levels.
_WITHIN_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Scores:
    """`table` has the columns participant and value, and one for each factor in `levels`.

    Where a measure comes both from all of a person's trials and at each level of a paradigm's own factors, the
    noisier second kind serves only for those factors, which `only_for` names.
    """

    model: str
    parameter: str
    label: str
    table: pd.DataFrame
    levels: Mapping[str, Sequence[Level]]
    only_for: frozenset[str] = frozenset()

    def serves(self, factors: Iterable[str]) -> bool:
        return not self.only_for or not self.only_for.isdisjoint(factors)

    @cached_property
    def within(self) -> list[str]:
        if not self.levels:
            return []
        several = self.table.groupby("participant")[list(self.levels)].nunique() > 1
        return [factor for factor in self.levels if several[factor].mean() >= _WITHIN_SHARE]

    @cached_property
    def between(self) -> list[str]:
        return [factor for factor in self.levels if factor not in self.within]

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each person's level of each factor between people; NaN for one that is unknown, or not the only one."""
        by_person = self.table.groupby("participant")[self.between]
        return by_person.first().where(by_person.nunique() == 1).replace("", np.nan)

    @cached_property
    def overall(self) -> pd.Series:
        """Each person's mean over the levels within people. A level that they missed does not shift it."""
        person, names = pd.factorize(self.table.participant, sort=True)
        cell = self.table.groupby(self.within).ngroup().to_numpy() if self.within else np.zeros(len(person), int)
        values, shift = self.table.value.to_numpy(), np.zeros(cell.max() + 1)
        for _ in range(200):
            own = np.bincount(person, values - shift[cell]) / np.bincount(person)
            before, shift = shift, np.bincount(cell, values - own[person]) / np.bincount(cell)
            if np.allclose(before, shift, rtol=0, atol=1e-10):
                break
        return pd.Series(own + shift.mean(), names)

    @cached_property
    def by_person(self) -> dict[str, tuple[float, int]]:
        """Each person's overall value, and a number for their group."""
        names = self.overall.index
        group = np.zeros(len(names), int)
        if self.between:
            group = np.unique(self.groups.loc[names].to_numpy().astype(str), axis=0, return_inverse=True)[1]
        return dict(zip(names.tolist(), zip(self.overall.tolist(), group.tolist(), strict=True), strict=True))


def scores_of(measures: Measures, datasets: Iterable[Dataset], order: Mapping[str, Sequence[Level]]) -> list[Scores]:
    """`order` gives the order of a factor's levels. Those that it lacks are sorted."""
    rows: dict[tuple[str, str], dict[frozenset[str], list[dict[str, Level]]]] = {key: {} for key in measures.labels}
    for data in datasets:
        for one in measures.estimate(data):
            if np.isfinite(one.value.estimate) and (one.model, one.parameter) in rows:
                row = {**data.levels, **one.levels, "participant": one.participant, "value": one.value.estimate}
                rows[one.model, one.parameter].setdefault(frozenset(one.levels), []).append(row)
    found = []
    for key, kinds in rows.items():
        for own_factors in sorted(kinds, key=len):
            table = pd.DataFrame(kinds[own_factors], dtype=object).fillna("").astype({"value": float})
            only_for = own_factors - min(kinds, key=len)
            found.append(Scores(*key, measures.labels[key], table, _levels(table, order), only_for))
    return sorted(found, key=lambda scores: bool(scores.only_for))


def _levels(table: pd.DataFrame, order: Mapping[str, Sequence[Level]]) -> dict[str, list[Level]]:
    levels = {}
    for factor in table.columns.drop(["participant", "value"]):
        present = sorted(set(table[factor]) - {""}, key=lambda level: (isinstance(level, str), level))
        if len(present) > 1:
            levels[factor] = list(dict.fromkeys([*(one for one in order.get(factor, ()) if one in present), *present]))
    return levels
