"""Every number that the analysis of comparisons gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP, POOLED, Estimate, Levels, estimates_of
from dotlab.analysis.paradigms.comparison.accuracy import Score, accuracy
from dotlab.analysis.paradigms.comparison.conclusions import Conclusions, conclude, extra_needed
from dotlab.analysis.paradigms.comparison.equality import Series, series_in
from dotlab.analysis.paradigms.comparison.fitting import lapsing
from dotlab.analysis.paradigms.comparison.observers import (
    Observer,
    compared_models,
    evidence_of,
    observe,
    pool,
    rows_of,
)
from dotlab.analysis.paradigms.comparison.strategies import cue_model
from dotlab.analysis.paradigms.comparison.trials import Trials, trials_of
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.ratio import CUES, POINT_OF_EQUALITY, WEBER
from dotlab.models.choice.registry import choice_models
from dotlab.models.statistics.intervals import Interval, mean_of_fits

EQUALITY = POINT_OF_EQUALITY.name
MEASURES = {
    (WEBER.name, "w"): "Weber fraction",
    (EQUALITY, "pse"): "Point of equality (dots)",
    (EQUALITY, "pse_ratio"): "Point of equality over the standard",
    (CUES.name, "number"): "Weight of number",
    (CUES.name, "size"): "Weight of Size",
    (CUES.name, "spacing"): "Weight of Spacing",
}

# For each participant, and for the group and the pooled trials: the value of each parameter.
Values = Mapping[str, Mapping[str, Interval]]


@dataclass(frozen=True)
class Equality:
    """`answers` are the pooled ones, with the probe as A."""

    series: Series
    levels: Levels
    answers: Choices
    values: Values


@dataclass(frozen=True)
class ComparisonFit:
    """`models` has each model of the family that anyone could be given, and `plain` the pooled fits without priors."""

    trials: Trials
    observers: Sequence[Observer]
    pooled: Observer | None
    models: Mapping[str, Values]
    plain: Mapping[str, Mapping[str, Interval]]
    aic: Mapping[str, Mapping[str, float]]
    equalities: Sequence[Equality]
    accuracy: Sequence[Score]
    conclusions: Conclusions


def fit(data: Dataset) -> ComparisonFit:
    trials = trials_of(data.trials)
    observers = observe(trials, profiled=None)
    pooled, evidence = pool(trials, observers), evidence_of(trials, observers)
    conclusions, everyone = conclude(trials, observers, evidence), [*observers, *filter(None, [pooled])]
    weighed = [one.name for one in observers if one.strategy]
    aic = zip(weighed, evidence.aic.tolist(), strict=True) if evidence else ()
    return ComparisonFit(
        trials,
        observers,
        pooled,
        {name: values for name, values in _models(trials, everyone, conclusions) if values},
        dict(_plain(trials, observers, pooled)) if pooled else {},
        {name: dict(zip(compared_models(trials), row, strict=True)) for name, row in aic},
        list(_equalities(data, trials, everyone)),
        accuracy(trials, data.trials, [one.name for one in observers if not one.is_pooled]),
        conclusions,
    )


def _models(trials: Trials, everyone: list[Observer], conclusions: Conclusions) -> Iterator[tuple[str, Values]]:
    yield WEBER.name, _values(WEBER, {one.name: one.weber for one in everyone if one.weber})
    given = {one.name: one.strategy for one in everyone if one.strategy and one.strategy.given}
    cues = _values(CUES, {name: replace(own.fit, parameters=own.given) for name, own in given.items()})
    if GROUP in cues:
        weights = {name: mean.value for name, mean in conclusions.weights.items() if mean.people > 1}
        cues[GROUP] |= weights
    yield CUES.name, cues
    # Any other model is one of the sense of number, so it is fitted to the same people as Weber's law.
    able = {one.name: one.rows for one in everyone if one.weber and one.name != POOLED and one.strategy}
    if able:
        able[POOLED] = np.concatenate(list(able.values()))
    for name, model in choice_models("comparison").items():
        if name not in (WEBER.name, CUES.name):
            answers = [own for rows in able.values() if (own := trials.by_cues(rows))]
            yield name, _values(model, dict(zip(able, fit_each(lapsing(trials.shifted(model)), answers), strict=True)))


def _values(model: ChoiceModel, fits: Mapping[str, ChoiceFit], *more: str) -> dict[str, dict[str, Interval]]:
    """Without the shifts of the groupings, and with the participants' means."""
    ranges = dict.fromkeys(more, (0.0, np.inf))
    ranges |= {one.name: (one.low, one.high) for one in model.with_bias().with_lapse().parameters}
    values = {
        who: {name: own.parameters[name] for name in ranges if name in own.parameters} for who, own in fits.items()
    }
    for name, (low, high) in ranges.items():
        if own := [one for who, one in fits.items() if who != POOLED and name in one.parameters]:
            mean = mean_of_fits([one.parameters[name] for one in own], [name in one.at_bound for one in own])
            values.setdefault(GROUP, {})[name] = Interval(mean.estimate, max(mean.low, low), min(mean.high, high))
    return values


