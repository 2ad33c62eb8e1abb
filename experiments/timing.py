"""Durations as frames: measuring the refresh rate, showing screens, and judging what was shown."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from experiments.display import Display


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


def measure_refresh(display: Display, layers: Sequence[str], seconds: float = 0.3) -> Refresh:
    """Only a flip that waits for the monitor keeps its interval when each frame is given more work."""

    def interval_s(work_s: float, duration_s: float) -> float:
        flips_s = [display.flip(layers)]
        while flips_s[-1] - flips_s[0] < duration_s or len(flips_s) < 12:
            display.work(work_s)
            flips_s.append(display.flip(layers))
        intervals = np.sort(np.diff(flips_s))
        usual = intervals[len(intervals) // 2]
        return float(intervals[np.abs(intervals - usual) <= usual / 2].mean())

    interval_s(0, seconds / 3)
    idle_s = interval_s(0, seconds)
    work_s = max(0.3 * idle_s, 0.0008)
    return Refresh(1 / idle_s, vsync=abs(interval_s(work_s, seconds) - idle_s) < 0.25 * work_s and idle_s > 0.0015)


def pace_by_clock(display: Display, free_running: Refresh, wanted_hz: float) -> Refresh:
    """Stand in for vsync, at a lower rate if this computer could not keep up with the one wanted."""
    hz = next((hz for hz in (wanted_hz, 60.0, 30.0) if hz <= min(wanted_hz, free_running.hz / 1.2)), 15.0)
    display.pace_s = 1 / hz
    return Refresh(hz, vsync=False)
