"""Simulated observers who compare two arrays, written apart from the fitted models: each one draws its own noise."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from dotlab.experiments.config import load_config
from dotlab.stimuli.sets import generate


@cache
def design(name):
    """A shipped set as a bare table, measured here."""
    rows = []
    for pair in generate(load_config().blueprint(name)).pairs:
        row = {key: pair.facts[key] for key in ("standard", "grouping", "grouped") if key in pair.facts}
        for side, array in (("a", pair.a), ("b", pair.b)):
            row[f"n_{side}"] = len(array)
            row[f"total_area_deg2_{side}"] = np.sum(np.pi * (array.size_deg / 2) ** 2)
            row[f"hull_area_deg2_{side}"] = ConvexHull(array.xy).volume
        rows += [] if pair.practice else [row]
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Observer:
    """It feels n^number · area^area · hull^hull, with `noise` in proportion to that or, if `on_log`, added to its log.

    `looks` scales the grouped array of each grouping, and `probe_looks` every probe. `quirk` is the SD of a factor
    that each array has for everyone. `sticky` pulls towards the last answer, and `drift` raises the noise in time.
    """

    noise: float = 0.18
    number: float = 1.0
    area: float = 0.0
    hull: float = 0.0
    on_log: bool = False
    bias: float = 0.0
    lapse: float = 0.02
    lapses_to_a: float = 0.5
    looks: dict = field(default_factory=dict)
    probe_looks: float = 1.0
    quirk: float = 0.0
    sticky: float = 0.0
    drift: float = 0.0

    def felt(self, table, side):
        n, area, hull = (table[f"{name}_{side}"].to_numpy(float) for name in ("n", "total_area_deg2", "hull_area_deg2"))
        felt = n**self.number * area**self.area * hull**self.hull
        if self.looks:
            felt = felt * np.where(table.grouped == side, table.grouping.map(self.looks).fillna(1), 1)
        if self.probe_looks != 1:
            felt = felt * np.where(table.standard == side, 1, self.probe_looks)
        return felt

    def chooses_a(self, table, rng, quirks=0.0):
        a, b = self.felt(table, "a") * np.exp(self.quirk * np.sqrt(2) * quirks), self.felt(table, "b")
        order = rng.permutation(len(table))
        noise = self.noise * (1 + self.drift * np.argsort(order) / len(table))
        first, second = noise * rng.standard_normal((2, len(table)))
        if self.on_log:
            margin = (np.log(a) + first - np.log(b) - second) / (noise * np.sqrt(2)) + self.bias
        else:
            margin = (a * (1 + first) - b * (1 + second)) / (noise * np.hypot(a, b)) + self.bias
        if self.sticky:
            for before, trial in pairwise(order):
                margin[trial] += self.sticky * np.sign(margin[before])
        blind = rng.random(len(table)) < self.lapse
        return np.where(blind, rng.random(len(table)) < self.lapses_to_a, margin > 0)

    @property
    def weights(self):
        """DeWind's, if the noise is on the log: area is √(n·Size), and hull is √(n·Spacing)."""
        scale = np.log(2) / (self.noise * np.sqrt(2))
        number = self.number + (self.area + self.hull) / 2
        return {"number": scale * number, "size": scale * self.area / 2, "spacing": scale * self.hull / 2}


def study(table, observers, rng):
    """A bare table with each observer's answers to the whole design."""
    quirks = rng.standard_normal(len(table))
    rows = table.iloc[np.tile(np.arange(len(table)), len(observers))].reset_index(drop=True)
    chose_a = np.concatenate([one.chooses_a(table, rng, quirks) for one in observers])
    names = np.repeat([f"p{place:03d}" for place in range(len(observers))], len(table))
    return rows.assign(task="comparison", participant=names, response=np.where(chose_a, "a", "b"))


OTHER_CUES = {
    "total area": Observer(number=0, area=1),
    "field area": Observer(number=0, hull=1),
    "density": Observer(number=1, hull=-1),
    "dot size": Observer(number=-1, area=1),
    "total perimeter": Observer(number=0.5, area=0.5),
}
NUMBER_ONLY = {
    "Weber's law": Observer(),
    "noise on the log": Observer(on_log=True),
    "biased, lapsing to one key": Observer(bias=0.4, lapse=0.08, lapses_to_a=0.9),
    "serial dependence and drift": Observer(sticky=0.4, drift=0.5),
}
