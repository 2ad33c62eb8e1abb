"""A rule's scale, such as the window, fitted together with a gain.

    log response = constant + exponent · log count(scale) + noise

Each duration has its own constant. The exponent has a normal prior around 1, so that reporting too few groups only
where there are many is not read as a wider window either. The gain has a wide one, without which noisy answers would
drift to the many small scales at which the count is just the number of dots. The scale may vary between trials.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.fft import irfft, rfft, rfftfreq
from scipy.special import stdtrit

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.answers import MAX_DURATIONS, Answers, batches, tally
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SCALES, SMOOTH_STRIDE, TRIAL_SDS, Layouts
from dotlab.models.statistics.intervals import Interval

EXPONENT_SD = 0.25
LOG_GAIN_SD = 0.5
PART_SD = 0.35
MIN_TRIALS = 10
MAX_INTERVAL_RATIO = 4
_LEAST_NOISE = 0.01
_NEGLIGIBLE_REDUNDANCY = 1.2
_SMOOTH_PRIOR = SMOOTH_STRIDE / len(TRIAL_SDS)  # which leaves half of the prior on a steady scale
_PARTICIPANT_SDS = np.r_[0, np.geomspace(0.004, 1.2, 20)]
_PLACES = np.r_[np.arange(len(SCALES)), np.tile(np.arange(0, len(SCALES), SMOOTH_STRIDE), len(TRIAL_SDS))]
_PADDED = 3072  # room for the widest of those, so that nothing wraps around


@dataclass(frozen=True)
class OwnFit:
    """`place` is the scale's in SCALES. The other values are NaN if the answers do not settle on a scale.

    `gain` is the geometric mean of reported over counted groups.
    """

    place: int
    scale: Interval
    gain: Interval
    exponent: float

    @property
    def settled(self) -> bool:
        return bool(np.isfinite(self.scale.estimate))


@dataclass(frozen=True)
class Typical:
    """The median scale of the people, and the SDs of its log."""

    scale: Interval
    participant_sd: float
    trial_sd: float


@dataclass(frozen=True, eq=False)
class ScaleFits:
    """`weights` is each person's posterior over the columns of `log_counts`. `log_count` is each trial's fitted one.

    `redundancy` is by how much the errors that people share on an array raise the variance of a sum over trials.
    """

    own: dict[int, OwnFit]
    weights: list[Floats]
    log_count: Floats
    redundancy: float
    varying: Ints


def fit_scales(layouts: Layouts, rule: str, answers: Answers, whole: ScaleFits | None = None) -> ScaleFits:
    """Each person's posterior, from a prior that is flat in the log scale.

    If the answers are a part of those in `whole`, the prior is centred on the person's scale there, with an SD of
    PART_SD. A part that tells little then stays near the others, and is not taken to differ from them.
    """
    own: dict[int, OwnFit] = {}
    posteriors, log_count = list[Floats](), np.zeros(len(answers))
    varying = layouts.varying(rule)
    for rows in batches(answers.person):
        part = answers.where(rows)
        people, person = np.unique(part.person, return_inverse=True)
        seen, array = np.unique(part.array, return_inverse=True)
        table = layouts.log_counts[rule][seen].astype(float)
        weights, exponents, log_gains, noise = _posterior(table, person, array, part)
        posteriors.extend(weights)
        if whole:
            centres = np.array([[whole.own[name].place] for name in people.tolist()])
            weights = weights * np.exp(-0.5 * ((_PLACES - centres) * LOG_STEP / PART_SD) ** 2)
            weights /= weights.sum(axis=1, keepdims=True)
        log_count[rows] = (weights @ table.T)[person, array]
        smooth = weights[:, len(SCALES) :].reshape(len(people), len(TRIAL_SDS), -1).sum(axis=1)
        marginal = weights[:, : len(SCALES)] + smooth @ _spreading()
        trials, log_gain = np.bincount(person), np.sum(weights * log_gains, axis=1)
        margin = 1.96 * np.sqrt(np.sum(weights * (log_gains - log_gain[:, None]) ** 2, axis=1) + noise / trials)
        for one, name in enumerate(people.tolist()):
            middle, low, high = np.searchsorted(np.cumsum(marginal[one]), [0.5, 0.025, 0.975]).tolist()
            enough = trials[one] >= MIN_TRIALS and (not whole or whole.own[name].settled)
            scale = _interval(middle, low, high, varying) if enough else Interval(np.nan)
            own[name] = OwnFit(middle, scale, Interval(np.nan), np.nan)
            if own[name].settled:
                gain = Interval(*np.exp(log_gain[one] + margin[one] * np.array([0, -1, 1])).tolist())
                own[name] = OwnFit(middle, scale, gain, float(weights[one] @ exponents[one]))
    return ScaleFits(own, posteriors, log_count, _redundancy(answers, log_count), varying)


def _redundancy(answers: Answers, log_count: Floats) -> float:
    cell = np.unique(answers.person * MAX_DURATIONS + answers.level, return_inverse=True)[1]
    x, y = (
        values - (np.bincount(cell, values) / np.bincount(cell))[cell] for values in (log_count, answers.log_response)
    )
    slopes = np.bincount(answers.person, x * y) / (np.bincount(answers.person, x * x) + 1e-12)
    errors = y - slopes[answers.person] * x
    return float(max(np.sum(np.bincount(answers.array, errors) ** 2) / (errors @ errors + 1e-12), 1))


def _posterior(table: Floats, person: Ints, array: Ints, part: Answers) -> tuple[Floats, Floats, Floats, Floats]:
    """For each person and column of the table: its weight, exponent and log gain. Then each person's noise variance."""
    cells, first, cell = np.unique(person * (part.level.max() + 1) + part.level, True, True)
    y, shape, trials = part.log_response, (person.max() + 1, len(table)), np.bincount(person)[:, None]
    in_cell, of_person = np.bincount(cell), 1.0 * (person[first] == np.arange(shape[0])[:, None])
    centred = y - (np.bincount(cell, y) / in_cell)[cell]
    sums = tally(cell, array, (len(cells), len(table))) @ table
    xx = tally(person, array, shape) @ table**2 - of_person / in_cell @ sums**2
    xy, yy = tally(person, array, shape, centred) @ table, np.bincount(person, centred**2)[:, None]
    unexplained = np.bincount(person, part.residual**2) / np.maximum(np.bincount(person, part.freedom), 1)
    prior = np.maximum(unexplained, _LEAST_NOISE**2)[:, None] / EXPONENT_SD**2
    exponents = (xy + prior) / (xx + prior)
    squares = np.maximum(yy + prior - exponents * (xy + prior), 0) + trials * _LEAST_NOISE**2
    freedom = np.maximum(trials - of_person.sum(axis=1, keepdims=True), 1)
    weights = np.exp(-freedom / 2 * np.log(squares / squares.min(axis=1, keepdims=True)).clip(max=600 / freedom))
    weights[:, len(SCALES) :] *= _SMOOTH_PRIOR
    log_gains = (np.bincount(person, y)[:, None] - of_person @ sums) / trials
    weights *= np.exp(-0.5 * (log_gains / LOG_GAIN_SD) ** 2) + 1e-30
    return weights / weights.sum(axis=1, keepdims=True), exponents, log_gains, squares.min(axis=1) / freedom[:, 0]


