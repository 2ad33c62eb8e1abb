"""Each participant's own fits, and those of all their trials together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.comparison.equality import Series, points_of_equality, series_in
from dotlab.analysis.paradigms.comparison.fitting import among, fit_people, lapsing
from dotlab.analysis.paradigms.comparison.strategies import (
    CHANCE,
    CONSTANT,
    GUESSING,
    REVERSED,
    SURE_Z,
    Strategy,
    strategies,
    unfit,
)
from dotlab.analysis.paradigms.comparison.trials import Trials
from dotlab.models.arrays import Ints
from dotlab.models.choice.choices import batches
from dotlab.models.choice.evidence import Evidence, weigh
from dotlab.models.choice.fitting import ChoiceFit
from dotlab.models.choice.ratio import CUES, WEBER
from dotlab.models.choice.registry import choice_models


@dataclass(frozen=True, eq=False)
class Observer:
    """`rival` is the cue that they follow in place of number, and `unfit` any other reason to give them no `weber`.

    Someone who guessed, kept to one key or had the keys reversed has no `strategy` either.
    """

    name: str
    rows: Ints
    trend_z: float
    rival: str
    unfit: str
    strategy: Strategy | None
    weber: ChoiceFit | None
    equalities: Mapping[Series, ChoiceFit]

    @property
    def is_pooled(self) -> bool:
        """Reversed answers would cancel the others', and guesses would dilute them."""
        return self.unfit not in (CONSTANT, REVERSED, GUESSING)

    @property
    def pooled_by_number(self) -> bool:
        return self.is_pooled and not self.rival


def observe(trials: Trials, profiled: Collection[str] | None) -> list[Observer]:
    """The parameters in `profiled` get intervals. None stands for all that are reported."""
    observers = _observe(trials, dict(zip(trials.people, trials.rows, strict=True)), profiled)
    # Sessions that are each too short to show another cue may show it together.
    able = [one for one in observers if one.weber]
    together = trials.by_cues(rows_of(able)) if len(able) > 1 and trials.known else None
    if together and (rival := strategies(trials, {POOLED: together}, ())[POOLED].rival):
        observers = [replace(one, rival=rival, weber=None) if one.weber else one for one in observers]
    # Where the task is too hard or too short for most, no one stands out as guessing.
    usual_z = float(np.median([one.trend_z for one in observers]))
    return [
        replace(one, unfit=GUESSING, strategy=None, equalities={})
        if one.unfit == CHANCE and usual_z > SURE_Z and one.trend_z < usual_z / 3
        else one
        for one in observers
    ]


def pool(trials: Trials, observers: Sequence[Observer]) -> Observer | None:
    """Those who follow another cue stay out of the Weber fraction."""
    if not (kept := [one for one in observers if one.is_pooled]):
        return None
    (pooled,) = _observe(trials, {POOLED: rows_of(kept)}, None)
    if not any(one.rival for one in kept):
        return pooled
    rest = [one for one in kept if one.pooled_by_number] if any(one.weber for one in kept) else []
    return replace(pooled, weber=_observe(trials, {POOLED: rows_of(rest)}, None)[0].weber if rest else None)


def compared_models(trials: Trials) -> list[str]:
    return [name for name in choice_models("comparison") if name != CUES.name or trials.known]


def evidence_of(trials: Trials, observers: Sequence[Observer]) -> Evidence | None:
    """A row for each observer who has a strategy."""
    models = [trials.shifted(choice_models("comparison")[name]) for name in compared_models(trials)]
    stacks = [batch for batch, _ in batches([one.strategy.choices for one in observers if one.strategy])]
    return weigh(models, stacks) if stacks and len(models) > 1 else None


def rows_of(observers: Sequence[Observer]) -> Ints:
    return np.concatenate([one.rows for one in observers])


def _observe(trials: Trials, people: Mapping[str, Ints], profiled: Collection[str] | None) -> list[Observer]:
    by_number = {name: trials.by_number(rows) for name, rows in people.items()}
    reasons = {name: unfit(choices) for name, choices in by_number.items()}
    varied = {name: trials.by_cues(rows) for name, rows in people.items() if reasons[name] != CONSTANT}
    found = strategies(trials, {name: choices for name, choices in varied.items() if choices}, profiled)
    rivals = {name: own.rival for name, own in found.items() if own.rival}
    able = [name for name in people if not reasons[name] and name not in rivals]
    fits = fit_people(
        lapsing(trials.shifted(WEBER)), [by_number[name] for name in able], among((*WEBER.names, "lapse"), profiled)
    )
    webers = dict(zip(able, fits, strict=True))
    series = {name: series_in(trials, rows) for name, rows in people.items()}
    equalities = points_of_equality(series, profiled)
    observers = []
    for name, rows in people.items():
        reason = "" if name in rivals else reasons[name]
        strategy = None if reason == REVERSED else found.get(name)
        rival, trend_z = rivals.get(name, ""), by_number[name].trend_z()
        observers.append(Observer(name, rows, trend_z, rival, reason, strategy, webers.get(name), equalities[name]))
    return observers
