"""Simulated studies of patients and controls, before and after, whose true contrasts are known."""

import numpy as np
import pandas as pd

from dotlab.analysis.contrasts.comparing import compare
from dotlab.analysis.contrasts.scores import Scores

LEVELS = {"visit": ["pre", "post"], "size": ["small", "large"], "group": ["control", "patient"]}
# The factor of each kind of contrast, and its true value when effects are on.
TRUTH = {"visit": 0.3, "visit × size": 0.2, "group": 0.5, "visit × group": 0, "age": 0.02, "visit × age": 0}


def study(rng, effects=1, sizes=(24, 8), sds=(0.3, 0.9), missing=0.15):
    """The smaller group is older and more varied, which is what upsets a pooled variance."""
    group = np.repeat([0, 1], sizes)
    age, sd = rng.normal(40 + 10 * group, 10), np.array(sds)[group]
    own = rng.normal(0, sd) + effects * (0.5 * group + 0.02 * age)
    change = rng.normal(0.3 * effects, sd / 2)
    rows = [
        (f"p{p}", LEVELS["visit"][v], LEVELS["size"][s], LEVELS["group"][group[p]], value)
        for p in range(len(group))
        for v in (0, 1)
        if v == 0 or rng.random() > missing
        for s in (0, 1)
        for value in [own[p] + (v - 0.5) * (change[p] + 0.2 * effects * (s - 0.5)) + rng.normal(0, sd[p] / 3)]
    ]
    table = pd.DataFrame(rows, columns=["participant", *LEVELS, "value"])
    return table, pd.DataFrame({"age": age}, [f"p{p}" for p in range(len(group))])


def contrasts(table, covariates, levels=LEVELS):
    return {one.term.factor: one for one in compare([Scores("model", "value", "Value", table, levels)], covariates)}


def rates(runs, rng, **design):
    """For each kind of contrast: significant in null studies, and covering the truth in others."""
    null, real = ([contrasts(*study(rng, effects, **design)) for _ in range(runs)] for effects in (0, 1))
    found = {
        factor: (
            np.mean([one[factor].test.p_value < 0.05 for one in null]),
            np.mean([one[factor].value.holds(truth) for one in real]),
        )
        for factor, truth in TRUTH.items()
    }
    return found, np.mean([any(contrast.shown for contrast in one.values()) for one in null])
