"""Every number that the analysis of counted groups gives."""

from dataclasses import dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.paradigms.groups.held_out import Score, held_out_scores
from dotlab.analysis.paradigms.groups.inputs import answers_in, layouts_of
from dotlab.analysis.paradigms.groups.paper.fits import PaperFits, fit_paper
from dotlab.models.estimation.grouping.answers import Answers
from dotlab.models.estimation.grouping.evidence import Evidence, weigh
from dotlab.models.estimation.grouping.layouts import Layouts
from dotlab.models.estimation.grouping.scales import OwnFit, ScaleFits, fit_scales
from dotlab.models.estimation.grouping.typical import NEGLIGIBLE_REDUNDANCY, Typical, typical_scale
from dotlab.models.geometry.rules import RULES
from dotlab.models.statistics.held_out import deal_folds
from dotlab.models.statistics.intervals import Interval, mean_interval


@dataclass(frozen=True)
class RuleFit:
    """`own` has the people who gave answers. `mean_scale` is the geometric mean of those that settled."""

    own: dict[str, OwnFit]
    typical: Typical
    mean_scale: Interval
    exponent: Interval

    @property
    def settled(self) -> int:
        return sum(fit.settled for fit in self.own.values())


@dataclass(frozen=True, eq=False)
class GroupsFit:
    """Without the dots' positions there is no `evidence`, and there are no `rules`.

    `by_duration` has the window's fits, and `change_deg` the mean change from the shortest duration to the longest.
    `proven_window` is fitted without the trials whose count is not proven, if there are both kinds.
    """

    people: list[str]
    trials: int
    stray: int
    durations_ms: list[float]
    evidence: Evidence | None
    rules: dict[str, RuleFit]
    by_duration: dict[float, RuleFit]
    change_deg: Interval
    proven_window: Interval
    scores: dict[str, Score]
    paper: PaperFits


def fit_groups(data: Dataset) -> GroupsFit:
    durations_ms, answers = answers_in(data)
    fold = deal_folds(data.per_array.n_dots.to_numpy(float), data.settings.folds, data.rng("folds"))
    layouts = layouts_of(data.arrays, data.cache) if data.arrays else None
    evidence, rules, by_duration, proven_window = None, {}, {}, Interval(np.nan)
    if layouts:
        evidence = weigh(layouts, answers, len(durations_ms), fold)
        for name in RULES:
            fits = evidence.windows if name == "window" else fit_scales(layouts, name, answers)
            rules[name] = summarised(fits, data.people)
        windows = windows_by_duration(layouts, answers, durations_ms, evidence.windows)
        by_duration = {ms: summarised(fits, data.people) for ms, fits in windows.items()}
        if evidence.on_proven:
            proven_window = typical_scale(evidence.on_proven.windows, with_gain=False).scale
    return GroupsFit(
        data.people,
        len(answers),
        len(data.trials) - len(answers),
        durations_ms,
        evidence,
        rules,
        by_duration,
        _change_deg(list(by_duration.values())),
        proven_window,
        held_out_scores(data, answers, fold, layouts, evidence.comparison if evidence else None),
        fit_paper(data, layouts),
    )


def windows_by_duration(
    layouts: Layouts, answers: Answers, durations_ms: list[float], whole: ScaleFits
) -> dict[float, ScaleFits]:
    parts = {ms: answers.where(answers.level == level) for level, ms in enumerate(durations_ms)}
    return {ms: fit_scales(layouts, "window", part, whole) for ms, part in parts.items() if len(part)}


def summarised(fits: ScaleFits, people: list[str]) -> RuleFit:
    settled = [fit for fit in fits.own.values() if fit.settled]
    return RuleFit(
        {people[person]: fit for person, fit in fits.own.items()},
        typical_scale(fits),
        _geometric_mean([fit.scale for fit in settled], fits.redundancy),
        mean_interval([fit.exponent for fit in settled]),
    )


def _geometric_mean(values: list[Interval], redundancy: float) -> Interval:
    """The t interval, widened for the errors that people share on an array, which their spread does not show."""
    if len(values) == 1:
        return values[0]
    mean = mean_interval(np.log([value.estimate for value in values]))
    margin = mean.high - mean.estimate
    if values and redundancy > NEGLIGIBLE_REDUNDANCY:
        from_noise = np.mean([np.log(value.high / value.low) / 2 for value in values]) / np.sqrt(len(values))
        margin = np.sqrt(margin**2 + (redundancy - 1) * min(from_noise, margin) ** 2)
    return Interval(*np.exp(mean.estimate + margin * np.array([0, -1, 1])).tolist())


def _change_deg(fits: list[RuleFit]) -> Interval:
    if len(fits) < 2:
        return Interval(np.nan)
    first, last = fits[0].own, fits[-1].own
    changes = np.array([last[name].scale.estimate - first[name].scale.estimate for name in first if name in last])
    return mean_interval(changes[np.isfinite(changes)])
