"""What an analysis concludes: estimates, claims, and the verdicts that a family of claims gets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import ALPHA, Test, holm

# In place of a participant: one fit to all trials, and a summary of the participants' own fits.
POOLED, GROUP = "(pooled)", "(group)"
YES, NO_EVIDENCE, CANNOT_TELL = "yes", "no evidence", "cannot tell"

# What sets some trials apart from others of their task, such as {"attribute": "color", "total": 9}.
Levels = Mapping[str, str | float]


@dataclass(frozen=True)
class Estimate:
    """A row of estimates.csv. `method` is default or paper; `levels` are those that the fit itself keeps apart."""

    participant: str
    model: str
    method: str
    parameter: str
    value: Interval
    levels: Levels = field(default_factory=dict)


def estimates_of(
    participant: str, model: str, method: str, values: Mapping[str, Interval | float], levels: Levels | None = None
) -> Iterator[Estimate]:
    for parameter, value in values.items():
        interval = value if isinstance(value, Interval) else Interval(float(value))
        yield Estimate(participant, model, method, parameter, interval, levels or {})


@dataclass(frozen=True)
class Verdict:
    """`word` is YES, NO_EVIDENCE, CANNOT_TELL or a model's name. `sentence` is plain, and true of these data."""

    word: str
    sentence: str


@dataclass(frozen=True)
class Claim:
    """`if_shown` is the verdict only if `test` is significant once the task's claims are corrected together.

    A claim that these data cannot support, whatever its test says, has no `if_shown`. `quantity` names `estimate`.
    """

    name: str
    question: str
    otherwise: Verdict
    if_shown: Verdict | None = None
    test: Test | None = None
    quantity: str = ""
    estimate: Interval | None = None
    levels: Levels = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: Verdict
    corrected_p_value: float

    @property
    def shown(self) -> bool:
        return self.verdict is self.claim.if_shown


def judge(family: Sequence[Claim]) -> list[Finding]:
    corrected = holm([claim.test.p_value if claim.test else np.nan for claim in family])
    return [
        Finding(claim, claim.if_shown if claim.if_shown and p_value < ALPHA else claim.otherwise, float(p_value))
        for claim, p_value in zip(family, corrected, strict=True)
    ]
