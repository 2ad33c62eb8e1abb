import json
from collections import Counter
from itertools import pairwise

import pytest

from dotlab.errors import InputError
from dotlab.experiments.rig.display import CLICK, Press
from dotlab.experiments.session.counterbalance import condition_order, swaps_keys
from dotlab.experiments.session.summary import summarise
from tests.studies import run_watched
from tests.window import rows_of


def main_rows(session):
    return [row for row in rows_of(session.place.folder / "trials.csv") if row["phase"] == "main"]


def person(answer, on_message=lambda text: "space"):
    """`answer(trial)` gives presses as (name, seconds from onset, x, y); trials count from 1, practice included."""
    trials = []

    def on_flip(display, layers):
        now = display.time_s + 1 / display.refresh_hz
        if "message" in layers:
            display.pending.append(Press(on_message(display.texts[-1]), now + 1))
        elif "ready" in layers and "ready" not in display.flips[-1][0]:
            trials.append(now + 0.5)
            display.pending += [Press(name, trials[-1] + delay, *place) for name, delay, *place in answer(len(trials))]

    return on_flip


def test_an_unanswered_trial_returns_at_a_random_later_place(small):
    skipped = range(3, 23, 2)
    session, _ = run_watched(small(), source="pilot", on_flip=person(lambda n: [("f", 3.21 if n in skipped else 3.19)]))
    rows = main_rows(session)
    arrays = [row["array"] for row in rows]
    gaps = [arrays.index(row["array"], i + 1) - i for i, row in enumerate(rows) if row["outcome"] == "unanswered"]
    assert len(gaps) == 10 and min(gaps) > 1 and len(set(gaps)) > 4
    assert Counter(row["n_a"] for row in rows if row["valid"] == "1") == {str(n): 5 for n in range(1, 9)}


def test_only_the_first_press_of_a_response_key_after_onset_counts(small):
    presses = [("f", -0.01), ("x", 0.05), (CLICK, 0.06), ("j", 0.1), ("f", 0.15), ("f", 0.3)]
    session, _ = run_watched(small(), source="pilot", on_flip=person(lambda n: presses), trial_limit=3)
    assert {(row["response"], row["press"], row["rt_s"]) for row in main_rows(session)} == {("b", "j", "0.1")}


def test_only_a_click_on_the_line_once_it_is_shown_counts(small):
    early, above, beyond, good, second = (
        (0.4, 0, -192),
        (1, 0, 0),
        (1.1, 490, -192),
        (1.2, 230.4, -185),
        (1.25, 0, -192),
    )
    presses = [(CLICK, *press) for press in (early, above, beyond, good, second)]
    session, _ = run_watched(small(), "number", person(lambda n: presses), source="pilot", trial_limit=3)
    assert {(row["response"], row["rt_s"]) for row in main_rows(session)} == {("30.25", "1.2")}


def test_badly_timed_trials_are_kept_repeated_a_limited_number_of_times_and_pause_the_session(small):
    def stall(display, layers):
        display.work(0.01 * (layers == ["field"] and "stimulus" in display.flips[-1][0] if display.flips else 0))

    session, display = run_watched(small(), on_flip=stall, trial_limit=4)
    rows = main_rows(session)
    assert set(Counter(row["array"] for row in rows).values()) == {3} and len(rows) == 12
    assert {(row["outcome"], row["valid"], row["frames_dropped"], bool(row["response"])) for row in rows} == {
        ("mistimed", "0", "1", True)
    }
    assert sum("badly timed" in text for text in display.texts) == 2
    assert "0 of 4 valid" in summarise(session)


def test_messages_come_in_order_in_the_labs_language_and_breaks_show_progress(small):
    texts = {"rest": "{done}/{total} Отдых", "proceed": "→", "closing": "Aitäh!", "main": "Los", "practice": "Übung"}
    config = small(
        session={"texts": texts}, tasks={"groups": {"break_every": 8, "instructions": "Wie viele {Gruppen}?"}}
    )
    session, display = run_watched(config, "groups")
    assert [text.replace("\n", " ") for text in display.texts if text != "How many groups?"] == [
        "Wie viele {Gruppen}?  Übung  →", "Los  →", "8/24 Отдых  →", "16/24 Отдых  →", "Aitäh!"
    ]  # fmt: skip
    assert set(Counter(row["duration_asked_ms"] for row in main_rows(session)).values()) == {6}


