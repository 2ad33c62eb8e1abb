"""Fitting a choice model: by the paper's least squares, or by the likelihood of the trials."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.statistics.intervals import Interval, percentile_interval, simulated_p_value
from dotlab.models.statistics.optimiser import minimise

LAPSE_PRIOR_B = 20  # the lapse rate has a Beta(1, 20) prior
PROFILE_DROP = 1.92  # half the 95% point of chi-square with one degree of freedom
_VALUES_AT_ONCE = 400_000


@dataclass(frozen=True)
class Choices:
    """For each level: the two counts, the trials, and how many were answered A."""

    n_a: Ints
    n_b: Ints
    trials: Ints
    chose_a: Ints

    @classmethod
    def tally(cls, n_a: ArrayLike, n_b: ArrayLike, answered_a: ArrayLike) -> "Choices":
        """From a value for each trial."""
        pairs = np.column_stack([n_a, n_b]).astype(np.int64)
        base = pairs.max() + 1
        levels, level = np.unique(pairs @ [base, 1], return_inverse=True)
        chose_a = np.bincount(level, np.asarray(answered_a, dtype=float)).astype(int)
        return cls(levels // base, levels % base, np.bincount(level), chose_a)

    @property
    def share_a(self) -> Floats:
        return self.chose_a / self.trials

    def simulate(self, p_a: Floats, runs: int, rng: np.random.Generator) -> Floats:
        """The share of A answers at each level, in each of `runs` repetitions of this design."""
        return rng.binomial(self.trials, p_a, (runs, len(p_a))) / self.trials

    def trend_z(self) -> float:
        """How many standard errors above chance the answers rise with the proportion of A."""
        x = self.n_a / (self.n_a + self.n_b)
        x = x - np.average(x, weights=self.trials)
        overall = self.chose_a.sum() / self.trials.sum()
        variance = overall * (1 - overall) * (self.trials @ x**2)
        return float(self.chose_a @ x / np.sqrt(variance)) if variance > 1e-12 else 0.0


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


def lapse_penalty(model: ChoiceModel, values: Floats) -> Floats:
    """The negative log prior. A model with a lapse rate has it last."""
    has_lapse = model.parameters[-1] == "lapse"
    return -(LAPSE_PRIOR_B - 1) * np.log1p(-values[..., -1] * has_lapse)


def refit(
    model: ChoiceModel,
    design: Choices,
    shares: Floats,
    start: Floats,
    likelihood: bool,
    fixed: int | None = None,
) -> tuple[Floats, Floats]:
    """Fit each row of `shares` from its row of `start`; with `likelihood`, the loss includes the prior."""
    rows = max(len(np.atleast_2d(shares)), len(np.atleast_2d(start)))
    shares = np.broadcast_to(shares, (rows, len(design.n_a)))
    start = np.broadcast_to(start, (rows, len(model.parameters)))
    if rows > 1 and shares.size > _VALUES_AT_ONCE:
        halves = (slice(rows // 2), slice(rows // 2, rows))
        first, second = (refit(model, design, shares[half], start[half], likelihood, fixed) for half in halves)
        return np.vstack([first[0], second[0]]), np.r_[first[1], second[1]]

    def objective(values: Floats, problems: Ints) -> tuple[Floats, Floats, Floats]:
        p, slopes = model.curve(values, design.n_a, design.n_b)
        y = shares[problems]
        if likelihood:
            p = p.clip(1e-12, 1 - 1e-12)
            weight = design.trials / (p * (1 - p))
            loss = -(y * np.log(p) + (1 - y) * np.log(1 - p)) @ design.trials + lapse_penalty(model, values)
        else:
            weight = np.full_like(p, 2.0)
            loss = np.einsum("rl,rl->r", p - y, p - y)
        weighted = slopes * weight[:, None]
        gradient = np.einsum("rpl,rl->rp", weighted, p - y)
        if likelihood and model.parameters[-1] == "lapse":
            gradient[:, -1] += (LAPSE_PRIOR_B - 1) / (1 - values[:, -1])
        return loss, gradient, weighted @ slopes.transpose(0, 2, 1)

    low, high = np.tile(model.low, (rows, 1)), np.tile(model.high, (rows, 1))
    if fixed is not None:
        low[:, fixed] = high[:, fixed] = start[:, fixed]
    # A single fit is polished further than each of many resamples needs to be.
    tolerance = (1e-4 if likelihood else 1e-8) * (1e-5 if rows < 50 and fixed is None else 1)
    return minimise(objective, np.ascontiguousarray(start), low, high, tolerance)


def best_fit(model: ChoiceModel, design: Choices, shares: Floats, likelihood: bool) -> tuple[Floats, float]:
    """The best of the fits from all the model's starting points."""
    values, loss = refit(model, design, shares, np.array(model.starts), likelihood)
    return values[loss.argmin()], float(loss.min())


