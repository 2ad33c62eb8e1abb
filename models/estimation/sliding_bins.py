"""Im et al.'s analysis of number estimates in sliding bins of the clustering index (section 3.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.estimation.clustering import Estimates, shuffles_within_number
from dotlab.models.estimation.power_law import fit_power_law
from dotlab.models.statistics.regression import line

MIN_ARRAYS, MIN_NUMBERS, MIN_BINS = 5, 3, 3


@dataclass(frozen=True)
class Bins:
    """`slope` is the paper's β, a linear slope; `exponent` and `cv` are PsiMLE's.

    `blind_slopes` has a row for each shuffle of the arrays among those of equal number, which is what an
    observer who ignores positions would give.
    """

    centre: Floats
    arrays: Floats
    slope: Floats
    exponent: Floats
    cv: Floats
    blind_slopes: Floats

    @cached_property
    def blind_correlations(self) -> Floats:
        """Those of the shuffles whose slopes differ between bins."""
        slopes, x = self.blind_slopes[np.ptp(self.blind_slopes, axis=1) >= 1e-9], self.centre - self.centre.mean()
        return slopes @ x / (len(x) * x.std() * slopes.std(axis=1))

    def predict(self, trials: Estimates) -> tuple[Floats, Floats]:
        """Each trial's mean and SD, with β and CV read off their lines (Fig. 9a–b)."""
        slope, cv = (np.polyval(line(self.centre, y), trials.clustering_index) for y in (self.slope, self.cv))
        return slope * trials.n_dots, np.abs(cv * slope) * trials.n_dots


def sliding_bins(trials: Estimates, width: float, step: float, shuffles: int, rng: np.random.Generator) -> Bins | None:
    """None unless three different bins each hold five arrays and three numbers."""
    _, first, array = np.unique(trials.array, return_index=True, return_inverse=True)
    n, index = trials.n_dots[first], trials.clustering_index[first]
    order = np.vstack([np.arange(len(n)), shuffles_within_number(n, shuffles, rng)])
    count, total = np.bincount(array)[order], np.bincount(array, trials.response)[order]
    rows, slopes, distinct = [], [], set()
    start = np.floor(index.min() / step + 1e-9) * step
    for low in np.arange(start, index.max() - width / 2, step):
        inside = (index >= low - 1e-9) & (index < low + width - 1e-9)
        if inside.sum() < MIN_ARRAYS or len(np.unique(n[inside])) < MIN_NUMBERS:
            continue
        weight = count[:, inside]
        spread = n[inside] - (weight @ n[inside] / weight.sum(axis=1))[:, None]
        slopes.append(np.sum(spread * total[:, inside], axis=1) / np.sum(weight * spread**2, axis=1))
        law = fit_power_law(trials.n_dots, trials.response, inside[array])
        rows.append((round(low + width / 2, 6), inside.sum(), slopes[-1][0], law.beta, law.cv))
        distinct.add(inside.tobytes())
    if len(distinct) < MIN_BINS:
        return None
    centre, arrays, slope, exponent, cv = np.array(rows).T
    return Bins(centre, arrays, slope, exponent, cv, np.array(slopes).T[1:])
