"""Two questions about what is left of the answers beyond number: do positions explain any, and which rule does best?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.answers import Answers, batches, tally
from dotlab.models.estimation.grouping.crossed import crossed_variance
from dotlab.models.estimation.grouping.layouts import Layouts, number_terms
from dotlab.models.geometry.rules import family_of
from dotlab.models.statistics.intervals import Interval, t_interval
from dotlab.models.statistics.testing import ALPHA, Test, student

MIN_ARRAYS = 15
NUMBER_ALONE, BLEND = "count_curve", "blend"
_SLOPE_SD = 1.0
_SIMILAR_LOG_NUMBER = 0.25


@dataclass(frozen=True)
class Standing:
    """`explained` is the share of the variance beyond number on held-out arrays. `behind` tests it against the best."""

    explained: Interval
    behind: Test | None

    @property
    def p_value(self) -> float:
        """Of the best model being no better than this one."""
        return self.behind.p_value if self.behind and self.behind.value > 0 else 1.0


@dataclass(frozen=True, eq=False)
class Comparison:
    """`predicted` has each model's held-out prediction of each trial's residual.

    `standings` also has number alone, and a blend of the rivals of the `best`.
    """

    best: str
    predicted: dict[str, Floats]
    standings: dict[str, Standing]

    @property
    def rivals(self) -> dict[str, Standing]:
        return {name: one for name, one in self.standings.items() if family_of(name) != family_of(self.best)}

    @property
    def closest(self) -> str:
        """The rival that the best model is least clearly ahead of."""
        return max(self.rivals, key=lambda name: self.standings[name].p_value)

    @property
    def leader(self) -> str:
        """The best model, or the rule that it is another search for unless it is clearly ahead of that too."""
        return self.best if self.standings[family_of(self.best)].p_value < ALPHA else family_of(self.best)


def positions_test(layouts: Layouts, answers: Answers) -> Test | None:
    """The F test that the probes add nothing to number in predicting each array's residual. Arrays are the units.

    Both sides are brought to one spread at every number. The test holds its level if either of them has that.
    """
    seen, array = np.unique(answers.array, return_inverse=True)
    n_dots, probes = layouts.n_dots[seen], layouts.probes[seen].astype(float)
    residual = np.bincount(array, answers.residual) / np.sqrt(np.bincount(array))
    if np.count_nonzero(residual) < MIN_ARRAYS:
        return None
    y = evened(residual[:, None], n_dots)[:, 0]
    number = np.column_stack([np.ones(len(seen)), number_terms(n_dots)])
    (before, taken), (after, rank) = (
        _least_squares(x, y) for x in (number, np.hstack([number, evened(probes, n_dots)]))
    )
    if rank == taken or before < 1e-9:
        return None
    added, left = rank - taken, len(seen) - rank
    ratio = max(before - after, 0) / added / (max(after, 1e-12) / left)
    return Test("F", ratio, (added, left), float(fdtrc(added, left, ratio)))


def evened(columns: Floats, n_dots: Floats) -> Floats:
    """Each value over the RMS of its column at similar numbers. A column that is only rounding error becomes 0."""
    numbers, number = np.unique(n_dots, return_inverse=True)
    near = np.exp(-0.5 * (np.log(numbers[:, None] / numbers) / _SIMILAR_LOG_NUMBER) ** 2)
    squares = np.column_stack([np.bincount(number, column**2) for column in columns.T])
    spread = np.sqrt(near @ squares / (near @ np.bincount(number))[:, None])[number]
    return np.where(spread > 1e-5, columns / np.maximum(spread, 1e-5), 0)


def _least_squares(design: Floats, y: Floats) -> tuple[float, int]:
    """The squared error and the rank."""
    weights, _, rank, _ = np.linalg.lstsq(design, y, 1e-8)
    return float(np.sum((y - design @ weights) ** 2)), int(rank)


def compare_models(layouts: Layouts, answers: Answers, fold: Ints) -> Comparison:
    """`fold` has a value for each array. Some residual must differ from 0."""
    predicted = held_out(layouts.candidates, answers, fold)
    y = answers.residual
    errors = {name: (y - values) ** 2 for name, values in predicted.items()}
    best = min(errors, key=lambda name: errors[name].sum())
    # If people follow a rule that is not in the list, several of those that are do better together than any one.
    others = np.column_stack([values for name, values in predicted.items() if family_of(name) != family_of(best)])
    errors |= {NUMBER_ALONE: y**2, BLEND: (y - others @ np.linalg.lstsq(others, y)[0]) ** 2}
    standings = {
        name: Standing(share_explained(own, answers), _mean_test(own - errors[best], answers))
        for name, own in errors.items()
    }
    return Comparison(best, predicted, standings)


def held_out(models: dict[str, NDArray[np.float32]], answers: Answers, fold: Ints) -> dict[str, Floats]:
    """Each trial's residual, as each model predicts it from the same person's answers to the arrays of the other folds.

    Each candidate gets a slope of 0 or more, and their predictions are averaged by posterior. Half of a person's
    prior is on what suits the others in those folds, which makes use of agreement without assuming it.
    """
    predicted, folds = {name: np.zeros(len(answers)) for name in models}, fold.max() + 1
    for rows in batches(answers.person):
        person = np.unique(answers.person[rows], return_inverse=True)[1]
        seen, array = np.unique(answers.array[rows], return_inverse=True)
        y, shape = answers.residual[rows], (person.max() + 1, len(seen))
        training = (fold[seen] != np.arange(folds)[:, None])[:, None]
        # Each is by fold, person and array.
        trials, sums, squares = (
            (training * tally(person, array, shape, values)).astype(np.float32) for values in (None, y, y**2)
        )
        n, yy = trials.sum(axis=2, keepdims=True), squares.sum(axis=2, keepdims=True) + 1e-6
        # One large product is much quicker than one for each fold.
        trials, sums, by_fold = trials.reshape(-1, len(seen)), sums.reshape(-1, len(seen)), (folds, shape[0], -1)
        place = fold[seen][array] * shape[0] + person, array
        for name, candidates in models.items():
            table = candidates[seen]
            xy = np.maximum(sums @ table, 0).reshape(by_fold)
            slopes = xy / ((trials @ table**2).reshape(by_fold) + yy / np.maximum(n, 1) / _SLOPE_SD**2)
            evidence = -n / 2 * np.log(np.maximum(1 - slopes * xy / yy, 1e-4))
            prior = _shares(evidence.sum(axis=1, keepdims=True) - evidence) + 1 / table.shape[1]
            weights = _shares(evidence + np.log(prior)) * slopes
            predicted[name][rows] = (weights.reshape(len(sums), -1) @ table.T)[place]
    return predicted


def _shares(log_weights: NDArray[np.float32]) -> NDArray[np.float32]:
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=-1, keepdims=True), -30))
    return weights / weights.sum(axis=-1, keepdims=True)


def share_explained(errors: Floats, answers: Answers) -> Interval:
    """One less the squared errors over the squared residuals. The interval is made on the log of that ratio."""
    total, errors = answers.residual**2, errors + 1e-18
    influence = errors / errors.sum() - total / total.sum()
    variance, freedom = crossed_variance(influence, answers.person, answers.array)
    left = t_interval(np.log(errors.sum() / total.sum()), np.sqrt(variance), freedom)
    return Interval(*(-np.expm1([left.estimate, left.high, left.low])).tolist())


def _mean_test(values: Floats, answers: Answers) -> Test | None:
    variance, freedom = crossed_variance((values - values.mean()) / len(values), answers.person, answers.array)
    return student(values.mean(), np.sqrt(variance), freedom)
