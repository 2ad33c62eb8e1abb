"""The commands that start a study and run its participants."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dotlab.commands.options import ConfigFile, Pick, Preset, Trials, load, picked
from dotlab.errors import InputError

Sessions = Annotated[Path | None, Option(help="The folder of sessions. Default: data/sessions.")]
Visit = Annotated[str, Option(help="Such as pre or post. Default: as the protocol says.", show_default=False)]
Fields = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Fill a participant's field, such as age=24. May be repeated."),
]


def init(folder: Path, config: ConfigFile = None) -> None:
    """Start a study folder with its own commented config.yaml."""
    from dotlab.experiments.config import start_study

    print(f"Edit {start_study(folder, config)}, beginning with the monitor. Then run `dotlab check` in that folder.")


def session(
    participant: Annotated[str, Option(help="Letters, digits, - and _.", show_default=False)],
    task: Annotated[str, Argument(help="Default: the next step of the protocol.", show_default=False)] = "",
    fields: Fields = None,
    visit: Visit = "",
    experimenter: Annotated[str, Option(help="Who runs the session.", show_default=False)] = "",
    note: Annotated[str | None, Option(help="A note to keep with the session. Default: asked for at its end.")] = None,
    out: Sessions = None,
    resume: Annotated[bool, Option("--resume", help="Continue this participant's unfinished session.")] = False,
    new: Annotated[bool, Option("--new", help="Start a further session for an ID that is in use.")] = False,
    pilot: Annotated[bool, Option("--pilot", help="Run in a window on any computer, as pilot data.")] = False,
    robot: Annotated[bool, Option("--robot", help="Let a simulated observer answer, as simulated data.")] = False,
    trials: Trials = None,
    condition: Pick = None,
    seed: Annotated[int | None, Option(min=0, help="For the order of trials. Default: a new one.")] = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Run a participant in a PsychoPy window."""
    from dotlab.experiments.rig.system import require_psychopy

    require_psychopy()
    from dotlab.experiments.session.enrolment import AlreadyEnrolled, Request, settled
    from dotlab.experiments.session.live import run_live
    from dotlab.experiments.session.running import add_note
    from dotlab.experiments.session.summary import summarise

    def ask(reuse: AlreadyEnrolled) -> str:
        return _typed(f"{reuse.situation}\nType {' or '.join(reuse.choices)}, or nothing to cancel: ").lower()

    loaded = load(config, preset)
    out = out or loaded.data("sessions")
    request = Request(
        task, participant, "simulated" if robot else "pilot" if pilot else "real", picked(loaded, task, condition),
        resume, new, trials, seed, visit, experimenter.strip()[:100], _fields(fields),
    )  # fmt: skip
    done = run_live(loaded, settled(loaded, request, out, ask), out, windowed=pilot)
    print(summarise(done))
    if done.record.status != "complete" and not done.declined:
        print("To go on, run the same command with --resume.")
    if note is None and request.source == "real" and not done.declined:
        note = _typed("A note on this session, or nothing: ")
    add_note(done, note or "")
    raise typer.Exit(0 if done.record.status == "complete" else 1)


def simulate(
    task: Annotated[str, Argument(help="Default: the whole protocol.", show_default=False)] = "",
    participants: Annotated[int, Option(help="How many observers to add.")] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Sessions = None,
    trials: Trials = None,
    condition: Pick = None,
    visit: Visit = "",
    fields: Fields = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Write sessions of simulated observers, with no window."""
    from dotlab.experiments.session.simulate import simulate

    loaded = load(config, preset)
    out, asked = out or loaded.data("sessions"), picked(loaded, task, condition)
    folders = simulate(loaded, task, participants, out, seed, asked, trials, visit, _fields(fields))
    print(f"Simulated sessions written to {out}: {len(folders)}")


def status(
    participant: Annotated[
        str, Option(help="Show only this person, with each of their sessions.", show_default=False)
    ] = "",
    out: Sessions = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Show who has done what, what is unfinished or suspect, and what comes next."""
    from dotlab.experiments.session.status import status_text

    loaded = load(config, preset)
    print(status_text(loaded, out or loaded.data("sessions"), participant))


def withdraw(
    participant: Annotated[str, Argument(metavar="ID", show_default=False)],
    yes: Annotated[bool, Option("--yes", "-y", help="Remove it without asking.")] = False,
    out: Sessions = None,
    config: ConfigFile = None,
) -> None:
    """List all that the study holds on a person and, once that is confirmed, remove it."""
    from dotlab.analysis.withdrawal import find_holdings

    found = find_holdings(load(config), participant, out)
    print(f"The study holds this on {participant}:", *(f"  {one.path}: {one.what}" for one in found.holdings), sep="\n")
    if found.left:
        print("These files of yours name them too, and are left for you to edit:", *found.left, sep="\n  ")
    if not yes:
        try:
            answer = input("Remove it all, for good? Type yes: ").strip().casefold()
        except EOFError, OSError:
            answer = ""
        if answer not in ("y", "yes", participant.casefold()):
            raise InputError("Nothing was removed. To remove it, answer yes or add --yes.")
    found.carry_out()
    print("Removed. Run `dotlab analyze` for new results. Backups and other computers need the same.")


def _fields(given: list[str] | None) -> dict[str, str]:
    fields: dict[str, str] = {}
    for pair in given or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} should read NAME=VALUE, such as --set age=24.")
        if fields.setdefault(name.strip().casefold(), value) != value:
            raise InputError(f"--set gives {name} twice. Keep one.")
    return fields


def _typed(prompt: str) -> str:
    """Nothing, if no one is at the terminal."""
    try:
        return input(prompt).strip() if sys.stdin and sys.stdin.isatty() else ""
    except EOFError:
        return ""


COMMANDS = [init, session, simulate, status, withdraw]
