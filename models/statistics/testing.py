"""Tests with their statistics, and the correction of a family of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import t_test

ALPHA = 0.05


@dataclass(frozen=True)
class Test:
    """`statistic` is a symbol such as t or F, or a short name for one whose p-value is simulated."""

    __test__ = False  # it is no test of pytest's

    statistic: str
    value: float
    degrees_of_freedom: tuple[float, ...]
    p_value: float

    def __str__(self) -> str:
        """As a paper gives it: t(9) = 2.31, p = 0.046."""
        freedom = ", ".join(f"{round(one, 1):g}" for one in self.degrees_of_freedom)
        symbol = f"{self.statistic}({freedom})" if freedom else self.statistic
        return f"{symbol} = {self.value:z.2f}, {p_text(self.p_value)}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def student(estimate: float, standard_error: float, degrees_of_freedom: float) -> Test | None:
    """The two-sided t test against zero, or None where there is no spread to test with."""
    if not (standard_error > 1e-12 and degrees_of_freedom > 0):
        return None
    p_value = t_test(estimate, standard_error, degrees_of_freedom)
    return Test("t", float(estimate / standard_error), (float(degrees_of_freedom),), p_value)


def one_sample(values: ArrayLike) -> Test | None:
    x = np.asarray(values, dtype=float)
    return student(x.mean(), x.std(ddof=1) / np.sqrt(len(x)), len(x) - 1) if len(x) > 1 else None


def holm(p_values: ArrayLike) -> Floats:
    """Holm's (1979) adjusted p-values. A NaN is no member of the family, and stays NaN."""
    adjusted = np.array(p_values, dtype=float)
    order = np.argsort(adjusted, kind="stable")[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
