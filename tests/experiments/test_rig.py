from contextlib import nullcontext
from itertools import count

import pytest

from dotlab.errors import InputError
from dotlab.experiments.rig import system
from dotlab.experiments.rig.check import run_check, verdict_text
from dotlab.experiments.rig.display import Press
from dotlab.experiments.rig.keys import KEYS
from dotlab.experiments.rig.requirements import passed_check, task_problems
from tests.experiments.test_loop import person
from tests.experiments.test_timing import runs_of
from tests.studies import Watched, run_watched


class NoVsync(Watched):
    def flip(self, layers):
        self.work(0.002)
        return self.time_s


def rig(kind=Watched, size=(1024, 768), hz=140, keyboard="ptb", **more):
    return kind(size, hz, keyboard, **more)


def pressing(display, broken=(), then=()):
    """Someone presses each key that the screen asks for, and all but the broken ones arrive. `then` comes last."""
    load_text = display.load_text

    def press_what_is_asked(layer, text, *rest):
        load_text(layer, text, *rest)
        if text.startswith("Press each"):
            working = [name for name in text.splitlines()[2].lower().split() if name not in broken]
            display.pending += [Press(name, display.time_s + 0.5) for name in working[:1]]

    display.load_text = press_what_is_asked
    display.pending += [Press(name, 999 + i) for i, name in enumerate(then)]
    return display


def check(config, display, bar_mm=250, seconds=20, **presses):
    return run_check(config, seconds, bar_mm, lambda *_: nullcontext(pressing(display, **presses)))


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
    result, _ = check(small(), rig(), bar_mm=None, then=["2", "9", "backspace", "2", "5", "return"])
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
        ({"problems": ["Windows scales it."]}, {}, "Windows scales it"),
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


def test_one_late_frame_in_a_few_trials_condemns_nothing(small):
    masks = count()
    display = rig(on_flip=lambda display, layers: display.work(0.01 * ("mask" in layers and next(masks) == 5)))
    result, _ = check(small(), display, seconds=3)
    assert result.tasks["groups"].mistimed == 1 and not result.problems_for("groups")


def test_a_level_of_a_factor_is_tried_and_its_duration_judged(small):
    levels = {"brief": {"durations_ms": [10]}, "long": {"durations_ms": [1000]}}
    assert "10 ms would last" in verdict_text(check(small(tasks={"number": {"factors": {"time": levels}}}), rig())[0])
    levels["brief"] = {"durations_ms": [50]}
    check(small(tasks={"number": {"factors": {"time": levels}}}), display := rig(), seconds=40)
    assert 140 in [frames for layers, frames in runs_of(display) if layers == ("stimulus",)]


def test_a_key_that_does_not_arrive_fails_the_tasks_that_need_it(small):
    result, _ = check(small(), rig(), broken=["j"])
    assert "did not arrive: J" in result.problems_for("proportion")[0] and not result.problems_for("number")
    deaf, _ = check(small(), rig(), broken=KEYS)
    assert "Input Monitoring" in deaf.problems_for("number")[0]


def test_new_response_keys_need_a_new_check(small):
    check(small(), rig())
    with pytest.raises(InputError, match="did not try the keys 1, 2"):
        real_session(small(tasks={"proportion": {"keys": ["num_1", "num_2"]}}))


def test_a_check_outlasts_the_computers_name_and_holds_for_no_other_computer(small, monkeypatch):
    monkeypatch.setattr(system, "_machine_id", lambda: "one")
    check(small(), rig())
    monkeypatch.setattr("platform.node", lambda: "on-another-network.local")
    assert passed_check(small(), "number").vsync
    monkeypatch.setattr(system, "_machine_id", lambda: "another")
    with pytest.raises(InputError, match="has not been checked"):
        passed_check(small(), "number")


def test_elements_thinner_than_a_pixel_are_a_problem(small):
    config = small(stimuli={"color": {"line_arcmin": [0.03, 19]}})
    assert "0.04 pixels wide" in task_problems(config, "proportion", 140)[0]
