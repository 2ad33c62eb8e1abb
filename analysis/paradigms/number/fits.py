"""Estimating number (Im et al., Exp. 2 and 3): every number that the report gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dotlab.analysis.dataset import Dataset, stream
from dotlab.analysis.findings import GROUP, POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms.number.effects import Analysis, Clustering, CueEffect
from dotlab.analysis.paradigms.number.feedback import Change, Feedback, Untestable, compare_feedback, partner
from dotlab.analysis.paradigms.number.held_out import HeldOut, compare_held_out
from dotlab.analysis.paradigms.number.paper.fits import (
    Binned,
    Paper,
    fit_bins,
    fit_paper,
    occupied_areas,
    paper_estimates,
    with_index,
)
from dotlab.analysis.paradigms.number.trials import INDEX, recorded_line, trials_of
from dotlab.models.arrays import Floats
from dotlab.models.estimation.censored_law import PARAMETERS, fit_laws_of_shape, mean_of_laws, pooled_interval
from dotlab.models.estimation.clustering import Estimates, permutation_p_value
from dotlab.models.estimation.cue_regression import Slope
from dotlab.models.estimation.slips import Line
from dotlab.models.statistics.intervals import Interval

Law = Mapping[str, Interval]
MEASURES = {
    ("power_law", "beta"): "Exponent",
    ("power_law", "cv"): "Coefficient of variation",
    ("clustering", "effect"): "Clustering effect",
    ("power_law", "underestimation"): "Underestimation (share)",
}


@dataclass(frozen=True)
class Person:
    """`at_ends` counts the answers at an end of the line, and `exact` those that round to the number shown."""

    trials: int
    at_ends: int
    exact: int
    law: Law
    effect: Slope | None


@dataclass(frozen=True)
class NumberFit:
    """`mean_law` is of the `people_with_laws`, if there are several. `cues` has the rivals that vary.

    `partial` holds each array's log index and log estimate, with number and the rival cues taken out.
    """

    people: Mapping[str, Person]
    pooled_law: Law
    mean_law: Law | None
    people_with_laws: int
    lognormal: bool
    line: Line
    line_is_recorded: bool
    has_positions: bool
    clustering: Clustering | None
    cues: Mapping[str, CueEffect]
    unadjusted_p_value: float | None
    partial: tuple[Floats, Floats] | None
    held_out: Mapping[str, HeldOut]
    paper: Paper
    feedback: Feedback | Untestable | None = None
    bins_without_feedback: Binned | None = None

    @property
    def law(self) -> Law:
        """One fit to everyone would take a difference between people who saw other numbers for an effect of number."""
        own = [one.law for one in self.people.values() if np.isfinite(one.law["beta"].estimate)]
        return self.mean_law or (own[0] if own else self.pooled_law)


def fit(data: Dataset) -> NumberFit:
    analysis = Analysis(trials := trials_of(data))
    laws, regression, clustering = analysis.laws, analysis.regression, analysis.clustering
    pooled = fit_laws_of_shape(laws.answers, 0 * trials.participant, trials.n_dots)
    pooled_law = {name: pooled_interval(pooled, name, trials.participant, trials.array) for name in PARAMETERS}
    with_laws, mean_law = int(np.isfinite(laws.values["beta"]).sum()), None
    if with_laws > 1:
        mean_law = {name: mean_of_laws(laws, name, trials.array) for name in PARAMETERS}
        mean_law["lapse"] = Interval(float(np.nanmean(laws.values["lapse"])))
    rivals = {cue: regression.cue_effect(cue) for cue in clustering.rivals} if regression and clustering else {}
    areas_deg2 = occupied_areas(data)
    found = NumberFit(
        people=dict(zip(data.people, _people(analysis), strict=True)),
        pooled_law=pooled_law | {"lapse": Interval(float(pooled.values["lapse"][0]))},
        mean_law=mean_law,
        people_with_laws=with_laws,
        lognormal=laws.answers.lognormal,
        line=trials.line,
        line_is_recorded=recorded_line(data) is not None,
        has_positions=trials.cues is not None,
        clustering=clustering,
        cues={cue: effect for cue, effect in rivals.items() if effect},
        unadjusted_p_value=_permuted(data, analysis),
        partial=_partial(analysis),
        held_out=compare_held_out(data, areas_deg2) if data.arrays else {},
        paper=fit_paper(data, areas_deg2),
    )
    if data.paradigm != "number-feedback":
        return found
    if isinstance(plain := partner(data), Untestable):
        return replace(found, feedback=plain)
    feedback = compare_feedback(Analysis(trials_of(plain)), analysis)
    return replace(found, feedback=feedback, bins_without_feedback=fit_bins(plain) if plain.arrays else None)


def _people(analysis: Analysis) -> Iterator[Person]:
    laws, trials = analysis.laws, analysis.trials
    intervals = {name: laws.intervals(name) for name in PARAMETERS}
    intervals["lapse"] = [Interval(float(value)) for value in laws.values["lapse"]]
    at_ends = np.bincount(trials.participant, laws.answers.side != 0)
    exact = np.bincount(trials.participant, np.abs(trials.response - trials.n_dots) <= 0.5)
    for place, effect in enumerate(analysis.own_effects):
        law = {name: own[place] for name, own in intervals.items()}
        yield Person(int(laws.trials[place]), int(at_ends[place]), int(exact[place]), law, effect)


def _permuted(data: Dataset, analysis: Analysis) -> float | None:
    regression = analysis.regression
    if not (regression and analysis.clustering) or regression.design.smooth:
        return None
    used = Estimates(*(values[regression.design.rows] for values in vars(with_index(data)).values()))
    rng = stream(data.settings.seed, "number", POOLED)
    return permutation_p_value(used, regression.plain, data.settings.permutations, rng)


def _partial(analysis: Analysis) -> tuple[Floats, Floats] | None:
    regression, clustering = analysis.regression, analysis.clustering
    if not (regression and clustering and (slope := clustering.effect.adjusted)):
        return None
    design, y = regression.design, regression.working
    x, array = design.unexplained(INDEX), np.unique(design.array, return_inverse=True)[1]
    y = slope.interval.estimate * x + y - design.basis @ (y @ design.basis)
    return np.bincount(array, x) / np.bincount(array), np.bincount(array, y) / np.bincount(array)


def measures(data: Dataset) -> Iterator[Estimate]:
    analysis = Analysis(trials_of(data))
    for place, (name, effect) in enumerate(zip(data.people, analysis.own_effects, strict=True)):
        for model, parameter in MEASURES:
            if model == "power_law":
                value = float(analysis.laws.values[parameter][place])
            else:
                value = effect.interval.estimate if effect else np.nan
            if np.isfinite(value):
                yield Estimate(name, model, "default", parameter, Interval(value))


def estimates(found: NumberFit) -> Iterator[Estimate]:
    if found.mean_law:
        yield from estimates_of(GROUP, "power_law", "default", {f"mean_{k}": v for k, v in found.mean_law.items()})
    yield from estimates_of(POOLED, "power_law", "default", found.pooled_law)
    if found.clustering:
        yield from estimates_of(POOLED, "clustering", "default", _clustering_values(found.clustering, found))
    for cue, effect in found.cues.items():
        yield Estimate(POOLED, "clustering", "default", f"{cue}_unadjusted_effect", effect.alone.interval)
        if effect.adjusted:
            yield Estimate(POOLED, "clustering", "default", f"{cue}_effect", effect.adjusted.interval)
    for name, person in found.people.items():
        yield from estimates_of(name, "power_law", "default", person.law)
        if person.effect:
            yield from estimates_of(name, "clustering", "default", _slope_values(person.effect))
    for model, held_out in found.held_out.items():
        yield from estimates_of(POOLED, model, "default", vars(held_out))
    yield from paper_estimates(found.paper)
    if isinstance(feedback := found.feedback, Feedback):
        yield from _change_estimates(feedback.effect, "effect_difference", "p_value")
        yield from _change_estimates(feedback.slope, "slope_difference", "slope_p_value")


def _slope_values(slope: Slope) -> dict[str, Interval | float]:
    p_value = slope.test.p_value if slope.test else np.nan
    return {"effect": slope.interval, "standard_error": slope.standard_error, "p_value": p_value}


def _clustering_values(clustering: Clustering, found: NumberFit) -> dict[str, Interval | float]:
    alone, values = clustering.effect.alone, {}
    if adjusted := clustering.effect.adjusted:
        values = _slope_values(adjusted) | {"unexplained_sd": adjusted.unexplained_sd}
    values |= {"unadjusted_effect": alone.interval, "unadjusted_standard_error": alone.standard_error}
    if found.unadjusted_p_value is not None:
        values["unadjusted_p_value"] = found.unadjusted_p_value
    if clustering.at_lower_bounds:
        values["effect_at_lower_bounds"] = clustering.at_lower_bounds.interval
    return values | {"trials": clustering.used.trials, "participants": clustering.used.people}


def _change_estimates(change: Change | None, name: str, p_name: str) -> Iterator[Estimate]:
    if change:
        p_value = change.test.p_value if change.test else np.nan
        yield from estimates_of(GROUP, "feedback", "default", {name: change.difference, p_name: p_value})
