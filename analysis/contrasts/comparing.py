"""The contrasts of one task: every factor, their interactions, and every covariate.

Each is taken in two steps. Its part within people gives each person a score, and its part between people is a
contrast of those scores in a linear model, beside the other groupings and the covariates.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from dotlab.analysis.contrasts.scores import Level, Scores
from dotlab.analysis.wording import level_text
from dotlab.models.arrays import Floats, Ints
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import ALPHA, Test, holm
from dotlab.models.statistics.welch import Tested, linear_contrast

_HIGHEST_INTERACTION = 3
_LEVELS_FOR_ALL_PAIRS = 4
_PEOPLE_FOR_A_VARIANCE = 4

# For each factor of a contrast, the level that is subtracted and the level that it is subtracted from.
Steps = Mapping[str, tuple[Level, Level]]


@dataclass(frozen=True, eq=False)
class Term:
    """A contrast before it is tested. The arrays have a row for each person in `people`.

    `covariate` names what it is a slope on, if anything, and `adjusted_for` what else `others` holds. `cell` is a
    person's place among the groups that are compared, and `group` among all the groups.
    """

    scores: Scores
    steps: Steps
    covariate: str
    adjusted_for: tuple[str, ...]
    people: pd.Index
    own: Floats
    cell: Ints
    group: Ints
    others: Floats
    weights: Floats

    def tested(self, rows: Ints | slice = slice(None)) -> Tested | None:
        cell, others, group = self.cell[rows], self.others[rows], self.group[rows]
        if not len(cell):
            return None
        sizes, cells = np.bincount(group), np.eye(len(self.weights) - others.shape[1])[cell]
        variances = group if sizes[sizes > 0].min() >= _PEOPLE_FOR_A_VARIANCE else cell
        return linear_contrast(
            self.own[rows], np.hstack([cells, others - others.mean(axis=0)]), self.weights, variances
        )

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


@dataclass(frozen=True)
class Contrast:
    term: Term
    value: Interval
    test: Test | None
    corrected_p_value: float

    @property
    def shown(self) -> bool:
        return self.corrected_p_value < ALPHA


def compare(measured: Sequence[Scores], covariates: pd.DataFrame) -> list[Contrast]:
    """`covariates` has a row for each participant."""
    return corrected([(term, term.tested()) for scores in measured for term in terms_of(scores, covariates)])


def corrected(family: Sequence[tuple[Term, Tested | None]]) -> list[Contrast]:
    """All the contrasts of a task are one family."""
    known = [(term, one) for term, one in family if one]
    p_values = holm([one.test.p_value if one.test else np.nan for _, one in known]).tolist()
    return [Contrast(term, one.value, one.test, p) for (term, one), p in zip(known, p_values, strict=True)]


def terms_of(scores: Scores, covariates: pd.DataFrame) -> Iterator[Term]:
    people = scores.groups.join(covariates.drop(columns=scores.between, errors="ignore"))
    slopes = [name for name in people.columns.drop(scores.between) if people[name].nunique() > 1]
    people = people[[*scores.between, *slopes]]
    within = _steps({name: scores.levels[name] for name in scores.within}, 1)
    terms = [*product(_steps(scores.levels, _HIGHEST_INTERACTION), [""]), *product([{}, *within], slopes)]
    return (_term(scores, steps, covariate, people) for steps, covariate in terms if scores.serves(steps))


def _term(scores: Scores, steps: Steps, covariate: str, people: pd.DataFrame) -> Term:
    own = _own_scores(scores, {name: step for name, step in steps.items() if name in scores.within})
    between = {name: step for name, step in steps.items() if name in scores.between}
    # A contrast wholly within people is their plain mean, whatever their group and age.
    people = people.loc[own.index, people.columns if between or covariate else []].dropna()
    for name, step in between.items():
        people = people[people[name].isin(step)]
    cell, signs = np.zeros(len(people), np.int64), np.ones(1)
    for name, (_, second) in between.items():
        cell, signs = 2 * cell + (people[name] == second).to_numpy(), np.r_[np.kron(signs, [-1, 1])]
    groupings = [name for name in scores.between if name in people]
    others = people.drop(columns=list(between))
    adjusted_for = tuple(name for name in others if name != covariate)
    if further := [name for name in groupings if name not in between]:
        others = pd.get_dummies(others, columns=further)
    group = people.groupby(groupings).ngroup().to_numpy() if groupings else cell
    weights = np.r_[0 * signs if covariate else signs, others.columns == covariate]
    values = own[people.index].to_numpy()
    return Term(
        scores, steps, covariate, adjusted_for, people.index, values, cell, group, others.to_numpy(float), weights
    )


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
