"""Judging proportions (Raidvee et al.)."""

from collections.abc import Iterator
from typing import cast

from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms import draft
from dotlab.analysis.paradigms.answers import CHOICES
from dotlab.analysis.paradigms.paradigm import Demo, Paradigm
from dotlab.analysis.paradigms.proportion.describing import analyse_proportions
from dotlab.analysis.paradigms.proportion.planning import plan
from dotlab.analysis.wording import levels_text
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.proportion import Proportion, proportion_recipe


def _truth(config: Config, name: str) -> Iterator[Estimate]:
    task = cast(Proportion, config.task(name))
    for condition in task.conditions():
        betas = dict(zip(("beta_a", "beta_b"), task.true_betas(condition), strict=True))
        yield from estimates_of(POOLED, "binomial", "default", betas, {"detail": levels_text(condition, " ")})


def _shortened(config: Config, own: str) -> Config:
    """Every second total of the proportion task is enough to show each analysis."""
    task = config.tasks.get(own)
    if not isinstance(task, Proportion) or task.mix_totals:
        return config
    totals, recipes = task.totals[::2], dict(config.stimuli)
    for name in task.stimuli.values():
        levels = proportion_recipe(recipes, name).levels
        recipes[name] = recipes[name].model_copy(update={"levels": {total: levels[total] for total in totals}})
    tasks = config.tasks | {own: task.model_copy(update={"totals": totals})}
    return config.model_copy(update={"stimuli": recipes, "tasks": tasks})


PARADIGMS = [
    Paradigm(
        "proportion",
        "Judging proportions",
        CHOICES,
        analyse_proportions,
        lambda fit: fit.estimates,
        lambda fit: [],
        draft.describe,
        own_factors=("attribute", "total"),
        plan=plan,
        demo=Demo(3, _truth, _shortened),
    )
]
