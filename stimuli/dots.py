"""The dot arrays and masks of Im et al. Each array has its own random stream, so none depends on another."""

from collections import Counter
from dataclasses import replace

import numpy as np

from dotlab.errors import InputError
from dotlab.stimuli.control import Pool, Unmet, choose, within_holds
from dotlab.stimuli.elements import DECIMALS, Array
from dotlab.stimuli.grouping import NO_ROOM, colored, with_lines
from dotlab.stimuli.placement import between, check_room, clump, scatter, shrunk
from dotlab.stimuli.recipes import DotArrays, DotsRecipe
from dotlab.workers import run_all

MAIN, PRACTICE, _MASK = range(3)
_MOST_GROWTH = 8


def make_dots(recipe: DotsRecipe, choices: list[int] | None) -> list[Array]:
    """The main arrays. `choices` has the candidate that each of a controlled set is."""
    numbers = _even_numbers(recipe, recipe.arrays)
    _check_room(recipe)
    arrays = []
    for place, (n, index) in enumerate(zip(numbers, choices or range(len(numbers)), strict=True)):
        arrays.append(replace(_draw(recipe, MAIN, n, index, place), name=f"a{place + 1:03d}"))
    return arrays


def make_practice(recipe: DotsRecipe) -> list[Array]:
    return [
        replace(_draw(recipe, PRACTICE, n, index, index), name=f"practice{index + 1:02d}")
        for index, n in enumerate(_even_numbers(recipe, recipe.practice))
    ]


def make_masks(recipe: DotArrays) -> list[Array]:
    size, width = round(recipe.dot_deg[1], DECIMALS), round(recipe.masks.line_deg, DECIMALS)
    masks = []
    for index in range(recipe.masks.count):
        xy = scatter(recipe.masks.rings, recipe.field, size, 0.0, np.random.default_rng([recipe.seed, _MASK, index]))
        masks.append(Array.of(f"mask{index + 1:02d}", xy, size, "ring", width_deg=width))
    return masks


def _check_room(recipe: DotsRecipe) -> None:
    largest = recipe.dot_deg[1]
    check_room(recipe.each_number[-1], recipe.field, largest, largest + recipe.gap_deg)
    if recipe.clump_deg and recipe.clump_deg < 2 * (largest + recipe.gap_deg):
        raise InputError("clump_deg must be at least two dots wide.")


def _even_numbers(recipe: DotsRecipe, count: int) -> list[int]:
    numbers = recipe.each_number
    return [numbers[(2 * index + 1) * len(numbers) // (2 * count)] for index in range(count)]


def _draw(recipe: DotsRecipe, role: int, n: int, index: int, place: int = 0) -> Array:
    """Numbers of joined pairs are dealt in turn by `place`, so they cannot go with the number of dots."""
    rng = np.random.default_rng([recipe.seed, role, n, index])
    joined, cause = recipe.lines.joined, "within this spread and clump_deg. Raise them, or use smaller dots."
    for _ in range(1000 if recipe.lines.total else 100):
        size, field = between(*recipe.dot_deg, rng), shrunk(recipe.field, between(*recipe.spread, rng))
        try:
            if recipe.clump_deg:
                clumps = int(np.ceil(n / between(1, 7, rng)))
                xy = clump(n, clumps, recipe.clump_deg, field, size, size + recipe.gap_deg, rng)
            else:
                xy = scatter(n, field, size, size + recipe.gap_deg, rng)
        except InputError:  # this spread is too tight for this number; another may not be
            continue
        if xy is not None:
            array = with_lines(Array.of("", xy, size), recipe, joined[place % len(joined)], max(joined), rng)
            if array is not None:
                return colored(array, recipe.colors, recipe.color_by, rng)
            cause = NO_ROOM
    raise InputError(f"{n} dots do not fit {cause}")


def _pool(recipe: DotsRecipe, n: int, size: int, window_deg: float, occupancy_radius_deg: float) -> Pool:
    from dotlab.stimuli.features import feature_table

    candidates = [_draw(recipe, MAIN, n, index) for index in range(size)]
    return feature_table(candidates, window_deg, occupancy_radius_deg, recipe.control.features)


def choose_dots(recipe: DotsRecipe, window_deg: float, occupancy_radius_deg: float) -> list[int]:
    """The candidates that keep the recipe's promises, in order of number."""
    _check_room(recipe)
    needed = Counter(_even_numbers(recipe, recipe.arrays))
    sizes = {n: max(recipe.control.candidates, 2 * count) for n, count in needed.items()}

    def pools_of(numbers: list[int]) -> dict[int, Pool]:
        jobs = [(recipe, n, sizes[n], window_deg, occupancy_radius_deg) for n in numbers]
        return dict(zip(numbers, run_all(_pool, jobs, "Drawing candidates"), strict=True))

    # A range that no array comes near is refused before the long work.
    ends = pools_of(sorted({min(sizes), max(sizes)}))
    for n, pool in ends.items():
        within_holds(recipe.control, pool, n, 1)
    pools = dict(sorted((ends | pools_of(list(sizes)[1:-1])).items()))
    while True:
        try:
            return [int(index) for own in choose(recipe.control, pools, needed).values() for index in sorted(own)]
        except Unmet as unmet:
            if any(sizes[n] >= _MOST_GROWTH * recipe.control.candidates for n in unmet.numbers):
                raise
            sizes |= {n: 2 * sizes[n] for n in unmet.numbers}
            pools |= pools_of(unmet.numbers)
