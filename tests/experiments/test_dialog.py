"""The assistant's way through the dialog, with scripted replies and a simulated display."""

from contextlib import nullcontext
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.rig.display import CLICK
from dotlab.experiments.rig.forms import Reply
from dotlab.experiments.session.dialog import Desk
from dotlab.experiments.session.records import read_record
from tests.experiments.test_loop import person
from tests.experiments.test_rig import pressing, rig
from tests.window import rows_of

PILOT = {"mode": "pilot, in a window"}
CLICKS = [(CLICK, 1, 0, -192)]


def use_desk(load, steps, displays=()):
    """Each step is a button and what is entered before it. Returns the forms that were shown."""
    shown, steps, displays = [], iter([*steps, ("Quit", {})]), iter(displays)

    def ask(form):
        shown.append(form)
        button, given = next(steps)
        assert button in form.buttons and given.keys() <= form.entries.keys(), form
        assert "--" not in form.text and "`" not in form.text
        untouched = {name: one.initial or next(iter(one.choices), "") for name, one in form.entries.items()}
        return Reply(button, untouched | given)

    Desk(load, ask, lambda *_: nullcontext(next(displays, None) or rig(on_flip=person(lambda n: CLICKS)))).run()
    assert next(steps, None) is None
    return shown


def test_a_new_person_is_asked_once_and_goes_through_the_protocol(small):
    config = small(protocol=["groups", "number"])
    shown = use_desk(
        lambda: config,
        [
            ("Start", PILOT | {"participant": "007", "experimenter": "Eve"}),
            ("Start", {"age": "thirty"}),
            ("Start", {"age": "30"}),
            ("Go on to number", {"note": "A door slammed"}),
            ("Done", {}),
            ("Who has done what", {}),
            ("Back", {}),
        ],
    )
    assert "age" in shown[2].text and shown[5].entries["participant"].initial == ""
    records = [read_record(path) for path in sorted(Path("data/sessions").glob("007_*"))]
    assert [(one.task, one.status, one.experimenter, one.note) for one in records] == [
        ("groups", "complete", "Eve", "A door slammed"),
        ("number", "complete", "Eve", ""),
    ]
    assert [(row["participant"], row["age"]) for row in rows_of("data/participants.csv")] == [("007", "30")]


def test_an_unchecked_rig_is_checked_from_the_dialog_and_a_stopped_session_resumed(small):
    checked = pressing(rig(), then=["2", "5", "0", "return"])
    escapes = person(lambda n: [("escape", 0.1)] if n == 4 else CLICKS, lambda text: "y" if "Stop" in text else "space")
    shown = use_desk(
        small,
        [
            ("Start", {"participant": "p"}),
            ("Start", {}),
            ("Check the rig", {}),
            ("Start", {}),
            ("Done", {}),
            ("Start", {}),
            ("Done", {}),
            ("Resume a session", {}),
            ("Resume", {}),
            ("Done", {}),
        ],
        [checked, rig(on_flip=escapes)],
    )
    assert "groups: ready" in shown[4].text and "stopped" in shown[6].text
    record = read_record(Path("data/sessions/p_groups_1"))
    assert (record.source, record.status, len(record.runs)) == ("real", "complete", 2)


def test_mistakes_are_shown_in_the_dialog_and_a_mended_config_counts_at_once(small):
    loads = []

    def load():
        loads.append(None)
        if len(loads) == 1:
            raise InputError("config.yaml, line 3: a mistake.")
        return small()

    shown = use_desk(load, [("Back", {}), ("Start", {"participant": "a b"}), ("Back", {})])
    assert "line 3" in shown[0].text and "'a b' cannot be used" in shown[2].text
    assert shown[3].entries["participant"].initial == "a b"
