"""Sessions of simulated observers: the real loop on a simulated display."""

from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.rig.display import SimulatedDisplay
from dotlab.experiments.rig.refresh import Refresh
from dotlab.experiments.session.counterbalance import swaps_keys
from dotlab.experiments.session.enrolment import Place, Request, free_folder, matching, stored_sessions
from dotlab.experiments.session.running import plan_session
from dotlab.experiments.tasks.task import Condition
from dotlab.stimuli.sets import StimulusSet
from dotlab.workers import run_all

MAX_PARTICIPANTS = 1000


def simulate(
    config: Config,
    task: str,
    participants: int,
    out: Path | str,
    seed: int = 0,
    condition: Condition | None = None,
    trial_limit: int | None = None,
) -> list[Path]:
    """Add this many observers to `out`, each in every condition that matches, and return their folders."""
    out, settings = Path(out), config.task(task)
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"The number of participants must be from 1 to {MAX_PARTICIPANTS:,}.")
    present = {record.participant for record in stored_sessions(out, task, "simulated").values()}
    numbers = list(islice((n for n in count(1) if f"sim{n:02d}" not in present), participants))
    jobs = []
    sets: dict[str, StimulusSet] = {}
    for own in matching(task, settings.conditions(), condition or {}):
        index = settings.conditions().index(own)
        for name in {variant.set_name(own) for variant in settings.variants()} - sets.keys():
            sets[name] = config.stimulus_set(name)
        for number in numbers:
            own_seed = int(np.random.default_rng([seed, number, index, *task.encode()]).integers(2**48))
            request = Request(task, f"sim{number:02d}", "simulated", own, trial_limit=trial_limit, seed=own_seed)
            place = Place(
                free_folder(out, request, own), own, number - 1, swaps_keys(settings.conditions(), number - 1)
            )
            jobs.append((config, request, place, sets))
    return run_all(_simulate, jobs, f"Simulating {task}", alone=True)


def _simulate(config: Config, request: Request, place: Place, sets: dict[str, StimulusSet]) -> Path:
    session, monitor = plan_session(config, request, place, sets.__getitem__), config.monitor
    display = SimulatedDisplay(monitor.resolution_px, monitor.refresh_hz)
    with ExitStack() as held:
        session.claim(held)
        session.run(session.stage(display, Refresh(monitor.refresh_hz, True), None), durable=False)
    return place.folder
