from collections import Counter
from functools import cache
from itertools import groupby

import numpy as np
import pytest

from dotlab.errors import InputError
from dotlab.experiments.rig.display import CLICK
from dotlab.experiments.rig.requirements import task_problems
from dotlab.experiments.session.design import design
from dotlab.experiments.session.simulate import simulate, simulated_rows
from dotlab.stimuli.elements import read_arrays
from tests.experiments.test_loop import main_rows, person
from tests.studies import run_watched
from tests.window import rows_of

EXPOSURE = {"brief": {"durations_ms": [50]}, "long": {"durations_ms": [1000]}}
SIZE = {"small": {"stimuli": "small-dots"}, "large": {"stimuli": "dots"}}
SMALL_DOTS = {"small-dots": {"like": "dots", "dot_deg": 0.4, "seed": 9}}
MASK = {"on": {}, "off": {"mask_ms": 0}}


@pytest.fixture
def crossed(small):
    return lambda **task: small(
        stimuli=SMALL_DOTS, tasks={"number": {"factors": {"exposure": EXPOSURE, "size": SIZE}, **task}}
    )


@pytest.mark.parametrize(("each_array", "showings"), [("one-level", 1), ("every-level", 2)])
def test_each_row_shows_what_its_levels_say(crossed, each_array, showings):
    session, _ = run_watched(crossed(each_array=each_array), "number")
    rows, arrays = main_rows(session), read_arrays(session.place.folder / "dots.csv")
    seen = Counter(
        (row["exposure"], row["duration_asked_ms"], row["size"], arrays[row["array"]].size_deg[0]) for row in rows
    )
    assert seen == {
        (*exposure, *size): 12 * showings
        for exposure in (("brief", "50"), ("long", "1000"))
        for size in (("small", 0.4), ("large", 0.96))
    }
    assert set(Counter(row["array"] for row in rows).values()) == {showings}
    assert len({row["trial"] for row in rows}) == len(rows)
    assert session.record.factors == {"exposure": ["brief", "long"], "size": ["small", "large"]}


@pytest.mark.parametrize("seed", range(6))
def test_levels_are_balanced_at_every_number(small, seed):
    config = small(
        stimuli={"dots": {"arrays": 41}}, tasks={"number": {"factors": {"exposure": EXPOSURE, "mask": MASK}}}
    )
    trials = [trial for trial in design(config, config.task("number"), {}, seed).trials if not trial.practice]
    counts = np.zeros((6, 4), int)
    for trial in trials:
        counts[trial.truth - 8, 2 * (trial.levels["exposure"] == "long") + (trial.levels["mask"] == "on")] += 1
    assert counts.sum() == 41 and np.ptp(counts, axis=1).max() <= 1 and np.ptp(counts.sum(axis=0)) <= 1


def test_blocks_stay_whole_despite_repeats_and_their_order_is_crossed_with_the_keys(small):
    config = small(tasks={"proportion": {"factors": {"mask": {"on": {"mask_ms": 50}, "off": {}}}, "blocked": "mask"}})
    starts = []
    for name in ("p1", "p2", "p3", "p4"):
        misses = person(lambda n: [] if n % 4 == 0 else [("f", 0.5)])
        session, _ = run_watched(config, participant=name, source="pilot", on_flip=misses)
        rows = main_rows(session)
        assert len(rows) > 40 and len(list(groupby(row["mask"] for row in rows))) == 2
        assert all(bool(row["mask_array"]) == (row["mask"] == "on") for row in rows)
        starts.append((rows[0]["mask"], session.record.swap_keys))
    assert len(set(starts)) == 4


def test_a_shortened_session_still_has_every_level(crossed):
    rows = main_rows(run_watched(crossed(blocked=["size"]), "number", trial_limit=8)[0])
    assert list(Counter((row["exposure"], row["size"]) for row in rows).values()) == [2] * 4


def test_instructions_that_differ_are_shown_before_their_block(small):
    factors = {"told": {"fast": {"instructions": "Be quick"}, "slow": {"instructions": "Be careful"}}}
    _, display = run_watched(small(tasks={"number": {"factors": factors, "blocked": ["told"]}}), "number")
    assert [word for text in display.texts for word in ("quick", "careful") if word in text] == ["quick", "careful"]


def test_an_offset_moves_the_field_and_not_the_cross(small):
    looks = {"field": "white", "elements": {"dot": "red"}}
    task = {"offset_deg": [-7, 2], "appearance": looks}
    config = small(stimuli={"dots": {"field": {"width_deg": 10, "height_deg": 10}}}, tasks={"number": task})
    trial = design(config, config.task("number"), {}).trials[0]

    def centre_deg(scene, colour):
        pixels = np.asarray(scene.draw())
        rows, columns = np.nonzero((pixels == colour).all(axis=2))
        middle = (np.array(pixels.shape[:2]) - 1) / 2
        return np.array([columns.mean() - middle[1], middle[0] - rows.mean()]) / trial.view.px_per_deg

    assert centre_deg(trial.screens[0].scene, (255, 0, 0)) == pytest.approx(
        trial.arrays[0].xy.mean(axis=0) + np.array([-7, 2]), abs=0.05
    )
    for scene in (trial.ready, *(screen.scene for screen in trial.screens), trial.blank):
        assert centre_deg(scene, (0, 0, 0)) == pytest.approx([0, 0], abs=0.03)


