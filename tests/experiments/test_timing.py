import gc
from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest

from dotlab.experiments.rig.timing import present
from tests.studies import Watched, run_watched
from tests.window import rows_of

FRAMES = {  # for 50, 140, 230, 320 and 200 ms
    60: (3, 8, 14, 19, 12),
    120: (6, 17, 28, 38, 24),
    140: (7, 20, 32, 45, 28),
    144: (7, 20, 33, 46, 29),
    240: (12, 34, 55, 77, 48),
}


def runs_of(display):
    return [(layers, len(list(same))) for layers, same in groupby(layers for layers, _ in display.flips)]


@pytest.mark.parametrize("hz", FRAMES)
@pytest.mark.parametrize("task", ["groups", "proportion"])
def test_every_exposure_has_its_planned_frames_at_each_rate(small, hz, task):
    session, display = run_watched(small(monitor={"photodiode": {"corner": "top-left"}}), task, hz=hz)
    expected, rows, runs = (
        dict(zip((50, 140, 230, 320, 200), FRAMES[hz], strict=True)),
        rows_of(session.place.folder / "trials.csv"),
        runs_of(display),
    )
    shown = [index for index, (layers, _) in enumerate(runs) if "lit" in layers or "stimulus" in layers]
    for row, index in zip(rows, shown, strict=True):
        frames = expected[int(row["duration_asked_ms"])]
        assert runs[index] == (("stimulus", "lit"), frames) and runs[index - 1][0] == ("ready", "dark")
        assert task == "proportion" or runs[index + 1] == (("mask", "dark"), expected[320])
        assert (int(row["frames_planned"]), row["frames_dropped"], row["valid"]) == (frames, "0", "1")
        assert float(row["duration_measured_ms"]) == pytest.approx(1000 * frames / hz, abs=0.001)
    logged = Counter(
        flip["attempt"] for flip in rows_of(session.place.folder / "frames.csv") if flip["screen"] == "stimulus"
    )
    assert logged == {row["attempt"]: int(row["frames_planned"]) for row in rows}


@pytest.mark.parametrize("hz", FRAMES)
def test_1000_of_1000_drops_are_caught_and_jitter_raises_no_alarm(hz, rng):
    frames = FRAMES[hz][-1]

    class Jittery(Watched):
        def flip(self, layers):
            return super().flip(layers) + rng.uniform(0, 0.4) / hz

    for run in range(2000):
        # Stalling flip 1 holds the first frame, and flip `frames` the last. Flip 0 only delays the onset.
        stalled, lost = (1 + run // 2 % frames if run % 2 else 0), int(rng.integers(1, 4))

        def stall(display, layers, stalled=stalled, lost=lost):
            display.work(lost / hz * (len(display.flips) == 3 + stalled))

        _, exposure = present(Jittery((9, 9), hz, on_flip=stall), [(["ready"], 3), (["stimulus"], frames)], [], hz)
        assert exposure.frames_dropped == (lost if stalled else 0)


def test_nothing_is_loaded_written_or_collected_between_the_ready_signal_and_the_end_of_the_mask(small):
    class Logging(Watched):
        def load_picture(self, *arguments):
            self.loads = getattr(self, "loads", 0) + 1

    states = []

    def note(display, layers):
        if {"ready", "stimulus", "mask"} & set(layers):
            states.extend([[]] * display.starts(layers, "ready"))
            sizes = tuple(path.stat().st_size for path in Path("data/sessions").glob("*/*.csv"))
            states[-1].append((display.loads, len(display.texts), sizes, gc.isenabled()))

    run_watched(small(), "number", display=Logging((1024, 768), 140, on_flip=note), trial_limit=2)
    assert [len(set(trial)) for trial in states] == [1] * 4 and not any(trial[0][-1] for trial in states)
    assert len({trial[0][2] for trial in states}) == 4  # so each trial was on disk before the next began


@pytest.mark.parametrize("measured_hz", [74.2, 74.99, 75.01, 75.9])
def test_everyone_on_one_rig_gets_the_same_frames_whatever_the_day_measures(small, measured_hz):
    config = small(monitor={"refresh_hz": 75}, tasks={"groups": {"durations_ms": [140], "mask_ms": 2000}})
    session, _ = run_watched(config, "groups", hz=measured_hz, trial_limit=1)
    rows = rows_of(session.place.folder / "trials.csv")
    assert {(row["frames_planned"], row["mask_frames_planned"], row["valid"]) for row in rows} == {("11", "150", "1")}
