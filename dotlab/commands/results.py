"""The commands that analyse and plan."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dotlab.commands.options import ConfigFile, Pick, Preset, TaskName, load, picked
from dotlab.workers import warm_up


def demo(
    out: Annotated[Path, Option(help="The folder for everything.")] = Path("data/demo"), config: ConfigFile = None
) -> None:
    """Simulate every task and write a report, with no screen."""
    warm_up("dotlab.analysis.warming")
    from dotlab.analysis.demo import run_demo

    results, recovered = run_demo(load(config), out)
    print(f"{'Simulated observers':36}  given  recovered [95% interval]")
    for one in recovered:
        print(f"{one.what:36} {one.given: 6.2f}  {one.found: .2f}")
    print(f"Report: {results.report}")


def analyze(
    paths: Annotated[list[Path] | None, Argument(help="Sessions, folders or tables. Default: data/sessions.")] = None,
    out: Annotated[Path | None, Option(help="Default: data/results.")] = None,
    config: ConfigFile = None,
) -> None:
    """Fit all that the data allow, and write a report."""
    warm_up("dotlab.analysis.warming")
    from dotlab.analysis.analyze import analyze
    from dotlab.analysis.report.terminal import terminal_text

    loaded = load(config, near=paths or ())
    results = analyze(loaded, paths or (), out)
    print(f"Config: {loaded.file or 'the shipped one, as there is no config.yaml here'}")
    print(terminal_text(results.contents), *results.kept, f"Report: {results.report}", sep="\n")
    for cause in results.damaged:
        print(f"Left out, as it is damaged: {cause}", file=sys.stderr)
    raise typer.Exit(1 if results.damaged else 0)


def plan(
    task: TaskName,
    participants: Annotated[
        list[int] | None, Option(help="Repeat for each size to try. Default: 1, 5, 10, 20.")
    ] = None,
    trials: Annotated[list[int] | None, Option(help="Trials in a session; repeat for each size to try.")] = None,
    effect: Annotated[
        float | None, Option(min=-2, max=2, help="The clustering effect. Default: the observer's.")
    ] = None,
    spread: Annotated[float, Option(min=0, max=1, help="SD between people of the effect, log window or log β.")] = 0.05,
    search: Annotated[bool, Option("--search", help="Rank designs by how well they separate the models.")] = False,
    runs: Annotated[int, Option(min=10, max=10_000, help="Simulated studies of each size.")] = 200,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path | None, Option(help="Default: data/plans/TASK.")] = None,
    condition: Pick = None,
    preset: Preset = None,
    config: ConfigFile = None,
) -> None:
    """Simulate a design before it is run: precision, power and model recovery."""
    warm_up("dotlab.analysis.warming")
    from dotlab.analysis.paradigms.paradigm import Question
    from dotlab.analysis.planning import plan, plan_text, save_plan

    loaded = load(config, preset)
    question = Question(participants or Question.participants, trials or (), runs, spread, effect, seed, search)
    planned = plan(loaded, task, question, picked(loaded, task, condition))
    out = out or loaded.data("plans") / task
    kept = save_plan(planned, out)
    print(f"{plan_text(planned)}\nSimulated; saved with a plot in {out}", *kept, sep="\n")


COMMANDS = [demo, analyze, plan]
