"""Does feedback change the effect of clustering? (Im et al., Exp. 3 against Exp. 2.)"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import kolmogorov

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.paradigms.number.effects import Analysis, Regression
from dotlab.analysis.paradigms.number.trials import CUES, Trials, recorded, trials_of, values_of
from dotlab.analysis.wording import listed
from dotlab.models.arrays import Floats
from dotlab.models.estimation.cue_regression import Influence, Slope, number_bends
from dotlab.models.statistics.intervals import Interval, mean_interval
from dotlab.models.statistics.regression import line
from dotlab.models.statistics.testing import Test, one_sample
from dotlab.models.statistics.units import rows_of_each
from dotlab.models.statistics.welch import linear_contrast
from dotlab.stimuli.recipes import DotsRecipe

# Two sets may differ in these and still be samples of one kind of array.
_SAMPLING = {"seed", "arrays", "practice", "masks"}


@dataclass(frozen=True)
class Change:
    without: float
    with_feedback: float
    difference: Interval
    test: Test | None


@dataclass(frozen=True)
class Feedback:
    """`people` counts those compared, without and with feedback. `slope` is that of response on number."""

    within: bool
    people: tuple[int, int]
    effect: Change | None
    at_lower_bounds: Change | None
    slope: Change | None


@dataclass(frozen=True)
class Untestable:
    reason: str


def partner(taught: Dataset) -> Dataset | Untestable:
    """The sessions without feedback that differ from these in nothing else that is known."""
    plain = [other for other in taught.peers if other.paradigm == "number"]
    matching = [
        one for one in plain if all(taught.levels.get(key, level) == level for key, level in one.levels.items())
    ]
    if not (matching := matching or plain):
        return Untestable("there are no sessions of estimating number without it")
    obstacles = [_obstacle(one, taught) for one in matching]
    alike = [one for one, obstacle in zip(matching, obstacles, strict=True) if not obstacle]
    if not alike:
        return Untestable(obstacles[0])
    alike = [one for one in alike if one.task == "number"] or alike
    return alike[0] if len(alike) == 1 else Untestable("several conditions without feedback could be its control")


def _obstacle(plain: Dataset, taught: Dataset) -> str:
    exposures = [
        set(one.trials.duration_ms.dropna()) if "duration_ms" in one.trials else set() for one in (plain, taught)
    ]
    if all(exposures) and exposures[0] != exposures[1]:
        return "the two tasks showed their arrays for different durations"
    for setting, what in (("mask_ms", "masks"), ("offset_deg", "offsets from fixation")):
        if all(values := [recorded(one, setting) for one in (plain, taught)]) and values[0] != values[1]:
            return f"the two tasks had different {what}"
    first, second = _recipes(plain), _recipes(taught)
    if first and second:
        return unlike_recipes([*first, *second])
    return unlike_arrays(trials_of(plain), trials_of(taught))


def _recipes(data: Dataset) -> list[DotsRecipe]:
    """Empty unless all the arrays came from a recipe, which those of a bare table or a file of positions did not."""
    if not recorded(data, "stimuli"):
        return []
    stored = [one.config["stimuli"][name] for one in data.records for name in values_of(one, data.levels, "stimuli")]
    recipes = [DotsRecipe.model_validate(values) for values in {repr(values): values for values in stored}.values()]
    return [] if any(one.positions for one in recipes) else recipes


def unlike_recipes(recipes: Sequence[DotsRecipe]) -> str:
    first, *others = (recipe.model_dump(exclude=_SAMPLING) for recipe in recipes)
    if differing := [key for key in first if any(other[key] != first[key] for other in others)]:
        return f"the two tasks' arrays were made by different recipes, which differ in {listed(differing)}"
    return ""


def unlike_arrays(first: Trials, second: Trials) -> str:
    """With no recipes to go by: do the numbers, or any cue for its number, differ by more than two samples would?"""
    n_dots = [one.n_dots[np.unique(one.array, return_index=True)[1]] for one in (first, second)]
    log_n, split = np.log(np.concatenate(n_dots)), len(n_dots[0])
    measures = {"number": log_n}
    if first.cues and second.cues:
        curve = np.column_stack([np.ones(len(log_n)), log_n, *number_bends(log_n, len(log_n))])
        for cue in (cue for cue in first.cues.logs if cue in second.cues.logs):
            values = np.concatenate([first.cues.logs[cue], second.cues.logs[cue]])
            known = np.isfinite(values)
            measures[CUES[cue]] = np.round(values - curve @ np.linalg.lstsq(curve[known], values[known])[0], 3)
    p_values = {name: _same_distribution(values[:split], values[split:]) for name, values in measures.items()}
    if differing := [name for name, p_value in p_values.items() if p_value < 0.01 / len(p_values)]:
        return f"the two tasks' arrays are of different kinds: they differ in {listed(differing)}"
    return ""


def _same_distribution(a: Floats, b: Floats) -> float:
    """The p-value of Kolmogorov and Smirnov's test."""
    a, b = np.sort(a[np.isfinite(a)]), np.sort(b[np.isfinite(b)])
    if not (len(a) and len(b)):
        return 1.0
    both = np.concatenate([a, b])
    gap = np.abs(np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)).max()
    return float(kolmogorov(gap * np.sqrt(len(a) * len(b) / len(both))))


