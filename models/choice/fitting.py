"""Fitting a choice model: by the paper's least squares, or by the likelihood of the trials."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices, batches
from dotlab.models.choice.goodness import deviance_p_value, deviances, expected_deviance, fitted_directions
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.search import best_fits, best_starts, profile_limits, refit, standardised
from dotlab.models.statistics.intervals import Interval, percentile_interval


@dataclass(frozen=True)
class ChoiceFit:
    """`loss` is the squared error or the negative log likelihood; `band` bounds the curve at each level."""

    model: str
    parameters: dict[str, Interval]
    at_bound: tuple[str, ...]
    loss: float
    p_a: tuple[float, ...]
    band: tuple[tuple[float, ...], ...] = ()
    deviance: float = np.nan
    deviance_p_value: float = np.nan

    @property
    def values(self) -> Floats:
        return np.array([parameter.estimate for parameter in self.parameters.values()])


def fit_least_squares(model: ChoiceModel, data: Choices, resamples: int, rng: np.random.Generator) -> ChoiceFit:
    """The paper's procedure: least squares on the proportions, and a bootstrap of the residuals."""
    (values,), (loss,) = best_fits(model, data, best_starts(model, data, 12), likelihood=False, tolerance=1e-13)
    p = model.p_a(values, data.n_a, data.n_b, **data.cues)
    intervals, band = [Interval(float(value)) for value in values], np.empty((0, 0))
    if resamples and loss > 1e-9:
        shares = p + rng.choice(data.share_a - p, (resamples, len(p)))
        resampled = refit(model, data, shares, values, likelihood=False, tolerance=1e-8)[0]
        intervals = [percentile_interval(*pair) for pair in zip(values, resampled.T, strict=True)]
        band = np.percentile(model.curve(resampled, data.displays)[0], [2.5, 97.5], axis=0)
    named = dict(zip(model.names, intervals, strict=True))
    bounds = tuple(map(tuple, band.tolist()))
    return ChoiceFit(model.name, named, _at_bound(model, values), float(loss), tuple(p.tolist()), bounds)


def fit_each(model: ChoiceModel, people: Sequence[Choices], profiled: Collection[str] | None = None) -> list[ChoiceFit]:
    """Each observer's own fit by trial likelihood, with a lapse rate, in as few batches as their levels allow.

    The parameters in `profiled`, by default all, get profile-likelihood intervals.
    """
    model = model.with_lapse()
    wanted = [index for index, name in enumerate(model.names) if profiled is None or name in profiled]
    return [fit for batch, places in batches(people) for fit in _fit_batch(model, batch, places, wanted)]


def _fit_batch(model: ChoiceModel, batch: Choices, places: list[Ints], wanted: list[int]) -> Iterator[ChoiceFit]:
    values, loss = best_fits(model, batch, best_starts(model, batch, 4), tolerance=1e-5)
    limits = np.full((*values.shape, 2), np.nan)
    if wanted:
        limits[:, wanted] = profile_limits(model, batch, values, loss, wanted)
    p, slopes, _ = standardised(model, batch, values)
    deviance, misfit = deviances(batch.trials, batch.chose_a, p).sum(axis=1), loss - model.penalty(values)[0]
    p_value = deviance_p_value(deviance, *expected_deviance(batch, p, fitted_directions(model, values, slopes)))
    for row, place in enumerate(places):
        ends = zip(model.names, values[row].tolist(), limits[row].tolist(), strict=True)
        yield ChoiceFit(
            model.name,
            {name: Interval(value, *limit) for name, value, limit in ends},
            # Faultless answers fit ever better towards a bound, wherever the search happened to stop.
            model.names if misfit[row] < 1e-3 else _at_bound(model, values[row]),
            float(misfit[row]),
            tuple(p[row, place].tolist()),
            deviance=float(deviance[row]),
            deviance_p_value=float(p_value[row]),
        )


def fit_likelihood(model: ChoiceModel, data: Choices, resamples: int, rng: np.random.Generator) -> ChoiceFit:
    """One observer's fit by trial likelihood, with a lapse rate. With `resamples`, it has intervals.

    A bootstrap that starts at a bound, as the lapse rate often does, stays there and covers too seldom. So each
    interval spans both the parametric bootstrap and the likelihood profile.
    """
    if not resamples:
        return fit_each(model, [data], ())[0]
    (fit,) = fit_each(model, [data])
    spans = {}
    for (name, own), drawn in zip(fit.parameters.items(), bootstrap(model, data, fit, resamples, rng).T, strict=True):
        other = percentile_interval(own.estimate, drawn)
        spans[name] = Interval(own.estimate, min(own.low, other.low), max(own.high, other.high))
    return replace(fit, parameters=spans)


def bootstrap(model: ChoiceModel, data: Choices, fit: ChoiceFit, resamples: int, rng: np.random.Generator) -> Floats:
    """The parameters that are fitted to each of many simulations of `fit`: [resample, parameter]."""
    shares = data.simulate(np.array(fit.p_a), resamples, rng)
    return refit(model.with_lapse(), data, shares, fit.values, tolerance=2e-3)[0]


def _at_bound(model: ChoiceModel, values: Floats) -> tuple[str, ...]:
    near = (values - model.low < 1e-5) | (model.high - values < 1e-3)
    return tuple(name for name, hit in zip(model.names, near, strict=True) if hit)
