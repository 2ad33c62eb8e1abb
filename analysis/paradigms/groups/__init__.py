"""Counting groups (Im et al., Exp. 1)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms import draft
from dotlab.analysis.paradigms.answers import ESTIMATES
from dotlab.analysis.paradigms.groups.describing import analyse_groups
from dotlab.analysis.paradigms.groups.planning import plan
from dotlab.analysis.paradigms.paradigm import Demo, Paradigm
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.estimation import Estimation


def _exclude(trials: pd.DataFrame, rules: Exclusions) -> list[str]:
    return np.where(trials.response > rules.slip_factor * trials.n_dots, "with far more groups than dots", "").tolist()


def _truth(config: Config, task: str) -> Iterator[Estimate]:
    return estimates_of(
        POOLED, "window", "default", {"window_deg": cast(Estimation, config.task(task)).observer.window_deg}
    )


PARADIGMS = [
    Paradigm(
        "groups",
        "Counting groups",
        replace(ESTIMATES, exclude=_exclude),
        analyse_groups,
        lambda fit: fit.estimates,
        lambda fit: [],
        draft.describe,
        own_factors=("duration_ms",),
        plan=plan,
        demo=Demo(6, _truth),
    )
]
