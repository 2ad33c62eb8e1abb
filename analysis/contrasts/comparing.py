"""The contrasts of one task: every factor, their interactions, and every covariate.

Each is taken in two steps. Its part within people gives each person a score, and its part between people is a
contrast of those scores in a linear model, beside the other groupings and the covariates.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from dotlab.analysis.contrasts.scores import Level, Scores
from dotlab.analysis.wording import level_text
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import ALPHA, Test, holm
from dotlab.models.statistics.welch import Tested, linear_contrast

_HIGHEST_INTERACTION = 3
_LEVELS_FOR_ALL_PAIRS = 4
_PEOPLE_FOR_A_VARIANCE = 4

# For each factor of a contrast, the level that is subtracted and the level that it is subtracted from.
Steps = Mapping[str, tuple[Level, Level]]


@dataclass(frozen=True)
class Contrast:
    """`covariate` names what `value` is a slope on, if anything, and `adjusted_for` what else the model holds."""

    scores: Scores
    steps: Steps
    covariate: str
    adjusted_for: tuple[str, ...]
    people: int
    value: Interval
    test: Test | None
    corrected_p_value: float = np.nan

    @property
    def factor(self) -> str:
        return " × ".join(filter(None, [*self.steps, self.covariate]))

    @property
    def design(self) -> str:
        if self.covariate:
            return "slope"
        return "within" if set(self.steps) <= set(self.scores.within) else "between"

    @property
    def text(self) -> str:
        """Such as `long - brief`."""
        parts = [" - ".join(level_text(name, level) for level in step[::-1]) for name, step in self.steps.items()]
        if self.covariate:
            parts.append(f"per unit of {self.covariate}")
        return parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)

    @property
    def shown(self) -> bool:
        return self.corrected_p_value < ALPHA


def compare(measured: Sequence[Scores], covariates: pd.DataFrame) -> list[Contrast]:
    """`covariates` has a row for each participant. All the contrasts of a task are corrected as one family."""
    family = [contrast for scores in measured for contrast in _contrasts(scores, covariates)]
    corrected = holm([contrast.test.p_value if contrast.test else np.nan for contrast in family])
    return [replace(one, corrected_p_value=float(p_value)) for one, p_value in zip(family, corrected, strict=True)]


def _contrasts(scores: Scores, covariates: pd.DataFrame) -> Iterator[Contrast]:
    people = scores.groups.join(covariates.drop(columns=scores.between, errors="ignore"))
    slopes = [name for name in people.columns.drop(scores.between) if people[name].nunique() > 2]
    people = people[[*scores.between, *slopes]]
    terms = [(steps, "") for steps in _steps(scores.levels, _HIGHEST_INTERACTION)]
    terms += product([{}, *_steps({name: scores.levels[name] for name in scores.within}, 1)], slopes)
    for steps, covariate in terms:
        own = _own_scores(scores, {name: step for name, step in steps.items() if name in scores.within})
        between = {name: step for name, step in steps.items() if name in scores.between}
        # A contrast wholly within people is their plain mean, whatever their group and age.
        known = people.loc[own.index, people.columns if between or covariate else []].dropna()
        others = tuple(known.columns.drop([*between, covariate], errors="ignore"))
        for name, step in between.items():
            known = known[known[name].isin(step)]
        if len(known) and (tested := _test(own[known.index], known, between, covariate, scores.between)):
            yield Contrast(scores, steps, covariate, others, len(known), tested.value, tested.test)


def _steps(levels: Mapping[str, Sequence[Level]], most_factors: int) -> Iterator[Steps]:
    """Every pair of a few levels; of many, each against the first."""
    pairs = {
        name: list(combinations(own, 2) if len(own) <= _LEVELS_FOR_ALL_PAIRS else product(own[:1], own[1:]))
        for name, own in levels.items()
    }
    for size in range(1, most_factors + 1):
        for factors in combinations(pairs, size):
            for chosen in product(*(pairs[name] for name in factors)):
                yield dict(zip(factors, chosen, strict=True))


def _own_scores(scores: Scores, steps: Steps) -> pd.Series:
    """Each person's difference, averaged over those levels of the other factors at which they have all of it."""
    if not steps:
        return scores.overall
    table, sign = scores.table, np.ones(len(scores.table))
    for name, (first, second) in steps.items():
        column = table[name].to_numpy()
        sign *= 1.0 * (column == second) - (column == first)
    rows = table[sign != 0].assign(signed=(sign * table.value)[sign != 0])
    sums = rows.groupby(["participant", *(name for name in scores.levels if name not in steps)]).signed
    return sums.sum()[sums.size() == 2 ** len(steps)].groupby("participant").mean()


def _test(own: pd.Series, people: pd.DataFrame, steps: Steps, covariate: str, factors: list[str]) -> Tested | None:
    cell, signs = np.zeros(len(own), np.int64), np.ones(1)
    for name, (_, second) in steps.items():
        cell, signs = 2 * cell + (people[name] == second).to_numpy(), np.outer(signs, [-1, 1]).ravel().astype(float)
    groupings = [name for name in factors if name in people]
    others = people.drop(columns=list(steps))
    if further := [name for name in groupings if name not in steps]:
        others = pd.get_dummies(others, columns=further)
    centred = others.to_numpy(float) - others.to_numpy(float).mean(axis=0)
    weights = np.r_[0 * signs if covariate else signs, others.columns == covariate]
    crossed = people.groupby(groupings).ngroup().to_numpy() if groupings else cell
    group = crossed if np.bincount(crossed).min() >= _PEOPLE_FOR_A_VARIANCE else cell
    return linear_contrast(own.to_numpy(), np.column_stack([np.eye(len(signs))[cell], centred]), weights, group)
