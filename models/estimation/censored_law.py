"""The default power law: PsiMLE's, with censored ends and lapses, fitted to all observers at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.answer_noise import Answers, Terms
from dotlab.models.estimation.power_law import log_answers
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.units import joint

MIN_TRIALS = 4
# The lapse rate's Beta prior. A first shape over 1 keeps its logit finite, and a firmer prior would inflate the cv.
LAPSE_PRIOR = (1.1, 5)
# Log-normal noise replaces PsiMLE's normal noise only if it raises the log likelihood by this much.
LOGNORMAL_MARGIN = 3
PARAMETERS = ("alpha", "beta", "cv", "underestimation")
TRIALS_TO_KNOW_NOISE = 30
_LEAST_LOG_SPREAD = np.log(1e-3)


@dataclass(frozen=True)
class Laws:
    """`point` has a row for each unit: log centre at its `middle` log number, exponent, log spread and logit lapse.

    `unit` and `log_n`, which is taken from that middle, have a value for each trial.
    """

    answers: Answers
    unit: Ints
    log_n: Floats
    middle: Floats
    point: Floats

    @cached_property
    def trials(self) -> Ints:
        return np.bincount(self.unit)

    @cached_property
    def log_centre(self) -> Floats:
        return self.point[self.unit, 0] + self.point[self.unit, 1] * self.log_n

    @cached_property
    def lapse(self) -> Floats:
        return expit(self.point[:, 3])

    @cached_property
    def terms(self) -> Terms:
        return self.answers.terms(self.log_centre, self.point[self.unit, 2], self.lapse[self.unit])

    @cached_property
    def values(self) -> dict[str, Floats]:
        """NaN where a unit has too few trials, or one number. Underestimation is the share missed at the middle."""
        spread = np.exp(self.point[:, 2]) * np.sqrt(self.trials / np.maximum(self.trials - 2, 1))
        log_mean, cv = self.point[:, 0], spread
        if self.answers.lognormal:
            log_mean, cv = log_mean + spread**2 / 2, np.sqrt(np.expm1(spread**2))
        # Answers that nearly all stop at an end of the line set no law.
        enough = np.where(np.bincount(self.unit, self.answers.side == 0) >= MIN_TRIALS, 1, np.nan)
        beta = np.where(np.bincount(self.unit, self.log_n**2) > 1e-9, self.point[:, 1], np.nan)
        values = {"alpha": np.exp(log_mean - beta * self.middle), "beta": beta, "cv": cv, "lapse": self.lapse}
        values["underestimation"] = -np.expm1(log_mean - self.middle)
        return {name: enough * value for name, value in values.items()}

    def influence(self, parameter: str) -> Floats:
        """How far each trial moves its unit's value: the jackknife's answer, without fitting again."""
        weights, terms = self._weights(parameter)[self.unit].T, self.terms
        return (weights[0] + weights[1] * self.log_n) * terms.m + weights[2] * terms.s + weights[3] * terms.l

    def intervals(self, parameter: str) -> list[Interval]:
        """Each unit's own, from the larger of the likelihood's variance and that of its trials' influences."""
        freedom = np.maximum(self.trials - 2, 1)
        curved = np.sum(self._weights(parameter) * self._gradient(parameter), axis=1)
        errors = np.sqrt(
            np.maximum(curved, np.bincount(self.unit, self.influence(parameter) ** 2)) * self.trials / freedom
        )
        return [in_range(parameter, *one) for one in zip(self.values[parameter], errors, freedom, strict=True)]

    def pull(self, shift: Floats) -> tuple[Floats, Floats]:
        """How far each answer lies above its law times exp(shift), in logs, and how fast that falls with the shift.

        It is the likelihood's score, so lapses pull little and a click at the line's end pulls from beyond it.
        Someone whose trials are too few to show their noise gets the plain difference of logs.
        """
        log_centre, log_spread = self.log_centre + shift, self.point[self.unit, 2]
        terms = self.answers.terms(log_centre, log_spread, self.lapse[self.unit])
        information = np.exp(-2 * log_spread) + (0 if self.answers.lognormal else 2)
        known = self.trials[self.unit] >= TRIALS_TO_KNOW_NOISE
        plain = log_answers(self.answers.response) - log_centre
        return np.where(known, terms.m / information, plain), np.where(known, -terms.mm / information, 1)

    def _gradient(self, parameter: str) -> Floats:
        variance, zero = np.exp(2 * self.point[:, 2]) * self.answers.lognormal, np.zeros(len(self.point))
        value = self.values[parameter]
        if parameter == "alpha":
            return np.column_stack([value, -value * self.middle, value * variance, zero])
        if parameter == "underestimation":
            return np.column_stack([value - 1, zero, (value - 1) * variance, zero])
        if parameter == "cv":
            return np.column_stack([zero, zero, value * (1 + variance / 2), zero])
        return np.column_stack([zero, zero + 1, zero, zero])

    def _weights(self, parameter: str) -> Floats:
        return np.einsum("uij,uj->ui", self._newton[2], self._gradient(parameter))

    @cached_property
    def _newton(self) -> tuple[Floats, Floats, Floats]:
        """Each unit's log posterior, its gradient, and the inverse of its curvature, which is made positive."""
        t, x, lapse = self.terms, self.log_n, self.lapse
        a, b = np.subtract(LAPSE_PRIOR, 1)
        parts = [t.log_likelihood, t.m, t.m * x, t.s, t.l, t.mm, t.mm * x, t.ms, t.ml, t.mm * x * x]
        sums = np.array([np.bincount(self.unit, one) for one in (*parts, t.ms * x, t.ml * x, t.ss, t.sl, t.ll)], float)
        sums[0] += a * np.log(lapse) + b * np.log1p(-lapse)
        sums[4] += a - (a + b) * lapse
        sums[14] -= (a + b) * lapse * (1 - lapse)
        hessian = sums[[5, 6, 7, 8, 6, 9, 10, 11, 7, 10, 12, 13, 8, 11, 13, 14]].T.reshape(-1, 4, 4)
        sizes, axes = np.linalg.eigh(hessian)
        return sums[0], sums[1:5].T, (axes / np.maximum(np.abs(sizes), 1e-6)[:, None]) @ axes.transpose(0, 2, 1)


