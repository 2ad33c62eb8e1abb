"""Triggers, through a pseudo-terminal."""

import sys
from contextlib import nullcontext
from itertools import pairwise

import pytest

from dotlab.errors import InputError
from dotlab.experiments.session import live
from tests.experiments.test_interruptions import folder
from tests.rig.pseudo_terminal import amplifier
from tests.studies import Watched, run_watched
from tests.window import rows_of

with_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")


@with_a_terminal
def test_each_code_leaves_on_its_flip_and_is_recorded(small):
    with amplifier() as eeg:
        triggers = {"port": eeg.port, "codes": {"ready": 10, "stimulus": 13, "mask": 255}}
        run_watched(small(monitor={"triggers": triggers}), "number", trial_limit=2)
    assert bytes(eeg.codes) == bytes([0, 10, 0, 13, 0, 255, 0, 3, 0, 4, 0] * 4 + [0])
    sent = {(row["attempt"], row["event"]): row["time_s"] for row in rows_of(folder() / "triggers.csv")}
    firsts = [row for row in rows_of(folder() / "frames.csv") if row["frame"] == "1"]
    assert len(sent) == 20 and len(firsts) == 12
    for flip in firsts:
        assert sent[flip["attempt"], flip["screen"].replace("blank", "response")] == flip["time_s"]


@pytest.mark.parametrize("hz", [60, 360])
def test_a_code_is_held_for_its_pulse_and_costs_no_frame(small, monkeypatch, hz):
    display, written = Watched((1024, 768), hz), []

    class SlowPort:
        def write(self, data):
            display.work(0.001)
            written.append((data[0], display.now()))
            return 1

    monkeypatch.setattr(live, "open_port", lambda settings: nullcontext(SlowPort()))
    run_watched(small(monitor={"refresh_hz": hz}), "number", display=display, trial_limit=2)
    pulses = [(after, end - start) for (code, start), (after, end) in pairwise(written) if code]
    assert len(pulses) == 16 and all(after == 0 and 0.01 <= held_s <= 0.012 + 1 / hz for after, held_s in pulses)
    assert {row["outcome"] for row in rows_of(folder() / "trials.csv")} == {"answered"}


def test_a_missing_port_is_refused_before_anything_is_written(small):
    config = small(monitor={"triggers": {"port": "no-such-port"}})
    with pytest.raises(InputError, match="trigger port no-such-port cannot be opened"):
        run_watched(config)
    assert not config.data("sessions").exists()


@with_a_terminal
@pytest.mark.parametrize(("screen", "outcomes"), [("mask", ["interrupted"]), ("feedback", ["answered"])])
def test_an_unplugged_port_stops_the_session_and_no_valid_trial_lacks_its_codes(small, screen, outcomes):
    def unplug(display, layers):
        if screen in layers and len(rows_of(folder() / "trials.csv")) == 2 + (screen == "feedback"):
            eeg.unplug()

    with amplifier() as eeg, pytest.raises(InputError, match="stopped working"):
        run_watched(small(monitor={"triggers": {"port": eeg.port}}), "number", on_flip=unplug, trial_limit=3)
    assert [row["outcome"] for row in rows_of(folder() / "trials.csv")][2:] == outcomes
    with amplifier() as eeg:
        run_watched(small(monitor={"triggers": {"port": eeg.port}}), "number", resume=True)
    valid = [row["attempt"] for row in rows_of(folder() / "trials.csv") if row["valid"] == "1"]
    sent = rows_of(folder() / "triggers.csv")
    assert [[row["code"] for row in sent if row["attempt"] == one] for one in valid] == [list("1234")] * 5


@pytest.mark.parametrize(("codes", "message"), [({"mask": 1}, "code of its own"), ({"mask": 256}, "255")])
def test_codes_that_could_not_be_told_apart_are_refused(small, codes, message):
    with pytest.raises(InputError, match=message):
        small(monitor={"triggers": {"codes": codes}})
