"""Counting groups (Im et al., Exp. 1)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.analysis.paradigms.answers import ESTIMATES
from dotlab.analysis.paradigms.groups.claims import claims
from dotlab.analysis.paradigms.groups.describing import describe, overview
from dotlab.analysis.paradigms.groups.estimates import estimates, measures
from dotlab.analysis.paradigms.groups.fits import fit_groups
from dotlab.analysis.paradigms.groups.planning import plan
from dotlab.analysis.paradigms.paradigm import Demo, Measures, Paradigm
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.experiments.config import Config
from dotlab.experiments.observers.groups import GroupsObserver
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.models.geometry.rules import RULES


def _exclude(trials: pd.DataFrame, rules: Exclusions) -> list[str]:
    return np.where(trials.response > rules.slip_factor * trials.n_dots, "with far more groups than dots", "").tolist()


def _truth(config: Config, task: str) -> Iterator[Estimate]:
    observer = cast(GroupsObserver, cast(Estimation, config.task(task)).observer)
    if (rule := RULES.get(observer.model)) and not observer.window_by_duration_ms:
        given = {rule.parameter: observer.threshold if rule.inverse else observer.window_deg}
        if not observer.gain_by_duration_ms:
            given["gain"] = observer.gain
        yield from estimates_of(POOLED, observer.model, "default", given)


PARADIGMS = [
    Paradigm(
        "groups",
        "Counting groups",
        replace(ESTIMATES, exclude=_exclude),
        fit_groups,
        estimates,
        claims,
        describe,
        overview,
        own_factors=("duration_ms",),
        measures=Measures(
            {("window", "window_deg"): "Window (°)", ("window", "gain"): "Gain"}, measures, ("window", "window_deg")
        ),
        plan=plan,
        demo=Demo(6, _truth),
        instruction="say how many groups the dots formed, by their overall impression and without counting",
    )
]