def fit_least_squares(model: ChoiceModel, data: Choices, resamples: int, rng: np.random.Generator) -> ChoiceFit:
    """The paper's procedure: least squares on the proportions, and a bootstrap of the residuals."""
    values, loss = best_fit(model, data, data.share_a, likelihood=False)
    p = model.p_a(values, data.n_a, data.n_b)
    intervals, band = [Interval(float(value)) for value in values], np.empty((0, 0))
    if resamples and loss > 1e-9:
        shares = p + rng.choice(data.share_a - p, (resamples, len(p)))
        resampled = refit(model, data, shares, values, likelihood=False)[0]
        intervals = [percentile_interval(*pair) for pair in zip(values, resampled.T, strict=True)]
        band = np.percentile(model.curve(resampled, data.n_a, data.n_b)[0], [2.5, 97.5], axis=0)
    named = dict(zip(model.parameters, intervals, strict=True))
    bounds = tuple(map(tuple, band.tolist()))
    return ChoiceFit(model.name, named, _at_bound(model, values), loss, tuple(p.tolist()), bounds)


def fit_likelihood(model: ChoiceModel, data: Choices, resamples: int, rng: np.random.Generator) -> ChoiceFit:
    """The default: the most probable parameters with a lapse rate, and a parametric bootstrap.

    A bootstrap that starts at a bound, as the lapse rate often does, stays there and covers too seldom. So each
    interval is widened to hold the profile-likelihood interval too.
    """
    model = model.with_lapse()
    values, loss = best_fit(model, data, data.share_a, likelihood=True)
    p = model.p_a(values, data.n_a, data.n_b)
    misfit = float(loss - lapse_penalty(model, values))
    deviance = float(_deviance(data, data.share_a, misfit))
    # Faultless answers fit ever better towards a bound, wherever the search happened to stop.
    at_bound = model.parameters if misfit < 1e-3 else _at_bound(model, values)
    intervals, p_value = [Interval(float(value)) for value in values], np.nan
    if resamples:
        shares = data.simulate(p, resamples, rng)
        resampled, losses = refit(model, data, shares, values, likelihood=True)
        p_value = simulated_p_value(deviance, _deviance(data, shares, losses - lapse_penalty(model, resampled)))
        for i, value in enumerate(values):
            drawn, profiled = percentile_interval(value, resampled[:, i]), profile_interval(model, data, values, i)
            intervals[i] = Interval(float(value), min(drawn.low, profiled.low), max(drawn.high, profiled.high))
    named = dict(zip(model.parameters, intervals, strict=True))
    return ChoiceFit(model.name, named, at_bound, misfit, tuple(p.tolist()), (), deviance, p_value)


def profile_interval(model: ChoiceModel, data: Choices, values: Floats, index: int, points: int = 16) -> Interval:
    """The range of one parameter over which refitting the others keeps the fit within the 95% limit."""
    ends = []
    best = refit(model, data, data.share_a, values, likelihood=True, fixed=index)[1][0]
    for bound in (model.low[index], model.high[index]):
        inner, outer, start = values[index], bound, values
        # A coarse pass brackets the limit, and a finer one finds it.
        for steps in (np.geomspace(1e-5, 1, points), np.linspace(0, 1, points + 1)[1:]):
            if abs(outer - inner) < 1e-9:
                break
            tried = np.tile(start, (points, 1))
            tried[:, index] = inner + steps * (outer - inner)
            fitted, loss = refit(model, data, data.share_a, tried, likelihood=True, fixed=index)
            inside = np.flatnonzero(loss <= best + PROFILE_DROP)
            last = inside[-1] if len(inside) else -1
            outer = tried[min(last + 1, points - 1), index]
            inner, start = (tried[last, index], fitted[last]) if last >= 0 else (inner, start)
        ends.append(float(inner + outer) / 2)
    return Interval(float(values[index]), *ends)


def _deviance(design: Choices, shares: Floats, misfit: Floats | float) -> Floats:
    return 2 * (misfit + (xlogy(shares, shares) + xlogy(1 - shares, 1 - shares)) @ design.trials)


def _at_bound(model: ChoiceModel, values: Floats) -> tuple[str, ...]:
    near = (values - model.low < 1e-5) | (model.high - values < 1e-3)
    return tuple(name for name, hit in zip(model.parameters, near, strict=True) if hit)
