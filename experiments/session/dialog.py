"""The dialogs that start a session for those who do not use the command line."""

import html
import textwrap

from psychopy import gui

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.enrolment import AlreadyEnrolled, Request, condition_label, settled
from dotlab.experiments.session.live import run_live
from dotlab.experiments.session.records import Source
from dotlab.experiments.session.summary import summarise

_NEXT = "next in this participant's order"
_MODES: dict[str, Source] = {"real data": "real", "pilot, in a window": "pilot"}


def run_from_dialog(config: Config) -> None:
    """Whoever started from a dialog may not see the terminal, so the outcome is shown in one too."""
    if not (request := _ask_for_session(config)):
        return
    out = config.data("sessions")
    try:
        request = settled(config, request, out, _ask_about_reuse)
        summary = summarise(run_live(config, request, out, windowed=request.source == "pilot"))
    except AlreadyEnrolled:  # cancelled
        return
    except InputError as error:
        _tell(str(error))
        raise
    print(summary, flush=True)
    _tell(summary)


def _ask_for_session(config: Config) -> Request | None:
    conditions = {condition_label(one): one for task in config.tasks.values() for one in task.conditions() if one}
    dialog = gui.Dlg(title="dotlab")
    dialog.addField("participant", label="Participant*", required=True)
    dialog.addField("task", label="Task", choices=list(config.tasks))
    dialog.addField("condition", label="Condition (proportion)", choices=[_NEXT, *conditions])
    dialog.addField("mode", label="Mode", choices=list(_MODES))
    given = dialog.show()
    if not dialog.OK:
        return None
    has_conditions = config.task(given["task"]).conditions() != [{}]
    condition = conditions.get(given["condition"], {}) if has_conditions else {}
    return Request(given["task"], given["participant"].strip(), _MODES[given["mode"]], condition)


def _ask_about_reuse(reuse: AlreadyEnrolled) -> str | None:
    dialog = gui.Dlg(title="dotlab")
    dialog.addText(reuse.situation)
    dialog.addField("choice", label="Resume it, or start a new session?", choices=reuse.choices)
    given = dialog.show()
    return given["choice"] if dialog.OK else None


def _tell(text: str) -> None:
    dialog = gui.Dlg(title="dotlab")
    dialog.addText("<br>".join(html.escape(part) for line in text.splitlines() for part in textwrap.wrap(line, 90)))
    dialog.show()
