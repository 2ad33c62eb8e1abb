"""The tests across participants. They need no one's intervals, so simulated studies can afford them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from dotlab.analysis.paradigms.comparison.observers import Observer, compared_models
from dotlab.analysis.paradigms.comparison.strategies import NUMBER, WEIGHTS, Layout, Strategy
from dotlab.analysis.paradigms.comparison.trials import CUES, Trials, shift_name
from dotlab.models.arrays import Floats
from dotlab.models.choice.choices import distinct
from dotlab.models.choice.comparison import Standing, rank
from dotlab.models.choice.evidence import Evidence
from dotlab.models.choice.search import Z_95
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.testing import Test, one_sample, student

FEWEST_FOR_A_GROUP = 5
# The most of number's weight that a single cue brings with each unit of Size's: total perimeter, and smaller dots.
_WITH_SIZE = (3.0, -1.0)
# And with each unit of Spacing's: field area, and density.
_WITH_SPACING = (1.0, -1.0)


@dataclass(frozen=True)
class Mean:
    value: Interval
    test: Test | None
    people: int


@dataclass(frozen=True)
class Shift:
    """How many percent more dots the grouped array needs than at `reference`, or than the other array if that is "".

    `adjusted` is the same effect in SDs of the decision, with Size and Spacing held equal.
    """

    grouping: str
    reference: str
    percent: Mean | None
    adjusted: Mean | None


@dataclass(frozen=True)
class Conclusions:
    """`layout` is the usual one. `beyond` is the part of number's weight that other cues cannot account for.

    `rivals` counts those who follow each other cue. `standings` has the leading model first, and `lead` tests it.
    """

    people: int
    known: tuple[str, ...]
    layout: Layout | None
    weights: Mapping[str, Mean]
    beyond: Mean | None
    rivals: Mapping[str, int]
    shifts: Sequence[Shift]
    standings: Sequence[Standing]
    lead: Test | None
    has_standard: bool
    names_grouped: bool


def conclude(trials: Trials, observers: Sequence[Observer], evidence: Evidence | None) -> Conclusions:
    found = [one.strategy for one in observers if one.strategy]
    layout = Counter(one.layout for one in found).most_common(1)[0][0] if found else None
    alike, shared = [one for one in found if one.layout == layout], _shared_variance(found)
    given = [name for name in WEIGHTS if alike and name in alike[0].given]
    names = compared_models(trials)
    standings = rank(names, evidence) if evidence else []
    return Conclusions(
        len(observers),
        trials.known,
        layout,
        {name: _contrast([one for one in found if name in one.given], {name: 1}, shared) for name in given},
        _beyond(alike, shared) if NUMBER in given else None,
        dict(Counter(one.rival for one in observers if one.rival).most_common()),
        list(_shifts(trials, observers, shared)),
        standings,
        _lead(standings[0], names, evidence) if evidence else None,
        bool(trials.probe.any()),
        trials.names_grouped,
    )


def _lead(best: Standing, names: list[str], evidence: Evidence) -> Test:
    """Sparse trials give a freer model a few large gains by luck, so the lead must hold across people too."""
    summed = Test("z", best.lead_z, (), best.lead_p_value)
    advantages = evidence.aic[:, names.index(best.rival)] - evidence.aic[:, names.index(best.model)]
    if len(advantages) < FEWEST_FOR_A_GROUP or not (across := one_sample(advantages)):
        return summed
    one_sided = replace(across, p_value=across.p_value / 2 if across.value > 0 else 1 - across.p_value / 2)
    return max(summed, one_sided, key=lambda one: one.p_value)


def _shared_variance(found: Sequence[Strategy]) -> float:
    """The variance that the quirks of the arrays add, as a share of what the trials' own noise gives.

    Everyone sees the same arrays, so the quirks do not show as differences between people. They show as agreement
    between different people's residuals.
    """
    if len(found) < 2:
        return 0.0
    place = distinct([one.choices.displays for one in found])[1]
    p = np.concatenate([one.fit.p_a for one in found])
    trials = np.concatenate([one.choices.trials for one in found])
    residual = np.concatenate([one.choices.chose_a for one in found]) - trials * p
    agreement = np.sum(np.bincount(place, residual) ** 2) - residual @ residual
    return max(float(agreement / np.sum(trials * p * (1 - p))), 0.0)


def _contrast(found: Sequence[Strategy], weights: Mapping[str, float], shared: float) -> Mean:
    values, errors = np.array([one.contrast(weights) for one in found]).T
    return _mean(values, errors, shared)


def _mean(values: Floats, errors: Floats, shared: float) -> Mean:
    """One person is tested by their own error. Among several, a very uncertain estimate counts for less."""
    if len(values) == 1:
        value, error = float(values[0]), float(errors[0])
        test = Test("z", value / error, (), float(2 * ndtr(-abs(value / error))))
        return Mean(Interval(value, value - Z_95 * error, value + Z_95 * error), test, 1)
    share = np.maximum(errors, 2 * np.median(errors)) ** -2.0
    share /= share.sum()
    mean, freedom = float(share @ values), len(values) - 1
    error = np.sqrt(share @ (values - mean) ** 2 / freedom + shared * np.sum((share * errors) ** 2))
    return Mean(t_interval(mean, error, freedom), student(mean, error, freedom), len(values))


def _beyond(found: Sequence[Strategy], shared: float) -> Mean:
    """By how much number's weight exceeds what a cue of size and one of spacing give: the least, and least sure."""
    margins = [
        _contrast(found, {NUMBER: 1, "size": -size, "spacing": -spacing}, shared)
        for size in _WITH_SIZE
        for spacing in _WITH_SPACING
    ]
    least_sure = min(margins, key=lambda one: one.test.value if one.test else -np.inf)
    return replace(min(margins, key=lambda one: one.value.estimate), test=least_sure.test)


