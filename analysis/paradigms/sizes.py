"""What the planning of several paradigms shares."""

import numpy as np
from numpy.typing import ArrayLike

from dotlab.analysis.paradigms.paradigm import Question
from dotlab.errors import InputError


def study_sizes(question: Question, set_name: str, arrays: int) -> list[tuple[int, int]]:
    """Participants and trials, for a task that shows each array of its set once."""
    if question.search:
        raise InputError("--search looks for designs of the task proportion only.")
    if max(question.trials, default=0) > arrays:
        raise InputError(f"The set {set_name} has {arrays} arrays. More trials need a larger set in the config.")
    counts = question.trials or [arrays // 4, arrays // 2, arrays]
    return [(people, count) for count in counts for people in question.participants]


def within_95(errors: ArrayLike) -> float:
    return float(np.percentile(np.abs(errors), 95))
