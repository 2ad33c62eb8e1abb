"""Finding the participants whose answers do not follow the stimulus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_MIN_TRIALS = 10
_MIN_PEOPLE = 3


@dataclass(frozen=True)
class Guessers:
    surely: list[str]
    perhaps: list[str]


def guessers(person: pd.Series, signal: pd.Series, answer: pd.Series, levels: pd.DataFrame) -> Guessers:
    """By the slope of each person's answers on the signal, which noise alone does not flatten as it would a correlation.

    Someone surely guesses whose slope is within 2.5 standard errors of 0, under a third of the median of those who
    share their levels, and 3 standard errors short of it. A hard task, in which all do badly, so removes no one.
    """
    who, people = pd.factorize(person, sort=True)
    if not len(people):
        return Guessers([], [])
    cell = levels.groupby(list(levels), dropna=False).ngroup().to_numpy() if len(levels.columns) else np.zeros_like(who)
    block = pd.factorize(who * (cell.max() + 1) + cell)[0]
    # One slip, such as 4363 for 34, would otherwise set the slope.
    clipped = answer.clip(*answer.quantile([0.005, 0.995], interpolation="nearest")).to_numpy(float)
    x, y = (
        values - (np.bincount(block, values) / np.bincount(block))[block]
        for values in (np.asarray(signal, float), clipped)
    )
    count, xx, xy, yy = (np.bincount(who, weights) for weights in (None, x * x, x * y, y * y))
    testable = (count >= _MIN_TRIALS) & (xx > 1e-12)
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = np.where(testable, xy / xx, np.nan)
        error = np.sqrt(np.maximum(yy - slope * xy, 0) / np.maximum(count - 2, 1) / xx)
    design = pd.Series(cell).groupby(who).agg(["min", "max"])
    peers = pd.Series(slope).groupby([design["min"], design["max"]])
    typical, company = peers.transform("median").to_numpy(), peers.transform("count").to_numpy()
    following = pd.Series(slope > 2.5 * error).groupby([design["min"], design["max"]]).transform("sum").to_numpy()
    flat = slope <= 2.5 * error
    compared = (company >= _MIN_PEOPLE) & (following > company / 2)
    surely = compared & flat & (slope < typical / 3) & (typical - slope > 3 * error)
    perhaps = np.where(compared, flat & (slope < typical / 2), (slope <= 1.645 * error) & (count >= 2 * _MIN_TRIALS))
    return Guessers(list(people[surely]), list(people[perhaps & ~surely]))
