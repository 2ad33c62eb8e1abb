"""Random positions that keep their distance and favour no part of the field.

Only uniform draws and exact arithmetic are used, so a seed gives the same positions on every computer.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, Ints
from dotlab.stimuli.elements import DECIMALS
from dotlab.stimuli.recipes import Area

# Discs that are added one by one at random jam when they cover 55% of a plane.
_PACKING = 0.45


def shuffled(count: int, rng: np.random.Generator) -> Ints:
    return np.argsort(rng.random(count), kind="stable")


def between(low: float, high: float, rng: np.random.Generator) -> float:
    return round(low + (high - low) * rng.random(), DECIMALS)


def direction(rng: np.random.Generator) -> Floats:
    """A unit vector, without the sines whose last digits differ between systems."""
    while True:
        x, y = (2 * rng.random(2) - 1).tolist()
        if 1e-6 < (square := x * x + y * y) <= 1:
            return np.array([x, y]) / np.sqrt(square)


def shrunk(field: Area, share: float) -> Area:
    return field.model_copy(update={"width_deg": field.width_deg * share, "height_deg": field.height_deg * share})


@lru_cache(maxsize=64)
def inner_half_axes(field: Area, element_deg: float) -> tuple[float, float]:
    """Half the width and height of the region in which a whole element stays inside the field."""
    outer = np.array([field.width_deg, field.height_deg]) / 2
    inner = outer - element_deg / 2
    if field.shape == "ellipse":
        # Shortening both axes by the radius is not enough: between them, a disc would poke out.
        weight = np.linspace(0, 1, 501)[:, None] * [1, -1] + [0, 1]
        while (excess := np.max(np.sqrt(weight @ inner**2) + element_deg / 2 - np.sqrt(weight @ outer**2))) > 1e-6:
            inner = inner - excess
            if inner.min() < 0:
                break
    if inner.min() < 0:
        raise InputError(f"An element of {element_deg:.3g}° does not fit in a field of {2 * outer.min():.3g}°.")
    half = np.floor(inner * 10**DECIMALS + 1e-6) / 10**DECIMALS
    return float(half[0]), float(half[1])


def inside(xy: Floats, field: Area, element_deg: float) -> NDArray[np.bool_]:
    scaled = np.abs(xy) / np.maximum(inner_half_axes(field, element_deg), 1e-12)
    return (scaled**2).sum(axis=1) <= 1 if field.shape == "ellipse" else scaled.max(axis=1) <= 1


@lru_cache(maxsize=64)
def capacity(field: Area, element_deg: float, spacing_deg: float) -> int:
    """How many elements random placement is sure to fit."""
    width, height = np.maximum(2 * np.array(inner_half_axes(field, element_deg)) / spacing_deg, 1)
    return max(1, int(_PACKING * width * height * (1 if field.shape == "ellipse" else 4 / np.pi)))


def check_room(count: int, field: Area, element_deg: float, spacing_deg: float) -> None:
    if spacing_deg and count > (room := capacity(field, element_deg, spacing_deg)):
        raise InputError(
            f"{count} elements {spacing_deg:.3g}° apart do not fit at random in a {field.width_deg:.3g}° × "
            f"{field.height_deg:.3g}° {field.shape}; {room} would. Use fewer or smaller ones, or a larger field."
        )


def scatter(count: int, field: Area, element_deg: float, spacing_deg: float, rng: np.random.Generator) -> Floats:
    """Uniform positions with centres at least `spacing_deg` apart.

    Elements gather along a wall, where they have fewer neighbours to avoid. So there is none: distances wrap
    around the bounding box, and draws outside an ellipse keep others away although they are not shown.
    """
    check_room(count, field, element_deg, spacing_deg)
    box = 2 * np.array(inner_half_axes(field, element_deg))
    for _ in range(50):
        xy = _add_one_by_one(count, lambda n: (rng.random((n, 2)) - 0.5) * box, field, element_deg, spacing_deg, box)
        if xy is not None:
            return xy[shuffled(count, rng)]
    raise InputError(f"{count} elements could not be placed in so narrow a field. Use fewer, or widen it.")


def clump(
    count: int, clumps: int, clump_deg: float, field: Area, element_deg: float, spacing_deg: float,
    rng: np.random.Generator,
) -> Floats | None:  # fmt: skip
    """Positions within discs around `clumps` scattered centres, or None if they do not fit there."""
    apart = 1.5 * clump_deg
    while clumps > capacity(field, element_deg, apart):
        apart *= 0.9
    centres = scatter(clumps, field, element_deg, apart, rng)

    def propose(n: int) -> Floats:
        offset = rng.random((2 * n, 2)) - 0.5
        offset = offset[(offset**2).sum(axis=1) <= 0.25] * clump_deg
        xy = centres[np.arange(len(offset)) % clumps] + offset
        return xy[inside(xy, field, element_deg)]

    xy = _add_one_by_one(count, propose, field, element_deg, spacing_deg, None)
    return None if xy is None else xy[shuffled(count, rng)]


def _add_one_by_one(
    count: int, propose: Callable[[int], Floats], field: Area, element_deg: float, spacing_deg: float,
    wrap: Floats | None,
) -> Floats | None:  # fmt: skip
    """Keep each proposal that is clear of all kept before it, until `count` lie in the field."""

    def too_close(a: Floats, b: Floats) -> NDArray[np.bool_]:
        dx, dy = np.abs(a[:, None, 0] - b[:, 0]), np.abs(a[:, None, 1] - b[:, 1])
        if wrap is not None:
            dx, dy = np.minimum(dx, wrap[0] - dx), np.minimum(dy, wrap[1] - dy)
        return dx * dx + dy * dy < spacing_deg * spacing_deg * (1 + 1e-9)

    kept = np.empty((0, 2))
    for _ in range(20 + count // 2):
        new = propose(min(128, count * 3 // 2 + 8)).round(DECIMALS)
        new = new[~too_close(new, kept).any(axis=1)]
        clear = [True] * len(new)
        for later, earlier in zip(*(index.tolist() for index in np.nonzero(too_close(new, new))), strict=True):
            if earlier < later and clear[earlier]:
                clear[later] = False
        kept = np.concatenate([kept, new[clear]])
        shown = kept[inside(kept, field, element_deg)]
        if len(shown) >= count:
            return shown[:count]
    return None
