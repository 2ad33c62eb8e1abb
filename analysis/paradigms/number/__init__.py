"""Estimating number, without and with feedback (Im et al., Exp. 2 and 3)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms import draft
from dotlab.analysis.paradigms.answers import ESTIMATES
from dotlab.analysis.paradigms.number.describing import analyse_number
from dotlab.analysis.paradigms.number.feedback import compare_feedback
from dotlab.analysis.paradigms.number.planning import plan
from dotlab.analysis.paradigms.paradigm import Demo, Paradigm
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.models.estimation.power_law import slips


def _exclude(trials: pd.DataFrame, rules: Exclusions) -> list[str]:
    slipped = slips(trials.n_dots.to_numpy(), trials.response.to_numpy(), rules.slip_factor)
    return np.where(slipped, "slip, far off the participant's own trend", "").tolist()


def _truth(config: Config, task: str) -> Iterator[Estimate]:
    observer = cast(Estimation, config.task(task)).observer
    yield from estimates_of(
        POOLED, "power_law", "default", {key: getattr(observer, key) for key in ("alpha", "beta", "cv")}
    )
    yield from estimates_of(POOLED, "clustering", "default", {"effect": getattr(observer, "effect", 0)})


def _with_feedback(data: Dataset) -> draft.Draft:
    taught = analyse_number(data)
    compare_feedback(taught, [analyse_number(other) for other in data.peers if other.paradigm == "number"])
    return taught.section


_NUMBER = Paradigm(
    "number",
    "Estimating number",
    replace(ESTIMATES, exclude=_exclude),
    lambda data: analyse_number(data).section,
    lambda fit: fit.estimates,
    lambda fit: [],
    draft.describe,
    plan=plan,
    demo=Demo(8, _truth),
)
PARADIGMS = [
    _NUMBER,
    replace(_NUMBER, name="number-feedback", title="Estimating number with feedback", fit=_with_feedback),
]