def in_range(parameter: str, value: float, error: float, freedom: float) -> Interval:
    """A t interval, taken in logs for what is positive. Underestimation is 1 less a positive ratio."""
    if parameter == "beta":
        return t_interval(value, error, freedom)
    positive = 1 - value if parameter == "underestimation" else value
    margin = t_interval(0, error / positive, freedom).high if positive > 0 else np.nan
    if not margin < np.log(1000):
        return Interval(float(value))
    low, high = positive * np.exp(-margin), positive * np.exp(margin)
    if parameter == "underestimation":
        low, high = 1 - high, 1 - low
    return Interval(float(value), float(low), float(high))


def fit_laws(answers: Answers, unit: Ints, n_dots: Floats) -> Laws:
    """A law for each unit, with the shape of noise that suits all of them best."""
    normal, lognormal = (fit_laws_of_shape(replace(answers, lognormal=one), unit, n_dots) for one in (False, True))
    gain = (lognormal.terms.log_likelihood - normal.terms.log_likelihood)[normal.trials[unit] >= MIN_TRIALS].sum()
    return lognormal if gain > LOGNORMAL_MARGIN else normal


def fit_laws_of_shape(answers: Answers, unit: Ints, n_dots: Floats) -> Laws:
    """Newton's method from a line in logs. A step that does not help is shortened; a finished unit drops out."""
    count, y = np.bincount(unit), log_answers(answers.response)
    middle, level = np.bincount(unit, np.log(n_dots)) / count, np.bincount(unit, y) / count
    x = np.log(n_dots) - middle[unit]
    slope = np.bincount(unit, x * y) / np.maximum(np.bincount(unit, x * x), 1e-9)
    spread = np.sqrt(np.bincount(unit, (y - level[unit] - slope[unit] * x) ** 2) / count)
    point = np.column_stack([level, slope, np.log(spread.clip(1e-3, 0.6)), np.full(len(count), logit(0.005))])
    best, tried, step = np.full(len(count), -np.inf), point.copy(), np.zeros_like(point)
    active = np.ones(len(count), bool)
    for _ in range(100):
        rows, units = active[unit], np.flatnonzero(active)
        own = Laws(answers.of(rows), (np.cumsum(active) - 1)[unit[rows]], x[rows], middle[units], tried[units])
        posterior, gradient, inverse = own._newton
        newton = np.einsum("uij,uj->ui", inverse, gradient)
        gain = posterior - best[units]
        improved = units[gain > 0]
        point[improved], best[improved] = tried[improved], posterior[gain > 0]
        reach = np.maximum(np.abs(newton / [0.5, 0.5, 0.7, 2]).max(axis=1, keepdims=True), 1)
        step[units] = np.where(gain[:, None] > 0, newton / reach, step[units] / 3)
        tried = point + step
        tried[:, 2] = tried[:, 2].clip(_LEAST_LOG_SPREAD, 1)
        converged = (gain > 0) & (np.sum(newton * gradient, axis=1) < 1e-4)
        point[units[converged]] = tried[units[converged]]
        active[units] = ~converged & (np.abs(tried - point)[units].max(axis=1) > 1e-6)
        if not active.any():
            break
    return Laws(answers, unit, x, middle, point)


def mean_of_laws(laws: Laws, parameter: str, array: Ints) -> Interval:
    """The mean of two or more people's own values, allowing for other people and other arrays."""
    values = laws.values[parameter]
    known = np.isfinite(values)
    if (people := int(known.sum())) < 2:
        return Interval(np.nan)
    influence = np.where(known[laws.unit], laws.influence(parameter), 0) / people
    variance = values[known].var(ddof=1) / people + _shared_by_arrays(influence, laws.unit, array)
    return in_range(parameter, values[known].mean(), np.sqrt(variance), people - 1)


def pooled_interval(law: Laws, parameter: str, participant: Ints, array: Ints) -> Interval:
    """For one law through everyone's trials, allowing for other people and other arrays."""
    if (people := participant.max() + 1) < 2:
        return law.intervals(parameter)[0]
    influence = law.influence(parameter)
    left_out = np.bincount(participant, influence) / (1 - np.bincount(participant) / len(participant))
    variance = (people - 1) * left_out.var() + _shared_by_arrays(influence, participant, array)
    return in_range(parameter, law.values[parameter][0], np.sqrt(variance), people - 1)


def _shared_by_arrays(influence: Floats, participant: Ints, array: Ints) -> float:
    """The variance that people have in common, since they saw the same arrays."""
    pair = joint(participant, array)
    return max(float(np.sum(np.bincount(array, influence) ** 2) - np.sum(np.bincount(pair, influence) ** 2)), 0)
