"""The commands that start a study and run its participants."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dotlab.commands.options import Attribute, ConfigFile, Preset, TaskName, Total, Trials, condition, load


def init(folder: Path, config: ConfigFile = None) -> None:
    """Start a study folder with its own commented config.yaml."""
    from dotlab.experiments.config import start_study

    print(f"Edit {start_study(folder, config)}, beginning with the monitor. Then run `dotlab check` in that folder.")


def session(
    task: TaskName,
    participant: Annotated[str, Option(help="Letters, digits, - and _.", show_default=False)],
    out: Annotated[Path | None, Option(help="Default: data/sessions.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue this participant's unfinished session.")] = False,
    new: Annotated[bool, Option("--new", help="Start a further session for an ID that is in use.")] = False,
    pilot: Annotated[bool, Option("--pilot", help="Run in a window on any computer, as pilot data.")] = False,
    robot: Annotated[bool, Option("--robot", help="Let a simulated observer answer, as simulated data.")] = False,
    trials: Trials = None,
    attribute: Attribute = None,
    total: Total = None,
    seed: Annotated[int | None, Option(min=0, help="For the order of trials. Default: a new one.")] = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Run a participant in a PsychoPy window."""
    from dotlab.experiments.session.enrolment import AlreadyEnrolled, Request, settled
    from dotlab.experiments.session.live import run_live

    def ask(reuse: AlreadyEnrolled) -> str | None:
        if not sys.stdin or not sys.stdin.isatty():
            return None
        return input(f"{reuse.situation}\nType {' or '.join(reuse.choices)}, or nothing to cancel: ").strip().lower()

    loaded = load(config, preset)
    out = out or loaded.data("sessions")
    source = "simulated" if robot else "pilot" if pilot else "real"
    request = Request(task, participant, source, condition(attribute, total), resume, new, trials, seed)  # type: ignore[arg-type]
    done = run_live(loaded, settled(loaded, request, out, ask), out, windowed=pilot)
    from dotlab.experiments.session.summary import summarise

    print(summarise(done))
    raise typer.Exit(0 if done.record.status == "complete" else 1)


def simulate(
    task: TaskName,
    participants: Annotated[int, Option(help="How many observers to add.")] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path | None, Option(help="Default: data/sessions.")] = None,
    trials: Trials = None,
    attribute: Attribute = None,
    total: Total = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Write sessions of simulated observers, with no window."""
    from dotlab.experiments.session.simulate import simulate

    loaded = load(config, preset)
    out = out or loaded.data("sessions")
    folders = simulate(loaded, task, participants, out, seed, condition(attribute, total), trials)
    print(f"Simulated sessions written to {out}: {len(folders)}")


COMMANDS = [init, session, simulate]
