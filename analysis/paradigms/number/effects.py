"""The clustering effect beyond the rival cues, with the laws that it rests on. `fit` and `plan` both use this."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dotlab.analysis.paradigms.number.trials import INDEX, Trials
from dotlab.models.arrays import Floats
from dotlab.models.estimation.answer_noise import Answers
from dotlab.models.estimation.censored_law import Laws, fit_laws
from dotlab.models.estimation.cue_regression import Design, Influence, Slope, make_design, sharing_a_number
from dotlab.models.estimation.power_law import log_answers
from dotlab.models.statistics.units import rows_of_each

# Below this share of its SD, what the other cues leave of a cue is mostly their own curvature.
SEPARABLE_SHARE = 0.15


@dataclass(frozen=True)
class Count:
    trials: int
    people: int


@dataclass(frozen=True)
class CueEffect:
    """`adjusted` is None if the arrays cannot separate the cue from the others."""

    alone: Slope
    adjusted: Slope | None


@dataclass(frozen=True)
class Clustering:
    """`used` counts what contributes. `sharing` counts what a comparison within equal numbers has, or would have had.

    `at_lower_bounds` is the effect if each of the `unproven` arrays had as few groups as it may have.
    """

    effect: CueEffect
    rivals: tuple[str, ...]
    smooth: bool
    used: Count
    sharing: Count
    all: Count
    arrays: int
    unproven: int
    at_lower_bounds: Slope | None


@dataclass(frozen=True)
class Regression:
    """A design with its log estimates: as they are, and as the noise model weighs them."""

    design: Design
    plain: Floats
    working: Floats

    def cue_effect(self, cue: str) -> CueEffect | None:
        if not (alone := self.design.alone(cue).slope(cue, self.plain)):
            return None
        adjusted = self.design.slope(cue, self.working)
        separable = adjusted and adjusted.unexplained_sd >= SEPARABLE_SHARE * alone.unexplained_sd
        return CueEffect(alone, adjusted if separable else None)

    @cached_property
    def influence(self) -> tuple[float, Influence] | None:
        return self.design.influence(INDEX, self.working)


@dataclass(frozen=True)
class Analysis:
    """Each part is computed when it is first asked for."""

    trials: Trials

    @cached_property
    def laws(self) -> Laws:
        trials = self.trials
        answers = Answers.on(trials.line, trials.participant, trials.n_dots, trials.response)
        return fit_laws(answers, trials.participant, trials.n_dots)

    @cached_property
    def regression(self) -> Regression | None:
        return self._regression(self.trials.cues.logs[INDEX]) if self.trials.cues else None

    @cached_property
    def at_lower_bounds(self) -> Regression | None:
        cues = self.trials.cues
        return self._regression(cues.log_index_at_most) if cues and cues.unproven.any() else self.regression

    @cached_property
    def clustering(self) -> Clustering | None:
        trials, regression, bounded = self.trials, self.regression, self.at_lower_bounds
        if not (trials.cues and regression and bounded and (effect := regression.cue_effect(INDEX))):
            return None
        design, shared = regression.design, sharing_a_number(trials.participant, trials.array, trials.n_dots)
        arrays = np.unique(design.array)
        unproven = int(trials.cues.unproven[arrays].sum())
        return Clustering(
            effect,
            tuple(cue for cue in trials.cues.logs if cue != INDEX and design.cues[cue].std() > 1e-6),
            design.smooth,
            Count(len(design.rows), design.people),
            Count(len(shared), len(np.unique(trials.participant[shared]))),
            Count(len(trials.response), len(trials.people)),
            len(arrays),
            unproven,
            bounded.design.slope(INDEX, bounded.working) if unproven else None,
        )

    @cached_property
    def own_effects(self) -> list[Slope | None]:
        """For each of the people, from their own trials' regression."""
        people = len(self.trials.people)
        if not (self.regression and self.clustering and self.clustering.effect.adjusted):
            return [None] * people
        design, y = self.regression.design, self.regression.working
        rows = rows_of_each(design.participant, people)
        return [design.own(own).slope(INDEX, y[own]) if len(own) else None for own in rows]

    def _regression(self, log_index: Floats) -> Regression | None:
        trials = self.trials
        if not trials.cues:
            return None
        # An unproven count may be too high, which would put a step into the index where the search changes.
        cues = {**trials.cues.logs, INDEX: log_index, "unproven": trials.cues.unproven}
        if not (design := make_design(trials.participant, trials.array, trials.n_dots, cues)):
            return None
        plain = design.without_number(log_answers(trials.response[design.rows]))
        if plain.std() < 1e-9:
            return Regression(design, 0 * plain, 0 * plain)
        return Regression(design, plain, design.working_response(self.laws.pull, len(trials.response)))

    def among(self, people: set[str]) -> Analysis:
        trials = self.trials
        kept = np.array([name in people for name in trials.people])
        if kept.all():
            return self
        rows, names = kept[trials.participant], [name for name in trials.people if name in people]
        own = {name: getattr(trials, name)[rows] for name in ("array", "n_dots", "response")}
        return Analysis(
            replace(trials, people=names, participant=(np.cumsum(kept) - 1)[trials.participant[rows]], **own)
        )
