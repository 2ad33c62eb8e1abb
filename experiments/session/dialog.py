"""All that an assistant does in the testing room, without the command line."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.forms import Entry, Form, Reply
from dotlab.experiments.rig.requirements import Unchecked
from dotlab.experiments.session.enrolment import AlreadyEnrolled, Request, settled, unfinished_sessions
from dotlab.experiments.session.live import OpenDisplay, open_window, run_live
from dotlab.experiments.session.participants import checked_fields, fields_to_ask
from dotlab.experiments.session.protocol import Step, next_step
from dotlab.experiments.session.records import SessionRecord, Source
from dotlab.experiments.session.running import Session, add_note
from dotlab.experiments.tasks.task import condition_label

START, RESUME, CHECK, STATUS, QUIT = "Start", "Resume a session", "Check the rig", "Who has done what", "Quit"
BACK, DONE = "Back", "Done"
NEXT_STEP, NEXT_CONDITION = "the protocol's next step", "next in this participant's order"
_MODES: dict[str, Source] = {"real data": "real", "pilot, in a window": "pilot"}
_REUSE = {"resume": "Resume it", "new": "Start a further session"}


@dataclass
class Desk:
    """`load` is called anew for each action, so a config that was mended counts at once."""

    load: Callable[[], Config]
    ask: Callable[[Form], Reply]
    open_display: OpenDisplay = open_window
    typed: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        actions = {START: self._start, RESUME: self._resume, CHECK: self._check, STATUS: self._status}
        while True:
            try:
                reply = self.ask(Form("", [*actions, QUIT], self._entries(self.load())))
                if reply.button == QUIT:
                    return
                self.typed = reply.values
                actions[reply.button](self.load())
            except (InputError, OSError) as error:
                if self.ask(Form(str(error), [BACK, QUIT])).button == QUIT:
                    return

    def _entries(self, config: Config) -> dict[str, Entry]:
        conditions = [condition_label(one) for task in config.tasks.values() for one in task.conditions() if one]
        entries = {
            "participant": Entry("Participant"),
            "task": Entry("Task", [NEXT_STEP, *config.tasks] if config.protocol.all_tasks else list(config.tasks)),
            "condition": Entry("Condition, if the task has any", [NEXT_CONDITION, *dict.fromkeys(conditions)]),
            "mode": Entry("Mode", list(_MODES)),
            "experimenter": Entry("Experimenter"),
        }
        return {name: replace(entry, initial=self.typed.get(name, "")) for name, entry in entries.items()}

    def _start(self, config: Config) -> None:
        typed, out = self.typed, config.data("sessions")
        if not typed["participant"]:
            raise InputError("Type the participant's ID.")
        task = "" if typed["task"] == NEXT_STEP else typed["task"]
        known = {condition_label(one): one for own in config.tasks.values() for one in own.conditions()}
        condition = known.get(typed["condition"], {}) if not task or any(config.task(task).conditions()) else {}
        request = Request(task, typed["participant"], _MODES[typed["mode"]], condition)
        with suppress(AlreadyEnrolled):  # the assistant went back
            request = settled(config, request, out, self._ask_about_reuse)
            if (fields := self._ask_for_fields(config, request.participant)) is not None:
                self._run(config, replace(request, fields=fields))

    def _resume(self, config: Config) -> None:
        unfinished = unfinished_sessions(config.data("sessions"))
        records: dict[str, SessionRecord] = {}
        for record in sorted(unfinished.values(), key=lambda record: record.last_run, reverse=True):
            if record.source != "simulated":
                records.setdefault(f"{record.participant}: {Step.of(record)}, {record.source} data", record)
        if not records:
            raise InputError("There is no unfinished session.")
        theirs = next((name for name, one in records.items() if one.participant == self.typed["participant"]), "")
        reply = self.ask(Form("", ["Resume", BACK], {"session": Entry("Session", list(records), theirs)}))
        if reply.button != BACK:
            one = records[reply.values["session"]]
            request = Request(one.task, one.participant, one.source, one.condition, resume=True, visit=one.visit)
            self._run(config, request)

    def _check(self, config: Config) -> bool:
        """Whether it was run."""
        from dotlab.experiments.rig.check import run_check, verdict_text

        advice = (
            "Fetch a ruler. The check asks for the response keys, flashes displays for about a minute, and then asks "
            "for the length of a white bar."
        )
        if self.ask(Form(advice, [START, BACK])).button == BACK:
            return False
        self._tell(Form(verdict_text(run_check(config, open_display=self.open_display)[0]), [DONE]))
        return True

    def _status(self, config: Config) -> None:
        from dotlab.experiments.session.status import status_text

        self.ask(Form(status_text(config, config.data("sessions")), [BACK], table=True))

    def _run(self, config: Config, request: Request | None) -> None:
        """This session, and as many further steps of the protocol as the assistant asks for."""
        while request:
            request = replace(request, experimenter=self.typed["experimenter"])
            try:
                session = run_live(
                    config, request, config.data("sessions"), request.source == "pilot", self.open_display
                )
            except Unchecked as unchecked:
                if self.ask(Form(unchecked.situation, [CHECK, BACK])).button == BACK or not self._check(config):
                    return
                if self.ask(Form(f"Is {request.participant} ready?", [START, BACK])).button == BACK:
                    return
                config = self.load()
            else:
                request = self._close(config, session)

    def _close(self, config: Config, session: Session) -> Request | None:
        """Show the summary, take the note, and offer what comes next."""
        from dotlab.experiments.session.summary import summarise

        if session.declined:
            self._tell(Form(summarise(session), [DONE]))
            self.typed["participant"] = ""
            return None
        record, out, step = session.record, config.data("sessions"), None
        if record.status == "complete":
            with suppress(InputError):  # there is no protocol, or it is finished
                step = next_step(config, record.participant, record.source, out)
        # Another visit is for another day.
        onward = [f"Go on to {step}"] if step and step.visit == record.visit else []
        reply = self._tell(Form(summarise(session), [*onward, DONE], {"note": Entry("Note on this session")}))
        if reply.values["note"]:
            add_note(session, reply.values["note"])
        if step and reply.button != DONE:
            request = Request(step.task, record.participant, record.source, step.condition, visit=step.visit)
            with suppress(AlreadyEnrolled):
                return settled(config, request, out, self._ask_about_reuse)
        # The next person must not be run under this one's ID by a hasty Enter.
        self.typed["participant"] = ""
        return None

    def _ask_for_fields(self, config: Config, participant: str) -> dict[str, str] | None:
        """None if the assistant went back."""
        wanted = fields_to_ask(config, participant, config.data("sessions"))
        text, values = f"{participant} is new. Any of these may be left empty.", dict.fromkeys(wanted, "")
        while wanted:
            entries = {
                name: Entry(name.replace("_", " ").capitalize(), ["", *choices] if choices else (), values[name])
                for name, choices in wanted.items()
            }
            reply = self.ask(Form(text, [START, BACK], entries))
            if reply.button == BACK:
                return None
            try:
                return checked_fields(config, values := reply.values)
            except InputError as error:
                text = str(error)
        return {}

    def _ask_about_reuse(self, reuse: AlreadyEnrolled) -> str | None:
        choices = {_REUSE[choice]: choice for choice in reuse.choices}
        return choices.get(self.ask(Form(reuse.situation, [*choices, BACK])).button)

    def _tell(self, form: Form) -> Reply:
        print(form.text, flush=True)
        return self.ask(form)
