"""The arrays of each design. Only square roots and exact arithmetic decide them, as in placement."""

import math
from dataclasses import replace

import numpy as np

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, nearest_neighbour_distances
from dotlab.models.geometry.hull import hull_area_deg2
from dotlab.stimuli.dots import MAIN, PRACTICE
from dotlab.stimuli.elements import DECIMALS, Array
from dotlab.stimuli.grouping import NO_ROOM, colored, with_lines
from dotlab.stimuli.pairs.cells import Cell, cells
from dotlab.stimuli.pairs.pair import Pair
from dotlab.stimuli.pairs.promises import check_promises
from dotlab.stimuli.pairs.twins import candidate
from dotlab.stimuli.placement import between, capacity, inner_half_axes, inside, scatter, shrunk
from dotlab.stimuli.recipes import PairsRecipe

_TRIES = 1000
# Size and Spacing each take nine levels, a quarter of a doubling apart, over their four-fold range.
_LEVELS_A_DOUBLING, _TOP_LEVEL = 4, 8


def make_pairs(recipe: PairsRecipe, choices: list[int] | None) -> list[Pair]:
    """`choices` has two candidates for each pair, where they are chosen for their clustering."""
    wanted, pairs = cells(recipe), []
    first_practice = len(wanted) - recipe.practice
    for place, cell in enumerate(wanted):
        index = place - first_practice if cell.practice else place
        rng = np.random.default_rng([recipe.seed, PRACTICE if cell.practice else MAIN, index])
        if choices:
            first = candidate(recipe, cell.numbers[0], choices[2 * place], cell.grouping.joined)
            second = candidate(recipe, cell.numbers[1], choices[2 * place + 1])
        else:
            first, second = _drawn(recipe, cell, rng)
        first = colored(first, recipe.colors, cell.grouping.color_by or recipe.color_by, rng)
        second = colored(second, recipe.colors, recipe.color_by, rng)
        name = f"practice{index + 1:02d}" if cell.practice else f"p{index + 1:03d}"
        a, b = (second, first) if cell.swapped else (first, second)
        pairs.append(Pair(name, replace(a, name=f"{name}_a"), replace(b, name=f"{name}_b"), _facts(recipe, cell)))
    check_promises(recipe, wanted, pairs)
    return pairs


def own_pairs(arrays: list[Array], source: str) -> list[Pair]:
    """The arrays NAME_a and NAME_b make a pair. It is shown both ways round, which balances the side with more."""
    by_name = {array.name.casefold(): array for array in arrays}
    pairs = []
    for key, array in by_name.items():
        if key[-2:] not in ("_a", "_b") or not {f"{key[:-1]}a", f"{key[:-1]}b"} <= by_name.keys():
            raise InputError(f"{source}: array {array.name} has no partner. Name the two of a pair NAME_a and NAME_b.")
        is_a = key.endswith("a")
        name = array.name[:-2] if is_a else f"{array.name[:-2]}.swapped"
        pairs.append(Pair(name, array, by_name[key[:-1] + ("b" if is_a else "a")], {"design": "own"}))
    return pairs


def _facts(recipe: PairsRecipe, cell: Cell) -> dict[str, str]:
    facts = {"design": recipe.design, **cell.facts}
    if recipe.design == "standard":
        first, second = "ba" if cell.swapped else "ab"
        facts["standard"] = first if recipe.grouped == "standard" else second
        if recipe.groupings:
            facts["grouped"] = first
    return facts


def _drawn(recipe: PairsRecipe, cell: Cell, rng: np.random.Generator) -> tuple[Array, Array]:
    hulls: list[float | None] = [None, None]
    if recipe.design == "dewind":
        # Both ranges are placed so that their top levels give the fewest dots dot_deg, and the most a hull that fits.
        most, largest_deg = recipe.each_number[-1], recipe.dot_deg[1]
        sizes, spacings = _levels(cell.size_step, rng), _levels(cell.spacing_step, rng)
        fewest, widest = recipe.each_number[0], 0.8 * _usual_hull_deg2(recipe, most, largest_deg)
        diameters = [
            largest_deg * math.sqrt(math.sqrt(size * fewest / n)) for size, n in zip(sizes, cell.numbers, strict=True)
        ]
        hulls = [widest * math.sqrt(spacing * n / most) for spacing, n in zip(spacings, cell.numbers, strict=True)]
    else:
        # The total areas are as the numbers, equal, or as their inverse. The two diameters share the change.
        ratio = cell.numbers[0] / cell.numbers[1]
        apart = {"congruent": 1.0, "matched": math.sqrt(math.sqrt(ratio)), "incongruent": math.sqrt(ratio)}[cell.area]
        usual_deg = between(*recipe.dot_deg, rng)
        diameters = [usual_deg / apart, usual_deg * apart]
    first, second = (
        _array(recipe, _jittered(n, diameter, recipe.size_jitter, rng), hull, joined, rng)
        for n, diameter, hull, joined in zip(cell.numbers, diameters, hulls, (cell.grouping.joined, 0), strict=True)
    )
    return first, second


def _levels(step: int, rng: np.random.Generator) -> list[float]:
    """Two shares of the top of a four-fold range, of which the first is 2^step times the second."""
    apart = _LEVELS_A_DOUBLING * abs(step)
    lower = int(rng.random() * (_TOP_LEVEL - apart + 1))
    shares = [math.sqrt(math.sqrt(1 / (1 << (_TOP_LEVEL - level)))) for level in (lower, lower + apart)]
    return shares[::-1] if step > 0 else shares


def _jittered(n: int, diameter_deg: float, jitter: float, rng: np.random.Generator) -> Floats:
    """Diameters that vary, with the total area of n dots of the one diameter."""
    sizes = 1 + jitter * (2 * rng.random(n) - 1)
    return (sizes * diameter_deg * math.sqrt(n / math.fsum(sizes * sizes))).round(DECIMALS)


def _usual_hull_deg2(recipe: PairsRecipe, n: int, dot_deg: float) -> float:
    """Roughly the hull of n dots that are scattered over the whole field."""
    half_width, half_height = inner_half_axes(recipe.field, dot_deg)
    return half_width * half_height * (math.pi if recipe.field.shape == "ellipse" else 4) * n / (n + 11)


def _array(recipe: PairsRecipe, sizes: Floats, hull_deg2: float | None, joined: int, rng: np.random.Generator) -> Array:
    n, largest = len(sizes), float(sizes.max())
    spacing, most = largest + recipe.gap_deg, max((own.joined for own in recipe.groupings.values()), default=0)
    field, cause = recipe.field, "in the hull that the design gives them. Use smaller dots or a larger field."
    if hull_deg2:
        field = shrunk(field, min(1.0, 1.05 * math.sqrt(hull_deg2 / _usual_hull_deg2(recipe, n, largest))))
    for _ in range(_TRIES):
        # The gap has some to spare where the positions are then scaled.
        apart = spacing * (1.05 if hull_deg2 else 1)
        if hull_deg2 and n > capacity(field, largest, apart):
            break
        xy = scatter(n, field, largest, apart, rng)
        if hull_deg2:
            # An area between positions of four decimals has nine, so rounding leaves the same on every system.
            xy = (xy * math.sqrt(hull_deg2 / max(round(hull_area_deg2(xy), 9), 1e-9))).round(DECIMALS)
            if not inside(xy, recipe.field, largest).all() or nearest_neighbour_distances(xy).min() < spacing:
                continue
        if (array := with_lines(Array.of("", xy, sizes), recipe, joined, most, rng)) is not None:
            return array
        cause = NO_ROOM
    raise InputError(f"{n} dots do not fit {cause}")
