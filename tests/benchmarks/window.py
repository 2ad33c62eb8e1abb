"""The window model beside a scikit-learn sweep over k, on new arrays of the paper's recipe."""

import numpy as np
from sklearn.cluster import KMeans

from dotlab.experiments.config import load_config
from dotlab.models.geometry.window.search import count_curve, group_dots
from dotlab.stimuli.sets import generate
from tests.benchmarks.stopwatch import mean_s, say, seconds, timed, versus


def sweep(xy, enough_deg=0):
    """The window that each k needs, from the best of 10 restarts, until one is small enough."""
    windows = []
    for k in range(1, len(xy) + 1):
        fit = KMeans(k, n_init=10, random_state=0).fit(xy)
        windows.append(2 * np.linalg.norm(xy - fit.cluster_centers_[fit.labels_], axis=1).max())
        if windows[-1] <= enough_deg:
            break
    return np.array(windows)


def main():
    arrays = [array.xy for array in generate(load_config().blueprint("dots", seed=2027)).main]
    sample = arrays[::3]
    versus(
        "Count at 4°, per array",
        mean_s(lambda xy: group_dots(xy, 4), sample),
        "KMeans",
        mean_s(lambda xy: sweep(xy, 4), sample),
    )
    sweep_s, sweeps = timed(lambda: list(map(sweep, sample)))
    versus("Whole curve, per array", mean_s(count_curve, sample), "KMeans", sweep_s / len(sample))
    curves = list(map(count_curve, arrays))
    grid = np.arange(0.5, 25, 0.1)
    excess = np.array(
        [
            1 + np.argmax(theirs <= grid[:, None], axis=1) - ours.count(grid)
            for ours, theirs in zip(curves[::3], sweeps, strict=True)
        ]
    )
    say(
        "Counts above the sweep's",
        f"{np.sum(excess < 0)} of {excess.size}; at 4° the sweep finds {excess[:, 35].mean():.2f} more",
    )
    say("Curves proven at every window", f"{sum(all(curve.exact) for curve in curves)} of {len(curves)}")
    proven = [group_dots(xy, window).exact for xy in sample for window in range(1, 25)]
    say("Single windows from 1° to 24° that are proven", f"{sum(proven)} of {len(proven)}")
    for n in (500, 1000):
        xy = np.random.default_rng(n).uniform(0, 20, (n, 2))
        say(
            f"{n} dots",
            f"{seconds(timed(group_dots, xy, 4)[0])} at 4°, {seconds(timed(count_curve, xy)[0])} for the curve",
        )