def _plain(trials: Trials, observers: list[Observer], pooled: Observer) -> Iterator[tuple[str, Mapping[str, Interval]]]:
    """Maximum likelihood on the same trials as the pooled fits."""
    if pooled.weber:
        model = trials.shifted(WEBER).with_lapse().without_priors()
        (found,) = fit_each(model, [trials.by_number(rows_of([one for one in observers if one.pooled_by_number]))])
        yield WEBER.name, {name: found.parameters[name] for name in WEBER.with_lapse().names}
    if (own := pooled.strategy) and own.given:
        (found,) = fit_each(cue_model(trials, own.layout.fitted).without_priors(), [own.choices], own.given)
        yield CUES.name, {name: found.parameters[name] for name in own.given}


def _equalities(data: Dataset, trials: Trials, everyone: list[Observer]) -> Iterator[Equality]:
    for series, answers in series_in(trials, everyone[-1].rows).items():
        if fits := {one.name: one.equalities[series] for one in everyone if series in one.equalities}:
            yield Equality(series, _levels(data, trials, series), answers, _values(POINT_OF_EQUALITY, fits, "pse"))


def _levels(data: Dataset, trials: Trials, series: Series) -> Levels:
    """Only what sets a series apart from the others."""
    levels: dict[str, str | float] = {}
    if len(trials.standards) > 1:
        levels["standard"] = series.standard
    if len(trials.groupings) > 1:
        levels["grouping"] = trials.groupings[series.grouping]
    if trials.either_is_grouped:
        levels["grouped"] = "probe" if series.probe_is_grouped else "standard"
    return {name: level for name, level in levels.items() if name not in data.levels}


def estimates(found: ComparisonFit) -> Iterator[Estimate]:
    for model, values in found.models.items():
        for who, own in values.items():
            yield from estimates_of(who, model, "default", own)
    for model, own in found.plain.items():
        yield from estimates_of(POOLED, model, "paper", own)
    for equality in found.equalities:
        for who, own in equality.values.items():
            yield from estimates_of(who, EQUALITY, "default", own, equality.levels)
    for index, shift in enumerate(found.conclusions.shifts, start=len(found.trials.groupings) > 1):
        if shift.percent:
            logs = {one.name: extra_needed(one, index, bool(shift.reference)) for one in found.observers}
            each = {who: Interval(100 * float(np.expm1(log))) for who, log in logs.items() if np.isfinite(log)}
            for who, value in (each | {GROUP: shift.percent.value}).items():
                yield Estimate(who, EQUALITY, "default", "shift_percent", value, {"grouping": shift.grouping})
    for score in found.accuracy:
        levels = {name: level for name in ("ratio", "congruency") if (level := getattr(score, name))}
        for who, value in ({GROUP: score.percent} if levels else {**score.each, GROUP: score.percent}).items():
            yield Estimate(who, "accuracy", "default", "percent_correct", value, levels)


def measures(data: Dataset) -> Iterator[Estimate]:
    """Points of equality are compared in dots, unless the task has several standards."""
    trials = trials_of(data.trials)
    peers = [trials_of(peer.trials) for peer in data.peers if peer.task == data.task] if trials.standards else []
    point = "pse" if len({number for own in (trials, *peers) for number in own.standards}) == 1 else "pse_ratio"
    for one in observe(trials, profiled=()):
        if one.weber:
            yield Estimate(one.name, WEBER.name, "default", "w", one.weber.parameters["w"])
        for series, own in one.equalities.items():
            yield Estimate(one.name, EQUALITY, "default", point, own.parameters[point], _levels(data, trials, series))
        if one.strategy:
            yield from estimates_of(one.name, CUES.name, "default", one.strategy.given)
