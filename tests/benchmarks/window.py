"""The window model beside a scikit-learn sweep over k, and beside an integer program."""

import os
import runpy
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from dotlab.experiments.config import load_config
from dotlab.models.geometry.window.search import count_curve, group_dots
from dotlab.stimuli.elements import read_arrays
from dotlab.stimuli.sets import generate
from tests.benchmarks.stopwatch import mean_s, say, timed, versus
from tests.window import ROOT


def sweep(xy, enough_deg=0):
    """The window that each k needs, from the best of 10 restarts, until one is small enough."""
    windows = []
    for k in range(1, len(xy) + 1):
        fit = KMeans(k, n_init=10, random_state=0).fit(xy)
        windows.append(2 * np.linalg.norm(xy - fit.cluster_centers_[fit.labels_], axis=1).max())
        if windows[-1] <= enough_deg:
            break
    return np.array(windows)


def beside_an_integer_program():
    path = Path(os.environ.get("DOTLAB_WINDOW_ORACLE", ROOT.parent / "shared" / "reference" / "window_oracle.py"))
    if not path.exists():
        say("66–100 dots at 4°", "skipped: the integer program is not here; set DOTLAB_WINDOW_ORACLE")
        return
    fewest_groups = runpy.run_path(str(path))["fewest_groups"]
    arrays = [array.xy for array in read_arrays(ROOT / "tests" / "reference" / "window-large-dots.csv").values()]
    theirs_s, counts = timed(lambda: [fewest_groups(xy, 4) for xy in arrays])
    ours_s = mean_s(lambda xy: group_dots(xy, 4), arrays)
    versus("66–100 dots at 4°, per array", ours_s, "integer program", theirs_s / len(arrays))
    found = [group_dots(xy, 4) for xy in arrays]
    agreed = sum(groups.exact and groups.n_groups == count for groups, count in zip(found, counts, strict=True))
    say("Proven, and equal to the integer program's", f"{agreed} of {len(arrays)}")


def main():
    beside_an_integer_program()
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
