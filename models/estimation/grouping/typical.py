"""One fit to all trials: people's log scales are normal, and vary alike between trials."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.fft import irfft, rfft, rfftfreq
from scipy.special import stdtrit

from dotlab.models.arrays import Floats
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SCALES, SMOOTH_STRIDE, TRIAL_SDS
from dotlab.models.estimation.grouping.scales import SMOOTH_PRIOR, ScaleFits, interval_between
from dotlab.models.statistics.intervals import Interval, t_interval

NEGLIGIBLE_REDUNDANCY = 1.2
_PARTICIPANT_SDS = np.r_[0, np.geomspace(0.004, 1.2, 20)]
_NARROW_SD, _PADDED = 0.12, (1536, 3072)  # room for the narrow ones and the rest, so that nothing wraps around
_PEOPLE_AT_ONCE = 4
_FLOOR = 1e-9  # of a person's likelihood, so that one cannot rule out what all the others show


@dataclass(frozen=True)
class Typical:
    """The median scale of the people, the SDs of its log, and the geometric mean of their gains."""

    scale: Interval
    gain: Interval
    participant_sd: float = np.nan
    trial_sd: float = np.nan


def typical_scale(fits: ScaleFits, with_gain: bool = True) -> Typical:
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
        _gain(fits, int(participant), power) if with_gain else Interval(np.nan),
        float(_PARTICIPANT_SDS[participant]),
        (0.0, *TRIAL_SDS)[trial],
    )


def _gain(fits: ScaleFits, participant: int, power: float) -> Interval:
    """Each person's gain is taken at the scales that the others make likely, since their own errors need not cancel.

    The variance is that between people, plus what the doubt about the median scale adds.
    """
    people, (log_weight, sums, squares) = len(fits.weights), np.zeros((3, len(fits.weights[0])))
    for rows in _some_at_a_time(people):
        weights, log_gains = np.array(fits.weights[rows]), np.array(fits.log_gains[rows])
        own, alone = _likelihood(weights, power), np.sum(weights * log_gains, axis=1, keepdims=True)
        mass, moment = (
            np.hstack([part.reshape(len(own), -1) for part in _blurred(values, slice(participant, participant + 1))])
            for values in (own, own * (log_gains - alone))
        )
        log_gain = alone + np.divide(moment, mass, out=np.zeros_like(mass), where=mass > _FLOOR)
        log_weight += np.log(np.maximum(mass, _FLOOR)).sum(axis=0)
        sums += log_gain.sum(axis=0)
        squares += np.sum(log_gain**2, axis=0)
    weight, means = np.exp(log_weight - log_weight.max()), sums / people
    weight[len(SCALES) :] *= SMOOTH_PRIOR
    weight /= weight.sum()
    mean = weight @ means
    between = max(weight @ (squares / people - means**2) / (people - 1), 1e-12)
    variance = between + weight @ (means - mean) ** 2
    logs = t_interval(mean, np.sqrt(variance), (people - 1) * (variance / between) ** 2)
    return Interval(*np.exp([logs.estimate, logs.low, logs.high]).tolist())


def _some_at_a_time(people: int) -> list[slice]:
    return [slice(start, start + _PEOPLE_AT_ONCE) for start in range(0, people, _PEOPLE_AT_ONCE)]


def _likelihood(weights: Floats, power: float) -> Floats:
    own = np.hstack([weights[:, : len(SCALES)], weights[:, len(SCALES) :] / SMOOTH_PRIOR])
    return np.power(own / own.max(axis=1, keepdims=True), power)


def _log_likelihood(fits: ScaleFits, power: float) -> Floats:
    """By SD between trials, SD between people, and median scale."""
    steady, smooth = 0.0, 0.0
    for rows in _some_at_a_time(len(fits.weights)):
        parts = _blurred(_likelihood(np.array(fits.weights[rows]), power), slice(None))
        own_steady, own_smooth = (np.log(np.maximum(part, _FLOOR, out=part).prod(axis=0)) for part in parts)
        steady, smooth = steady + own_steady, smooth + own_smooth
    # Each fine scale lies between two coarse ones.
    below, share = np.divmod(np.arange(len(SCALES)), SMOOTH_STRIDE)
    before, after = np.take(smooth, below, axis=-1), np.take(smooth, below + 1, axis=-1, mode="clip")
    return np.vstack([steady, before + share / SMOOTH_STRIDE * (after - before)])


def _blurred(values: Floats, sds: slice) -> tuple[Floats, Floats]:
    """The means over people's scales, for a steady scale and for each of TRIAL_SDS.

    Each is by person, SD between trials, SD between people among `sds` of _PARTICIPANT_SDS, and median scale.
    """
    steady, smooth = values[:, None, : len(SCALES)], values[:, len(SCALES) :].reshape(len(values), len(TRIAL_SDS), -1)
    return _blur(steady, 1, _PARTICIPANT_SDS[sds]), _blur(smooth, SMOOTH_STRIDE, _PARTICIPANT_SDS[sds])


def _blur(rows: Floats, stride: int, sds: Floats) -> Floats:
    length, paddings = rows.shape[-1], np.where(sds < _NARROW_SD, *_PADDED) // stride
    blurred = np.empty((*rows.shape[:-1], len(sds), length))
    for size in set(paddings.tolist()):
        # The edges go on as they end.
        room = size - length
        padded = np.concatenate([rows, np.repeat(rows[..., [-1, 0]], [room // 2, room - room // 2], axis=-1)], axis=-1)
        kernels = _kernels(size, stride, tuple(sds[paddings == size]))
        blurred[..., paddings == size, :] = irfft(rfft(padded)[..., None, :] * kernels)[..., :length]
    return blurred


@cache
def _kernels(size: int, stride: int, sds: tuple[float, ...]) -> Floats:
    return np.exp(-2 * (np.pi * rfftfreq(size, stride * LOG_STEP) * np.array(sds)[:, None]) ** 2)
