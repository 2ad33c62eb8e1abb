"""Simulated people who count groups, written apart from the models that dotlab fits. All that they give is simulated.

Only the exact window's curve is dotlab's own: tests/models/test_window.py checks it against an integer program.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import linkage
from scipy.spatial import ConvexHull, KDTree

DURATIONS_MS = np.array([50.0, 140, 230, 320])
GAINS = (0.8, 1, 1.2)


def growing_windows(xy):
    """The window reached at each number of groups, with plain lists and no shortcuts."""
    groups, reached, windows = [[dot] for dot in range(len(xy))], 0.0, []

    def need(dots):
        return 2 * np.linalg.norm(xy[dots] - xy[dots].mean(axis=0), axis=1).max()

    known = {}
    while len(groups) > 1:
        before = len(groups)
        for a, b in combinations(groups, 2):
            if (key := frozenset(a + b)) not in known:
                known[key] = need(a + b)
        a, b = min(combinations(groups, 2), key=lambda pair: known[frozenset(pair[0] + pair[1])])
        groups, last = [group for group in groups if group not in (a, b)] + [sorted(a + b)], None
        while groups != last:
            centres = np.array([xy[group].mean(axis=0) for group in groups])
            nearest = np.linalg.norm(xy[:, None] - centres, axis=2).argmin(axis=1)
            last, groups = groups, [np.flatnonzero(nearest == one).tolist() for one in np.unique(nearest)]
        reached = max(reached, *map(need, groups))
        windows += [reached] * (before - len(groups))
    return np.array(windows[::-1])


def _grid(xy, step=0.1):
    axes = [np.arange(low - 3, high + 3, step) for low, high in zip(xy.min(axis=0), xy.max(axis=0), strict=True)]
    return axes, tuple(np.abs(axis[:, None] - own).argmin(axis=0) for axis, own in zip(axes, xy.T, strict=True))


def _bumps(xy, sd):
    axes, cells = _grid(xy)
    x, y = (np.exp(-0.5 * ((axis[:, None] - own) / sd) ** 2) for axis, own in zip(axes, xy.T, strict=True))
    return x @ y.T, cells


def spacing(xy):
    return KDTree(xy).query(xy, 2)[0][:, 1]


def code_count(xy, threshold):
    height, cells = _bumps(xy, spacing(xy) / 2)
    regions = ndimage.label(height >= threshold, np.ones((3, 3)))[0][cells]
    return len(set(regions) - {0}) + np.sum(regions == 0)


def blur_peaks(xy):
    height = _bumps(xy, 1.2)[0]
    return np.sum((height == ndimage.maximum_filter(height, 3)) & (height > 0.5))


def covered_area(xy):
    nearest = KDTree(xy).query(np.stack(np.meshgrid(*_grid(xy, 0.2)[0]), axis=-1))[0]
    return np.sum(nearest <= 1.5) * 0.2**2


def leaders(xy):
    """From left to right, a dot starts a group unless it is within 3° of one that did."""
    first = []
    for dot in xy[np.argsort(xy[:, 0])]:
        if all(np.hypot(*(dot - other)) > 3 for other in first):
            first.append(dot)
    return len(first)


MERGES = {
    "growing": growing_windows,
    **{name: lambda xy, name=name: linkage(xy, name)[:, 2] for name in ("single", "average", "complete", "ward")},
}
FIXED = {
    "code": lambda xy: code_count(xy, 0.8),
    "blur": blur_peaks,
    "leaders": leaders,
    "cells": lambda xy: len(np.unique(np.floor(xy / 4), axis=0)),
    "hull": lambda xy: 0.7 * ConvexHull(xy).volume ** 0.5,
    "occupancy": lambda xy: covered_area(xy) / 12,
    "density": lambda xy: 0.5 * len(xy) * (len(xy) / ConvexHull(xy).volume) ** -0.1,
    "root": lambda xy: 2.2 * len(xy) ** 0.5,
    "kinked": lambda xy: min(len(xy), 6 + 0.25 * len(xy)),
    "saturating": lambda xy: 20 * len(xy) / (len(xy) + 20),
}


@dataclass
class World:
    """The arrays' positions, and the exact windows at which each array's count falls."""

    positions: list
    windows: list
    known: dict = field(default_factory=dict)

    @cached_property
    def n_dots(self):
        return np.array([len(xy) for xy in self.positions])

    def counts(self, rule, scale):
        """`scale` has a value for each person and array."""
        if rule in FIXED:
            if rule not in self.known:
                self.known[rule] = np.array([FIXED[rule](xy) for xy in self.positions], dtype=float)
            return self.known[rule] + 0 * scale
        if rule not in self.known:
            steps = self.windows if rule == "window" else [MERGES[rule](xy) for xy in self.positions]
            self.known[rule] = np.array([np.pad(one, (0, self.n_dots.max() - len(one))) for one in steps])
        return 1.0 + np.sum(self.known[rule] > scale[..., None], axis=-1)


@dataclass(frozen=True)
class Rival:
    """A pair of values is that at 50 ms and that at the other durations. `habit` changes the finished answers."""

    rule: str = "window"
    scale: tuple = (4, 4)
    gain: tuple = (1, 1)
    noise: tuple = (0.15, 0.15)
    exponent: tuple = (1, 1)
    lapse: tuple = (0, 0)
    between_people: float = 0.0
    between_trials: tuple = (0, 0)
    habit: str = ""

    def study(self, world, rng, people=10):
        """Each trial's person, array, duration and response."""
        arrays = len(world.n_dots)
        dealt = np.argsort(world.n_dots + rng.random((people, arrays)), axis=1).argsort(axis=1)
        if self.habit == "fixed durations":
            dealt[:] = dealt[0]
        duration = DURATIONS_MS[(dealt + rng.integers(4)) % 4]

        def at(pair):
            return np.where(duration == 50, *pair)

        scale = at(self.scale) * rng.lognormal(0, self.between_people, (people, 1))
        counts = world.counts(self.rule, scale * rng.lognormal(0, at(self.between_trials)))
        if self.habit == "half link singly":
            counts[::2] = world.counts("single", np.full(counts.shape, 2.5))[::2]
        response = at(self.gain) * 9 * (counts / 9) ** at(self.exponent) * rng.lognormal(0, at(self.noise))
        response = np.where(rng.random(counts.shape) < at(self.lapse), rng.uniform(1, 40, counts.shape), response)
        order = np.argsort(rng.random(counts.shape), axis=1)
        response, duration = (np.take_along_axis(values, order, axis=1) for values in (response, duration))
        if self.habit == "serial":
            response[:, 1:] = response[:, 1:] ** 0.8 * response[:, :-1] ** 0.2
        if self.habit == "drift":
            response *= np.linspace(1.2, 0.8, arrays)
        if self.habit == "whole numbers":
            response = np.round(response)
        if self.habit == "fives":
            response = np.where(response > 7.5, 5 * np.round(response / 5), np.round(response))
        if self.habit in ("array quirks", "fixed durations"):
            response *= rng.lognormal(0, 0.1, arrays)[order]
        return np.repeat(np.arange(people), arrays), order.ravel(), duration.ravel(), response.clip(1, 40).ravel()


