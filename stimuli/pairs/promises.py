"""What each design promises, measured on the finished arrays before a set is stored."""

from collections import Counter

import numpy as np

from dotlab.errors import InputError
from dotlab.stimuli.elements import Array
from dotlab.stimuli.pairs.cells import Cell
from dotlab.stimuli.pairs.pair import Pair, cue_ratios, dewind_features
from dotlab.stimuli.recipes import PairsRecipe

_WITHIN = 0.01
_MAX_R = 0.05
_AREA_EXPONENTS = {"congruent": 1, "matched": 0, "incongruent": -1}


def check_promises(recipe: PairsRecipe, cells: list[Cell], pairs: list[Pair]) -> None:
    """Those about clustering are the very terms on which `twins` chooses."""
    for cell, pair in zip(cells, pairs, strict=True):
        first, second = (pair.b, pair.a) if cell.swapped else (pair.a, pair.b)
        ratio = cell.numbers[0] / cell.numbers[1]
        if recipe.design == "dewind":
            size, spacing = np.divide(dewind_features(first), dewind_features(second))
            _require(abs(size / 2**cell.size_step - 1) < _WITHIN, f"the ratio of Size in {pair.name}")
            _require(abs(spacing / 2**cell.spacing_step - 1) < _WITHIN, f"the ratio of Spacing in {pair.name}")
        else:
            areas = _area_deg2(first) / _area_deg2(second) / ratio ** _AREA_EXPONENTS[cell.area]
            _require(abs(areas - 1) < _WITHIN, f"the ratio of total areas in {pair.name}")
        joined = (first.n_joined_pairs, second.n_joined_pairs) == (cell.grouping.joined, 0)
        _require(joined and len(first.lines) == len(second.lines) == recipe.lines.total, f"the lines of {pair.name}")
    main = [pair for pair in pairs if not pair.practice]
    sides = Counter(np.sign(len(pair.a) - len(pair.b)) for pair in main)
    _require(sides[1] == sides[-1], "the side with more balanced")
    if recipe.design == "dewind":
        ratios = np.column_stack([np.log2([len(pair.a) / len(pair.b) for pair in main]), *cue_ratios(main).values()])
        spread, products = np.sqrt((ratios**2).sum(axis=0)), np.triu(ratios.T @ ratios, 1)
        _require((np.abs(products) <= _MAX_R * np.outer(spread, spread)).all(), "number, Size and Spacing independent")


def _area_deg2(array: Array) -> float:
    return max(float(np.pi / 4 * (array.size_deg**2).sum()), 1e-12)


def _require(kept: bool | np.bool_, promise: str) -> None:
    if not kept:
        raise InputError(f"The recipe cannot keep {promise}. Use larger dots, or more of them.")
