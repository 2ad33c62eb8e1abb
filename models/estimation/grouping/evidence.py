"""All that the claims about a study rest on. `fit`, `plan` and the validation share it."""

from dataclasses import dataclass

import numpy as np

from dotlab.models.arrays import Ints
from dotlab.models.estimation.grouping.answers import Answers
from dotlab.models.estimation.grouping.comparison import Comparison, compare_models, positions_test
from dotlab.models.estimation.grouping.durations import DurationEffect, duration_effect
from dotlab.models.estimation.grouping.layouts import Layouts
from dotlab.models.estimation.grouping.scales import ScaleFits, fit_scales
from dotlab.models.statistics.testing import Test


@dataclass(frozen=True, eq=False)
class Evidence:
    """`excess` is by how many groups each trial's count, at its person's window, may be too high.

    Where that is not 0 throughout, `on_proven` is the same evidence from the other trials alone, if there are any.
    """

    answers: Answers
    windows: ScaleFits
    positions: Test | None
    comparison: Comparison | None
    durations: DurationEffect | None
    excess: Ints
    on_proven: Evidence | None


def weigh(layouts: Layouts, answers: Answers, levels: int, fold: Ints, check: bool = True) -> Evidence:
    """`levels` counts the durations, and `fold` has a value for each array."""
    windows, positions = fit_scales(layouts, "window", answers), positions_test(layouts, answers)
    places = np.zeros(answers.person.max() + 1, np.int64)
    places[list(windows.own)] = [fit.place for fit in windows.own.values()]
    excess = layouts.excess[answers.array, places[answers.person]].astype(np.int64)
    again = check and excess.any() and not excess.all()
    return Evidence(
        answers,
        windows,
        positions,
        compare_models(layouts, answers, fold) if positions else None,
        duration_effect(layouts, answers, windows, levels) if levels > 1 else None,
        excess,
        weigh(layouts, answers.where(excess == 0), levels, fold, check=False) if again else None,
    )
