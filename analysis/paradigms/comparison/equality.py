"""The point of equality against each fixed standard, for each grouping."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from dotlab.analysis.paradigms.comparison.fitting import lapsing, with_shifts
from dotlab.analysis.paradigms.comparison.trials import Trials
from dotlab.models.arrays import Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit
from dotlab.models.choice.ratio import POINT_OF_EQUALITY
from dotlab.models.choice.standard import fit_equality

RISING_Z = 1.64


@dataclass(frozen=True, order=True)
class Series:
    """The trials that share one point of equality. `grouping` is an index, and 0 where there are none."""

    standard: int
    grouping: int
    probe_is_grouped: bool

    def extra_needed(self, fit: ChoiceFit) -> float:
        """The log of how many times more dots the grouped array needs, to look equal to the other."""
        return float(np.log(fit.parameters["pse_ratio"].estimate)) * (1 if self.probe_is_grouped else -1)


def series_in(trials: Trials, rows: Ints) -> dict[Series, Choices]:
    """The answers, turned so that A is the probe. The cue `bias` is the side that the probe was really on."""
    rows = rows[trials.probe[rows] != 0]
    side, n_a, n_b, chose_a = trials.probe[rows], trials.n_a[rows], trials.n_b[rows], trials.chose_a[rows]
    probe, standard, chose = np.where(side > 0, [n_a, n_b, chose_a], [n_b, n_a, 1 - chose_a])
    keys = np.column_stack([standard, trials.grouping[rows], trials.grouped[rows] == side]).astype(int)
    found = {}
    for key in np.unique(keys, axis=0):
        own = (keys == key).all(axis=1)
        series = Series(int(key[0]), int(key[1]), bool(key[2]))
        found[series] = Choices.tally(probe[own], standard[own], chose[own], bias=side[own])
    return found


def points_of_equality(
    people: Mapping[str, Mapping[Series, Choices]], profiled: Collection[str] | None
) -> dict[str, dict[Series, ChoiceFit]]:
    """Of the series whose answers rise with the probe. A side bias is fitted where the probe was on both sides."""
    alike: dict[tuple[Series, bool], dict[str, Choices]] = {}
    for name, own in people.items():
        for series, choices in own.items():
            if choices.trend_z() > RISING_Z:
                alike.setdefault((series, bool(np.ptp(choices.cues["bias"]))), {})[name] = choices
    found: dict[str, dict[Series, ChoiceFit]] = {name: {} for name in people}
    for (series, both_sides), members in sorted(alike.items()):
        model = lapsing(with_shifts(POINT_OF_EQUALITY, ["bias"] if both_sides else []))
        for name, fit in zip(members, fit_equality(list(members.values()), profiled, model), strict=True):
            found[name][series] = fit
    return found
