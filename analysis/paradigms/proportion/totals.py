"""The default fits at each total: each participant's, their means, and the contrasts within participants."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.findings import POOLED, Levels
from dotlab.analysis.paradigms.proportion.series import LEVELS_FOR_GAUSSIAN, Series
from dotlab.models.choice.binomial import BINOMIAL, SYMMETRIC_BINOMIAL
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.gaussian import CUMULATIVE_NORMAL, GAUSSIAN, SYMMETRIC_CUMULATIVE_NORMAL, SYMMETRIC_GAUSSIAN
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.noisy_binomial import NOISY_BINOMIAL, SYMMETRIC_NOISY_BINOMIAL, fit_both_principles
from dotlab.models.choice.ratio import WEBER
from dotlab.models.statistics.intervals import Interval, mean_interval, mean_of_fits
from dotlab.models.statistics.testing import Test, one_sample

# At one total, a bias and a difference between the two kinds shift the curve almost alike. Where a model has both,
# this prior on the bias keeps them determined, and the intervals show what the data leave open.
BIAS_SD = 0.3
ONE_BETA = SYMMETRIC_BINOMIAL.with_bias()
MODELS = {
    model.name: model
    for model in (
        BINOMIAL.with_bias(BIAS_SD),
        ONE_BETA,
        WEBER,
        GAUSSIAN.with_bias(BIAS_SD),
        SYMMETRIC_GAUSSIAN.with_bias(),
        CUMULATIVE_NORMAL,
        SYMMETRIC_CUMULATIVE_NORMAL.with_bias(),
        NOISY_BINOMIAL.with_bias(BIAS_SD),
        SYMMETRIC_NOISY_BINOMIAL.with_bias(),
    )
}


@dataclass(frozen=True)
class Fitted:
    series: Series
    fits: Mapping[str, ChoiceFit]


def models_for(series: Series) -> list[str]:
    """Answers that are no better than chance get only β."""
    names = ["binomial", "binomial_symmetric"]
    if not series.at_chance:
        names += ["weber", "gaussian_symmetric"]
        if np.ptp(series.choices.n_a + series.choices.n_b) == 0:
            names += ["cumulative_normal", "cumulative_normal_symmetric"]
        if len(series.choices.n_a) >= LEVELS_FOR_GAUSSIAN:
            names += ["gaussian", "noisy_binomial", "noisy_binomial_symmetric"]
    return names


def fit_totals(series: Sequence[Series], cache: Cache) -> list[Fitted]:
    """In order of total, so that a batch holds few different levels."""
    ordered = sorted(series, key=lambda one: one.total)
    items = [(one.choices, models_for(one)) for one in ordered]
    fitted = map(Fitted, ordered, cache.run_together(fit_models, items, (), "Fitting proportions"), strict=True)
    return sorted(fitted, key=lambda one: (one.series.attribute, one.series.total))


def fit_models(items: list[tuple[Choices, list[str]]]) -> list[dict[str, ChoiceFit]]:
    people, wanted = zip(*items, strict=True)
    fits: list[dict[str, ChoiceFit]] = [{} for _ in people]
    for name, model in MODELS.items():
        rows = [row for row, names in enumerate(wanted) if name in names]
        fitting = _by_size if name.startswith("noisy") else fit_each
        for row, fit in zip(rows, fitting(model, [people[row] for row in rows]), strict=True):
            fits[row][name] = fit
    return fits


def _by_size(model: ChoiceModel, people: Sequence[Choices]) -> list[ChoiceFit]:
    """The noisy binomial costs the square of a batch's largest count, so small displays are fitted apart."""
    runs = groupby(people, lambda one: int(np.max(one.n_a + one.n_b)).bit_length() // 2)
    return [fit for _, own in runs for fit in fit_both_principles(model, list(own))]


def reported(fit: ChoiceFit, total: int) -> dict[str, Interval]:
    """Parameters in the paper's terms: SDs for variances, and the JND in elements."""
    values = {}
    for name, value in fit.parameters.items():
        ends = np.array([value.estimate, value.low, value.high])
        values[name.replace("variance", "sigma")] = Interval(*np.sqrt(ends).tolist()) if "variance" in name else value
        if name == "sigma" and fit.model.startswith("cumulative_normal"):
            values["jnd"] = Interval(*(total * ends).tolist())
    return values


def bounded(fit: ChoiceFit) -> list[str]:
    return [name.replace("variance", "sigma") for name in fit.at_bound]


@dataclass(frozen=True)
class Average:
    """One parameter over participants: their own `values`, and the mean with an interval inside its range."""

    values: tuple[float, ...]
    mean: Interval

    @property
    def median(self) -> float:
        return float(np.median(self.values))

    def named(self, parameter: str) -> dict[str, Interval | float]:
        return {f"mean_{parameter}": self.mean, f"median_{parameter}": self.median}


def average(fits: Sequence[ChoiceFit], name: str, low: float = 0, high: float = np.inf) -> Average:
    own = [fit.parameters[name] for fit in fits]
    mean = mean_of_fits(own, [name in fit.at_bound for fit in fits])
    return Average(tuple(one.estimate for one in own), replace(mean, low=max(mean.low, low), high=min(mean.high, high)))


def averages(model: ChoiceModel, fits: Sequence[ChoiceFit]) -> dict[str, Average]:
    return {one.name: average(fits, one.name, one.low, one.high) for one in model.with_lapse().parameters}


@dataclass(frozen=True)
class Summary:
    """The participants at one attribute and total. `w` is that of those who did better than chance, if any did."""

    levels: Levels
    trials: int
    percent_correct: Interval
    beta: Average
    beta_a: Average
    beta_b: Average
    w: Average | None


def summarise(fitted: Sequence[Fitted]) -> Iterator[Summary]:
    groups: dict[str, list[Fitted]] = {}
    for one in fitted:
        if one.series.participant != POOLED:
            groups.setdefault(one.series.label, []).append(one)
    for own in groups.values():
        beta = average([one.fits[ONE_BETA.name] for one in own], "beta", high=1)
        sides = [average([one.fits["binomial"] for one in own], name, high=1) for name in ("beta_a", "beta_b")]
        weber = [one.fits["weber"] for one in own if "weber" in one.fits]
        correct = [percent_correct(one.series.choices) for one in own]
        mean = mean_interval(correct)
        yield Summary(
            own[0].series.levels,
            sum(int(one.series.choices.trials.sum()) for one in own),
            replace(mean, low=max(mean.low, 0), high=min(mean.high, 100)),
            beta,
            _reaching(sides[0], beta.mean),
            _reaching(sides[1], beta.mean),
            average(weber, "w") if weber else None,
        )


def _reaching(side: Average, common: Interval) -> Average:
    """A bias that participants share does not average out, and would leave both βs equal to the common one."""
    return replace(
        side, mean=replace(side.mean, low=min(side.mean.low, common.low), high=max(side.mean.high, common.high))
    )


def percent_correct(choices: Choices) -> float:
    """Equal numbers have no right answer."""
    scored = choices.n_a != choices.n_b
    right = np.where(choices.n_a > choices.n_b, choices.chose_a, choices.trials - choices.chose_a)
    return float(100 * right[scored].sum() / choices.trials[scored].sum())


@dataclass(frozen=True)
class Contrast:
    """Taken within each participant, then averaged. `attribute` is empty for the one between attributes."""

    parameter: str
    attribute: str
    people: int
    mean: Interval
    test: Test | None


def contrasts(fitted: Sequence[Fitted]) -> Iterator[Contrast]:
    """Fits at chance, or with β at a bound, are left out."""
    rows = [
        (one.series.participant, one.series.attribute, one.series.total, fit.values[0])
        for one in fitted
        for fit in [one.fits[ONE_BETA.name]]
        if one.series.participant != POOLED and not one.series.at_chance and "beta" not in fit.at_bound
    ]
    if not rows:
        return
    betas = pd.DataFrame(rows, columns=["participant", "attribute", "total", "beta"])
    found = {}
    for attribute, own in betas[betas.total > 0].groupby("attribute"):
        x = np.log(own.total) - np.log(own.total).groupby(own.participant).transform("mean")
        sums = pd.DataFrame({"xy": x * np.log(own.beta), "xx": x * x}).groupby(own.participant).sum()
        found["log_slope_on_total", attribute] = sums.xy / sums.xx.where(sums.xx > 1e-12)
    paired = betas.pivot(index=["participant", "total"], columns="attribute", values="beta")
    if {"color", "orientation"} <= set(paired):
        found["color_minus_orientation", ""] = (paired.color - paired.orientation).groupby("participant").mean()
    for (parameter, attribute), values in found.items():
        if len(known := values.dropna()):
            yield Contrast(parameter, attribute, len(known), mean_interval(known), one_sample(known))
