"""The whole product on simulated observers, checked against the parameters that they were given."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dotlab.analysis.analyze import Results, analyze
from dotlab.analysis.fitting import TaskFits
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Demo
from dotlab.analysis.report.output import STATE
from dotlab.analysis.wording import levels_text
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.enrolment import stored_sessions
from dotlab.experiments.session.simulate import simulate
from dotlab.models.statistics.intervals import Interval
from dotlab.workers import run_all


@dataclass(frozen=True)
class Recovered:
    what: str
    given: float
    found: Interval


def run_demo(config: Config, out: Path) -> tuple[Results, list[Recovered]]:
    """Everything goes under `out`. Observers from an earlier demo there are used again."""
    _claim(out, config)
    demos = {
        name: demo
        for name, task in config.tasks.items()
        if task.paradigm in paradigms() and (demo := paradigms()[task.paradigm].demo)
    }
    for name, demo in demos.items():
        config = demo.shortened(config, name)
    config = config.in_folder(out.resolve())
    run_all(_fill, [(config, name, demo.participants) for name, demo in demos.items()], "Simulating", alone=True)
    results = analyze(config, out=out)
    return results, [one for name, demo in demos.items() for one in _recovered(config, demo, results.fits.tasks[name])]


def _claim(out: Path, config: Config) -> None:
    """Refuse a folder that holds a study or its results, or lies among its data. An earlier demo's is ours."""
    sessions = out / "data" / "sessions"
    simulated = all("_simulated_" in path.name for path in sessions.glob("[!.]*"))
    earlier_demo = (out / STATE).exists() and sessions.exists() and simulated
    taken = not earlier_demo and any((out / name).exists() for name in ("data", "sessions", STATE))
    among_data = any(out.resolve().is_relative_to(config.data(part).resolve()) for part in ("sessions", "stimuli"))
    if taken or among_data or any(out.glob("config.y*ml")):
        raise InputError(f"{out} belongs to a study, so the demo stays out of it. Choose another --out.")
    for folder in (out / STATE, sessions):
        folder.mkdir(parents=True, exist_ok=True)


def _fill(config: Config, task: str, participants: int) -> None:
    sessions = config.data("sessions")
    present = {record.participant for record in stored_sessions(sessions, task, "simulated").values()}
    if len(present) < participants:
        simulate(config, task, participants - len(present), sessions)


def _recovered(config: Config, demo: Demo, task: TaskFits) -> Iterator[Recovered]:
    """With factors the observer may differ by level, so only a task without them is checked."""
    found = list(task.paradigm.estimates(task.cells[0].fit)) if len(task.cells) == 1 else []
    for given in demo.truth(config, task.task):
        for one in found:
            if vars(one) == vars(given) | {"value": one.value}:
                what = " ".join(filter(None, (task.task, levels_text(one.levels, " "), one.parameter)))
                yield Recovered(what, given.value.estimate, one.value)
