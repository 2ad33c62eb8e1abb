"""Pairs that are matched on hull and spacing while they differ in clustering, chosen among many candidates."""

from collections import Counter

import numpy as np

from dotlab.errors import InputError
from dotlab.models.arrays import Floats
from dotlab.stimuli.elements import DECIMALS, Array
from dotlab.stimuli.grouping import NO_ROOM, with_lines
from dotlab.stimuli.pairs.cells import Cell, cells
from dotlab.stimuli.placement import between, check_room, clump, scatter, shrunk
from dotlab.stimuli.recipes import PairsRecipe
from dotlab.workers import run_all

MATCHED_WITHIN = 1.05
_MATCHED = ["hull_area_deg2", "nearest_neighbour_deg"]
_CANDIDATES_AN_ARRAY, _FEWEST_CANDIDATES, _MOST_GROWTH = 12, 300, 8
_STREAM = 5


def candidate(recipe: PairsRecipe, n: int, index: int, joined: int = 0) -> Array:
    """Dots in clumps of any size, from one for each dot, which is an even scatter, to one for every five."""
    rng = np.random.default_rng([recipe.seed, _STREAM, n, index])
    size = round(recipe.dot_deg[1], DECIMALS)
    spacing, most = size + recipe.gap_deg, max(grouping.joined for grouping in recipe.groupings.values())
    check_room(n, recipe.field, size, spacing)
    for _ in range(1000):
        field, together = shrunk(recipe.field, between(0.8, 1, rng)), between(0, 5, rng)
        try:
            if together >= 1.5:
                xy = clump(n, int(np.ceil(n / together)), spacing * between(3, 6, rng), field, size, spacing, rng)
            else:
                xy = scatter(n, field, size, spacing, rng)
        except InputError:  # too tight a field, and the next may not be
            continue
        if xy is not None and (array := with_lines(Array.of("", xy, size), recipe, joined, most, rng)):
            return array
    raise InputError(f"{n} dots do not fit {NO_ROOM}")


def choose_twins(recipe: PairsRecipe, window_deg: float) -> list[int]:
    """Two candidates for each cell in turn. No candidate is used twice."""
    wanted = cells(recipe)
    needed = Counter(n for cell in wanted for n in cell.numbers)
    sizes = {n: max(_FEWEST_CANDIDATES, _CANDIDATES_AN_ARRAY * count) for n, count in needed.items()}
    jobs = [(recipe, n, size, window_deg) for n, size in sizes.items()]
    pools = dict(zip(sizes, run_all(_pool, jobs, "Drawing candidates"), strict=True))
    used: dict[int, list[int]] = {n: [] for n in sizes}
    choices = []
    for cell in wanted:
        while not (found := _twins(cell, pools, used)):
            n = min(cell.numbers, key=lambda n: len(pools[n]) / sizes[n])
            if len(pools[n]) >= _MOST_GROWTH * sizes[n]:
                raise InputError(
                    f"Too few arrays of {cell.numbers[0]} and {cell.numbers[1]} dots match in hull and spacing while "
                    f"they differ in clustering as groupings.{cell.facts['grouping']} asks. Bring its clustering "
                    "nearer to 1, or use more dots or a larger field."
                )
            pools[n] = _pool(recipe, n, 2 * len(pools[n]), window_deg)
        for n, index in zip(cell.numbers, found, strict=True):
            used[n].append(index)
        choices += found
    return choices


def _pool(recipe: PairsRecipe, n: int, size: int, window_deg: float) -> Floats:
    """Hull, spacing and index for each candidate. In one hull, √n alone moves the last two, so it is taken out."""
    from dotlab.stimuli.features import feature_table

    arrays = [candidate(recipe, n, index) for index in range(size)]
    hull, spacing, index = feature_table(arrays, window_deg, 1.0, [*_MATCHED, "clustering_index"]).values()
    return np.column_stack([np.where(hull > 0, hull, np.nan), spacing * np.sqrt(n), index / np.sqrt(n)])


def _twins(cell: Cell, pools: dict[int, Floats], used: dict[int, list[int]]) -> list[int]:
    """The first free candidates that keep every promise, if any do."""
    first, second = (pools[n].copy() for n in cell.numbers)
    for pool, n in zip((first, second), cell.numbers, strict=True):
        pool[used[n]] = np.nan
    factor = cell.grouping.clustering or 1.0
    for index, own in enumerate(first):
        ratios = own / second
        matched = (ratios <= MATCHED_WITHIN) & (ratios >= 1 / MATCHED_WITHIN)
        if factor != 1:
            matched[:, 2] = ratios[:, 2] >= factor if factor > 1 else ratios[:, 2] <= factor
        if cell.numbers[0] == cell.numbers[1]:
            matched[index] = False
        if (fits := matched.all(axis=1)).any():
            return [index, int(fits.argmax())]
    return []
