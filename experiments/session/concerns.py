"""What is suspect about a session, judged when it ends and kept in its record."""

import math
from dataclasses import dataclass

import numpy as np

from dotlab.experiments.session.schedule import Outcome, Schedule

ENOUGH_TO_JUDGE = 20
_Z_AT_1_PERCENT = 2.576
_TOLERATED_SHARE = 0.1


@dataclass(frozen=True)
class Following:
    """The correlation of so many answers with what was shown."""

    r: float
    answers: int

    @property
    def judged(self) -> bool:
        return self.answers >= ENOUGH_TO_JUDGE

    @property
    def clear(self) -> bool:
        return self.judged and abs(self.r) > math.tanh(_Z_AT_1_PERCENT / math.sqrt(self.answers - 3))


def following(schedule: Schedule) -> Following:
    pairs = np.array([
        (expected, one.trial.response.score(one.answer))
        for one in schedule.answered
        if (expected := one.trial.expected_score) is not None
    ])  # fmt: skip
    varied = len(pairs) > 2 and np.ptp(pairs, axis=0).min() > 1e-9
    return Following(float(np.corrcoef(pairs.T)[0, 1]) if varied else 0.0, len(pairs))


def concerns(schedule: Schedule) -> list[str]:
    found, follow, shown = [], following(schedule), schedule.outcomes.total()
    if follow.judged and not follow.clear:
        found.append("answers do not clearly follow the stimulus")
    elif follow.judged and follow.r < 0:
        found.append("answers run against the stimulus")
    for outcome, words in ((Outcome.MISTIMED, "badly timed"), (Outcome.UNANSWERED, "unanswered")):
        if schedule.outcomes[outcome] > max(2, _TOLERATED_SHARE * shown):
            found.append(f"{schedule.outcomes[outcome]} of {shown} trials {words}")
    return found
