"""The refresh rate and the proof of vsync, on simulated screens of each kind."""

from dataclasses import dataclass

import numpy as np
import pytest

from dotlab.experiments.rig.display import SimulatedDisplay
from dotlab.experiments.rig.refresh import measure_refresh
from tests.rig.screens import LateStamps

RATES = (60, 75, 144, 240, 360)


@dataclass
class Limited(SimulatedDisplay):
    """A frame limiter, or variable refresh: a late frame is shown at once. With no limit, a free-running swap."""

    drawing_s: float = 0.0
    rng: object = None
    due_s: float = 0.0

    def flip(self, layers):
        self.time_s = self.due_s = max(self.time_s + self.drawing_s, self.due_s + 1 / self.refresh_hz)
        self.work(self.rng.exponential(0.0002) if self.rng else 0)
        return self.time_s


@pytest.mark.parametrize("hz", [59.94, *RATES])
def test_vsync_is_proven_with_its_rate_within_a_second(hz):
    refresh = measure_refresh(display := SimulatedDisplay((9, 9), hz))
    assert refresh.vsync and refresh.hz == pytest.approx(hz) and display.time_s < 1


@pytest.mark.parametrize("hz", RATES)
def test_late_timestamps_and_dropped_frames_never_get_a_good_rig_refused(hz, rng):
    found = [measure_refresh(LateStamps((9, 9), hz, rng=rng)) for _ in range(100)]
    assert all(refresh.vsync for refresh in found)
    assert max(abs(refresh.hz / hz - 1) for refresh in found) < 0.005


def test_a_busy_computer_is_measured_for_longer_and_just_as_well(rng):
    found = [measure_refresh(LateStamps((9, 9), 25, rng=rng, late_s=0.006)) for _ in range(200)]
    assert all(refresh.vsync and refresh.hz == pytest.approx(25, rel=0.01) for refresh in found)


@pytest.mark.parametrize("hz", RATES)
def test_a_limiter_is_named_however_long_its_drawing_takes(hz, rng):
    for share in np.linspace(0, 0.6, 7):
        for noise in (None, rng):
            refresh = measure_refresh(Limited((9, 9), hz, drawing_s=share / hz, rng=noise))
            assert not refresh.vsync and refresh.limited and refresh.hz == pytest.approx(hz, rel=0.01)


@pytest.mark.parametrize("hz", [60, 140, 2000])
def test_a_steady_rate_without_vsync_is_not_believed(hz):
    refresh = measure_refresh(Limited((9, 9), 1e9, drawing_s=1 / hz))
    assert refresh.hz == pytest.approx(hz) and not refresh.vsync and not refresh.limited


def test_vsync_is_proven_on_a_computer_that_needs_most_of_a_frame_to_draw():
    class Slow(SimulatedDisplay):
        def flip(self, layers):
            self.work(0.006)
            return super().flip(layers)

    refresh = measure_refresh(Slow((9, 9), 140))
    assert refresh.vsync and refresh.hz == pytest.approx(140)
