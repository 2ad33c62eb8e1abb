import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from dotlab.errors import InputError
from dotlab.experiments.session.counterbalance import free_slot, spread_slots
from dotlab.experiments.session.participants import checked_fields, enter, fields_to_ask, read_participants
from dotlab.experiments.session.protocol import Step
from dotlab.experiments.session.records import read_record
from dotlab.experiments.session.running import add_note
from dotlab.experiments.session.status import status_text
from dotlab.experiments.session.summary import summarise
from tests.experiments.test_loop import person
from tests.experiments.test_no_lost_trial import at_trial
from tests.studies import run_watched
from tests.window import rows_of

TABLE, SESSIONS = Path("data/participants.csv"), Path("data/sessions")


def brief(config, task="", name="p1", **asked):
    return run_watched(config, task, participant=name, **{"condition": {}, "trial_limit": 1} | asked)[0]


def test_with_no_task_each_participant_goes_through_the_protocol_in_their_own_order(small):
    config = small(protocol={"tasks": ["groups", "number"], "order": "counterbalanced", "visits": ["pre", "post"]})
    for name, tasks in (("p1", ["groups", "number"]), ("p2", ["number", "groups"])):
        records = [brief(config, name=name).record for _ in range(4)]
        assert [(one.visit, one.task) for one in records] == [
            (visit, task) for visit in ("pre", "post") for task in tasks
        ]
        assert [one.follows for one in records] == [None, *[records[0].id] * 3]
    with pytest.raises(InputError, match="finished the whole protocol"):
        brief(config)


def test_a_named_task_does_not_run_ahead_into_the_next_visit(small):
    config = small(protocol={"visits": {"pre": ["number", "groups"], "post": ["number"]}})
    assert brief(config, "number").record.visit == "pre"
    with pytest.raises(InputError, match=r"finished number \(pre\) already"):
        brief(config, "number")
    brief(config)
    assert brief(config, "number").record.visit == "post"


def test_two_computers_fill_one_square_between_them(small):
    config, firsts = small(), []
    for computer, numbers in (("a", range(1, 5)), ("b", range(5, 9))):
        own = [brief(config.in_folder(Path(computer)), "proportion", f"p{number:02d}").record for number in numbers]
        assert Counter(one.condition["attribute"] for one in own) == {"color": 2, "orientation": 2}
        firsts += [str(Step.of(one)) for one in own]
    assert len(set(firsts)) == 8


@pytest.mark.parametrize("names", [list("abcdefgh"), ["4821", "77", "930", "15000", "512", "3", "6006", "250"]])
def test_ids_that_form_no_series_are_still_balanced_on_one_computer(names):
    order, taken = spread_slots([{}], 2), {}
    for name in names:
        taken[name] = free_slot(name, taken, order)
    assert set(Counter(slot % 4 for slot in taken.values()).values()) == {2}


@pytest.mark.parametrize("damage", [lambda path: path.write_text("{"), Path.unlink])
def test_a_damaged_session_keeps_its_slot(small, damage):
    sessions = [brief(small(), "proportion", name) for name in "abc"]
    damage(sessions[1].place.folder / "session.json")
    assert brief(small(), "proportion", "d").record.counterbalance not in [
        one.record.counterbalance for one in sessions
    ]


def test_swapping_can_be_turned_off_but_not_for_someone_who_has_begun(small):
    def a_key(config, name, total):
        return (
            brief(config, "proportion", name, condition={"attribute": "color", "total": total})
            .design.trials[0]
            .response.keys[0]
        )

    keys = {"keys": ["num_1", "RShift"]}
    assert a_key(small(tasks={"proportion": keys}), "p2", 9) == "rshift"
    fixed = small(tasks={"proportion": keys | {"swap_keys": False}})
    assert (a_key(fixed, "p2", 13), a_key(fixed, "p4", 13)) == ("rshift", "1")


def test_fields_are_checked_kept_and_asked_once(small):
    config = small()
    assert list(fields_to_ask(config, "p1", SESSIONS)) == ["age", "sex", "handedness", "vision", "group"]
    fields = checked_fields(config, {"Age": "24,5", "sex": "F", "group": "=cmd"})
    session = brief(config, "number", source="simulated", fields=fields, experimenter="RA")
    add_note(session, "Sleepy")
    assert [(row["age"], row["sex"], row["vision"], row["group"]) for row in rows_of(TABLE)] == [
        ("24.5", "female", "", "'=cmd")
    ]
    assert (read_record(session.place.folder).experimenter, read_record(session.place.folder).note) == ("RA", "Sleepy")
    brief(config, "proportion", "p2", source="pilot", on_flip=person(lambda n: [("f", 0.5)]))
    assert fields_to_ask(config, "p2", SESSIONS) == {}
    for wrong, message in (({"age": "old"}, "as a number"), ({"aeg": "3"}, "Did you mean age")):
        with pytest.raises(InputError, match=message):
            checked_fields(config, wrong)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_what_a_spreadsheet_saved_survives_the_next_entry(encoding):
    enter(TABLE, {"007": {"age": "30"}})
    TABLE.write_bytes("Participant;Age;Town\r\n7;30,5;Köln\r\n;;\r\n".encode(encoding))
    enter(TABLE, {"008": {"age": "41"}})
    assert TABLE.read_text(encoding="utf-8-sig") == "Participant;Age;Town\n007;30,5;Köln\n008;41;\n"


