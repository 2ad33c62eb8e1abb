"""Smooth curves that lie between and beside the rivals. None can be named, but a winner has to fit better than each.

A test of fit misses an observer who is only near a model, above all on a design with few levels. So, among the
rivals alone, the nearest would be named.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.evidence import Evidence, weigh
from dotlab.models.choice.model import BIAS, ChoiceModel, Displays, Parameter, probit

_SIGMA = Parameter("sigma", 0.002, 2000.0, (0.05, 8.0), per_total=True)
# Of deviance for each observer. On few levels the binomial model, with its lapses, imitates this curve so well that
# it leads by about this much more than its parameters are charged, even in simulations of the curve itself.
_HEAD_START = {"log_plus_2": 0.7}


def _curve_of(name: str, title: str, signal: Callable[[Ints, Ints], Floats]) -> ChoiceModel:
    """P(A) = Φ(signal / σ + bias)."""

    def curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
        sigma, bias = values.T[:, :, None]
        z = signal(displays.n_a, displays.n_b) / sigma
        return probit(z + bias, -z / sigma, 1.0)

    return ChoiceModel(name, (_SIGMA, BIAS), curve, title)


def _logarithm(added: float) -> ChoiceModel:
    title = f"constant noise on log(number + {added:g})"
    return _curve_of(f"log_plus_{added:g}", title, lambda a, b: np.log((a + added) / (b + added)))


def _power(name: str, power: float) -> ChoiceModel:
    return _curve_of(name, f"constant noise on number to the power {power:.2g}", lambda a, b: a**power - b**power)


def _growing_noise(power: float) -> ChoiceModel:
    title = f"noise that grows as number to the power {power:g}"
    return _curve_of(f"noise_power_{power:g}", title, lambda a, b: (a - b) / np.hypot(a**power, b**power))


# At one total only the bend of the scale shows, and these two span it.
_AT_ONE_TOTAL = (_logarithm(0.5), _power("square_root", 0.5))
_ACROSS_TOTALS = (
    _logarithm(1),
    _logarithm(2),
    _power("cube_root", 1 / 3),
    _power("three_quarter_power", 0.75),
    _growing_noise(0.25),
    _growing_noise(0.75),
)


def alternatives_to(models: Sequence[ChoiceModel], blocks: int) -> list[ChoiceModel]:
    """For a design of so many blocks. A rival takes the place of an alternative of the same name."""
    curves = _AT_ONE_TOTAL if blocks > 1 else _AT_ONE_TOTAL + _ACROSS_TOTALS
    return [curve for curve in curves if all(curve.name != model.name for model in models)]


def weigh_with_alternatives(
    models: Sequence[ChoiceModel], batches: Sequence[Choices], blocks: int, bins: Ints | None = None
) -> Evidence:
    """The evidence of the rivals, and after them that of their alternatives."""
    others = alternatives_to(models, blocks)
    evidence = weigh([*models, *others], batches, bins)
    head_starts = [0.0] * len(models) + [_HEAD_START.get(one.name, 0.0) for one in others]
    return replace(evidence, deviance=evidence.deviance - head_starts)
