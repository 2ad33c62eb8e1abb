"""QUEST+ (Watson, 2017): a posterior on a grid of any choice model's parameters, and the display to show next.

A display is judged by what its answer tells about the parameters of interest, with the others summed out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np
from scipy.special import expit, logit

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter
from dotlab.models.choice.search import SURE, Z_95

MAX_TABLE = 20_000_000  # probabilities, of 8 bytes each
_CELLS, _CELLS_AT_ONCE = 30_000, 2000
_AT_THE_EDGE, _NEGLIGIBLE = 0.025, 1e-7  # shares of the posterior
_AS_GOOD = 0.8  # of the most information. Spreading trials this far guards against an early, wrong idea of the slope
_ROUND = 40  # trials in which the sides balance: few enough for an early stop, and too many to count along


@dataclass(frozen=True)
class Grid:
    """`p_a` is [cell of interest, level, cell of the rest], and `prior` lacks the level.

    `first` holds the values of the first parameter of interest, and `level` the level of each display.
    """

    p_a: Floats
    prior: Floats
    first: Floats
    level: Ints

    @classmethod
    def of(cls, model: ChoiceModel, displays: Displays, interest: Sequence[str], axes: Mapping[str, Floats]) -> Grid:
        names = [*interest, *(name for name in model.names if name not in interest)]
        mesh = dict(zip(names, np.meshgrid(*(axes[name] for name in names), indexing="ij"), strict=True))
        cells = np.column_stack([mesh[name].ravel() for name in model.names])
        levels, level = _told_apart(model, displays, cells)
        if len(cells) * len(levels) > MAX_TABLE:
            raise ValueError(f"{len(levels):,} different displays are too many for the parameters of {model.name}")
        parts = [model.curve(cells[at : at + _CELLS_AT_ONCE], levels)[0] for at in range(0, len(cells), _CELLS_AT_ONCE)]
        shape = prod(len(axes[name]) for name in interest), -1
        p_a = np.vstack(parts).clip(SURE, 1 - SURE).reshape(*shape, len(levels)).transpose(0, 2, 1)
        if np.isnan(p_a).any():
            raise ValueError(f"{model.name} gives no probability for some of these displays")
        prior = np.exp(-model.penalty(cells)[0]).reshape(shape)
        return cls(np.ascontiguousarray(p_a), prior / prior.sum(), axes[interest[0]], level)


def _told_apart(model: ChoiceModel, displays: Displays, cells: Floats) -> tuple[Displays, Ints]:
    """Displays that the model treats alike, as Weber's law does 3:4 and 6:8, make one level."""
    some = np.random.default_rng(0).permutation(cells)[:50]
    p_a = model.curve(some, displays)[0].round(12)
    _, first, level = np.unique(p_a, axis=1, return_index=True, return_inverse=True)
    return displays[first], level.ravel()