RIVALS = {
    "A 4° window": Rival(),
    "Reports 0.8 times the count": Rival(gain=(0.8, 0.8)),
    "Reports 1.2 times the count": Rival(gain=(1.2, 1.2)),
    **{f"Reports {gain} times the count, rounded": Rival(gain=(gain, gain), habit="whole numbers") for gain in GAINS},
    "Reports the count to the power 0.8": Rival(exponent=(0.8, 0.8)),
    "10% fewer at 50 ms": Rival(gain=(0.9, 1)),
    "Noisier at 50 ms": Rival(noise=(0.3, 0.15)),
    "Compresses at 50 ms": Rival(exponent=(0.7, 1)),
    "10% random clicks at 50 ms": Rival(lapse=(0.1, 0)),
    "5% random clicks": Rival(lapse=(0.05, 0.05)),
    "Windows vary by 30% between people": Rival(between_people=0.3),
    "Windows vary by 30% between trials": Rival(between_trials=(0.3, 0.3)),
    "Windows vary by 30% between trials, with a gain of 1.2": Rival(gain=(1.2, 1.2), between_trials=(0.3, 0.3)),
    "Windows vary by 20% at 50 ms only": Rival(between_trials=(0.2, 0)),
    "Serial dependence": Rival(habit="serial"),
    "Drift": Rival(habit="drift"),
    "Rounds to fives": Rival(habit="fives"),
    "Each array has a quirk, and one duration": Rival(habit="fixed durations"),
    "3.2° at 50 ms, and otherwise 4°": Rival(scale=(3.2, 4)),
    "Growing window": Rival("growing"),
    "Single linkage": Rival("single", (2.5, 2.5)),
    "Average linkage": Rival("average", (3.5, 3.5)),
    "Complete linkage": Rival("complete"),
    "Complete linkage, varying by 30% between trials": Rival("complete", between_trials=(0.3, 0.3)),
    "CODE": Rival("code"),
    "Half use the window, half single linkage": Rival(habit="half link singly"),
    "Ward's linkage": Rival("ward", (4.5, 4.5)),
    "Peaks of a blurred image": Rival("blur"),
    "Leaders from left to right": Rival("leaders"),
    "Occupied cells of a grid": Rival("cells"),
    "Hull area": Rival("hull"),
    "Occupancy": Rival("occupancy"),
    "Density": Rival("density"),
    "Count only": Rival("root"),
    "Count only, kinked, in fives": Rival("kinked", habit="fives"),
    "Count only, with quirks of arrays": Rival("saturating", habit="array quirks"),
}
# The verdicts that are true of each rule above. For the others, naming any rule is a false claim.
NAMES = {"window": ["window"], "growing": ["window", "growing_window"], "code": ["code_fitted"]} | {
    name: [f"{name}_linkage"] for name in ("single", "average", "complete")
}
BLIND = ("root", "kinked", "saturating")
