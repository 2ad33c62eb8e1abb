"""Answers that are not estimates: slips of the hand, and clicks that the end of the line stopped."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from dotlab.models.arrays import Floats

SLIP_SDS = 3.75
_SUBITIZED = 4  # up to this many dots are seen exactly, which says nothing of a person's spread
_WIDEST_HONEST_CV = 0.6


@dataclass(frozen=True)
class Line:
    """The ends of the response scale, which are infinite where it has none."""

    lowest: float = -np.inf
    highest: float = np.inf


def slips(n_dots: Floats, response: Floats, factor: float) -> NDArray[np.bool_]:
    """One observer's answers that are `factor` times off the number and their own trend, and beyond their spread.

    Log-normal noise reaches furthest upwards and normal noise furthest downwards, so each side is judged by that one.
    """
    if not np.any(response > 0):
        return np.zeros(len(response), bool)
    ratio = response / _trend(n_dots, response)
    log_ratio = np.log(np.maximum(ratio, 1e-9))
    estimated = n_dots > min(_SUBITIZED, n_dots.max() - 1)
    above = (response > factor * n_dots) & (ratio > factor) & (log_ratio > SLIP_SDS * _spread(log_ratio[estimated]))
    below = (response < n_dots / factor) & (ratio < 1 / factor) & (1 - ratio > SLIP_SDS * _spread(ratio[estimated] - 1))
    return (above | below) & (np.abs(response - n_dots) > 2)


def _trend(n_dots: Floats, response: Floats) -> Floats:
    """Tukey's resistant line in logs, through the medians of the outer thirds. A few answers are left no say in it."""
    x, y = np.log(n_dots[response > 0]), np.log(response[response > 0])
    if len(x) < 3:
        return n_dots
    lower, upper = np.interp(np.array([1, 2]) / 3 * (len(x) - 1), np.arange(len(x)), np.sort(x))
    low, high = x <= lower, x >= upper
    run = _median(x[high]) - _median(x[low])
    slope = (_median(y[high]) - _median(y[low])) / run if run > 0 and len(x) >= 12 else 1.0
    return np.exp(_median(y - slope * x)) * n_dots**slope


def _median(values: Floats) -> float:
    """On one person's trials this takes a tenth of the time of numpy's."""
    ranked = np.sort(values)
    return (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2


def _spread(deviations: Floats) -> float:
    """An SD that a fifth of slips cannot move. Few trials may agree by chance, so it leans towards a wide one."""
    if len(deviations) < 3:
        return _WIDEST_HONEST_CV
    sd = np.sort(np.abs(deviations))[int(0.8 * (len(deviations) - 1))] / 1.2816
    return float(np.sqrt((len(deviations) * sd**2 + 3 * _WIDEST_HONEST_CV**2) / (len(deviations) + 3)))


def line_of(n_dots: Floats, response: Floats) -> Line:
    """The ends that the answers show. An open scale thins out towards its extremes, and a line's end gathers a pile."""
    lowest = response.min() if _piles_up(n_dots, response, response.min()) else -np.inf
    return Line(float(lowest), float(response.max() if _piles_up(n_dots, response, response.max()) else np.inf))


def _piles_up(n_dots: Floats, response: Floats, extreme: float) -> bool:
    values, counts = np.unique(response, return_counts=True)
    if len(values) < 5:
        return False
    piled = n_dots[response == extreme]
    if np.all(values % 1 == 0):
        # Whole answers also repeat because they are right, or are someone's name for one number.
        piled = piled[piled != extreme]
        if len(np.unique(piled)) < 2:
            return False
    beside = counts[1] if extreme == values[0] else counts[-2]
    # Coarse answers blur a pile, but an open scale's top would still hold fewer than the step below it.
    if extreme == values[-1] and len(piled) >= max(beside, 30):
        return True
    return bool(bdtrc(len(piled) - 1, len(piled) + beside, 0.5) < 0.02)
