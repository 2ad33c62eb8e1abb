"""A fixed sample: K elements are drawn without replacement, and the majority among them decides."""

from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from dotlab.models.arrays import Floats
from dotlab.models.choice.model import ChoiceModel, Displays, Parameter


@lru_cache(maxsize=32)
def _majorities(counts_a: tuple[int, ...], counts_b: tuple[int, ...]) -> Floats:
    """P(A) for samples of 1, 3, 5, … elements [sample, level], until every element is seen.

    With ties guessed, a sample of 2m does exactly as well as one of 2m − 1. The next element matters only after a tie.
    """
    n_a, n_b = np.array(counts_a), np.array(counts_b)
    total, m = n_a + n_b, np.arange(np.minimum(n_a, n_b).max() + 2)[:, None]

    def log_ways(n: Floats, k: Floats) -> Floats:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k, 0) + 1)

    log_tie = log_ways(n_a, m) + log_ways(n_b, m) - log_ways(total, 2 * m)
    tie = np.exp(np.where(m <= np.minimum(n_a, n_b), log_tie, -np.inf))
    return (0.5 + np.cumsum(tie * (n_a - n_b) / (2 * np.maximum(total - 2 * m, 1)), axis=0)).clip(0, 1)


def _curve(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """A K between two odd numbers is a mixture of those two samples."""
    table = _majorities(tuple(displays.n_a.tolist()), tuple(displays.n_b.tolist()))
    place = np.minimum((values[:, 0] - 1) / 2, len(table) - 1)
    below = np.minimum(place.astype(int), len(table) - 2)
    rise = table[below + 1] - table[below]
    return table[below] + (place - below)[:, None] * rise, rise[:, None] / 2


SAMPLE = ChoiceModel("sample", (Parameter("k", 1.0, 1000.0, (1.5, 40.0)),), _curve, "a sample of fixed size")
