"""What every model of a choice between A and B provides. One definition predicts, simulates and is fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats, Ints

# For rows of parameters and a list of levels: P(answer A) [row, level] and its slopes [row, parameter, level].
Curve = Callable[[Floats, Ints, Ints], tuple[Floats, Floats]]

MAX_LAPSE = 0.5


@dataclass(frozen=True)
class ChoiceModel:
    name: str
    parameters: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    starts: tuple[tuple[float, ...], ...]
    curve: Curve

    def p_a(self, values: ArrayLike, n_a: ArrayLike, n_b: ArrayLike) -> Floats:
        """The probability of answering A at each level."""
        a, b = (np.array(n, dtype=np.int64, ndmin=1) for n in np.broadcast_arrays(n_a, n_b))
        row = np.array(values, dtype=float, ndmin=2)
        if row.shape != (1, len(self.parameters)) or min(a.min(), b.min()) < 0:
            raise ValueError(f"{self.name} takes {', '.join(self.parameters)}, and counts of 0 or more")
        return self.curve(row, a, b)[0][0].clip(0, 1)

    def with_lapse(self) -> "ChoiceModel":
        """P = lapse/2 + (1 − lapse)·p: on some trials the observer guesses."""

        def curve(values: Floats, n_a: Ints, n_b: Ints) -> tuple[Floats, Floats]:
            p, slopes = self.curve(np.ascontiguousarray(values[:, :-1]), n_a, n_b)
            lapse = values[:, -1:]
            all_slopes = np.concatenate([(1 - lapse[:, None]) * slopes, 0.5 - p[:, None]], axis=1)
            return lapse / 2 + (1 - lapse) * p, all_slopes

        starts = tuple((*start, lapse) for start in self.starts for lapse in (0.0, 0.1))
        return ChoiceModel(
            self.name, (*self.parameters, "lapse"), (*self.low, 0.0), (*self.high, MAX_LAPSE), starts, curve
        )

    def tied(self, name: str, **sources: str | float) -> "ChoiceModel":
        """A special case, in which each named parameter is fixed or takes a new, shared name."""
        origin = [sources.get(parameter, parameter) for parameter in self.parameters]
        free = tuple(dict.fromkeys(source for source in origin if isinstance(source, str)))
        spread = np.array([[source == new for source in origin] for new in free], dtype=float)
        fixed = np.array([0.0 if isinstance(source, str) else source for source in origin])

        def curve(values: Floats, n_a: Ints, n_b: Ints) -> tuple[Floats, Floats]:
            p, slopes = self.curve(values @ spread + fixed, n_a, n_b)
            return p, spread @ slopes

        def pick(values: tuple[float, ...]) -> tuple[float, ...]:
            return tuple(values[origin.index(new)] for new in free)

        starts = tuple(dict.fromkeys(map(pick, self.starts)))
        return ChoiceModel(name, free, pick(self.low), pick(self.high), starts, curve)
