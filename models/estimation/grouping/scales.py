"""A rule's scale, such as the window, fitted together with a gain.

    log response = constant + exponent · log count(scale) + noise

Each duration has its own constant. The exponent has a normal prior around 1, so that reporting too few groups only
where there are many is not read as a wider window either. The gain has a wide one, since its pull is the same for
everyone and so does not average out. The scale may vary between trials.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.answers import Answers, batches, tally
from dotlab.models.estimation.grouping.layouts import LOG_STEP, SCALES, SMOOTH_STRIDE, TRIAL_SDS, Layouts
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.units import centred, joint

EXPONENT_SD = 0.25
LOG_GAIN_SD = 1.0
PART_SD = 0.35
MIN_TRIALS = 10
MAX_OPEN_SHARE = 0.25  # of the likelihood, at scales beyond which no count changes
_LEAST_NOISE = 0.01
SMOOTH_PRIOR = SMOOTH_STRIDE / len(TRIAL_SDS)  # which leaves half of the prior on a steady scale
_PLACES = np.r_[np.arange(len(SCALES)), np.tile(np.arange(0, len(SCALES), SMOOTH_STRIDE), len(TRIAL_SDS))]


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


@dataclass(frozen=True, eq=False)
class ScaleFits:
    """`weights` and `log_gains` are each person's, at each column of `log_counts` and before any prior on the scale.

    `log_count` is each trial's fitted one.
    `redundancy` is by how much the errors that people share on an array raise the variance of a sum over trials.
    """

    own: dict[int, OwnFit]
    weights: list[Floats]
    log_gains: list[Floats]
    log_count: Floats
    redundancy: float
    varying: Ints


def fit_scales(layouts: Layouts, rule: str, answers: Answers, whole: ScaleFits | None = None) -> ScaleFits:
    """Each person's posterior.

    If the answers are a part of those in `whole`, the prior is also centred on the person's scale there, with an SD of
    PART_SD. A part that tells little then stays near the others, and is not taken to differ from them.
    """
    own: dict[int, OwnFit] = {}
    all_weights, all_log_gains, log_count = list[Floats](), list[Floats](), np.zeros(len(answers))
    varying, prior = layouts.varying(rule), _scale_prior(layouts, rule)
    is_varying = np.bincount(varying, minlength=len(SCALES))
    inside = np.r_[is_varying, np.tile(spreading() @ is_varying, len(TRIAL_SDS))]
    for rows in batches(answers.person):
        part = answers.where(rows)
        people, person = np.unique(part.person, return_inverse=True)
        seen, array = np.unique(part.array, return_inverse=True)
        table = layouts.log_counts[rule][seen].astype(float)
        weights, exponents, log_gains, noise = _posterior(table, person, array, part)
        all_weights.extend(weights)
        all_log_gains.extend(log_gains)
        if whole:
            centres = np.array([[whole.own[name].place] for name in people.tolist()])
            weights = weights * np.exp(-0.5 * ((_PLACES - centres) * LOG_STEP / PART_SD) ** 2)
        bounded = weights @ inside > (1 - MAX_OPEN_SHARE) * weights.sum(axis=1)
        weights = weights * prior
        weights /= weights.sum(axis=1, keepdims=True)
        log_count[rows] = (weights @ table.T)[person, array]
        marginal = _by_scale(weights)
        trials, log_gain = np.bincount(person), np.sum(weights * log_gains, axis=1)
        margin = 1.96 * np.sqrt(np.sum(weights * (log_gains - log_gain[:, None]) ** 2, axis=1) + noise / trials)
        for one, name in enumerate(people.tolist()):
            middle, low, high = np.searchsorted(np.cumsum(marginal[one]), [0.5, 0.025, 0.975]).tolist()
            enough = trials[one] >= MIN_TRIALS and (not whole or whole.own[name].settled)
            scale = interval_between(middle, low, high) if enough and bounded[one] else Interval(np.nan)
            own[name] = OwnFit(middle, scale, Interval(np.nan), np.nan)
            if own[name].settled:
                gain = Interval(*np.exp(log_gain[one] + margin[one] * np.array([0, -1, 1])).tolist())
                own[name] = OwnFit(middle, scale, gain, float(weights[one] @ exponents[one]))
    return ScaleFits(own, all_weights, all_log_gains, log_count, _redundancy(answers, log_count), varying)


def _redundancy(answers: Answers, log_count: Floats) -> float:
    cell = joint(answers.person, answers.level)
    x, y = centred(log_count, cell), centred(answers.log_response, cell)
    slopes = np.bincount(answers.person, x * y) / (np.bincount(answers.person, x * x) + 1e-12)
    errors = y - slopes[answers.person] * x
    return max(float(np.sum(np.bincount(answers.array, errors) ** 2) / (errors @ errors + 1e-12)), 1.0)


def _posterior(table: Floats, person: Ints, array: Ints, part: Answers) -> tuple[Floats, Floats, Floats, Floats]:
    """For each person and column of the table: its weight, exponent and log gain. Then each person's noise variance."""
    cells, first, cell = np.unique(person * (part.level.max() + 1) + part.level, True, True)
    y, shape, trials = part.log_response, (person.max() + 1, len(table)), np.bincount(person)[:, None]
    in_cell, of_person = np.bincount(cell), 1.0 * (person[first] == np.arange(shape[0])[:, None])
    within = centred(y, cell)
    sums = tally(cell, array, (len(cells), len(table))) @ table
    xx = tally(person, array, shape) @ table**2 - of_person / in_cell @ sums**2
    xy, yy = tally(person, array, shape, within) @ table, np.bincount(person, within**2)[:, None]
    unexplained = np.bincount(person, part.residual**2) / np.maximum(np.bincount(person, part.freedom), 1)
    prior = np.maximum(unexplained, _LEAST_NOISE**2)[:, None] / EXPONENT_SD**2
    exponents = (xy + prior) / (xx + prior)
    squares = np.maximum(yy + prior - exponents * (xy + prior), 0) + trials * _LEAST_NOISE**2
    freedom = np.maximum(trials - of_person.sum(axis=1, keepdims=True), 1)
    weights = np.exp(-freedom / 2 * np.log(squares / squares.min(axis=1, keepdims=True)).clip(max=600 / freedom))
    weights[:, len(SCALES) :] *= SMOOTH_PRIOR
    log_gains = (np.bincount(person, y)[:, None] - of_person @ sums) / trials
    weights *= np.exp(-0.5 * (log_gains / LOG_GAIN_SD) ** 2) + 1e-30
    return weights / weights.sum(axis=1, keepdims=True), exponents, log_gains, squares.min(axis=1) / freedom[:, 0]


