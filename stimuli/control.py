"""Choosing, from many random arrays of each number, a set whose features meet a recipe's control."""

import numpy as np

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, Ints
from dotlab.stimuli.recipes import Control

MAX_R_WITH_NUMBER = 0.1
MAX_R_APART = 0.2
# The search aims well inside each limit, and gives up ground only where the candidates force it to.
_AIM = 0.25

Pool = dict[str, Floats]


class Unmet(InputError):
    """A promise that the candidates of one number could not keep."""

    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        self.number = number


def choose(control: Control, pools: dict[int, Pool], needed: dict[int, int]) -> dict[int, Ints]:
    """For each number, which candidates of its pool to use. Every promise is checked before it returns."""
    allowed = {number: within_holds(control, pool, number, needed[number]) for number, pool in pools.items()}
    chosen = {number: allowed[number][: needed[number]].copy() for number in pools}
    for _ in range(30):
        swaps = 0
        for number, own in chosen.items():
            for slot in range(len(own)):
                options = np.r_[own[slot], np.setdiff1d(allowed[number], own)]
                trials = np.tile(own, (len(options), 1))
                trials[:, slot] = options
                faults = _faults(control, pools, chosen, number, trials, _AIM).values()
                best = int(np.round(sum(faults, np.zeros(len(options))), 9).argmin())
                own[slot], swaps = options[best], swaps + (best > 0)
        if not swaps:
            break
    for number, own in chosen.items():
        for promise, fault in _faults(control, pools, chosen, number, own[None], 1.0).items():
            if fault[0] > 0:
                raise Unmet(
                    number,
                    f"No choice of arrays makes {promise}. Let dot_deg, spread or clump_deg vary more, "
                    "or raise arrays or control.candidates.",
                )
    return chosen


def within_holds(control: Control, pool: Pool, number: int, needed: int) -> Ints:
    fits = np.isfinite(list(pool.values())).all(axis=0)
    for feature, (low, high) in control.hold.items():
        fits &= (pool[feature] >= low) & (pool[feature] <= high)
        if fits.sum() < needed:
            known = pool[feature][np.isfinite(pool[feature])]
            reach = f"{known.min():.3g} to {known.max():.3g}" if len(known) else "no value"
            raise Unmet(
                number,
                f"Only {fits.sum()} of {len(fits)} arrays of {number} dots have {feature} from {low:g} to {high:g}, "
                f"which is too few. They reach {reach}; widen the range or let the recipe vary more.",
            )
    if fits.sum() < needed:
        raise InputError(f"Arrays of {number} dots have no value for some of {', '.join(pool)}.")
    return np.flatnonzero(fits)


def _faults(
    control: Control, pools: dict[int, Pool], chosen: dict[int, Ints], number: int, trials: Ints, strictness: float
) -> dict[str, Floats]:
    """How far each row of `trials`, a choice for one number, falls short of each promise."""
    pool, faults = pools[number], {}
    others = [other for other in chosen if other != number]
    numbers = np.repeat([*others, number], [len(chosen[other]) for other in [*others, number]])
    for feature in control.uncorrelated:
        rest = np.concatenate([[], *(pools[other][feature][chosen[other]] for other in others)])
        values = np.hstack([np.tile(rest, (len(trials), 1)), pool[feature][trials]])
        excess = _abs_r(values, numbers[None]) - strictness * MAX_R_WITH_NUMBER
        faults[f"{feature} uncorrelated with number"] = 10 * np.maximum(excess, 0)
    for feature, factor in control.span.items():
        values = pool[feature][trials]
        short = np.maximum(factor - 1e-7 - values.max(axis=1) / np.maximum(values.min(axis=1), 1e-12), 0)
        faults[f"{feature} span a factor of {factor:g} at {number} dots"] = 10 * short + 10 * (short > 0)
    for first, second in control.apart:
        excess = _abs_r(pool[first][trials], pool[second][trials]) - strictness * MAX_R_APART
        faults[f"{first} independent of {second} at {number} dots"] = np.maximum(excess, 0)
    return faults


def _abs_r(a: Floats, b: Floats) -> Floats:
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    return np.abs((a * b).sum(axis=1)) / np.sqrt(np.maximum((a * a).sum(axis=1) * (b * b).sum(axis=1), 1e-12))