def compare_feedback(plain: Analysis, taught: Analysis) -> Feedback | Untestable:
    """Within people if most did both tasks. Otherwise all are used, and the few who did both still count once."""
    sizes = len(plain.trials.people), len(taught.trials.people)
    both = set(plain.trials.people) & set(taught.trials.people)
    if within := 2 * len(both) >= max(sizes):
        plain, taught, sizes = plain.among(both), taught.among(both), (len(both), len(both))
    elif min(sizes) < 2:
        return Untestable("with one participant in a task, a difference between people would pass for it")
    effect = at_lower_bounds = None
    if all(one.clustering and one.clustering.effect.adjusted for one in (plain, taught)):
        effect = _effect_change(plain.trials, taught.trials, plain.regression, taught.regression)
        if any(one.clustering and one.clustering.unproven for one in (plain, taught)):
            at_lower_bounds = _effect_change(plain.trials, taught.trials, plain.at_lower_bounds, taught.at_lower_bounds)
    return Feedback(within, sizes, effect, at_lower_bounds, _slope_change(plain.trials, taught.trials, within))


def _effect_change(plain: Trials, taught: Trials, first: Regression | None, second: Regression | None) -> Change | None:
    if not (first and first.influence and second and second.influence):
        return None
    (without, before), (with_feedback, after) = first.influence, second.influence
    slope = Slope.of(with_feedback - without, _renumbered(after, taught, plain).minus(before))
    return Change(without, with_feedback, slope.interval, slope.test)


def _renumbered(influence: Influence, own: Trials, other: Trials) -> Influence:
    """With the other task's numbers for the people and arrays that it has too, and further ones for the rest."""
    people, arrays = (
        np.array([places.get(name, len(places) + place) for place, name in enumerate(names)])
        for names, others in ((own.people, other.people), (own.array_keys, other.array_keys))
        for places in [{name: place for place, name in enumerate(others)}]
    )
    return replace(influence, participant=people[influence.participant], array=arrays[influence.array])


def _slope_change(plain: Trials, taught: Trials, within: bool) -> Change | None:
    before, after = (
        np.array(
            [line(one.n_dots[rows], one.response[rows])[0] for rows in rows_of_each(one.participant, len(one.people))]
        )
        for one in (plain, taught)
    )
    known = np.isfinite(before), np.isfinite(after)
    before, after = (
        (before[known[0] & known[1]], after[known[0] & known[1]]) if within else (before[known[0]], after[known[1]])
    )
    if min(len(before), len(after)) < 2:
        return None
    if within:
        return Change(before.mean(), after.mean(), mean_interval(after - before), one_sample(after - before))
    group = np.repeat([0, 1], [len(before), len(after)])
    welch = linear_contrast(np.r_[before, after], np.eye(2)[group], np.array([-1.0, 1.0]), group)
    return Change(before.mean(), after.mean(), welch.value, welch.test) if welch else None
