"""One fit to all trials: people's log scales are normal, and vary alike between trials."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.fft import irfft, rfft, rfftfreq
from scipy.special import stdtrit

from dotlab.models.arrays import Floats
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SCALES, SMOOTH_STRIDE, TRIAL_SDS
from dotlab.models.estimation.grouping.scales import SMOOTH_PRIOR, ScaleFits, interval_between, spreading
from dotlab.models.statistics.intervals import Interval, t_interval

NEGLIGIBLE_REDUNDANCY = 1.2
_PARTICIPANT_SDS = np.r_[0, np.geomspace(0.004, 1.2, 20)]
_PADDED = 3072  # room for the widest of those, so that nothing wraps around
_FLOOR = 1e-9  # of a person's likelihood, so that one cannot rule out what all the others show


@dataclass(frozen=True)
class Typical:
    """The median scale of the people, the SDs of its log, and the geometric mean of their gains."""

    scale: Interval
    gain: Interval
    participant_sd: float = np.nan
    trial_sd: float = np.nan


def typical_scale(fits: ScaleFits) -> Typical:
    """Everyone counts by what their answers tell, including those whose answers do not settle on a scale."""
    people = len(fits.own)
    if people == 1:
        own = next(iter(fits.own.values()))
        return Typical(own.scale, own.gain)
    # This threshold makes it the t interval where each person's own scale is known well.
    drop = people / 2 * np.log1p(stdtrit(people - 1, 0.975) ** 2 / (people - 1))
    total = _log_likelihood(fits, 1)
    profile = total.max(axis=(0, 1))
    best = np.flatnonzero(profile >= profile.max() - 1e-6)
    middle, inside = best[len(best) // 2], profile >= profile.max() - drop
    power = 1.0
    if fits.redundancy > NEGLIGIBLE_REDUNDANCY:  # other arrays would give another estimate
        power = 1 / fits.redundancy
        discounted = _log_likelihood(fits, power).max(axis=(0, 1))
        inside |= discounted >= discounted.max() - drop
    if middle not in fits.varying or inside[0] or inside[-1]:
        return Typical(Interval(np.nan), Interval(np.nan))
    trial, participant = np.unravel_index(total[..., middle].argmax(), total.shape[:2])
    return Typical(
        interval_between(middle, *np.flatnonzero(inside)[[0, -1]]),
        _gain(fits, int(participant), power),
        float(_PARTICIPANT_SDS[participant]),
        (0.0, *TRIAL_SDS)[trial],
    )


def _gain(fits: ScaleFits, participant: int, power: float) -> Interval:
    """Each person's gain is taken at the scales that the others make likely, since their own errors need not cancel.

    The variance is that between people, plus what the doubt about the median scale adds.
    """
    people, log_weight = len(fits.weights), np.zeros(len(fits.weights[0]))
    sums, squares = np.zeros_like(log_weight), np.zeros_like(log_weight)
    for weights, log_gains in zip(fits.weights, fits.log_gains, strict=True):
        own, alone = _likelihood(weights, power), weights @ log_gains
        mass, moment = (
            np.concatenate([part.ravel() for part in _blurred(values, slice(participant, participant + 1))])
            for values in (own, own * (log_gains - alone))
        )
        log_gain = alone + np.divide(moment, mass, out=np.zeros_like(mass), where=mass > _FLOOR)
        log_weight += np.log(np.maximum(mass, _FLOOR))
        sums += log_gain
        squares += log_gain**2
    weight, means = np.exp(log_weight - log_weight.max()), sums / people
    weight[len(SCALES) :] *= SMOOTH_PRIOR
    weight /= weight.sum()
    mean = weight @ means
    between = max(weight @ (squares / people - means**2) / (people - 1), 1e-12)
    variance = between + weight @ (means - mean) ** 2
    logs = t_interval(mean, np.sqrt(variance), (people - 1) * (variance / between) ** 2)
    return Interval(*np.exp([logs.estimate, logs.low, logs.high]).tolist())


def _likelihood(weights: Floats, power: float) -> Floats:
    own = np.r_[weights[: len(SCALES)], weights[len(SCALES) :] / SMOOTH_PRIOR]
    return np.power(own / own.max(), power)


def _log_likelihood(fits: ScaleFits, power: float) -> Floats:
    """By SD between trials, SD between people, and median scale."""
    steady, smooth = 0.0, 0.0
    for weights in fits.weights:
        own_steady, own_smooth = _blurred(_likelihood(weights, power), slice(None))
        steady += np.log(np.maximum(own_steady, _FLOOR))
        smooth += np.log(np.maximum(own_smooth, _FLOOR))
    return np.vstack([steady, smooth @ (spreading() / spreading().sum(axis=0))])


def _blurred(values: Floats, sds: slice) -> tuple[Floats, Floats]:
    """The means over people's scales at some of _PARTICIPANT_SDS, for a steady scale and for each of TRIAL_SDS."""

    def blur(rows: Floats, stride: int) -> Floats:
        length, room = rows.shape[1], _PADDED // stride - rows.shape[1]
        # The edges go on as they end.
        padded = np.hstack([rows, np.repeat(rows[:, [-1, 0]], [room // 2, room - room // 2], axis=1)])
        return irfft(rfft(padded)[:, None] * _blurs(stride)[sds])[..., :length]

    steady, smooth = values[None, : len(SCALES)], values[len(SCALES) :].reshape(len(TRIAL_SDS), -1)
    return blur(steady, 1), blur(smooth, SMOOTH_STRIDE)


@cache
def _blurs(stride: int) -> Floats:
    return np.exp(-2 * (np.pi * rfftfreq(_PADDED // stride, stride * LOG_STEP) * _PARTICIPANT_SDS[:, None]) ** 2)
