"""What every model of a choice between A and B provides. One definition predicts, simulates and is fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from dotlab.models.arrays import Floats, Ints


@dataclass(frozen=True)
class Displays:
    """For each level: the two counts, and any further predictors by name."""

    n_a: Ints
    n_b: Ints
    cues: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, n_a: ArrayLike, n_b: ArrayLike, **cues: ArrayLike) -> Displays:
        a, b, *others = (np.array(one, ndmin=1) for one in np.broadcast_arrays(n_a, n_b, *cues.values()))
        if min(a.min(), b.min()) < 0:
            raise ValueError("counts must be 0 or more")
        named = {name: one.astype(float) for name, one in zip(cues, others, strict=True)}
        return cls(a.astype(np.int64), b.astype(np.int64), named)

    def __len__(self) -> int:
        return len(self.n_a)

    def __getitem__(self, levels: Ints) -> Displays:
        return Displays(self.n_a[levels], self.n_b[levels], {name: cue[levels] for name, cue in self.cues.items()})


# For rows of parameters: P(answer A) [row, level], and its slopes [row, parameter, level].
Curve = Callable[[Floats, Displays], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Parameter:
    """A fit stays between `low` and `high`. `usual` is where people lie: fits start there, and grids span it.

    `neutral` is the value at which it has no effect, if there is one. Its prior is flat, unless it is normal
    about `neutral` with `prior_sd`, or Beta(1, `prior_b`). A parameter that is `per_total` may differ between
    sessions that show different totals; any other is a law that holds across them.
    """

    name: str
    low: float
    high: float
    usual: tuple[float, float]
    neutral: float | None = None
    prior_sd: float = np.inf
    prior_b: float = 1.0
    per_total: bool = False

    def grid(self, points: int) -> Floats:
        """Even in the log, where the usual values are positive and span a factor of four or more."""
        first, last = self.usual
        if points == 1 and self.neutral is not None:
            return np.array([self.neutral])
        spaced = np.geomspace if 0 < 4 * first <= last else np.linspace
        return spaced(first, last, points) if points > 1 else spaced(first, last, 3)[1:2]


BIAS = Parameter("bias", -4.0, 4.0, (-0.8, 0.8), neutral=0.0)
LAPSE = Parameter("lapse", 0.0, 0.5, (0.0, 0.15), neutral=0.0, prior_b=20)
_STARTS = 60


def density(z: Floats) -> Floats:
    return np.exp(-0.5 * np.minimum(z * z, 1000)) / np.sqrt(2 * np.pi)


def probit(z: Floats, *slopes_of_z: Floats | float) -> tuple[Floats, Floats]:
    """The curve of a model in which P(A) = Φ(z)."""
    height, slopes = density(z), np.empty((len(z), len(slopes_of_z), z.shape[1]))
    for index, slope in enumerate(slopes_of_z):
        np.multiply(height, slope, out=slopes[:, index])
    return ndtr(z), slopes


@dataclass(frozen=True)
class ChoiceModel:
    """`name` is its name in the config and the tables, and `title` in a sentence."""

    name: str
    parameters: tuple[Parameter, ...]
    curve: Curve
    title: str = ""

    @classmethod
    def from_probability(
        cls, name: str, parameters: Sequence[Parameter], p_a: Callable[..., Floats], title: str = ""
    ) -> ChoiceModel:
        """From `p_a(displays, *values)` alone, in which each value is a column. The slopes are found numerically."""

        def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
            p = p_a(displays, *values.T[:, :, None])
            slopes = np.empty((len(values), len(parameters), len(displays)))
            for index, parameter in enumerate(parameters):
                moved, step = values.copy(), 1e-6 * (parameter.usual[1] - parameter.usual[0])
                moved[:, index] += np.where(values[:, index] + step > parameter.high, -step, step)
                slopes[:, index] = (p_a(displays, *moved.T[:, :, None]) - p) / (moved - values)[:, index, None]
            return p, slopes

        return cls(name, tuple(parameters), curve, title)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @cached_property
    def low(self) -> Floats:
        return np.array([parameter.low for parameter in self.parameters])

    @cached_property
    def high(self) -> Floats:
        return np.array([parameter.high for parameter in self.parameters])

    def p_a(self, values: ArrayLike, n_a: ArrayLike, n_b: ArrayLike, **cues: ArrayLike) -> Floats:
        """The probability of answering A at each level. Rows of `values` give a row each."""
        rows = np.array(values, dtype=float, ndmin=2, order="C")
        if rows.shape[1:] != (len(self.parameters),):
            raise ValueError(f"{self.name} takes {', '.join(self.names)}")
        p = self.curve(rows, Displays.of(n_a, n_b, **cues))[0].clip(0, 1)
        return p if np.ndim(values) == 2 else p[0]

    def grid(self, points: Mapping[str, int]) -> Floats:
        """A row for each combination of usual values. A parameter that is not named gets one."""
        return np.array(list(product(*(one.grid(points.get(one.name, 1)) for one in self.parameters))))

    @cached_property
    def starts(self) -> Floats:
        free = [parameter.name for parameter in self.parameters if parameter.neutral is None]
        each = 24 if len(free) < 2 else int(_STARTS ** (1 / len(free)))
        return self.grid(dict.fromkeys(free, each) | {"lapse": 2})

    @cached_property
    def _priors(self) -> Floats:
        return np.array([(one.neutral or 0.0, one.prior_sd**-2, one.prior_b - 1) for one in self.parameters]).T

    def penalty(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """The negative log prior of each row, and its first and second slopes in each parameter."""
        centre, precision, power = self._priors
        away, rest = values - centre, 1 - values * (power > 0)
        loss = np.sum(precision / 2 * away**2 - power * np.log(rest), axis=-1)
        return loss, precision * away + power / rest, precision + power / rest**2

    def without_priors(self) -> ChoiceModel:
        """For plain maximum likelihood. Add the lapse rate first."""
        return replace(self, parameters=tuple(replace(one, prior_sd=np.inf, prior_b=1) for one in self.parameters))

    def with_bias(self, prior_sd: float = np.inf) -> ChoiceModel:
        """P = Φ(Φ⁻¹(p) + bias): the criterion is shifted towards A, by so many SDs."""
        if "bias" in self.names:
            return self

        def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
            p, slopes = self.curve(np.ascontiguousarray(values[:, :-1]), displays)
            z, bias = ndtri(p.clip(1e-14, 1 - 1e-14)), values[:, -1:]
            stretch = np.exp(-bias * (z + bias / 2))
            return ndtr(z + bias), np.concatenate([stretch[:, None] * slopes, density(z + bias)[:, None]], axis=1)

        return replace(self, parameters=(*self.parameters, replace(BIAS, prior_sd=prior_sd)), curve=curve)

    def with_lapse(self) -> ChoiceModel:
        """P = lapse/2 + (1 − lapse)·p: on some trials the observer guesses."""
        return self if {"lapse", "lapse_a"} & set(self.names) else self._guessing(LAPSE, {"lapse": 0.5})

    def with_one_sided_lapses(self) -> ChoiceModel:
        """P = lapse_a + (1 − lapse_a − lapse_b)·p: each key has its own rate of blind presses.

        These rates have no prior, which in a comparison would count against the true model of people who lapse often.
        """
        return self._guessing(replace(LAPSE, high=0.3, prior_b=1), {"lapse_a": 1.0, "lapse_b": 0.0})

    def _guessing(self, rate: Parameter, shares_to_a: Mapping[str, float]) -> ChoiceModel:
        own, to_a = len(self.parameters), np.array(list(shares_to_a.values()))

        def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
            p, inner = self.curve(np.ascontiguousarray(values[:, :own]), displays)
            attentive = 1 - values[:, own:].sum(axis=1, keepdims=True)
            slopes = np.empty((*values.shape, len(displays)))
            np.multiply(inner, attentive[:, None], out=slopes[:, :own])
            np.subtract(to_a[:, None], p[:, None], out=slopes[:, own:])
            return (values[:, own:] @ to_a)[:, None] + attentive * p, slopes

        added = (replace(rate, name=name) for name in shares_to_a)
        return replace(self, parameters=(*self.parameters, *added), curve=curve)

    def tied(self, name: str, **sources: str | float) -> ChoiceModel:
        """A special case, in which each named parameter is fixed or takes a new, shared name."""
        origin = [sources.get(parameter, parameter) for parameter in self.names]
        free = tuple(dict.fromkeys(source for source in origin if isinstance(source, str)))
        spread = np.array([[source == new for source in origin] for new in free], dtype=float)
        fixed = np.array([0.0 if isinstance(source, str) else source for source in origin])

        def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
            p, slopes = self.curve(values @ spread + fixed, displays)
            return p, spread @ slopes

        kept = tuple(replace(self.parameters[origin.index(new)], name=new) for new in free)
        return ChoiceModel(name, kept, curve, self.title)