def test_a_title_and_unnamed_or_repeated_columns_are_kept():
    TABLE.parent.mkdir()
    text = "Spring study\nparticipant,note,,note\np1,a,call first,b\n,ask the clinic,,\n"
    TABLE.write_text(text)
    enter(TABLE, {"p2": {"note": "c"}})
    assert TABLE.read_text() == text.replace(",ask", "p2,c,,\n,ask")
    assert read_participants(TABLE) == {"p1": {"note": "a"}, "p2": {"note": "c"}}


def test_no_entry_is_lost_while_the_table_is_open_damaged_or_saved_over(monkeypatch):
    enter(TABLE, {"a": {"age": "1"}})
    stale, replace = TABLE.read_text(), os.replace

    def held_open(source, target):
        if Path(target).name == TABLE.name:
            raise OSError("open in a spreadsheet")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", held_open)
        enter(TABLE, {"b": {"age": "2"}})
    assert TABLE.read_text() == stale and list(read_participants(TABLE)) == ["a", "b"]
    TABLE.write_text("name,age\na,1\n")
    enter(TABLE, {"c": {"age": "3"}})
    TABLE.write_text(stale)
    enter(TABLE, {"d": {"age": "4"}})
    TABLE.write_text(stale.replace("1", "9"))
    enter(TABLE, {"e": {"age": "5"}})
    assert [(row["participant"], row["age"]) for row in rows_of(TABLE)] == list(zip("abcde", "92345", strict=True))


def test_a_refusal_ends_the_session_and_consent_is_asked_until_it_is_given(small):
    config = small(participants={"consent": ["What we do", "Your rights"]})

    def attend(key, **asked):
        answers = person(lambda n: [("f", 0.5)], lambda text: key if "agree" in text else "space")
        return run_watched(config, source="pilot", on_flip=answers, trial_limit=1, fields={"age": "30"}, **asked)

    refused, _ = attend("n")
    assert not list(SESSIONS.iterdir()) and "not consented" in summarise(refused)
    assert [(row["consent"], row.get("age")) for row in rows_of(TABLE)] == [("no", None)]
    agreed, display = attend("y")
    assert "Your rights" in display.texts[1] and agreed.record.consented and rows_of(TABLE)[0]["age"] == "30"
    assert not any("agree" in text for text in attend("n", again=True)[1].texts)


def test_status_names_what_is_done_next_unfinished_suspect_and_damaged(small):
    config = small(protocol=["number", "groups"])
    done = brief(config, name="p1")
    with pytest.raises(ZeroDivisionError):
        brief(config, name="p2", trial_limit=5, on_flip=at_trial(5, lambda: 1 / 0))
    run_watched(config, participant="p3", source="pilot", on_flip=person(lambda n: [("f", 0.5)]))
    (brief(config, name="p4").place.folder / "session.json").write_text("")
    shutil.copytree(done.place.folder, SESSIONS / "backup")
    text = " ".join(status_text(config, SESSIONS).split())
    for fact in (
        "2 complete, 1 unfinished", "p1 (simulated) number groups", "resume number", "with 2 of 5 trials",
        "pilot_1: answers do not clearly follow", "p4_number_simulated_1 is damaged", "backup is a copy",
    ):  # fmt: skip
        assert fact in text


def test_simulate_runs_the_protocol_and_adds_a_second_group(small, dotlab):
    small(protocol=["groups", "proportion"])
    for group in ("patient", "control"):
        arguments = "--participants", 2, "--trials", 1, "--attribute", "Colour", "--condition", "total=9"
        assert dotlab("simulate", *arguments, "--set", f"group={group}").status == 0
    assert [row["group"] for row in rows_of(TABLE)] == ["patient", "patient", "control", "control"]
    assert sorted(path.name for path in SESSIONS.glob("sim04*")) == [
        "sim04_groups_simulated_1",
        "sim04_proportion_color_9_simulated_1",
    ]
    assert "has no condition 10" in dotlab("simulate", "proportion", "--total", 10).err
