"""The fit as rows of estimates.csv, and each participant's measures for the contrasts."""

from collections.abc import Iterator, Mapping

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP, Estimate, estimates_of
from dotlab.analysis.paradigms.paradigm import Measures
from dotlab.analysis.paradigms.proportion.fits import AcrossTotals, ProportionFit, by_standard, judges
from dotlab.analysis.paradigms.proportion.paper import PaperFit
from dotlab.analysis.paradigms.proportion.series import series_of
from dotlab.analysis.paradigms.proportion.totals import ONE_BETA, bounded, reported
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.ratio import WEBER
from dotlab.models.choice.standard import fit_equality
from dotlab.models.statistics.intervals import Interval


def default_values(fit: ChoiceFit, total: int = 0) -> dict[str, Interval | float]:
    tested = {"deviance_p_value": fit.deviance_p_value} if np.isfinite(fit.deviance_p_value) else {}
    return {**reported(fit, total), "deviance": fit.deviance, **tested}


def _flagged(values: Mapping[str, Interval | float], fit: ChoiceFit) -> dict[str, Interval | float]:
    return {**values, **{f"{name}_at_bound": 1.0 for name in bounded(fit)}}


def estimates(fit: ProportionFit) -> Iterator[Estimate]:
    for one in fit.fitted:
        for model, own in one.fits.items():
            values = _flagged(default_values(own, one.series.total), own)
            yield from estimates_of(one.series.participant, model, "default", values, one.series.levels)
    for row in fit.summaries:
        sides = row.beta_a.named("beta_a") | row.beta_b.named("beta_b") | {"percent_correct": row.percent_correct}
        yield from estimates_of(GROUP, "binomial", "default", sides, row.levels)
        yield from estimates_of(GROUP, ONE_BETA.name, "default", row.beta.named("beta"), row.levels)
        yield from estimates_of(GROUP, "weber", "default", row.w.named("w") if row.w else {}, row.levels)
    for contrast in fit.contrasts:
        levels = {"attribute": contrast.attribute} if contrast.attribute else {}
        yield Estimate(GROUP, "binomial", "default", contrast.parameter, contrast.mean, levels)
    for attribute, across in fit.across.items():
        yield from _across_totals(attribute, across)
    for standard in fit.standards:
        for name, own in standard.fits.items():
            yield from estimates_of(name, own.model, "default", _flagged(default_values(own), own), standard.levels)
        means = standard.pse.named("pse") | standard.sigma.named("sigma")
        yield from estimates_of(GROUP, "point_of_equality", "default", means, standard.levels)
    yield from _published(fit.paper)


def _across_totals(attribute: str, across: AcrossTotals) -> Iterator[Estimate]:
    levels, found = {"attribute": attribute}, across.conclusions
    for model, law in across.laws.items():
        for name, own in law.fits.items():
            yield from estimates_of(name, model, "default", _flagged(default_values(own), own), levels)
        for parameter, average in law.averages.items():
            yield from estimates_of(GROUP, model, "default", average.named(parameter), levels)
    yield Estimate(GROUP, "binomial", "default", "asymmetry", found.asymmetry or Interval(np.nan), levels)
    total = {model: sum(own[model] for own in across.aic.values()) for model in across.recovery.rates}
    for name, aic in {**across.aic, GROUP: total}.items():
        scores = {f"{model}_aic": value for model, value in aic.items()}
        scores["aic_advantage"] = aic["gaussian"] - aic["binomial"]
        yield from estimates_of(name, "comparison", "default", scores, levels)
    rates = {f"{model}_recovery": rate for model, rate in across.recovery.rates.items()}
    yield from estimates_of(GROUP, "comparison", "default", rates, levels)


def _published(paper: PaperFit) -> Iterator[Estimate]:
    for series, one in paper.series:
        for model, fit in one.fits.items():
            values = _flagged({**reported(fit, series.total), **one.scores[model]}, fit)
            yield from estimates_of(series.participant, model, "paper", values, series.levels)
        yield from estimates_of(series.participant, "comparison", "paper", one.differences, series.levels)
    yield from estimates_of(GROUP, "comparison", "paper", paper.overall)
    for line in paper.lines:
        fitted = {"weber_fraction": line.fraction, "weber_r": line.r}
        yield from estimates_of(line.participant, "cumulative_normal", "paper", fitted, {"attribute": line.attribute})
    for attribute, mean in paper.asymmetry.items():
        yield Estimate(GROUP, "binomial", "paper", "asymmetry", mean, {"attribute": attribute})


def _measure(data: Dataset) -> Iterator[Estimate]:
    series = [one for one in series_of(data.trials) if not one.unfit]
    for model, own in ((ONE_BETA, series), (WEBER, [one for one in series if not one.at_chance])):
        for one, fit in zip(own, fit_each(model, [one.choices for one in own], ()), strict=True):
            yield Estimate(one.participant, model.name, "default", model.names[0], Interval(fit.values[0]), one.levels)
    for attribute, people in judges(series).items():
        for number, answers in by_standard(people).items():
            for name, fit in zip(answers, fit_equality(list(answers.values()), ()), strict=True):
                levels: dict[str, str | float] = {"attribute": attribute, "standard": number}
                yield Estimate(name, fit.model, "default", "pse", fit.parameters["pse"], levels)


MEASURES = Measures(
    {
        (ONE_BETA.name, "beta"): "Chance of noticing (β)",
        ("weber", "w"): "Weber fraction",
        ("point_of_equality", "pse"): "Point of equality (elements)",
    },
    _measure,
)
