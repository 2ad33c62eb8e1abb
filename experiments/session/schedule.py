"""The order of trials. It follows from the seed, the outcomes and the answers, so replaying them resumes a session."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from dotlab.experiments.responses.response import Answer
from dotlab.experiments.tasks.trial import Answered, Trial


class Outcome(StrEnum):
    ANSWERED = "answered"
    MISTIMED = "mistimed"
    UNANSWERED = "unanswered"
    INTERRUPTED = "interrupted"


class Schedule:
    """`next` is the trial to show, or None at the end. All counts but `attempts` are of main trials.

    In the queue, a trial with a chooser only keeps a place for the one that will be chosen on reaching it.
    """

    def __init__(self, trials: Sequence[Trial], seed: int, max_repeats: int, limit: int | None = None) -> None:
        self._pools: dict[int, list[Trial]] = defaultdict(list)
        self._answered: dict[int, list[Answered]] = defaultdict(list)
        places = []
        for trial in trials:
            if trial.chooser and not trial.practice:
                self._pools[id(trial.chooser)].append(trial)
                if len(self._pools[id(trial.chooser)]) > trial.chooser.most_trials:
                    continue
            places.append(trial)
        # The flag says that the place is still open to a choice.
        self._queue = [(trial, bool(trial.chooser) and not trial.practice) for trial in _first(places, limit)]
        self.planned = [trial for trial, _ in self._queue]
        self.total = sum(not trial.practice for trial in self.planned)
        self.answered: list[Answered] = []
        self.outcomes: Counter[Outcome] = Counter()
        self.attempts = 0
        self.done = 0
        self._seed = seed
        self._max_repeats = max_repeats
        self._mistimed: Counter[Trial] = Counter()
        self._choose()

    @property
    def next(self) -> Trial | None:
        return self._queue[0][0] if self._queue else None

    def record(self, outcome: Outcome, answer: Answer | None) -> None:
        """Take the next trial off the queue, and put it back later in its block if it needs repeating."""
        trial, _ = self._queue.pop(0)
        self.attempts += 1
        if not trial.practice:
            self._mistimed[trial] += outcome == Outcome.MISTIMED
            self.outcomes[outcome] += 1
            if outcome == Outcome.ANSWERED and answer is not None:
                self.answered.append(Answered(trial, answer))
                self._answered[id(trial.chooser)].append(self.answered[-1])
            if outcome == Outcome.ANSWERED or self._mistimed[trial] > self._max_repeats:
                self.done += 1
            else:
                left = sum(other.block == trial.block for other, _ in self._queue)
                rng = np.random.default_rng([self._seed, self.attempts])
                self._queue.insert(int(rng.integers(min(1, left), left + 1)), (trial, False))
        self._choose()

    def _choose(self) -> None:
        while self._queue and self._queue[0][1] and (chooser := self._queue[0][0].chooser):
            pool = self._pools[id(chooser)]
            if (chosen := chooser.choose(pool, self._answered[id(chooser)])) is not None:
                pool.remove(chosen)
                self._queue[0] = chosen, False
            else:
                kept = [(trial, free) for trial, free in self._queue if not (free and trial.chooser is chooser)]
                self.total -= len(self._queue) - len(kept)
                self._queue = kept


def _first(trials: list[Trial], limit: int | None) -> list[Trial]:
    """So many main trials and at most as many of practice, taken evenly from the combinations of levels."""
    if limit is None:
        return trials
    seen: Counter[object] = Counter()
    ranks = {}
    for trial in trials:
        cell = trial.practice, *trial.levels.values()
        seen[cell] += 1
        ranks[trial] = seen[cell]
    by_rank = sorted(trials, key=ranks.__getitem__)
    kept = {trial for phase in (True, False) for trial in [one for one in by_rank if one.practice == phase][:limit]}
    return [trial for trial in trials if trial in kept]