def typical_scale(fits: ScaleFits) -> Typical:
    """One fit to all trials: people's log scales are normal, and vary alike between trials.

    Everyone counts by what their answers tell, including those whose answers do not settle on a scale.
    """
    people = len(fits.own)
    if people == 1:
        return Typical(next(iter(fits.own.values())).scale, np.nan, np.nan)
    # This threshold makes it the t interval where each person's own scale is known well.
    drop = people / 2 * np.log1p(stdtrit(people - 1, 0.975) ** 2 / (people - 1))
    total = _log_likelihood(fits, 1)
    profile = total.max(axis=(0, 1))
    best = np.flatnonzero(profile >= profile.max() - 1e-6)
    middle, inside = best[len(best) // 2], profile >= profile.max() - drop
    if fits.redundancy > _NEGLIGIBLE_REDUNDANCY:  # other arrays would give another estimate
        discounted = _log_likelihood(fits, 1 / fits.redundancy).max(axis=(0, 1))
        inside |= discounted >= discounted.max() - drop
    low, high = np.flatnonzero(inside)[[0, -1]]
    scale = _interval(middle, low, high, fits.varying)
    if np.isnan(scale.estimate):
        return Typical(scale, np.nan, np.nan)
    trial, participant = np.unravel_index(total[..., middle].argmax(), total.shape[:2])
    return Typical(scale, float(_PARTICIPANT_SDS[participant]), (0.0, *TRIAL_SDS)[trial])


def _log_likelihood(fits: ScaleFits, power: float) -> Floats:
    """By SD between trials, SD between people, and median scale."""
    steady, smooth = 0.0, 0.0
    for weights in fits.weights:
        own = np.r_[weights[: len(SCALES)], weights[len(SCALES) :] / _SMOOTH_PRIOR]
        own = (own / own.max()) ** power
        steady += _log_blurred(own[None, : len(SCALES)], 1)
        smooth += _log_blurred(own[len(SCALES) :].reshape(len(TRIAL_SDS), -1), SMOOTH_STRIDE)
    return np.vstack([steady, smooth @ (_spreading() / _spreading().sum(axis=0))])


def _log_blurred(likelihood: Floats, stride: int) -> Floats:
    """The edges go on as they end. The floor keeps one person from ruling out what all the others show."""
    length, room = likelihood.shape[1], _PADDED // stride - likelihood.shape[1]
    padded = np.hstack([likelihood, np.repeat(likelihood[:, [-1, 0]], [room // 2, room - room // 2], axis=1)])
    return np.log(np.maximum(irfft(rfft(padded)[:, None] * _blurs(stride))[..., :length], 1e-9))


@cache
def _blurs(stride: int) -> Floats:
    return np.exp(-2 * (np.pi * rfftfreq(_PADDED // stride, stride * LOG_STEP) * _PARTICIPANT_SDS[:, None]) ** 2)


def _interval(middle: int, low: int, high: int, varying: Ints) -> Interval:
    """Each place in SCALES stands for half a step to either side."""
    bounded = len(varying) and varying[0] < low and high < varying[-1]
    if not bounded or SCALES[high] > MAX_INTERVAL_RATIO * SCALES[low]:
        return Interval(np.nan)
    half = np.exp(LOG_STEP / 2)
    return Interval(float(SCALES[middle]), float(SCALES[low] / half), float(SCALES[high] * half))


@cache
def _spreading() -> Floats:
    """Shares the weight of each coarse scale among the fine ones around it."""
    places = np.arange(len(SCALES))
    shares = np.maximum(SMOOTH_STRIDE - np.abs(places[::SMOOTH_STRIDE, None] - places), 0)
    return shares / shares.sum(axis=1, keepdims=True)
