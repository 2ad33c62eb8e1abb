from contextlib import nullcontext

import pytest

from dotlab.errors import InputError
from dotlab.experiments.rig.check import run_check, verdict_text
from dotlab.experiments.rig.display import Press
from dotlab.experiments.rig.requirements import task_problems
from tests.experiments.test_loop import person
from tests.studies import Watched, run_watched


class NoVsync(Watched):
    def flip(self, layers):
        self.work(0.002)
        return self.time_s


def rig(kind=Watched, size=(1024, 768), hz=140, keyboard="ptb", **more):
    return kind(size, hz, keyboard, **more)


def check(config, display, bar_mm=250):
    return run_check(config, 20, bar_mm, lambda *_: nullcontext(display))


def real_session(config, display=None):
    display = display or rig(on_flip=person(lambda n: [("f", 0.5)]))
    return run_watched(config, source="real", display=display, trial_limit=2)[0]


def test_a_real_session_needs_a_check_of_these_monitor_settings_and_records_it(small):
    with pytest.raises(InputError, match="has not been checked"):
        real_session(small())
    result, folder = check(small(), rig())
    assert "200 ms = 28 frames = 200.0 ms" in verdict_text(result) and "CANNOT" not in verdict_text(result)
    assert {path.name for path in folder.iterdir()} == {"check.json", "verdict.txt", "frame-intervals.png"}
    with pytest.raises(InputError, match="has not been checked"):
        real_session(small(monitor={"width_cm": 40}))
    record = real_session(small()).record
    assert (record.source, record.calibrated, record.runs[0].check["made"]) == ("real", False, result.made)


def test_a_wrong_screen_width_fails_at_the_ruler_and_the_latest_check_counts(small):
    check(small(), rig())
    typed = [Press(name, 99 + i) for i, name in enumerate(["2", "9", "backspace", "2", "5", "return"])]
    result, _ = check(small(), rig(pending=typed), bar_mm=None)
    assert result.bar_measured_mm == 225
    with pytest.raises(InputError, match=r"set monitor.width_cm to 34\.6"):
        real_session(small())


def test_a_task_that_drops_frames_fails_the_check_alone(small):
    result, _ = check(small(), rig(on_flip=lambda display, layers: display.work(0.01 * ("mask" in layers))))
    assert "dropped" in result.problems_for("number")[0] and not result.problems_for("proportion")


@pytest.mark.parametrize(
    ("display", "changes", "message"),
    [
        ({"kind": NoVsync}, {}, "no vsync"),
        ({"hz": 144}, {}, "runs at 144.0 Hz but monitor.refresh_hz is 140"),
        ({"size": (1920, 1080)}, {}, "1920 × 1080"),
        ({"keyboard": "event"}, {}, "cannot time responses"),
        ({}, {"appearance": {"proportion": {"distance_cm": 250}}}, "does not fit the screen"),
        ({}, {"tasks": {"proportion": {"duration_ms": 10}}}, "10 ms would last 7.1 ms"),
        ({}, {"monitor": {"photodiode": {"corner": "top-left", "size_px": 200}}}, "would reach the field"),
    ],
)
def test_a_real_session_on_an_unfit_rig_is_refused_and_leaves_no_folder(small, display, changes, message):
    check(small(), rig())
    config = small(**changes)
    with pytest.raises(InputError, match=message):
        real_session(config, rig(**display))
    assert not config.data("sessions").exists()
    assert message in verdict_text(check(config, rig(**display))[0])


def test_elements_thinner_than_a_pixel_are_a_problem(small):
    config = small(stimuli={"color": {"line_arcmin": [0.03, 19]}})
    assert "0.04 pixels wide" in task_problems(config, "proportion", 140)[0]
