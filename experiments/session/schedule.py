"""The order of trials. It follows from the seed and the outcomes alone, so replaying them resumes a session."""

from collections import Counter
from enum import StrEnum

import numpy as np

from dotlab.experiments.tasks.task import Trial


class Outcome(StrEnum):
    ANSWERED = "answered"
    MISTIMED = "mistimed"
    UNANSWERED = "unanswered"
    INTERRUPTED = "interrupted"


class Schedule:
    def __init__(self, trials: list[Trial], seed: int, max_repeats: int) -> None:
        self.queue = list(trials)
        self.total = sum(not trial.practice for trial in trials)
        self.attempts = 0
        self.done = 0
        self._seed = seed
        self._max_repeats = max_repeats
        self._mistimed: Counter[Trial] = Counter()

    def record(self, outcome: Outcome) -> None:
        """Take the first trial off the queue, and put it back at a random later place if it needs repeating."""
        trial = self.queue.pop(0)
        self.attempts += 1
        if trial.practice:
            return
        self._mistimed[trial] += outcome == Outcome.MISTIMED
        if outcome == Outcome.ANSWERED or self._mistimed[trial] > self._max_repeats:
            self.done += 1
        else:
            rng = np.random.default_rng([self._seed, self.attempts])
            self.queue.insert(int(rng.integers(min(1, len(self.queue)), len(self.queue) + 1)), trial)
