"""Durations as frames: showing screens, and judging what was shown."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dotlab.experiments.rig.display import Display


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
    return max(1, int(duration_ms * refresh_hz / 1000 + 0.5))


def present(
    display: Display,
    screens: Sequence[tuple[Sequence[str], int]],
    after: Sequence[str],
    refresh_hz: float,
    flipped: Callable[[int], None] | None = None,
) -> list[Exposure]:
    """Show each screen's layers for its frames with no gap, then `after`.

    Nothing else happens meanwhile, except that `flipped` is told the number of each flip, from 0.
    """
    plan = [layers for layers, frames in screens for _ in range(frames)] + [after]
    flips_s = [0.0] * len(plan)
    collecting = gc.isenabled()
    gc.disable()
    try:
        for frame, layers in enumerate(plan):
            flips_s[frame] = display.flip(layers)
            if flipped:
                flipped(frame)
    finally:
        if collecting:
            gc.enable()
    exposures, start = [], 0
    for _, frames in screens:
        exposures.append(Exposure(flips_s[start : start + frames + 1], refresh_hz))
        start += frames
    return exposures
