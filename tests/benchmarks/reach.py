"""How far the window model's proof reaches, and how close the count comes beyond it."""

import numpy as np

from dotlab.models.geometry.window.search import BUDGET, count_curve, group_dots
from tests.benchmarks.stopwatch import say, seconds, timed


def array(n, side, seed):
    return np.random.default_rng([n, seed, 18]).uniform(0, side, (n, 2))


def main():
    for n, side in ((150, 20), (100, 10), (200, 20), (250, 20), (300, 20), (400, 32)):
        results, times_s = [], []
        for xy in (array(n, side, seed) for seed in range(5)):
            took_s, groups = timed(group_dots, xy, 4)
            # Where the default budget gives no proof, ten times that budget may.
            best = groups if groups.exact else group_dots(xy, 4, 10 * BUDGET)
            least = best.n_groups if best.exact else f"{best.lower_bound}–{best.n_groups}"
            results.append("proven" if groups.exact else f"{groups.n_groups} (minimum {least})")
            times_s.append(took_s)
        say(f"Five arrays of {n} dots in {side}° × {side}°, at most {seconds(max(times_s))}", ", ".join(results))
    for n, side in ((100, 20), (500, 20), (1000, 20), (1000, 45)):
        xy = array(n, side, 0)
        count_s, groups = timed(group_dots, xy, 4)
        say(
            f"{n} dots in {side}° × {side}°",
            f"{groups.n_groups} groups (at least {groups.lower_bound}) in {seconds(count_s)} at 4°, "
            f"{seconds(timed(count_curve, xy)[0])} for the curve",
        )
