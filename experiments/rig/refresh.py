"""Measuring the refresh rate, and telling a monitor's vsync from what only looks like it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dotlab.experiments.rig.display import Display

REFRESH_TOLERANCE = 0.015
_FASTEST_MONITOR_HZ = 660
_ROUND = 12  # flips
# Flips that keep to no beat reach this z less than once in 10,000 tries.
_PROOF_Z = 4


@dataclass(frozen=True)
class Refresh:
    """`limited` means that the rate is held by a frame limiter or by variable refresh, and not by vsync."""

    hz: float
    vsync: bool
    limited: bool = False

    def matches(self, configured_hz: float) -> bool:
        return abs(self.hz / configured_hz - 1) <= REFRESH_TOLERANCE

    def nominal_hz(self, configured_hz: float) -> float:
        """The rate that turns durations into frames. It must not move with each day's measurement."""
        return configured_hz if self.matches(configured_hz) else max(round(self.hz), 1)


def measure_refresh(display: Display, seconds: float = 0.4, patience_s: float = 4.0) -> Refresh:
    """A good rig takes a little longer than `seconds`. A doubtful one gets up to `patience_s` more to prove itself."""
    _flips_s(display, [], 0, seconds / 8, 3)
    hz = _beat_hz(_flips_s(display, [], 0, seconds))
    if hz > _FASTEST_MONITOR_HZ:
        return Refresh(hz, vsync=False)
    if _late_frames_wait(display, hz, patience_s):
        return Refresh(hz, vsync=True)
    lightly_loaded_s = np.median(np.diff(_flips_s(display, [], 0.3 / hz, seconds / 2)))
    return Refresh(hz, vsync=False, limited=bool(abs(lightly_loaded_s * hz - 1) < 0.1))


def pace_by_clock(display: Display, layers: Sequence[str], wanted_hz: float) -> Refresh:
    """Stand in for vsync, at a lower rate if this computer cannot draw `layers` at the one wanted."""
    fastest_hz = min(wanted_hz, 1 / (1.2 * np.median(np.diff(_flips_s(display, layers, 0, 0)))))
    hz = next((hz for hz in (wanted_hz, 60.0, 30.0) if hz <= fastest_hz), 15.0)
    display.pace_s = 1 / hz
    return Refresh(hz, vsync=False)


def _beat_hz(flips_s: np.ndarray) -> float:
    """The rate, near that of the median interval, at which the flips are most in phase.

    Every flip counts, so neither late timestamps nor dropped frames move it.
    """
    times_s = flips_s - flips_s[0]
    usual_hz = 1 / np.median(np.diff(times_s))
    rates_hz = np.linspace(0.75 * usual_hz, 1.3 * usual_hz, 4 * len(times_s))
    hz = max(rates_hz, key=lambda rate_hz: abs(np.exp(2j * np.pi * rate_hz * times_s).sum()))
    # The drift of phase that is left gives the digits between two rates of the grid.
    for _ in range(2):
        phases = np.exp(2j * np.pi * hz * times_s)
        hz -= np.polyfit(times_s, np.angle(phases / phases.mean()), 1)[0] / (2 * np.pi)
    return float(hz)


def _late_frames_wait(display: Display, hz: float, patience_s: float) -> bool:
    """Give each frame between one and two frames of work. Only vsync makes whole frames of the intervals.

    A limiter, variable refresh and a free-running swap all show a late frame at once. As the work is spread evenly
    over a frame, their intervals are too, however long the drawing takes, and the cosines below add up to nothing.
    """
    last_s = display.flip([])
    end_s, agreement, flips = last_s + patience_s, 0.0, 0
    while last_s < end_s:
        for step in range(_ROUND):
            display.work((1 + (step + 0.5) / _ROUND) / hz)
            before_s, last_s = last_s, display.flip([])
            agreement += math.cos(2 * math.pi * hz * (last_s - before_s))
        flips += _ROUND
        if agreement > _PROOF_Z * math.sqrt(flips / 2):
            return True
    return False


def _flips_s(
    display: Display, layers: Sequence[str], work_s: float, duration_s: float, least: int = _ROUND
) -> np.ndarray:
    flips_s = [display.flip(layers)]
    while flips_s[-1] - flips_s[0] < duration_s or len(flips_s) < least:
        display.work(work_s)
        flips_s.append(display.flip(layers))
    return np.array(flips_s)
