"""Estimating number, without and with feedback (Im et al., Exp. 2 and 3)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from dotlab.analysis.findings import POOLED, Claim, Estimate, estimates_of
from dotlab.analysis.paradigms.answers import ESTIMATES
from dotlab.analysis.paradigms.number.claims import clustering_claim, feedback_claim
from dotlab.analysis.paradigms.number.describing import describe, overview
from dotlab.analysis.paradigms.number.fits import MEASURES, NumberFit, estimates, fit, measures
from dotlab.analysis.paradigms.number.planning import plan
from dotlab.analysis.paradigms.paradigm import Demo, Measures, Paradigm
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.experiments.config import Config
from dotlab.experiments.observers.number import NumberObserver
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.models.estimation.slips import slips


def _exclude(trials: pd.DataFrame, rules: Exclusions) -> list[str]:
    slipped = slips(trials.n_dots.to_numpy(float), trials.response.to_numpy(float), rules.slip_factor)
    return np.where(slipped, "slip, far off both the number and the participant's own trend", "").tolist()


def _claims(found: NumberFit) -> Iterator[Claim]:
    yield clustering_claim(found.clustering, found.has_positions)
    if found.feedback:
        yield feedback_claim(found.feedback)


def _truth(config: Config, task: str) -> Iterator[Estimate]:
    observer = cast(NumberObserver, cast(Estimation, config.task(task)).observer)
    yield from estimates_of(POOLED, "power_law", "default", observer.model_dump(include={"alpha", "beta", "cv"}))
    yield from estimates_of(POOLED, "clustering", "default", {"effect": observer.effect})


_NUMBER = Paradigm(
    "number",
    "Estimating number",
    replace(ESTIMATES, exclude=_exclude),
    fit,
    estimates,
    _claims,
    describe,
    overview,
    measures=Measures(MEASURES, measures, across_tasks=("power_law", "underestimation")),
    plan=plan,
    instruction="estimate how many dots there were, without counting",
    demo=Demo(8, _truth),
)
PARADIGMS = [
    _NUMBER,
    replace(_NUMBER, name="number-feedback", title="Estimating number with feedback", looks_at=("number",)),
]
