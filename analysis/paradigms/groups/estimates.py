"""The rows of estimates.csv, and each person's measures."""

from collections.abc import Iterator

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP, POOLED, Estimate, Levels, estimates_of
from dotlab.analysis.paradigms.groups.fits import GroupsFit, RuleFit, windows_by_duration
from dotlab.analysis.paradigms.groups.inputs import answers_in, layouts_of
from dotlab.analysis.paradigms.groups.paper.fits import PARAMETERS, PaperFits
from dotlab.models.estimation.grouping.scales import fit_scales
from dotlab.models.geometry.rules import COUNT_ONLY, RULES, Rule
from dotlab.models.statistics.intervals import Interval


def parameter_of(rule: Rule, scale: Interval) -> Interval:
    return Interval(1 / scale.estimate, 1 / scale.high, 1 / scale.low) if rule.inverse else scale


def estimates(fit: GroupsFit) -> Iterator[Estimate]:
    for name, own in fit.rules.items():
        yield from _of_rule(name, RULES[name], own, {})
    for ms, own in fit.by_duration.items():
        yield from _of_rule("window_by_duration", RULES["window"], own, {"duration_ms": ms})
    if fit.evidence and fit.evidence.durations:
        values = {"change_deg": fit.change_deg, "p_value": Interval(fit.evidence.durations.test.p_value)}
        yield from estimates_of(GROUP, "window_by_duration", "default", values)
    for name, score in fit.scores.items():
        values = {
            "mean_abs_error": Interval(score.error.estimate),
            "held_out_error": score.error,
            "error_minus_count_only": Interval(np.nan) if name == COUNT_ONLY else score.error_minus_count_only,
            "r_with_mean_response": Interval(score.r_with_mean_response),
        }
        if score.own_explained:
            values["explained"] = score.explained
        yield from estimates_of(POOLED, name, "default", values)
        for person, error in score.own_error.items():
            yield from estimates_of(person, name, "default", {"mean_abs_error": error})
    yield from _of_paper(fit.paper)


def _of_rule(model: str, rule: Rule, fit: RuleFit, levels: Levels) -> Iterator[Estimate]:
    typical = fit.typical
    pooled = {rule.parameter: parameter_of(rule, typical.scale), "gain": typical.gain, "exponent": fit.exponent}
    spread = {"participant_sd": typical.participant_sd, "trial_sd": typical.trial_sd}
    yield from estimates_of(POOLED, model, "default", {**pooled, **spread}, levels)
    yield from estimates_of(GROUP, model, "default", {rule.parameter: parameter_of(rule, fit.mean_scale)}, levels)
    for person, own in fit.own.items():
        values = {rule.parameter: parameter_of(rule, own.scale), "gain": own.gain, "exponent": Interval(own.exponent)}
        yield from estimates_of(person, model, "default", values, levels)


def _of_paper(paper: PaperFits) -> Iterator[Estimate]:
    for model, fits in paper.fits.items():
        for person, fit in fits.items():
            values = {PARAMETERS[model]: fit.parameter, "mean_abs_error": fit.mean_abs_error}
            yield from estimates_of(person, model, "paper", values)
            if model not in RULES:  # it has no other fit
                yield from estimates_of(person, model, "default", {PARAMETERS[model]: fit.parameter})
    for ms, fits in paper.by_duration.items():
        for person, fit in fits.items():
            values = {"window_deg": fit.parameter}
            yield from estimates_of(person, "window_by_duration", "paper", values, {"duration_ms": ms})
    if paper.agreement:
        yield from estimates_of(GROUP, "agreement", "paper", {"median_r2": paper.agreement.median_r2})
    for model, trials in paper.trial_windows.items():
        values = {"open_ended_trials": trials.open_ended}
        if len(trials.closed_deg):
            values |= {"mean_window_deg": trials.mean_deg, "median_window_deg": trials.median_deg}
        yield from estimates_of(POOLED, f"{model}_per_trial", "paper", values)
    if checks := paper.checks:
        values = {"r2_of_level_means": checks.r2_of_level_means, "r2_of_arrays": checks.r2_of_arrays}
        values |= {f"r2_given_{one.density_in}_density": one.r**2 for one in checks.controls}
        yield from estimates_of(POOLED, "window", "paper", values)
        for model, people in checks.accuracy.items():
            for person, own in people.items():
                yield from estimates_of(person, model, "paper", vars(own))


def measures(data: Dataset) -> Iterator[Estimate]:
    if not data.arrays:
        return
    layouts, (durations_ms, answers) = layouts_of(data.arrays, data.cache), answers_in(data)
    whole = fit_scales(layouts, "window", answers)
    by_duration = windows_by_duration(layouts, answers, durations_ms, whole)
    for levels, fits in [({}, whole), *(({"duration_ms": ms}, fits) for ms, fits in by_duration.items())]:
        for person, own in fits.own.items():
            values = {"window_deg": own.scale.estimate, "gain": own.gain.estimate}
            yield from estimates_of(data.people[person], "window", "default", values, levels)
