"""Choosing, from many random arrays of each number, a set whose features meet a recipe's control."""

import numpy as np

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, Ints
from dotlab.stimuli.recipes.dots import Control

MAX_R_WITH_NUMBER = 0.1
MAX_R_APART = 0.2
# The search aims well inside each limit, and gives up ground only where the candidates force it to.
_AIM = 0.25
_SWEEPS, _SWEEPS_TO_MAXIMISE = 30, 4
_REMEDY = "Let dot_deg, spread or clump_deg vary more, or raise arrays or control.candidates."

Pool = dict[str, Floats]


class Unmet(InputError):
    """A promise that the candidates of these numbers could not keep."""

    def __init__(self, numbers: list[int], message: str) -> None:
        super().__init__(message)
        self.numbers = numbers


def choose(control: Control, pools: dict[int, Pool], needed: dict[int, int]) -> dict[int, Ints]:
    """For each number, which candidates of its pool to use. Every promise is checked before it returns."""
    allowed = {number: within_holds(control, pool, number, needed[number]) for number, pool in pools.items()}
    chosen = {number: allowed[number][: needed[number]].copy() for number in pools}
    unexplained = control.unexplained
    logs = {name: _logs(pools, [*promise.by, name]) for name, promise in unexplained.items()}
    for _ in range(_SWEEPS if not unexplained else _SWEEPS_TO_MAXIMISE):
        swaps = 0
        for number, own in chosen.items():
            residuals = [(_Residual(logs[name], chosen, number).sd, aim.sd) for name, aim in unexplained.items()]
            for slot in range(len(own)):
                options = np.r_[own[slot], np.setdiff1d(allowed[number], own)]
                trials = np.tile(own, (len(options), 1))
                trials[:, slot] = options
                faults = list(_faults(control, pools, chosen, number, trials, _AIM).values())
                # The more is unexplained the better, so the search does not stop at the promise.
                faults += [1 - sd_of(trials) / sd for sd_of, sd in residuals]
                best = int(np.round(sum(faults, np.zeros(len(options))), 9).argmin())
                own[slot], swaps = options[best], swaps + (best > 0)
        if not swaps:
            break
    for number, own in chosen.items():
        for promise, fault in _faults(control, pools, chosen, number, own[None], 1.0).items():
            if fault[0] > 0:
                raise Unmet([number], f"No choice of arrays makes {promise}. {_REMEDY}")
    for name, wanted in unexplained.items():
        if (sd := _Residual(logs[name], chosen, number).sd(chosen[number][None])[0]) < wanted.sd:
            promise = f"an SD of {wanted.sd:g} in log {name} unexplained"
            raise Unmet(list(chosen), f"No choice of arrays leaves {promise}; {sd:.3f} is the most. {_REMEDY}")
    return chosen


def within_holds(control: Control, pool: Pool, number: int, needed: int) -> Ints:
    fits = np.isfinite(list(pool.values())).all(axis=0)
    for feature in control.logged_features:
        fits &= pool[feature] > 0
    for feature, (low, high) in control.hold.items():
        fits &= (pool[feature] >= low) & (pool[feature] <= high)
        if fits.sum() < needed:
            known = pool[feature][np.isfinite(pool[feature])]
            reach = f"{known.min():.3g} to {known.max():.3g}" if len(known) else "no value"
            raise Unmet(
                [number],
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


def _logs(pools: dict[int, Pool], names: list[str]) -> dict[int, Floats]:
    """A row for each candidate. Rounding hides the last digits, in which systems' logarithms differ."""
    tables = {number: np.column_stack([pool[name] for name in names]) for number, pool in pools.items()}
    return {number: np.log(np.where(table > 0, table, 1)).round(5) for number, table in tables.items()}


class _Residual:
    """The regression, within numbers, of the last column of `logs` on the others, as one number's choice varies.

    It is worked out without LAPACK, whose last digits differ between systems.
    """

    def __init__(self, logs: dict[int, Floats], chosen: dict[int, Ints], number: int) -> None:
        self._own = logs[number]
        self._rest = sum(_products(logs[other][own][None]) for other, own in chosen.items() if other != number)
        self._count = sum(map(len, chosen.values()))

    def sd(self, trials: Ints) -> Floats:
        products = self._rest + _products(self._own[trials])
        while products.shape[1] > 1:
            # A feature that is constant, or that those before it determine, explains nothing more.
            pivot = np.where(products[:, :1, :1] > 1e-7, products[:, :1, :1], np.inf)
            products = products[:, 1:, 1:] - products[:, 1:, :1] * products[:, :1, 1:] / pivot
        return np.sqrt(np.maximum(products[:, 0, 0], 0) / self._count)


def _products(values: Floats) -> Floats:
    """Sums of products about the mean, for values[choice, array, feature]."""
    centred = values - values.mean(axis=1, keepdims=True)
    return (centred[..., None] * centred[..., None, :]).sum(axis=1)


def _abs_r(a: Floats, b: Floats) -> Floats:
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    return np.abs((a * b).sum(axis=1)) / np.sqrt(np.maximum((a * a).sum(axis=1) * (b * b).sum(axis=1), 1e-12))
