"""The trials, counted into a series of levels for each participant, attribute and total."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dotlab.analysis.findings import POOLED, Levels
from dotlab.analysis.wording import levels_text
from dotlab.models.choice.choices import Choices, distinct

MIXED = 0
LEVELS_FOR_GAUSSIAN = 4
_REVERSED_Z, _CHANCE_Z = -2.33, 1.64
_TRIALS_FOR_A_TOTAL = 40


@dataclass(frozen=True)
class Series:
    """`total` is MIXED where totals varied within a session."""

    participant: str
    attribute: str
    total: int
    choices: Choices

    @property
    def levels(self) -> Levels:
        return {"attribute": self.attribute, "total": self.total or "mixed"}

    @property
    def label(self) -> str:
        return levels_text(self.levels, " ")

    @cached_property
    def trend_z(self) -> float:
        return self.choices.trend_z()

    @property
    def at_chance(self) -> bool:
        return self.trend_z < _CHANCE_Z

    @cached_property
    def unfit(self) -> str:
        """Why no model can be fitted, or nothing."""
        if np.ptp(self.choices.n_a / (self.choices.n_a + self.choices.n_b)) == 0:
            return "only one proportion was shown"
        if self.choices.chose_a.sum() in (0, self.choices.trials.sum()):
            return "every answer was the same"
        if self.trend_z <= _REVERSED_Z:
            return "the answers run against the stimulus, so the keys or codes may be swapped"
        return ""


def series_of(trials: pd.DataFrame) -> list[Series]:
    """In order of attribute, total and participant."""
    keys = [trials.attribute, _totals(trials), trials.participant]
    counts = trials.groupby([*keys, trials.n_a, trials.n_b], observed=True).chose_a.agg(["size", "sum"]).reset_index()
    columns = counts.iloc[:, 3:].to_numpy(np.int64).T.copy()
    firsts = counts.iloc[:, :3].drop_duplicates()
    return [
        Series(participant, attribute, int(total), Choices(*own))
        for (attribute, total, participant), own in zip(
            firsts.itertuples(index=False), np.split(columns, firsts.index[1:], axis=1), strict=True
        )
    ]


def _totals(trials: pd.DataFrame) -> pd.Series:
    """β may depend on the total, so each is kept apart, unless totals were mixed and most have too little for that."""
    totals = trials.n_dots.astype(int)
    for attribute, rows in trials[["attribute", "session", "participant", "n_dots", "n_a"]].groupby("attribute"):
        by_total = rows.groupby("n_dots")
        enough = can_stand_alone(by_total.n_a.nunique(), by_total.size() / by_total.participant.nunique())
        if not enough and (rows.groupby(["session", "participant"]).n_dots.nunique() > 1).any():
            totals = totals.mask(trials.attribute == attribute, MIXED)
    return totals


def can_stand_alone(levels: Sequence[int], trials: Sequence[float]) -> bool:
    """From the levels, and each participant's trials, at each total."""
    return bool(np.mean((np.array(levels) >= LEVELS_FOR_GAUSSIAN) & (np.array(trials) >= _TRIALS_FOR_A_TOTAL)) > 0.5)


def pooled(series: Sequence[Series]) -> list[Series]:
    """Reversed answers would cancel other participants', so they stay out."""
    groups: dict[tuple[str, int], list[Choices]] = {}
    for one in series:
        if one.trend_z > _REVERSED_Z:
            groups.setdefault((one.attribute, one.total), []).append(one.choices)
    return [Series(POOLED, *key, added(own)) for key, own in groups.items()]


def added(parts: Sequence[Choices]) -> Choices:
    levels, place = distinct([one.displays for one in parts])
    trials = np.bincount(place, np.concatenate([one.trials for one in parts])).astype(np.int64)
    chose_a = np.bincount(place, np.concatenate([one.chose_a for one in parts])).astype(np.int64)
    return Choices(levels.n_a, levels.n_b, trials, chose_a, levels.cues)


def across_totals(series: Sequence[Series]) -> dict[str, Choices]:
    """Each participant's answers for one attribute, with a block for each total that is kept apart."""
    totals, parts = sorted({one.total for one in series}), dict[str, list[Choices]]()
    for one in series:
        block = np.full(len(one.choices.n_a), float(totals.index(one.total)))
        parts.setdefault(one.participant, []).append(replace(one.choices, cues={"block": block}))
    return {name: own[0] if len(own) == 1 else added(own) for name, own in sorted(parts.items())}
