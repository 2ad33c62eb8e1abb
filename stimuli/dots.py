"""The dot arrays and masks of Im et al. Each array has its own random stream, so none depends on another."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from dotlab.errors import InputError, suggestion
from dotlab.files import plain_name
from dotlab.models.arrays import distances
from dotlab.stimuli.control import Pool, Unmet, choose, within_holds
from dotlab.stimuli.elements import DECIMALS, Array, read_arrays
from dotlab.stimuli.placement import check_room, clump, inside, scatter
from dotlab.stimuli.recipes import Area, DotsRecipe
from dotlab.workers import run_all

_MAIN, _PRACTICE, _MASK = range(3)
_MOST_GROWTH = 8


def make_dots(recipe: DotsRecipe, window_deg: float, occupancy_radius_deg: float) -> list[Array]:
    if recipe.positions:
        arrays = _own_arrays(recipe, Path(recipe.positions))
    else:
        largest = recipe.dot_deg[1]
        check_room(recipe.numbers[1], recipe.field, largest, largest + recipe.gap_deg)
        if recipe.clump_deg and recipe.clump_deg < 2 * (largest + recipe.gap_deg):
            raise InputError("clump_deg must be at least two dots wide.")
        numbers = _even_numbers(recipe, recipe.arrays)
        if recipe.control.features:
            drawn = _controlled(recipe, Counter(numbers), window_deg, occupancy_radius_deg)
        else:
            drawn = [_draw(recipe, _MAIN, n, index) for index, n in enumerate(numbers)]
        arrays = [replace(array, name=f"a{index:03d}") for index, array in enumerate(drawn, start=1)]
    if not any(array.name.startswith("practice") for array in arrays):
        for index, n in enumerate(_even_numbers(recipe, recipe.practice)):
            arrays.append(replace(_draw(recipe, _PRACTICE, n, index), name=f"practice{index + 1:02d}"))
    return arrays + [_mask(recipe, index) for index in range(recipe.masks.count)]


def _even_numbers(recipe: DotsRecipe, count: int) -> list[int]:
    low, high = recipe.numbers
    return [low + (2 * index + 1) * (high - low + 1) // (2 * count) for index in range(count)]


def _draw(recipe: DotsRecipe, role: int, n: int, index: int) -> Array:
    rng = np.random.default_rng([recipe.seed, role, n, index])

    def between(low: float, high: float) -> float:
        return round(low + (high - low) * rng.random(), DECIMALS)

    for _ in range(100):
        size, spread = between(*recipe.dot_deg), between(*recipe.spread)
        field = Area(
            shape=recipe.field.shape,
            width_deg=recipe.field.width_deg * spread,
            height_deg=recipe.field.height_deg * spread,
        )
        try:
            if recipe.clump_deg:
                clumps = int(np.ceil(n / between(1, 7)))
                xy = clump(n, clumps, recipe.clump_deg, field, size, size + recipe.gap_deg, rng)
            else:
                xy = scatter(n, field, size, size + recipe.gap_deg, rng)
        except InputError:  # this spread is too tight for this number; another may not be
            continue
        if xy is not None:
            return Array.of("", xy, size)
    raise InputError(f"{n} dots do not fit within this spread and clump_deg. Raise them, or use smaller dots.")


def _pool(recipe: DotsRecipe, n: int, size: int, window_deg: float, occupancy_radius_deg: float) -> Pool:
    from dotlab.stimuli.features import FEATURES, measure

    names = recipe.control.features
    for name in names:
        if name not in FEATURES:
            raise InputError(f"control names the unknown feature {name}. {suggestion(name, FEATURES)}")
    rows = [measure(_draw(recipe, _MAIN, n, i), window_deg, occupancy_radius_deg, names) for i in range(size)]
    return {name: np.array([row[name] for row in rows], dtype=float).round(9) for name in names}


def _controlled(
    recipe: DotsRecipe, needed: Counter[int], window_deg: float, occupancy_radius_deg: float
) -> list[Array]:
    sizes = {n: max(recipe.control.candidates, 2 * count) for n, count in needed.items()}
    jobs = [(recipe, n, size, window_deg, occupancy_radius_deg) for n, size in sizes.items()]
    # A range that no array comes near is refused before the long work.
    ends = {job[1]: _pool(*job) for job in (jobs[0], jobs[-1])}
    for n, pool in ends.items():
        within_holds(recipe.control, pool, n, 1)
    middle = run_all(_pool, jobs[1:-1], "Drawing candidates")
    pools = dict(sorted((ends | dict(zip(list(sizes)[1:-1], middle, strict=True))).items()))
    while True:
        try:
            chosen = choose(recipe.control, pools, needed)
            break
        except Unmet as unmet:
            n = unmet.number
            if sizes[n] >= _MOST_GROWTH * recipe.control.candidates:
                raise
            sizes[n] *= 2
            pools[n] = _pool(recipe, n, sizes[n], window_deg, occupancy_radius_deg)
    return [_draw(recipe, _MAIN, n, int(index)) for n, indices in chosen.items() for index in sorted(indices)]


def _mask(recipe: DotsRecipe, index: int) -> Array:
    size, masks = round(recipe.dot_deg[1], DECIMALS), recipe.masks
    xy = scatter(masks.rings, recipe.field, size, 0.0, np.random.default_rng([recipe.seed, _MASK, index]))
    return Array.of(f"mask{index + 1:02d}", xy, size, "ring", width_deg=round(masks.line_deg, DECIMALS))


def _own_arrays(recipe: DotsRecipe, path: Path) -> list[Array]:
    arrays = []
    for name, given in read_arrays(path).items():
        plain_name(name, f"{path}: the array name")
        size = np.where(np.isnan(given.size_deg), recipe.dot_deg[1], given.size_deg).round(DECIMALS)
        xy = given.xy.round(DECIMALS)
        if name.startswith("mask") or set(given.kind) != {"dot"}:
            raise InputError(f"{path}: array {name} should hold plain dots. Masks are made from the recipe.")
        if not all(inside(xy[size == own], recipe.field, float(own)).all() for own in np.unique(size)):
            raise InputError(f"{path}: array {name} has a dot outside the field. Enlarge the set's field.")
        if np.triu(distances(xy, xy) < np.add.outer(size, size) / 2 - 1e-3, 1).any():
            raise InputError(f"{path}: dots overlap in array {name}. Make them smaller.")
        arrays.append(Array.of(re.sub("(?i)^practice", "practice", name), xy, size))
    return arrays
