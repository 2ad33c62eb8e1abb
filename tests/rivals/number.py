"""Observers who estimate number by rules of their own. They share no code with the models that are fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import shapely
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist, squareform


def hull(xy):
    return ConvexHull(xy).volume


def density(xy):
    return len(xy) / hull(xy)


def concave_hull(xy):
    return shapely.concave_hull(shapely.multipoints(xy), 0.5).area


def box(xy):
    return np.ptp(xy, axis=0).prod()


def mean_distance(xy):
    return pdist(xy).mean()


def nearest(xy):
    return np.sort(squareform(pdist(xy)), axis=1)[:, 1].mean()


def eccentricity(xy):
    return np.hypot(*xy.T).mean()


@cache
def occupancy(radius_deg):
    return lambda xy: shapely.union_all(shapely.buffer(shapely.points(xy), radius_deg)).area


@cache
def _log_cue(cue, array):
    return np.log(cue(array.xy))


def among_equals(values, n_dots):
    return values - np.array([values[n_dots == n].mean() for n in n_dots])


@dataclass(frozen=True)
class Observer:
    """`cue` sways estimates to its `power`, and the index to `effect`; each is taken among arrays of its number."""

    alpha: float = 1.5
    beta: float = 0.8
    cv: float = 0.18
    curve: Callable | None = None
    cue: Callable | None = None
    power: float = 0.0
    effect: float = 0.0
    effect_sd: float = 0.0
    beta_sd: float = 0.0
    array_sd: float = 0.0
    noise: str = "normal"
    lapse: float = 0.0
    carry_over: float = 0.0
    drift: float = 0.0
    step: float = 0.0
    line: tuple = (1, 40)
    _sways: dict = field(default_factory=dict, compare=False, init=False)

    def answers(self, arrays, log_index, people, rng, own_effects=None):
        """A row for each person and a column for each array. Each person has their own order and overall level."""
        n = np.array([len(array) for array in arrays], dtype=float)
        if arrays[0] not in self._sways:
            cue = np.array([_log_cue(self.cue, array) for array in arrays]) if self.cue else 0 * n
            self._sways[arrays[0]] = among_equals(cue, n), among_equals(log_index, n)
        cue, index = self._sways[arrays[0]]
        shape, each = (people, len(n)), (people, 1)
        effects = self.effect + (rng.normal(0, self.effect_sd, each) if own_effects is None else own_effects[:, None])
        mean = (
            self.curve(n) if self.curve else self.alpha * n**self.beta * (n / 17) ** rng.normal(0, self.beta_sd, each)
        )
        mean = mean * np.exp(self.power * cue + effects * index + rng.normal(0, self.array_sd, len(n)))
        order = rng.permuted(np.tile(np.arange(len(n)), each), axis=1)
        place = np.argsort(order, axis=1)
        before = n[np.take_along_axis(order, place - 1, axis=1)]
        mean = mean * (before / 17) ** self.carry_over * np.exp(self.drift * (place / len(n) - 0.5))
        response = mean * np.exp(rng.normal(0, 0.08, each)) * self._noise(shape, rng)
        response = np.where(rng.random(shape) < self.lapse, rng.uniform(1, 40, shape), response)
        return (self.step * np.round(response / self.step) if self.step else response).clip(*self.line)

    def _noise(self, shape, rng):
        if self.noise == "log-normal":
            variance = np.log(1 + self.cv**2)
            return rng.lognormal(-variance / 2, np.sqrt(variance), shape)
        if self.noise == "heavy":
            return 1 + self.cv * np.sqrt(3 / 5) * rng.standard_t(5, shape)
        return rng.normal(1, self.cv, shape)


# None of these is swayed by the clustering index, on average.
RIVALS = {
    "Ignores positions": Observer(array_sd=0.03),
    "Hull area^0.2": Observer(cue=hull, power=0.2),
    "Occupancy at 1.5°": Observer(cue=occupancy(1.5), power=1),
    "Density^0.1": Observer(cue=density, power=0.1),
    "Occupancy at 0.8°": Observer(cue=occupancy(0.8), power=1),
    "Occupancy at 2.5°": Observer(cue=occupancy(2.5), power=0.8),
    "Concave hull^0.2": Observer(cue=concave_hull, power=0.2),
    "Bounding box^0.2": Observer(cue=box, power=0.2),
    "Mean distance^0.4": Observer(cue=mean_distance, power=0.4),
    "Nearest neighbour^0.3": Observer(cue=nearest, power=0.3),
    "Eccentricity^-0.3": Observer(cue=eccentricity, power=-0.3),
    "Serial dependence and drift": Observer(carry_over=0.15, drift=0.3),
    "Rounds to fives": Observer(step=5),
    "Exact up to 9, then flat": Observer(curve=lambda n: np.minimum(n, 5 + 0.45 * n)),
    "Hull, with heavy tails and lapses": Observer(cue=hull, power=0.2, noise="heavy", lapse=0.05),
    "Effects that cancel": Observer(effect_sd=0.3),
}
# These have a true exponent and coefficient of variation.
LAWS = {
    "Exponent 0.8": Observer(beta_sd=0.05),
    "11% of clicks at the line's end": Observer(alpha=1.15, beta=1, cv=0.25),
    "5% random clicks": Observer(cv=0.17, lapse=0.05),
    "Log-normal, cv 0.35, to the line's end": Observer(alpha=1.1, beta=1, cv=0.35, noise="log-normal"),
}
