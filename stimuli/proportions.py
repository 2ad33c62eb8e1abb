"""The displays of Raidvee et al.: red and green discs, or lines tilted left and right."""

import numpy as np

from dotlab.stimuli.elements import DECIMALS, Array
from dotlab.stimuli.placement import check_room, scatter, shuffled
from dotlab.stimuli.recipes import ProportionRecipe


def make_proportions(recipe: ProportionRecipe) -> list[Array]:
    check_room(max(recipe.levels, default=1), recipe.field, *_reach_and_spacing_deg(recipe))
    arrays = []
    for total, counts in sorted(recipe.levels.items()):
        for n_a in sorted(counts):
            for index in range(recipe.repeats):
                arrays.append(_display(recipe, f"n{total}_a{n_a}_{index + 1:03d}", total, n_a, index, 0))
        # Practice starts from the easiest levels.
        by_ease = sorted(counts, key=lambda n_a: (-abs(2 * n_a - total), n_a))
        for index in range(recipe.practice):
            name = f"practice_n{total}_{index + 1:02d}"
            arrays.append(_display(recipe, name, total, by_ease[index % len(by_ease)], index, 1))
    return arrays


def _reach_and_spacing_deg(recipe: ProportionRecipe) -> tuple[float, float]:
    """With room for sizes that are rounded up."""
    return recipe.reach_arcmin / 60 + 10**-DECIMALS, recipe.spacing_arcmin / 60 + 10**-DECIMALS


def _display(recipe: ProportionRecipe, name: str, total: int, n_a: int, index: int, role: int) -> Array:
    rng = np.random.default_rng([recipe.seed, role, total, n_a, index])
    xy = scatter(total, recipe.field, *_reach_and_spacing_deg(recipe), rng)
    is_a = shuffled(total, rng) < n_a
    if recipe.attribute == "orientation":
        width, length = (round(side / 60, DECIMALS) for side in recipe.line_arcmin)
        tilt = np.where(is_a, -1, 1) * round(recipe.tilt_deg, DECIMALS)
        return Array.of(name, xy, length, np.where(is_a, "line_a", "line_b"), tilt, width)
    smallest, largest = recipe.disc_arcmin
    size = smallest + (largest - smallest) * rng.random(total)
    if recipe.equal_area:
        # Both colours take the mean of their areas; all then shrink, if need be, to keep the largest in range.
        squares = np.where(is_a, np.sum(size[is_a] ** 2), np.sum(size[~is_a] ** 2))
        size = size * np.sqrt(np.sum(size**2) / 2 / squares)
        size *= min(1.0, largest / size.max())
    return Array.of(name, xy, (size / 60).round(DECIMALS), np.where(is_a, "disc_a", "disc_b"))
