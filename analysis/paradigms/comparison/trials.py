"""The trials as the fits take them: the log ratio of each cue, and the part that each array plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dotlab.analysis.paradigms.comparison.fitting import with_shifts
from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.standard import standard_side
from dotlab.models.statistics.units import rows_of_each

CUES = ("size", "spacing")
UNGROUPED = "none"
_FEWEST_PROBES = 3


@dataclass(frozen=True, eq=False)
class Trials:
    """`size` and `spacing` are log₂ of A over B, and NaN where unknown. `field` says what Spacing is measured on.

    `probe` and `grouped` are 1 where that array is A, −1 where it is B, and else 0. `grouping` indexes `groupings`.
    Where the table does not say which array is grouped, the probe stands in for it, and `names_grouped` is false.
    """

    people: Sequence[str]
    person: Ints
    n_a: Ints
    n_b: Ints
    chose_a: Floats
    size: Floats
    spacing: Floats
    probe: Floats
    grouped: Floats
    grouping: Ints
    groupings: Sequence[str]
    names_grouped: bool
    field: str

    @cached_property
    def known(self) -> tuple[str, ...]:
        """The cues that most trials have."""
        return tuple(name for name in CUES if np.isfinite(getattr(self, name)).mean() > 0.5)

    @cached_property
    def complete(self) -> np.ndarray:
        return np.isfinite(sum((getattr(self, name) for name in self.known), np.zeros(len(self.person))))

    @cached_property
    def shifts(self) -> dict[str, Floats]:
        """A predictor for each grouping, or else for the probe. If it never changes sides, the bias is the first."""
        first = int(np.ptp(self.grouped) == 0)
        return {shift_name(at): self.grouped * (self.grouping == at) for at in range(first, len(self.groupings) or 1)}

    @cached_property
    def rows(self) -> list[Ints]:
        """Each participant's trials."""
        return rows_of_each(self.person)

    @cached_property
    def standards(self) -> list[int]:
        return [int(number) for number in np.unique(np.where(self.probe > 0, self.n_b, self.n_a)[self.probe != 0])]

    @cached_property
    def either_is_grouped(self) -> bool:
        """Whether the grouping is the probe's on some trials, and the standard's on others."""
        return {1.0, -1.0} <= set(np.unique(self.probe * self.grouped))

    def by_number(self, rows: Ints) -> Choices:
        return self._tally(rows, self.shifts)

    def by_cues(self, rows: Ints) -> Choices | None:
        """Of the trials that have every known cue. A cue that is not known is 0."""
        cues = {name: getattr(self, name) if name in self.known else self._zeros for name in CUES}
        return self._tally(rows, cues | self.shifts) if len(rows := rows[self.complete[rows]]) else None

    def shifted(self, model: ChoiceModel) -> ChoiceModel:
        """Each grouping, or being the probe, moves the criterion. Its effect would otherwise pass for noise."""
        return with_shifts(model.with_bias(), list(self.shifts))

    @cached_property
    def _zeros(self) -> Floats:
        return np.zeros(len(self.person))

    def _tally(self, rows: Ints, cues: dict[str, Floats]) -> Choices:
        own = {name: cue[rows] for name, cue in cues.items()}
        return Choices.tally(self.n_a[rows], self.n_b[rows], self.chose_a[rows], **own)


def shift_name(grouping: int) -> str:
    return f"shift_{grouping}"


def trials_of(table: pd.DataFrame) -> Trials:
    person, people = pd.factorize(table.participant, sort=True)
    n_a, n_b, chose_a = table.n_a.to_numpy(np.int64), table.n_b.to_numpy(np.int64), table.chose_a.to_numpy(float)
    number, field = np.log2(n_a / n_b), log_ratio(table, "field_area_deg2")
    given_field = np.isfinite(field).mean() > 0.5
    size = _or_given(2 * log_ratio(table, "total_area_deg2") - number, table, "dewind_size")
    hull = _or_given(2 * log_ratio(table, "hull_area_deg2") - number, table, "dewind_spacing")
    probe, grouped = _probe_sides(table, n_a, n_b), _sides(table, "grouped")
    names_grouped = bool(grouped.any())
    # The plain trials of a grouped design play the same part as the rest.
    grouped = np.where(grouped == 0, probe * (1 if probe @ grouped >= 0 else -1), grouped)
    names = text(table, "grouping")
    groupings = sorted(set(names)) if any(names) or names_grouped else []
    if not grouped.any():
        groupings = []
    return Trials(
        list(people),
        person,
        n_a,
        n_b,
        chose_a,
        size,
        2 * field - number if given_field else hull,
        probe,
        grouped,
        pd.Index(groupings or [""]).get_indexer(names).clip(0),
        [name or (UNGROUPED if len(groupings) > 1 else "the grouping") for name in groupings],
        names_grouped,
        "the field area that the table gave" if given_field else "the convex hull of the dots' centres",
    )


def text(table: pd.DataFrame, column: str) -> np.ndarray:
    return table[column].fillna("").astype(str).to_numpy(object) if column in table else np.full(len(table), "", object)


def log_ratio(table: pd.DataFrame, feature: str) -> Floats:
    a, b = (np.log2(np.where(side > 0, side, np.nan)) for side in _both(table, feature))
    return a - b


def _both(table: pd.DataFrame, feature: str) -> Iterator[Floats]:
    for column in (f"{feature}_a", f"{feature}_b"):
        yield table[column].to_numpy(float) if column in table else np.full(len(table), np.nan)


def _or_given(found: Floats, table: pd.DataFrame, feature: str) -> Floats:
    a, b = _both(table, feature)
    return np.where(np.isnan(found), a - b, found)


def _sides(table: pd.DataFrame, column: str) -> Floats:
    cells = text(table, column)
    return 1.0 * (cells == "a") - (cells == "b")


def _probe_sides(table: pd.DataFrame, n_a: Ints, n_b: Ints) -> Floats:
    """As the table says, or else from one number that stays on one side, or that every trial has on either."""
    given = -_sides(table, "standard")
    if given.any() and np.ptp(given[given != 0]) > 0:
        return given
    if given.any():
        return np.where(n_a == n_b, given[given != 0][0], given)
    if side := standard_side(Choices.tally(n_a, n_b, np.zeros(len(n_a)))):
        return np.full(len(n_a), 1.0 if side == "b" else -1.0)
    for number in (n_a[0], n_b[0]):
        if ((n_a == number) | (n_b == number)).all() and len(np.unique(n_a + n_b)) >= _FEWEST_PROBES:
            return 1.0 * (n_b == number) - (n_a == number)
    return given