def test_the_rig_is_judged_at_every_level(small):
    factors = {"side": {"near": {}, "far": {"offset_deg": [15, 0]}}, "time": {"a": {}, "b": {"durations_ms": [10]}}}
    problems = " ".join(task_problems(small(tasks={"number": {"factors": factors}}), "number", 140))
    assert "moved by 15°" in problems and "10 ms would last" in problems


def test_a_made_mask_favours_neither_answer(small):
    config = small(tasks={"proportion": {"mask_ms": 100}})
    mask = design(config, config.task("proportion"), {"attribute": "color", "total": 9}).trials[0].screens[1]
    array = mask.scene.fields[0].array
    assert mask.duration_ms == 100 and len(array) == 2 * array.n_a > 200


def test_feedback_can_be_for_practice_alone_and_the_ready_time_jittered(small):
    config = small(tasks={"proportion": {"practice": {"feedback_ms": 300}, "ready_ms": [300, 600]}})
    session, display = run_watched(config)
    rows = rows_of(session.place.folder / "trials.csv")
    right = [row["response"] == ("a" if int(row["n_a"]) > 4 else "b") for row in rows if row["phase"] == "practice"]
    assert [text == "Correct" for text in display.texts if text in ("Correct", "Wrong")] == right
    frames = [len(list(run)) for ready, run in groupby("ready" in layers for layers, _ in display.flips) if ready]
    assert frames == pytest.approx([0.14 * float(row["ready_ms"]) for row in rows], abs=0.51)
    assert len(set(frames)) > 10 and min(frames) >= 42 and max(frames) <= 84


def test_a_typed_number_can_be_corrected_and_needs_a_digit_before_enter(small):
    keys = ["return", "0", "4", "x", "7", CLICK, "backspace", "5", "return", "9"]
    typing = person(lambda n: [(key, 1 + index / 10) for index, key in enumerate(keys)])
    config = small(tasks={"number": {"response": "typed"}})
    session, display = run_watched(config, "number", typing, source="pilot", trial_limit=2)
    assert [(row["response"], row["rt_s"]) for row in main_rows(session)] == [("45", "1.8")] * 2
    assert [text for text in display.texts if text.endswith("_")][:6] == ["_", "4_", "47_", "4_", "45_", "_"]


def test_reordering_levels_blocks_a_resume(small):
    def config(levels):
        return small(tasks={"number": {"factors": {"exposure": levels}}})

    with pytest.raises(ZeroDivisionError):
        run_watched(config(EXPOSURE), "number", lambda display, layers: 1 / ("mask" not in layers))
    with pytest.raises(InputError, match=r"task\.factors\.exposure changed"):
        run_watched(config(dict(reversed(EXPOSURE.items()))), "number", resume=True)


@pytest.fixture
def varied(small):
    """Observers without noise, so that each answer gives away the exponent that made it."""
    exposure = {"brief": {"observer": {"beta": 0.7}}, "long": {}}
    population = {
        "sd": {"beta": 0.03},
        "levels": {"group": {"patient": {"beta": 0.6}}, "visit": {"post": {"beta": 0.85}}},
        "slopes": {"age": {"beta": -0.002}},
    }
    observer = {"alpha": 1, "beta": 0.8, "cv": 0, "effect": 0}
    return small(
        tasks={"number": {"observer": observer, "factors": {"exposure": exposure}, "population": population}},
        participants={"simulated": {"group": ["patient", "control"], "age": [20, 70]}},
        protocol={"tasks": ["number"], "visits": ["pre", "post"]},
    )


def test_the_effects_of_levels_groups_visits_and_age_add_up(varied):
    stored, own = cache(varied.stimulus_set), []
    for number in range(1, 61):
        left = [
            np.log(row["response"]) / np.log(row["n_dots"])
            - (0.8 - 0.1 * (row["exposure"] == "brief") - 0.2 * (row["group"] == "patient"))
            - (0.05 * (row["visit"] == "post") - 0.002 * (int(row["age"]) - 45))
            for row in simulated_rows(varied, "number", number, trial_limit=4, stored=stored)
        ]
        assert len(left) == 8 and np.ptp(left) < 1e-3
        own.append(left[0])
    assert abs(np.mean(own)) < 0.012 and 0.022 < np.std(own) < 0.038


def test_rows_without_files_are_those_of_simulate(crossed):
    config = crossed(blocked=["size"], population={"sd": {"cv": 0.2}})
    stored = [row for row in rows_of(simulate(config, "number", 2, seed=4)[1] / "trials.csv") if row["phase"] == "main"]
    quick = simulated_rows(config, "number", 2, seed=4)
    assert [(row["array"], row["exposure"], float(row["response"])) for row in stored] == [
        (row["array"], row["exposure"], row["response"]) for row in quick
    ]


def test_a_simulated_person_is_the_same_in_a_visit_that_is_added_later(varied):
    exponents = []
    for seed, visit in enumerate(("pre", "post")):
        row = next(
            one
            for one in rows_of(simulate(varied, seed=seed, visit=visit)[0] / "trials.csv")
            if one["exposure"] == "long"
        )
        exponents.append(np.log(float(row["response"])) / np.log(int(row["n_dots"])))
    assert exponents[1] - exponents[0] == pytest.approx(0.05, abs=1e-3)
