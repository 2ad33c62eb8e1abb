"""Comparing two arrays: Weber fractions, the weights of other cues, and points of equality."""

from collections.abc import Iterator
from typing import cast

from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms.comparison.claims import claims
from dotlab.analysis.paradigms.comparison.fits import MEASURES, estimates, fit, measures
from dotlab.analysis.paradigms.comparison.planning import plan
from dotlab.analysis.paradigms.comparison.reading import READING
from dotlab.analysis.paradigms.comparison.report.describing import describe, overview
from dotlab.analysis.paradigms.paradigm import Demo, Measures, Paradigm
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.comparison import Comparison
from dotlab.stimuli.recipes import PairsRecipe

_DEMO_REPEATS = 4


def _truth(config: Config, task: str) -> Iterator[Estimate]:
    observer = cast(Comparison, config.task(task)).observer
    given = observer.model_dump() | observer.parameters
    names = {"weber": ["w"], "cues": ["number", "size", "spacing"]}.get(observer.model, list(observer.parameters))
    return estimates_of(POOLED, observer.model, "default", {name: given[name] for name in names})


def _shortened(config: Config, task: str) -> Config:
    name = cast(Comparison, config.task(task)).stimuli
    recipe = cast(PairsRecipe, config.stimuli[name])
    shorter = recipe.model_copy(update={"repeats": min(recipe.repeats, _DEMO_REPEATS)})
    return config.model_copy(update={"stimuli": config.stimuli | {name: shorter}})


PARADIGMS = [
    Paradigm(
        "comparison",
        "Comparing two arrays",
        READING,
        fit,
        estimates,
        lambda found: claims(found.conclusions),
        describe,
        overview,
        instruction="say which of two arrays had more dots",
        measures=Measures(MEASURES, measures),
        plan=plan,
        demo=Demo(4, _truth, _shortened),
    )
]
