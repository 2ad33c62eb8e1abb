"""Finding the participants whose answers do not follow the stimulus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dotlab.models.statistics.units import centred

_MIN_TRIALS = 10
_MIN_PEOPLE = 3
_MORE_SCATTER = 1.1


@dataclass(frozen=True)
class Guessers:
    surely: list[str]
    perhaps: list[str]


def guessers(person: pd.Series, signal: pd.Series, answer: pd.Series, levels: pd.DataFrame) -> Guessers:
    """By the slope of each person's answers on the signal, which noise does not flatten as it does a correlation.

    Someone surely guesses whose slope is within 2.5 standard errors of 0, under a third of the median of those who
    share their levels and 3 standard errors short of it, and whose answers scatter more than theirs. So a hard task
    removes no one, and neither does a steady answer: in real data, some people see three groups in any array.
    """
    who, people = pd.factorize(person, sort=True)
    if not len(people):
        return Guessers([], [])
    cell = levels.groupby(list(levels), dropna=False).ngroup().to_numpy() if len(levels.columns) else np.zeros_like(who)
    block = pd.factorize(who * (cell.max() + 1) + cell)[0]
    # One slip, such as 4363 for 34, would otherwise set the slope.
    clipped = answer.clip(*answer.quantile([0.005, 0.995], interpolation="nearest")).to_numpy(float)
    x, y = centred(np.asarray(signal, float), block), centred(clipped, block)
    count, xx, xy, yy = (np.bincount(who, weights) for weights in (None, x * x, x * y, y * y))
    testable = (count >= _MIN_TRIALS) & (xx > 1e-12)
    with np.errstate(divide="ignore", invalid="ignore"):
        slope = np.where(testable, xy / xx, np.nan)
        scatter = np.sqrt(np.maximum(yy - slope * xy, 0) / np.maximum(count - 2, 1))
        error = scatter / np.sqrt(xx)
    cells = pd.Series(cell).groupby(who)
    own = pd.DataFrame({"slope": slope, "scatter": scatter, "follows": slope > 2.5 * error})
    peers = own.groupby([cells.min(), cells.max()])
    typical, usual_scatter = (peers[name].transform("median").to_numpy() for name in ("slope", "scatter"))
    company, following = peers.slope.transform("count").to_numpy(), peers.follows.transform("sum").to_numpy()
    flat = slope <= 2.5 * error
    compared = (company >= _MIN_PEOPLE) & (following > company / 2)
    surely = compared & flat & (slope < typical / 3) & (typical - slope > 3 * error)
    surely &= scatter > _MORE_SCATTER * usual_scatter
    odd = (slope < typical / 2) | (scatter > 5 * usual_scatter)
    perhaps = np.where(compared, flat & odd, (slope <= 1.645 * error) & (count >= 2 * _MIN_TRIALS))
    return Guessers(list(people[surely]), list(people[perhaps & ~surely]))
