"""Percent correct: for each participant, and by ratio and congruency."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dotlab.analysis.paradigms.comparison.trials import Trials, text
from dotlab.models.choice.search import Z_95
from dotlab.models.statistics.intervals import Interval, mean_interval

MOST_RATIOS = 10
_MATCHED_WITHIN = np.log2(1.015)


@dataclass(frozen=True)
class Score:
    """`ratio` is the larger number over the smaller. A score over all ratios, or all congruencies, has None there."""

    ratio: float | None
    congruency: str | None
    trials: int
    percent: Interval
    each: Mapping[str, Interval]


def accuracy(trials: Trials, table: pd.DataFrame, left_out: Sequence[str]) -> list[Score]:
    """The overall score comes first. Trials with equal numbers have no right answer.

    Those who are `left_out` get their own overall score, and enter no mean unless that would leave no one.
    """
    cells = pd.DataFrame(
        {
            "person": trials.person,
            "ratio": np.maximum(trials.n_a, trials.n_b) / np.minimum(trials.n_a, trials.n_b),
            "congruency": _congruency(trials, table),
            "correct": (trials.n_a > trials.n_b) == (trials.chose_a == 1),
        }
    )[trials.n_a != trials.n_b]
    if cells.empty:
        return []
    cells = cells.assign(ratio=_binned(cells.ratio))
    each = _score(None, None, cells, trials.people).each
    if (kept := ~cells.person.isin(pd.Index(trials.people).get_indexer(left_out))).any():
        cells = cells[kept]
    scores = [replace(_score(None, None, cells, trials.people), each=each)]
    scores += [_score(ratio, None, own, trials.people) for ratio, own in cells.groupby("ratio")]
    if (cells := cells[cells.congruency != ""]).congruency.nunique() > 1:
        scores += [_score(None, name, own, trials.people) for name, own in cells.groupby("congruency")]
        by_both = cells.groupby(["ratio", "congruency"])
        scores += [_score(ratio, name, own, trials.people) for (ratio, name), own in by_both]
    return scores


def _congruency(trials: Trials, table: pd.DataFrame) -> np.ndarray:
    """As the table has it, or else by whether the array with more has more total area, less, or the same."""
    if (given := text(table, "congruency")).any() and len(set(given)) <= MOST_RATIOS:
        return given
    number = np.log2(trials.n_a / trials.n_b)
    area = np.sign(number) * (trials.size + number) / 2
    kinds = [np.abs(area) <= np.minimum(_MATCHED_WITHIN, np.abs(number) / 2), area > 0, area < 0]
    return np.select(kinds, ["matched", "congruent", "incongruent"], "")


def _binned(ratios: pd.Series) -> pd.Series:
    """Too many ratios are put in bins of about equal trials, each named by its geometric mean."""
    logs = pd.Series(np.log(ratios.to_numpy()).round(9), ratios.index)
    if logs.nunique() > MOST_RATIOS:
        logs = logs.groupby((logs.rank(pct=True) * 6 - 1e-9).astype(int)).transform("mean")
    return logs.map(np.exp).round(3)


def _score(ratio: float | None, congruency: str | None, cells: pd.DataFrame, people: Sequence[str]) -> Score:
    counts = cells.groupby("person").correct.agg(["size", "sum"])
    each = {people[person]: _wilson(right, count) for person, count, right in counts.itertuples()}
    mean, together = mean_interval([one.estimate for one in each.values()]), _wilson(cells.correct.sum(), len(cells))
    # People may agree by chance, or because none errs, so the trials' own interval is the narrowest allowed.
    low = np.fmin(mean.low, mean.estimate - together.estimate + together.low)
    high = np.fmax(mean.high, mean.estimate - together.estimate + together.high)
    return Score(ratio, congruency, len(cells), Interval(mean.estimate, max(low, 0.0), min(high, 100.0)), each)


def _wilson(right: int, count: int) -> Interval:
    centre = (right + Z_95**2 / 2) / (count + Z_95**2)
    margin = Z_95 * (right * (count - right) / count + Z_95**2 / 4) ** 0.5 / (count + Z_95**2)
    share = right / count
    return Interval(100 * share, 100 * min(max(centre - margin, 0), share), 100 * max(min(centre + margin, 1), share))
