"""Exposures that another program measured, as the few that it meant to show."""

import numpy as np

from dotlab.models.arrays import Floats

_JITTER_MS, _JITTER_SHARE = 2, 0.08
_FRAME_MS = 17.5
_RARE = 0.15


def intended_ms(measured_ms: Floats) -> Floats:
    """Durations that differ by jitter, or seldom by a dropped frame, become one. A continuous range stays as it is."""
    known = ~np.isnan(measured_ms)
    values, at, counts = np.unique(measured_ms[known], return_inverse=True, return_counts=True)
    if len(values) < 2 or ((values % 5 == 0).all() and counts.min() > _RARE * counts.max() and counts.min() > 1):
        return measured_ms
    starts = np.flatnonzero(np.r_[True, np.diff(values) > np.maximum(_JITTER_MS, _JITTER_SHARE * values[:-1])])
    ends, sizes = np.r_[starts[1:], len(values)], np.add.reduceat(counts, starts)
    levels = np.empty(len(starts))
    for level, (start, end) in enumerate(zip(starts, ends, strict=True)):
        own = np.repeat(values[start:end], counts[start:end])
        low, middle, high = np.percentile(own, [10, 50, 90])
        if high - low > max(_FRAME_MS, 0.2 * middle):
            return measured_ms
        levels[level] = middle if end - start == 1 else _roundest(middle, max(high - low, 0.5) / 2)
    merged = levels.copy()
    for level, duration_ms in enumerate(levels):
        near = np.abs(levels - duration_ms) <= 2 * _FRAME_MS
        if sizes[level] < _RARE * sizes[near].max():
            merged[level] = levels[near][np.argmax(sizes[near])]
    intended = measured_ms.copy()
    intended[known] = np.repeat(merged, ends - starts)[at]
    return intended


def _roundest(value: float, within: float) -> float:
    return next(
        near for step in (100, 50, 10, 5, 1, 0.1) if abs((near := round(value / step) * step) - value) <= within
    )
