"""What every rule and cue makes of a study's arrays, tabulated once so that each fit is a few sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from dotlab.models.arrays import Floats, Ints
from dotlab.models.geometry.rules import CUES, RULES
from dotlab.models.geometry.window.search import CountCurve

SCALES = np.geomspace(0.25, 64, 1201)
LOG_STEP = float(np.log(SCALES[1] / SCALES[0]))
# A person's scale may vary between trials. These are SDs of its log, and their mean counts are smooth in the scale.
TRIAL_SDS = (0.1, 0.2, 0.3, 0.45)
SMOOTH_STRIDE = 8
CUE_SCALES_DEG = np.geomspace(1.5, 12, 7)
ANY_CUE = "cues"
_ARRAYS_PER_NUMBER = 3
_CUE_SD = 0.15  # about that of a rule's log count, so that one prior on the slope suits both


@dataclass(frozen=True)
class Layout:
    """One array: each rule's curve, and each cue at each of CUE_SCALES_DEG."""

    n_dots: int
    curves: dict[str, CountCurve]
    cues: tuple[float, ...]


def layout_of(xy: Floats) -> Layout:
    cues = np.concatenate([cue(xy, CUE_SCALES_DEG) for cue in CUES.values()])
    return Layout(len(xy), {name: rule.curve(xy) for name, rule in RULES.items()}, tuple(cues.tolist()))


def number_terms(n_dots: Floats) -> Floats:
    """The terms of a cubic in log number, without its constant."""
    x = np.log(n_dots) - np.log(n_dots).mean()
    return np.column_stack([x, x * x, x * x * x])


@dataclass(frozen=True, eq=False)
class Layouts:
    """Each table has a row for each array."""

    each: Sequence[Layout]

    @cached_property
    def n_dots(self) -> Floats:
        return np.array([one.n_dots for one in self.each], dtype=float)

    def among(self, arrays: Ints) -> Layouts:
        """Some of the arrays, with their rows of the tables that take longest to make."""
        part = Layouts([self.each[array] for array in arrays])
        for name in ("counts", "log_counts"):
            vars(part)[name] = {rule: table[arrays] for rule, table in getattr(self, name).items()}
        return part

    @cached_property
    def counts(self) -> dict[str, NDArray[np.int16]]:
        return {name: np.array([one.curves[name].count(SCALES) for one in self.each], np.int16) for name in RULES}

    @cached_property
    def excess(self) -> NDArray[np.int16]:
        """By how many groups the window's count may be too high, which is 0 where it is proven."""
        bounds = np.array([one.curves["window"].lower_bound(SCALES) for one in self.each], np.int16)
        return self.counts["window"] - bounds

    @cached_property
    def log_counts(self) -> dict[str, NDArray[np.float32]]:
        """At each of SCALES, and then the mean at every SMOOTH_STRIDE-th of them for each of TRIAL_SDS."""
        steady = {name: np.log(counts, dtype=np.float32) for name, counts in self.counts.items()}
        return {name: np.hstack([table, table @ _smoothing()]) for name, table in steady.items()}

    def smooth(self, rule: str) -> NDArray[np.float32]:
        """By array, trial SD and scale."""
        return self.log_counts[rule][:, len(SCALES) :].reshape(len(self.each), len(TRIAL_SDS), -1)

    def varying(self, rule: str) -> Ints:
        """The places in SCALES at which some count is neither what the smallest nor what the largest scale gives."""
        total = self.counts[rule].sum(axis=0)
        return np.flatnonzero((total < total[0]) & (total > total[-1]))

    @cached_property
    def candidates(self) -> dict[str, NDArray[np.float32]]:
        """What each model might predict of the log response beyond number, a column for each set of its parameters."""
        tables = {}
        for name in RULES:
            places = self.varying(name)
            steady = self.log_counts[name][:, places[::3]]
            smooth = self.smooth(name)[:, :, np.unique(places // SMOOTH_STRIDE)[::2]].reshape(len(self.each), -1)
            tables[name] = self.beyond_number(np.hstack([steady, smooth, np.zeros((len(self.each), 1))]))
        cues = self.beyond_number(np.log([one.cues for one in self.each]))
        cues *= _CUE_SD / np.maximum(cues.std(axis=0), 1e-3)
        return tables | {ANY_CUE: np.hstack([cues, -cues])}

    @cached_property
    def probes(self) -> NDArray[np.float32]:
        """A few measures of position that owe nothing to any response.

        They are the rules' mean log count at four grains, from few groups to many, and the log hull area.
        """
        targets = np.log(self.n_dots).mean() * np.array([0.3, 0.5, 0.7, 0.9])
        tables = [self.smooth(name)[:, 1] for name in RULES]
        grains = [table[:, np.abs(table.mean(axis=0) - targets[:, None]).argmin(axis=1)] for table in tables]
        return self.beyond_number(np.column_stack([np.mean(grains, axis=0), np.log([x.cues[0] for x in self.each])]))

    def beyond_number(self, table: NDArray[np.floating]) -> NDArray[np.float32]:
        """Each column less its mean at each number or, where few arrays share a number, less a smooth curve."""
        number, arrays = np.unique(self.n_dots, return_inverse=True, return_counts=True)[1:]
        if arrays.mean() >= _ARRAYS_PER_NUMBER:
            means = np.array([table[number == one].mean(axis=0, dtype=float) for one in range(len(arrays))])
            return (table - means[number]).astype(np.float32)
        design = np.column_stack([np.ones(len(number)), number_terms(self.n_dots)])
        return (table - design @ (np.linalg.pinv(design) @ table)).astype(np.float32)


@cache
def _smoothing() -> NDArray[np.float32]:
    apart = np.log(SCALES[:, None] / SCALES[::SMOOTH_STRIDE])
    weights = np.hstack([np.exp(-0.5 * (apart / sd) ** 2) * (np.abs(apart) < 5 * sd) for sd in TRIAL_SDS])
    return (weights / weights.sum(axis=0)).astype(np.float32)
