"""The time and memory of `dotlab.fit` at ten times the participants, trials, levels and arrays."""

import tracemalloc

import numpy as np
import pandas as pd

import dotlab
from tests.benchmarks.stopwatch import say, seconds, timed

BASE = {"people": 20, "trials": 60, "levels": 2, "arrays": 60}


def study(task, people, trials, levels, arrays, rng):
    """Each person is at every level, with `trials` at each."""
    sizes, count = 8 + np.arange(arrays) % 20, people * trials * levels
    array = (np.arange(count) + rng.integers(arrays, size=count) * (arrays > trials)) % arrays
    n, row = sizes[array], np.arange(count)
    table = pd.DataFrame({"task": task, "participant": row // (trials * levels), "condition": row // trials % levels})
    table = table.assign(participant="p" + table.participant.astype(str), condition="c" + table.condition.astype(str))
    if task in ("proportion", "comparison"):
        n_a = rng.choice([4, 5, 6, 7, 8, 9], count)
        chose_a = 2 * n_a - 13 + rng.normal(0, 3, count) > 0
        table = table.assign(n_a=n_a, n_b=13 - n_a, response=np.where(chose_a, "a", "b"))
        return (table.assign(attribute="color") if task == "proportion" else table), None
    xy = [rng.uniform(-8, 8, (size, 2)) for size in sizes]
    seen = np.array([dotlab.group_dots(one, 4).n_groups for one in xy]) if task == "groups" else sizes
    dots = pd.DataFrame(np.vstack(xy), columns=["x_deg", "y_deg"]).assign(array=np.repeat(np.arange(arrays), sizes))
    return table.assign(array=array, n_dots=n, response=seen[array] * rng.lognormal(0, 0.15, count)), dots


def cost(task, rng, **sizes):
    table, dots = study(task, **BASE | sizes, rng=rng)
    return timed(lambda: dotlab.fit(table, dots=dots))[0]


def peak_mb(task, rng, **sizes):
    table, dots = study(task, **BASE | sizes, rng=rng)
    tracemalloc.start()
    dotlab.fit(table, dots=dots)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    rng = np.random.default_rng(18)
    for task in ("groups", "number", "proportion", "comparison"):
        cost(task, rng, people=3)
        base_s = cost(task, rng)
        names = [name for name in BASE if name != "arrays" or task in ("groups", "number")]
        ratios = [f"{name} × {cost(task, rng, **{name: 10 * BASE[name]}) / base_s:.1f}" for name in names]
        memory = peak_mb(task, rng, people=100, levels=1) / peak_mb(task, rng, people=10, levels=1)
        say(f"{task}: {seconds(base_s)}", f"{', '.join(ratios)}; memory for people × {memory:.1f}")
    few_s, many_s = (cost("number", rng, people=people, levels=1) for people in (500, 5000))
    say("number: 500 and 5,000 participants", f"{seconds(few_s)}, {seconds(many_s)}, × {many_s / few_s:.1f}")
