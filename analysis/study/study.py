"""A study as it was read: every trial, whether it is used, and what is fitted apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from dotlab.analysis.study.reading import TrialFile
from dotlab.stimuli.elements import Array


@dataclass
class Study:
    """`trials` holds every row that was read; those in use have an empty `excluded`.

    `notices` say whatever changes who was analysed, and `damaged` why a file was left out. Neither names a folder of
    the user's; `places`, which is for the terminal alone, says where the files are whose names leave that open.
    `factors` are the columns whose levels each task is fitted at, and `levels` holds each one's levels in order.
    `covariates` are the numeric columns, with one value for each person, that the measures are set against.
    `people` has a row for each participant in use, with what is known of them.
    """

    files: dict[str, TrialFile]
    trials: pd.DataFrame
    arrays: Mapping[str, Array]
    damaged: list[str]
    source: str = "real"
    conditions: list[tuple[str, str, dict[str, str]]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    factors: dict[str, list[str]] = field(default_factory=dict)
    levels: dict[str, list[str | float]] = field(default_factory=dict)
    covariates: list[str] = field(default_factory=list)
    people: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def in_use(self) -> pd.Series:
        return self.trials.excluded == ""

    @property
    def used(self) -> pd.DataFrame:
        return self.trials[self.in_use]

    def used_of(self, *columns: str) -> pd.DataFrame:
        """Far quicker than `used` where a few columns will do. Those that the study lacks are passed over."""
        return self.trials.filter(list(dict.fromkeys(columns)))[self.in_use]

    def exclude(self, rows: pd.Series, reason: str) -> pd.Series:
        """Returns the rows that had been in use until now."""
        newly = rows & self.in_use if rows.any() else rows
        if newly.any():
            self.trials.loc[newly, "excluded"] = reason
        return newly