def usual_axes(model: ChoiceModel, interest: Sequence[str]) -> dict[str, Floats]:
    """Fine in the first parameter of interest, and in the others as far as a quick choice allows."""
    points = dict.fromkeys(interest, 9) | {interest[0]: 61 if len(interest) < 3 else 25}
    points = {"bias": 5, "lapse": 3} | points
    if rest := [name for name in model.names if name not in points]:
        each = (_CELLS / prod(points.values())) ** (1 / len(rest))
        points |= dict.fromkeys(rest, int(np.clip(each, 3, 13) - 1) // 2 * 2 + 1)  # odd, to hold the neutral value
    return {one.name: _axis(one, points[one.name], one.name == interest[0]) for one in model.parameters}


def _axis(parameter: Parameter, points: int, is_first: bool) -> Floats:
    """The first parameter's axis reaches past the usual values, as children and patients do."""
    least, most = parameter.usual
    if not is_first or not 0 < 4 * least <= most:
        return parameter.grid(points)
    if parameter.high <= 1:  # a probability needs fine steps at both ends
        ends = logit([least, min(most, 0.99)]) + np.array([-1, 1])
        return expit(np.linspace(ends[0], ends[1], points)).clip(parameter.low, parameter.high)
    return replace(parameter, usual=(max(least / 2, parameter.low), min(2 * most, parameter.high))).grid(points)


def on_either_side(model: ChoiceModel) -> ChoiceModel:
    """A model in which A is the probe, for displays whose cue `probe_side` is 1 if it is A and −1 if it is B."""

    def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
        side, n_a, n_b = displays.cues["probe_side"], displays.n_a, displays.n_b
        p, slopes = model.curve(values, Displays(np.where(side > 0, n_a, n_b), np.where(side > 0, n_b, n_a)))
        return 0.5 + side * (p - 0.5), side * slopes

    return replace(model, curve=curve)


def _entropy(p: Floats) -> Floats:
    return -p * np.log(p) - (1 - p) * np.log(1 - p)


class Posterior:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.mass = grid, grid.prior.copy()

    def update(self, display: int, chose_a: bool) -> None:
        p_a = self.grid.p_a[:, self.grid.level[display]]
        self.mass *= p_a if chose_a else 1 - p_a
        self.mass /= self.mass.sum()

    def information(self) -> Floats:
        """For each display, the mutual information of its answer and the parameters of interest, in nats."""
        margin = self.mass.sum(axis=1)
        alive = margin > _NEGLIGIBLE
        if alive.mean() < 0.25:  # few enough to be worth copying out
            joint = self.grid.p_a[alive] @ self.mass[alive, :, None]
        else:
            joint = (self.grid.p_a @ self.mass[:, :, None])[alive]
        p_a, weights = joint[:, :, 0] / margin[alive, None], margin[alive] / margin[alive].sum()
        return (_entropy(weights @ p_a) - weights @ _entropy(p_a))[self.grid.level]

    def precision(self) -> float:
        """1.96 SDs of the first parameter, over its mean. Against an end of the grid it would only look narrow."""
        values = self.grid.first
        margin = self.mass.reshape(len(values), -1).sum(axis=1)
        if max(margin[0], margin[-1]) > _AT_THE_EDGE:
            return np.inf
        mean, within_cells = margin @ values, np.gradient(values) ** 2 / 12
        return float(Z_95 * np.sqrt(margin @ ((values - mean) ** 2 + within_cells)) / max(abs(mean), 1e-12))


class Placement:
    """One run of trials among stored displays. `stock` says how often each may still be shown.

    Among displays that serve equally, it takes the least shown, and then that of the least shown `kinds`.
    """

    def __init__(
        self, grid: Grid, displays: Displays, stock: Ints, kinds: Ints, trials: int, easy_share: float,
        rng: np.random.Generator,
    ) -> None:  # fmt: skip
        self.posterior, self._stock, self._rng = Posterior(grid), stock.copy(), rng
        self._side = np.sign(displays.n_a - displays.n_b)
        self._ease = np.abs(displays.n_a - displays.n_b) / np.maximum(displays.n_a + displays.n_b, 1)
        self._kind = 3 * kinds + self._side + 1
        self._shown, self._kind_shown = np.zeros_like(stock), np.zeros(self._kind.max() + 1, int)
        self._a_has_more = _dealt(trials, 0.5, rng)
        self._easy = _dealt(trials, easy_share, rng)

    def choose(self) -> int:
        """The side with more is drawn beforehand, so no answer sways it. Equal numbers may stand in for either."""
        wanted = 1 if self._a_has_more[-1] else -1
        left = self._stock > 0
        on_side = left & (self._side == wanted)
        allowed = on_side | (left & (self._side == 0)) if on_side.any() else left
        worth = self._ease if self._easy.pop() else self.posterior.information().round(12).clip(0)
        good = np.flatnonzero(allowed & (worth >= _AS_GOOD * worth[allowed].max()))
        order = np.lexsort([self._rng.random(len(good)), self._kind_shown[self._kind[good]], self._shown[good]])
        display = int(good[order[0]])
        self._stock[display] -= 1
        self._shown[display] += 1
        self._kind_shown[self._kind[display]] += 1
        if self._side[display]:
            self._a_has_more.pop()
        return display


def _dealt(trials: int, share: float, rng: np.random.Generator) -> list[bool]:
    """A flag for each trial, set in this share of every round, in random order. The first trial's is the last."""
    flags = np.diff(np.floor(share * np.arange(trials + 1) + rng.random())) > 0
    rounds = np.array_split(flags, max(1, round(trials / _ROUND)))
    return [bool(flag) for own in rounds for flag in rng.permutation(own)]