@pytest.mark.parametrize(("key", "status", "valid"), [("y", "stopped", 1), ("space", "complete", 4)])
def test_escape_asks_first_and_costs_no_trial(small, key, status, valid):
    on_flip = person(
        lambda n: [("escape", 0.1)] if n == 4 else [("f", 0.5)], lambda text: key if "Stop" in text else "space"
    )
    session, _ = run_watched(small(), source="pilot", on_flip=on_flip, trial_limit=4)
    outcomes = Counter(row["outcome"] for row in main_rows(session))
    assert (session.record.status, outcomes) == (status, {"answered": valid, "interrupted": 1})


@pytest.mark.parametrize(
    ("participant", "verdict"),
    [
        ({"source": "simulated"}, "they follow"),
        ({"source": "pilot", "on_flip": person(lambda n: [("f", 0.5)])}, "do NOT"),
    ],
)
def test_the_summary_says_whether_answers_follow_the_stimulus(small, participant, verdict):
    assert verdict in summarise(run_watched(small(), **participant)[0])


@pytest.mark.parametrize("n", [3, 8])
def test_orders_and_keys_are_balanced_over_participants(n):
    conditions = [{"total": total} for total in range(n)]
    orders = [[one["total"] for one in condition_order(conditions, slot)] for slot in range(2 * n)]
    assert set(Counter(pair for order in orders for pair in enumerate(order)).values()) == {2}
    assert set(Counter(pair for order in orders for pair in pairwise(order)).values()) == {2}
    assert len({(order[0], swaps_keys(conditions, slot)) for slot, order in enumerate(orders)}) == 2 * n or n % 2
    assert sum(swaps_keys(conditions, slot) for slot in range(2 * n)) == n


def test_with_no_condition_each_participant_gets_their_next_one_and_keeps_their_keys(small):
    config, orders = small(), {}
    for name in ("a", "b"):
        sessions = [run_watched(config, participant=name, condition={}, trial_limit=4)[0] for _ in range(8)]
        orders[name] = [tuple(session.record.condition.values()) for session in sessions]
        assert len(set(orders[name])) == 8
        pairs = {(row["attribute"], row["response"], row["press"]) for one in sessions for row in main_rows(one)}
        red, green = "fj" if name == "a" else "jf"
        # Lines that lean left are always answered on the left.
        assert pairs == {
            ("color", "a", red),
            ("color", "b", green),
            ("orientation", "a", "f"),
            ("orientation", "b", "j"),
        }
    assert orders["a"][0] != orders["b"][0]
    with pytest.raises(InputError, match=r"finished proportion color 9 already.*--new"):
        run_watched(config, participant="a", condition={})


@pytest.mark.parametrize("name", ["../x", "=1+1", "", "a b", "-x", "x" * 41, "a\n"])
def test_an_unsafe_id_is_refused_before_anything_is_written(small, tmp_path, name):
    with pytest.raises(InputError, match="cannot be used"):
        run_watched(small(), participant=name)
    assert not (tmp_path / "data").exists()


def test_an_id_stays_text_and_reusing_it_never_overwrites(small):
    config = small()
    first, _ = run_watched(config, "groups", participant="007a", trial_limit=2)
    before = (first.place.folder / "trials.csv").read_bytes()
    for name, message in (("007a", "--new"), ("007A", "Use that spelling")):
        with pytest.raises(InputError, match=message):
            run_watched(config, "groups", participant=name)
    second, _ = run_watched(config, "groups", participant="007a", again=True, trial_limit=2)
    assert second.place.folder != first.place.folder and (first.place.folder / "trials.csv").read_bytes() == before
    folder = run_watched(config, "groups", participant="007", trial_limit=1)[0].place.folder
    assert (
        json.loads((folder / "session.json").read_text())["participant"]
        == rows_of(folder / "trials.csv")[0]["participant"]
        == "007"
    )
