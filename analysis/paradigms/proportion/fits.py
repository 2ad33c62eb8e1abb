"""Every number that the analysis of proportions gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED, Levels
from dotlab.analysis.paradigms.proportion.paper import PaperFit, begin_as_published, fit_as_published
from dotlab.analysis.paradigms.proportion.rivals import Conclusions, Recovery, conclude, observe, recovery
from dotlab.analysis.paradigms.proportion.series import Series, across_totals, added, pooled, series_of
from dotlab.analysis.paradigms.proportion.totals import (
    Average,
    Contrast,
    Fitted,
    Summary,
    average,
    averages,
    contrasts,
    fit_totals,
    summarise,
)
from dotlab.analysis.paradigms.proportion.words import Kinds, kinds_of
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.registry import choice_models, only_shipped_models
from dotlab.models.choice.standard import against_standards, fit_equality, standard_side
from dotlab.models.statistics.testing import ALPHA

CLAIMS_EACH = 3


@dataclass(frozen=True)
class Law:
    """A model with one set of parameters for all totals: each participant's fit and the pooled one, and the means."""

    fits: Mapping[str, ChoiceFit]
    averages: Mapping[str, Average]


@dataclass(frozen=True)
class AcrossTotals:
    """One attribute, in the participants who did better than chance. `aic` is each one's, for each model."""

    trials: int
    conclusions: Conclusions
    aic: Mapping[str, Mapping[str, float]]
    recovery: Recovery
    laws: Mapping[str, Law]
    alternatives: Sequence[str]


@dataclass(frozen=True)
class Standard:
    """One fixed standard. `answers` are the pooled ones, with the probe as A."""

    attribute: str
    number: int
    answers: Choices
    fits: Mapping[str, ChoiceFit]
    pse: Average
    sigma: Average

    @property
    def levels(self) -> Levels:
        return {"attribute": self.attribute, "standard": self.number}


@dataclass(frozen=True)
class ProportionFit:
    """`series` holds every participant's, fitted or not. `across` lacks an attribute that nobody could judge."""

    kinds: Mapping[str, Kinds]
    series: Sequence[Series]
    fitted: Sequence[Fitted]
    summaries: Sequence[Summary]
    contrasts: Sequence[Contrast]
    across: Mapping[str, AcrossTotals]
    standards: Sequence[Standard]
    paper: PaperFit


def fit_proportions(data: Dataset) -> ProportionFit:
    series = series_of(data.trials)
    usable = [one for one in (*series, *pooled(series)) if not one.unfit]
    begin_as_published(data, usable)
    fitted = fit_totals(usable, data.cache)
    kinds = {name: kinds_of(name, data.records) for name in dict.fromkeys(one.attribute for one in series)}
    # The strictest level that the correction of the task's claims can ask for.
    alpha = ALPHA / (CLAIMS_EACH * len(kinds) * max(1, sum(peer.task == data.task for peer in data.peers)))
    judged = judges(series)
    return ProportionFit(
        kinds,
        series,
        fitted,
        list(summarise(fitted)),
        list(contrasts(fitted)),
        {name: _across(data, people, alpha) for name, people in judged.items()},
        [one for name, people in judged.items() for one in _standards(name, people)],
        fit_as_published(data, [one.series for one in fitted]),
    )


def judges(series: Sequence[Series]) -> dict[str, dict[str, Choices]]:
    """By attribute, the answers of each participant who did better than chance over all its totals."""
    found = {}
    for attribute in dict.fromkeys(one.attribute for one in series):
        people = across_totals([one for one in series if one.attribute == attribute and not one.unfit])
        if able := {name: own for name, own in people.items() if not Series(name, attribute, 0, own).at_chance}:
            found[attribute] = able
    return found


def _across(data: Dataset, people: Mapping[str, Choices], alpha: float) -> AcrossTotals:
    each = list(people.values())
    observers, names = observe(each, data.cache), list(choice_models())
    aic, everyone = observers.evidence.aic[:, : len(names)], [*each, added(each)]
    if only_shipped_models():
        fits = data.cache.run_together(_fit_laws, everyone, (), "Fitting across totals")
    else:
        fits = _fit_laws(everyone)
    laws = {}
    for name in fits[0]:
        own = [one[name] for one in fits]
        means = averages(choice_models()[name].with_bias(), own[:-1])
        laws[name] = Law(dict(zip([*people, POOLED], own, strict=True)), means)
    row, settings = _typical(each, laws["weber"].averages["w"].values), data.settings
    return AcrossTotals(
        sum(int(one.trials.sum()) for one in each),
        conclude(observers),
        {name: dict(zip(names, own, strict=True)) for name, own in zip(people, aic.tolist(), strict=True)},
        recovery(
            each[row], names[aic[row].argmin()], len(each), settings.recovery_runs, alpha, settings.seed, data.cache
        ),
        laws,
        observers.alternatives,
    )


def _fit_laws(people: list[Choices]) -> list[dict[str, ChoiceFit]]:
    """The binomial and Gaussian models are left out: as in the paper, they are fitted at each total."""
    laws = {name: model for name, model in choice_models().items() if name not in ("binomial", "gaussian")}
    fits = zip(*(fit_each(model.with_bias(), people) for model in laws.values()), strict=True)
    return [dict(zip(laws, own, strict=True)) for own in fits]


def _typical(people: Sequence[Choices], fractions: Sequence[float]) -> int:
    """Of those with the most usual number of trials, the one of middling precision.

    Only the first 1, 3, 9, 27, … of them are looked at, so that one more participant seldom needs a new simulation.
    """
    trials = np.array([one.trials.sum() for one in people])
    usual = np.flatnonzero(trials == np.sort(trials)[len(people) // 2])
    first = usual[: 3 ** int(np.log(len(usual) + 0.5) / np.log(3))]
    return int(first[np.argsort(np.array(fractions)[first])[len(first) // 2]])


def by_standard(people: Mapping[str, Choices]) -> dict[int, dict[str, Choices]]:
    """Each participant's answers against each fixed standard. Empty if the design has none."""
    found: dict[int, dict[str, Choices]] = {}
    if side := standard_side(added(list(people.values()))):
        for name, choices in people.items():
            for number, own in against_standards(choices, side).items():
                if not Series(name, "", 0, own).unfit:
                    found.setdefault(number, {})[name] = own
    return dict(sorted(found.items()))


def _standards(attribute: str, people: Mapping[str, Choices]) -> Iterator[Standard]:
    for number, own in by_standard(people).items():
        answers = added(list(own.values()))
        fits = fit_equality([*own.values(), answers])
        named = dict(zip([*own, POOLED], fits, strict=True))
        yield Standard(attribute, number, answers, named, average(fits[:-1], "pse"), average(fits[:-1], "sigma"))
