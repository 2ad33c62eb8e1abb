"""A dataset as the models of grouping take it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dotlab.analysis.cache import Cache
from dotlab.analysis.dataset import Dataset
from dotlab.models.estimation.grouping.answers import Answers, answers_of, duration_levels
from dotlab.models.estimation.grouping.layouts import Layouts, layout_of
from dotlab.stimuli.elements import Array


def layouts_of(arrays: Sequence[Array], cache: Cache) -> Layouts:
    return _layouts(tuple(arrays), cache)


@lru_cache(maxsize=2)  # the fit and the measures of a dataset, and all the studies of a plan, have the same arrays
def _layouts(arrays: tuple[Array, ...], cache: Cache) -> Layouts:
    return Layouts(cache.run(layout_of, [(array.xy,) for array in arrays], "Grouping arrays"))


def answers_in(data: Dataset) -> tuple[list[float], Answers]:
    """The durations that are kept apart, and the answers."""
    duration_ms = data.trials.duration_ms if "duration_ms" in data.trials else np.full(len(data.trials), np.nan)
    durations_ms, level = duration_levels(np.asarray(duration_ms, dtype=float))
    n_dots = data.per_array.n_dots.to_numpy(float)
    return durations_ms, answers_of(data.person, data.array, level, data.response.astype(float), n_dots)
