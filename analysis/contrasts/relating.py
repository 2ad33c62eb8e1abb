"""How reliable each measure is, and how the measures of people who did several tasks go together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from dotlab.analysis.contrasts.scores import Scores, scores_of
from dotlab.analysis.dataset import Dataset
from dotlab.analysis.paradigms.paradigm import Paradigm
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import ALPHA, Test, holm
from dotlab.models.statistics.welch import Tested, correlation_test

MIN_PEOPLE = 5


@dataclass(frozen=True)
class Reliable:
    """`reliability` is the correlation of the two halves of each person's trials, stepped up by Spearman–Brown."""

    task: str
    scores: Scores
    reliability: Interval


@dataclass(frozen=True)
class Relation:
    first: Reliable
    second: Reliable
    people: int
    r: Interval
    test: Test | None
    corrected_p_value: float = np.nan

    @property
    def ceiling(self) -> float:
        """About the largest correlation that two measures of these reliabilities can show."""
        return float(np.sqrt(self.first.reliability.estimate * self.second.reliability.estimate))

    @property
    def shown(self) -> bool:
        return self.corrected_p_value < ALPHA


def with_reliability(paradigm: Paradigm, datasets: Sequence[Dataset], measured: Sequence[Scores]) -> list[Reliable]:
    task, halves = datasets[0].task, list[dict[str, Scores]]()
    if paradigm.measures and max((len(scores.overall) for scores in measured), default=0) >= MIN_PEOPLE:
        sides = [_half_of_each_trial(paradigm, data.trials) for data in datasets]
        for half in (0, 1):
            parts = [
                replace(data, trials=data.trials[side == half]) for data, side in zip(datasets, sides, strict=True)
            ]
            found = scores_of(paradigm.measures, [part for part in parts if len(part.trials)], {})
            halves.append({scores.label: scores for scores in found if not scores.only_for})
    reliable = []
    for scores in measured:
        pair = [half[scores.label] for half in halves if scores.label in half and not scores.only_for]
        tested = _correlate(*pair)[0] if len(pair) == 2 else None
        r = np.clip(list(vars(tested.value).values()), 0, 1) if tested else np.full(3, np.nan)
        reliable.append(Reliable(task, scores, Interval(*(2 * r / (1 + r)).tolist())))
    return reliable


def _half_of_each_trial(paradigm: Paradigm, trials: pd.DataFrame) -> pd.Series:
    """Trials are dealt in turn along the stimulus, so that both halves span it."""
    order = paradigm.reading.signal(trials).sort_values(kind="stable").index
    return trials.loc[order].groupby("participant").cumcount().loc[trials.index] % 2


def relate(tasks: Mapping[str, Sequence[Reliable]]) -> list[Relation]:
    """The relations between two tasks are one family."""
    relations: list[Relation] = []
    for first, second in combinations(tasks.values(), 2):
        family = list(_relations(first, second))
        corrected = holm([one.test.p_value if one.test else np.nan for one in family])
        relations += [replace(one, corrected_p_value=float(p)) for one, p in zip(family, corrected, strict=True)]
    return relations


def _relations(first: Sequence[Reliable], second: Sequence[Reliable]) -> Iterator[Relation]:
    for one, other in product(first, second):
        tested, people = _correlate(one.scores, other.scores)
        if tested:
            yield Relation(one, other, people, tested.value, tested.test)


def _correlate(first: Scores, second: Scores) -> tuple[Tested | None, int]:
    """Within groups, or a difference between them would pass for a relation between people."""
    both = [(*own, *second.by_person[name]) for name, own in first.by_person.items() if name in second.by_person]
    if len(both) < MIN_PEOPLE:
        return None, len(both)
    x, x_group, y, y_group = map(np.array, zip(*both, strict=True))
    group = np.unique(x_group * (y_group.max() + 1) + y_group, return_inverse=True)[1]
    return correlation_test(x, y, group), len(both)
