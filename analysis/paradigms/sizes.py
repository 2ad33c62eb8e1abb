"""What the planning of several paradigms shares."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from dotlab.analysis.paradigms.paradigm import Question
from dotlab.errors import InputError
from dotlab.workers import Job, run_all


def study_sizes(question: Question, set_name: str, arrays: int) -> list[tuple[int, int]]:
    """Participants and trials, for a task that shows each array of its set once."""
    if question.search:
        raise InputError("--search looks for designs of the task proportion only.")
    if max(question.trials, default=0) > arrays:
        raise InputError(f"The set {set_name} has {arrays} arrays. More trials need a larger set in the config.")
    counts = question.trials or [arrays // 4, arrays // 2, arrays]
    return [(people, count) for count in counts for people in question.participants]


def simulate_sizes[Result](function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    """The jobs grow in size. The largest go first, so that no core is left with one of them at the end."""
    return run_all(function, jobs[::-1], "Simulating studies")[::-1]


def within_95(errors: ArrayLike) -> float:
    return float(np.percentile(np.abs(errors), 95))