def interval_between(middle: int, low: int, high: int) -> Interval:
    """Each place in SCALES stands for half a step to either side."""
    half = np.exp(LOG_STEP / 2)
    return Interval(float(SCALES[middle]), float(SCALES[low] / half), float(SCALES[high] * half))


def _by_scale(weights: Floats) -> Floats:
    """Each person's weights, summed over the SDs between trials."""
    smooth = weights[:, len(SCALES) :].reshape(len(weights), len(TRIAL_SDS), -1).sum(axis=1)
    return weights[:, : len(SCALES)] + smooth @ spreading()


def _scale_prior(layouts: Layouts, rule: str) -> Floats:
    """Flat in the mean log count. One that is flat in the log scale favours the small scales, which differ least."""
    slope = -np.gradient(layouts.smooth(rule)[:, 1].mean(axis=0, dtype=float))
    return np.interp(_PLACES / SMOOTH_STRIDE, np.arange(len(slope)), np.maximum(slope, 1e-6))


@cache
def spreading() -> Floats:
    """Shares the weight of each coarse scale among the fine ones around it."""
    places = np.arange(len(SCALES))
    shares = np.maximum(SMOOTH_STRIDE - np.abs(places[::SMOOTH_STRIDE, None] - places), 0)
    return shares / shares.sum(axis=1, keepdims=True)
