"""Straight lines and correlations, which are NaN where there is no spread to compute them from."""

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import t_test


def line(x: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    """The least-squares slope and intercept."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) < 2 or np.ptp(x) < 1e-9:
        return np.nan, np.nan
    slope = (x - x.mean()) @ y / np.sum((x - x.mean()) ** 2)
    return float(slope), float(y.mean() - slope * x.mean())


def residuals(values: ArrayLike, control: ArrayLike) -> Floats:
    """What a line on `control` leaves of `values`."""
    y, x = np.asarray(values, dtype=float), np.asarray(control, dtype=float)
    return y - y.mean() - np.nan_to_num(line(x, y)[0]) * (x - x.mean())


def correlation(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's R over the pairs where both are known."""
    pairs = np.array([x, y], dtype=float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if pairs.shape[1] < 3 or np.ptp(pairs, axis=1).min() < 1e-9:
        return np.nan
    return float(np.corrcoef(pairs)[0, 1])


def partial_correlation(x: ArrayLike, y: ArrayLike, control: ArrayLike) -> float:
    return correlation(residuals(x, control), residuals(y, control))


def correlation_p_value(r: float, n: int) -> float:
    return t_test(r, np.sqrt(max(1 - r * r, 1e-30) / (n - 2)), n - 2) if n > 2 else np.nan
