"""Durations as frames: measuring the refresh rate, showing screens, and judging what was shown."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dotlab.experiments.rig.display import Display

_SHORTEST_FRAME_S = 0.0015  # no monitor is faster


@dataclass(frozen=True)
class Refresh:
    hz: float
    vsync: bool


@dataclass(frozen=True)
class Exposure:
    """The flips of one screen. There is one more than its frames: the last is the flip that removed it."""

    flips_s: Sequence[float]
    refresh_hz: float

    @property
    def frames_planned(self) -> int:
        return len(self.flips_s) - 1

    @property
    def measured_ms(self) -> float:
        return 1000 * (self.flips_s[-1] - self.flips_s[0])

    @property
    def frames_dropped(self) -> int:
        """From the whole duration, so that one late timestamp followed by a punctual one is no alarm."""
        return round(self.measured_ms / 1000 * self.refresh_hz) - self.frames_planned


def frames_for(duration_ms: float, refresh_hz: float) -> int:
    return max(1, int(duration_ms / 1000 * refresh_hz + 0.5))


def present(
    display: Display, screens: Sequence[tuple[Sequence[str], int]], after: Sequence[str], refresh_hz: float
) -> list[Exposure]:
    """Show each screen's layers for its frames with no gap, then `after`. Nothing else happens meanwhile."""
    plan = [layers for layers, frames in screens for _ in range(frames)] + [after]
    flips_s = [0.0] * len(plan)
    collecting = gc.isenabled()
    gc.disable()
    try:
        for frame, layers in enumerate(plan):
            flips_s[frame] = display.flip(layers)
    finally:
        if collecting:
            gc.enable()
    exposures, start = [], 0
    for _, frames in screens:
        exposures.append(Exposure(flips_s[start : start + frames + 1], refresh_hz))
        start += frames
    return exposures


def measure_refresh(display: Display, seconds: float = 0.25) -> Refresh:
    """Only a flip that waits for the monitor keeps to whole frames when each frame is given more work."""
    _interval_s(display, [], 0, seconds / 5)
    idle_s = _interval_s(display, [], 0, seconds)
    work_s = max(0.3 * idle_s, 0.0008)
    loaded_s = _interval_s(display, [], work_s, seconds / 2)
    off_beat_s = abs(loaded_s - idle_s * max(1, round(loaded_s / idle_s)))
    return Refresh(1 / idle_s, vsync=off_beat_s < 0.25 * work_s and idle_s > _SHORTEST_FRAME_S)


def pace_by_clock(display: Display, layers: Sequence[str], wanted_hz: float) -> Refresh:
    """Stand in for vsync, at a lower rate if this computer cannot draw `layers` at the one wanted."""
    fastest_hz = min(wanted_hz, 1 / (1.2 * _interval_s(display, layers, 0, 0)))
    hz = next((hz for hz in (wanted_hz, 60.0, 30.0) if hz <= fastest_hz), 15.0)
    display.pace_s = 1 / hz
    return Refresh(hz, vsync=False)


def _interval_s(display: Display, layers: Sequence[str], work_s: float, duration_s: float) -> float:
    """The usual time between flips, dropped frames aside."""
    flips_s = [display.flip(layers)]
    while flips_s[-1] - flips_s[0] < duration_s or len(flips_s) < 12:
        display.work(work_s)
        flips_s.append(display.flip(layers))
    intervals = np.sort(np.diff(flips_s))
    usual = intervals[len(intervals) // 2]
    return float(intervals[np.abs(intervals - usual) <= 0.4 * usual].mean())
