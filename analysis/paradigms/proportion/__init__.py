"""Judging proportions (Raidvee et al.)."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from dotlab.analysis.findings import POOLED, Claim, Estimate, estimates_of
from dotlab.analysis.paradigms.answers import CHOICES
from dotlab.analysis.paradigms.paradigm import Demo, Paradigm
from dotlab.analysis.paradigms.proportion.claims import claims_about
from dotlab.analysis.paradigms.proportion.estimates import MEASURES, estimates
from dotlab.analysis.paradigms.proportion.fits import ProportionFit, fit_proportions
from dotlab.analysis.paradigms.proportion.planning import plan
from dotlab.analysis.paradigms.proportion.report.describing import describe, overview
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.proportion import Proportion, proportion_recipe
from dotlab.models.choice.binomial import betas_of


def _claims(fit: ProportionFit) -> Iterator[Claim]:
    for attribute, kinds in fit.kinds.items():
        yield from claims_about(
            attribute, kinds, fit.across[attribute].conclusions if attribute in fit.across else None
        )


def _truth(config: Config, name: str) -> Iterator[Estimate]:
    """The paper's two models are fitted at each total, and any other across them."""
    task = cast(Proportion, config.task(name))
    observer = task.observer
    for condition in task.conditions():
        given = observer.parameters(str(condition["attribute"]), task.totals_in(condition))
        if observer.model == "binomial":
            betas = np.array(betas_of(np.array(given["beta"]), np.array(given["asymmetry"]))).round(9).tolist()
            yield from estimates_of(POOLED, "binomial", "default", {"beta_a": betas[0], "beta_b": betas[1]}, condition)
        elif observer.model == "gaussian":
            yield from estimates_of(POOLED, "gaussian", "default", {"mu_b": given["mu_b"]}, condition)
        elif condition["total"] in ("mixed", task.totals[0]):
            yield from estimates_of(POOLED, observer.model, "default", given, {"attribute": condition["attribute"]})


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
        fit_proportions,
        estimates,
        _claims,
        describe,
        overview,
        own_factors=("attribute", "total"),
        instruction="say which of two kinds of element there were more of",
        measures=MEASURES,
        plan=plan,
        demo=Demo(3, _truth, _shortened),
    )
]