def _shifts(trials: Trials, observers: Sequence[Observer], shared: float) -> Iterator[Shift]:
    several = len(trials.groupings) > 1
    for index in range(several, len(trials.groupings)):
        # A positive shift favours the grouped array, which then needs fewer dots.
        weights = {shift_name(index): -1.0} | ({shift_name(0): 1.0} if several else {})
        paired = [
            (needed, one.strategy)
            for one in observers
            if one.strategy and np.isfinite(needed := extra_needed(one, index, several))
        ]
        percent = adjusted = None
        if paired and shift_name(index) in trials.shifts:
            adjusted = _contrast([strategy for _, strategy in paired], weights, shared)
            # The error of a shift in z, over the slope of z on log number, is about that of the log of a ratio.
            errors = np.array([own.contrast(weights)[1] / _slope(own) for _, own in paired])
            logs = _mean(np.array([needed for needed, _ in paired]), errors, shared)
            ends = 100 * np.expm1(np.clip(list(vars(logs.value).values()), -5, 5))
            percent = Mean(Interval(*ends.tolist()), logs.test, logs.people)
        yield Shift(trials.groupings[index], trials.groupings[0] if several else "", percent, adjusted)


def _slope(strategy: Strategy) -> float:
    """How z rises with the natural log of number, together with whatever goes with number in this design."""
    number = np.log(strategy.choices.n_a / strategy.choices.n_b)
    z = strategy.contrast({NUMBER: 1})[0] * number / np.log(2)
    z += sum(strategy.contrast({name: 1})[0] * strategy.choices.cues[name] for name in CUES)
    return max(abs(float(z @ number / (number @ number))), 0.1)


def extra_needed(observer: Observer, grouping: int, against_first: bool) -> float:
    """In log units, averaged over the standards. NaN if the observer has no such points of equality."""
    own = {series: series.extra_needed(fit) for series, fit in observer.equalities.items()}
    first = {(series.standard, series.probe_is_grouped): value for series, value in own.items() if not series.grouping}
    values = [
        value - (first.get((series.standard, series.probe_is_grouped), np.nan) if against_first else 0)
        for series, value in own.items()
        if series.grouping == grouping
    ]
    return float(np.mean(known)) if (known := [value for value in values if np.isfinite(value)]) else np.nan
