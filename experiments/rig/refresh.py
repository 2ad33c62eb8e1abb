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
# A busy computer blurs the beat. While there is this much sign of one, it may take up to this many flips.
_PROMISING_Z, _MOST_FLIPS = 1, 20 * _ROUND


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


def measure_refresh(display: Display, seconds: float = 0.25, patience_s: float = 4.0) -> Refresh:
    """A good rig takes `seconds` and 24 frames. A doubtful one gets about `patience_s` more."""
    _flips_s(display, [], 0, seconds / 8, 3)
    flips_s = _flips_s(display, [], 0, seconds)
    end_s = flips_s[-1] + patience_s
    hz, error = _beat(flips_s, 1 / np.median(np.diff(flips_s)), 0.25)
    # The proof below counts frames, so it needs the rate roughly right.
    while error > REFRESH_TOLERANCE / 3 and flips_s[-1] < end_s - patience_s / 2:
        flips_s += _flips_s(display, [], 0, seconds)
        hz, error = _beat(flips_s, 1 / np.median(np.diff(flips_s)), 0.25)
    if hz > _FASTEST_MONITOR_HZ:
        return Refresh(hz, vsync=False)
    if _late_frames_wait(display, hz, flips_s, end_s):
        # Every flip so far was on the monitor's beat, so all of them count.
        hz, error = _beat(flips_s, hz, 0.1)
        while error > REFRESH_TOLERANCE / 8 and flips_s[-1] < end_s:
            flips_s += _flips_s(display, [], 0, seconds)
            hz, error = _beat(flips_s, hz, 0.05)
        return Refresh(hz, vsync=True)
    lightly_loaded_s = np.median(np.diff(_flips_s(display, [], 0.3 / hz, seconds / 2)))
    return Refresh(hz, vsync=False, limited=bool(abs(lightly_loaded_s * hz - 1) < 0.1))


def pace_by_clock(display: Display, layers: Sequence[str], wanted_hz: float) -> Refresh:
    """Stand in for vsync, at a lower rate if this computer cannot draw `layers` at the one wanted."""
    fastest_hz = min(wanted_hz, 1 / (1.2 * np.median(np.diff(_flips_s(display, layers, 0, 0)))))
    hz = next((hz for hz in (wanted_hz, 60.0, 30.0) if hz <= fastest_hz), 15.0)
    display.pace_s = 1 / hz
    return Refresh(hz, vsync=False)


def _beat(flips_s: list[float], near_hz: float, within: float) -> tuple[float, float]:
    """The rate at which the flips are most in phase, and its standard error as a share of it.

    Every flip counts, so neither late timestamps nor dropped frames move it.
    """
    times_s = np.array(flips_s) - flips_s[0]
    rates_hz = np.arange((1 - within) * near_hz, (1 + within) * near_hz, 0.125 / times_s[-1])
    hz = max(rates_hz, key=lambda rate_hz: abs(np.exp(2j * np.pi * rate_hz * times_s).sum()))
    # The drift of phase that is left gives the digits between two rates of the grid.
    for _ in range(2):
        phases = np.exp(2j * np.pi * hz * times_s)
        cycles = np.angle(phases / phases.mean()) / (2 * np.pi)
        hz -= np.polyfit(times_s, cycles, 1)[0]
    return float(hz), float(cycles.std() / (times_s.std() * math.sqrt(len(times_s)) * hz))


def _late_frames_wait(display: Display, hz: float, flips_s: list[float], end_s: float) -> bool:
    """Give each frame between one and two frames of work. Only vsync makes whole frames of the intervals.

    A limiter, variable refresh and a free-running swap all show a late frame at once. As the work is spread evenly
    over a frame, their intervals are too, however long the drawing takes, and the cosines below add up to nothing.
    The flips are added to `flips_s`.
    """
    flips_s.append(display.flip([]))
    agreement, tried, z = 0.0, 0, 0.0
    while not tried or flips_s[-1] < end_s or (z > _PROMISING_Z and tried < _MOST_FLIPS):
        for step in range(_ROUND):
            display.work((1 + (step + 0.5) / _ROUND) / hz)
            flips_s.append(display.flip([]))
            agreement += math.cos(2 * math.pi * hz * (flips_s[-1] - flips_s[-2]))
        tried += _ROUND
        if (z := agreement / math.sqrt(tried / 2)) > _PROOF_Z:
            return True
    return False


def _flips_s(
    display: Display, layers: Sequence[str], work_s: float, duration_s: float, least: int = _ROUND
) -> list[float]:
    flips_s = [display.flip(layers)]
    while flips_s[-1] - flips_s[0] < duration_s or len(flips_s) < least:
        display.work(work_s)
        flips_s.append(display.flip(layers))
    return flips_s
