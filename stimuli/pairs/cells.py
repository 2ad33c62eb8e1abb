"""What each pair of a design is to be, before any dot is placed."""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from dotlab.stimuli.placement import shuffled
from dotlab.stimuli.recipes.pairs import DEWIND_STEPS, Grouping, PairsRecipe

_STREAM = 4


@dataclass(frozen=True)
class Cell:
    """The first array is the one with more, or the grouped one. It is A unless the cell is `swapped`."""

    numbers: tuple[int, int]
    facts: dict[str, str]
    area: str = "congruent"
    size_step: int = 0
    spacing_step: int = 0
    grouping: Grouping = field(default_factory=Grouping)
    swapped: bool = False
    practice: bool = False


def cells(recipe: PairsRecipe) -> list[Cell]:
    """Each main cell comes both ways round. Practice follows them, and starts from the easiest."""
    once = _around_a_standard(recipe) if recipe.design == "standard" else _at_ratios(recipe)
    mixed = [once[index] for index in shuffled(len(once), np.random.default_rng([recipe.seed, _STREAM]))]
    easy = sorted(mixed, key=lambda cell: min(cell.numbers) / max(cell.numbers))
    practice = []
    for index in range(recipe.practice):
        cell = easy[index * len(easy) // (2 * recipe.practice)]
        more_is_first = cell.numbers[0] > cell.numbers[1]
        practice.append(replace(cell, swapped=more_is_first == bool(index % 2), practice=True))
    return [replace(cell, swapped=swapped) for cell in once for swapped in (False, True)] + practice


def _at_ratios(recipe: PairsRecipe) -> list[Cell]:
    rng, found = np.random.default_rng([recipe.seed, _STREAM, 1]), []
    for ratio in recipe.ratios:
        options = [(more, less) for less, more in recipe.numbers_at(ratio)]
        facts = {"ratio": ratio}
        if recipe.design == "ratios":
            # Every kind of area gets the same numbers.
            for area, repeat in product(recipe.areas, range(recipe.repeats)):
                numbers = options[(2 * repeat + 1) * len(options) // (2 * recipe.repeats)]
                found.append(Cell(numbers, facts | {"congruency": area}, area))
        else:
            steps = list(product(DEWIND_STEPS, DEWIND_STEPS)) * recipe.repeats
            for turn, (size, spacing) in zip(shuffled(len(steps), rng), steps, strict=True):
                found.append(Cell(options[turn % len(options)], facts, size_step=size, spacing_step=spacing))
    return found


def _around_a_standard(recipe: PairsRecipe) -> list[Cell]:
    found = []
    groupings = recipe.groupings or {"": Grouping()}
    for (name, grouping), probe, _ in product(groupings.items(), recipe.each_number, range(recipe.repeats)):
        numbers = (probe, recipe.standard) if recipe.grouped == "probe" else (recipe.standard, probe)
        found.append(Cell(numbers, {"grouping": name} if recipe.groupings else {}, grouping=grouping))
    return found
