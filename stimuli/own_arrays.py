"""A lab's own table of positions, checked and made ready to show."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from dotlab.errors import InputError
from dotlab.files import plain_name
from dotlab.models.arrays import distances
from dotlab.stimuli.elements import COLUMNS, DECIMALS, KNOWN_COLUMNS, Array, Line, arrays_in
from dotlab.stimuli.grouping import colored, crossed, with_lines
from dotlab.stimuli.light import named_rgb
from dotlab.stimuli.placement import inside
from dotlab.stimuli.recipes import DotArrays
from dotlab.tables import read_table

_STREAM = 3


def own_arrays(recipe: DotArrays, path: Path, plain: bool) -> list[Array]:
    """With `plain`, colours and links are passed over, as they were in sets of format 1."""
    table = read_table(path, COLUMNS)
    known = COLUMNS if plain else KNOWN_COLUMNS
    if unused := [name for key, name in table.header.items() if key not in known]:
        advice = (
            "The stored set is older than colours and lines; to show them, give the set a new name."
            if plain
            else "A dot can also have size_deg, color, and a link, which is a label that two joined dots share."
        )
        logging.getLogger("dotlab").warning(f"{path.name}: nothing shown follows from {', '.join(unused)}. {advice}")
    if plain:
        newer = set(KNOWN_COLUMNS) - set(COLUMNS)
        table = replace(table, cells={key: cells for key, cells in table.cells.items() if key not in newer})
    arrays = []
    for index, (name, given) in enumerate(arrays_in(table).items()):
        plain_name(name, f"{path}: the array name")
        try:
            array = _grouped(_checked(given, recipe), recipe, np.random.default_rng([recipe.seed, _STREAM, index]))
        except ValueError as error:
            raise InputError(f"{path}, array {name}: {str(error).rstrip('.')}.") from None
        arrays.append(replace(array, name=re.sub("(?i)^practice", "practice", name)))
    return arrays


def _checked(given: Array, recipe: DotArrays) -> Array:
    size = np.where(np.isnan(given.size_deg), recipe.dot_deg[1], given.size_deg).round(DECIMALS)
    xy = given.xy.round(DECIMALS)
    if given.name.startswith("mask") or re.fullmatch(r"(?i)mask\d\d+", given.name):
        raise ValueError("masks are made from the recipe, and take such names. Rename the array")
    if set(given.kind) != {"dot"}:
        raise ValueError("it should hold plain dots, and lines that have x2_deg and y2_deg")
    if not all(inside(xy[size == own], recipe.field, float(own)).all() for own in np.unique(size)):
        raise ValueError("a dot lies outside the field. Enlarge the set's field")
    if np.triu(distances(xy, xy) < np.add.outer(size, size) / 2 - 1e-3, 1).any():
        raise ValueError("dots overlap. Make them smaller")
    array = replace(Array.of(given.name, xy, size), color=given.color)
    for color in {*given.color, *(line.color for line in given.lines)} - {""}:
        named_rgb(color)
    lines: list[Line] = []
    for line in given.lines:
        (x, y), (x2, y2) = line.ends.round(DECIMALS).tolist()
        line = Line(x, y, x2, y2, round(line.width_deg or recipe.lines.width_deg, DECIMALS), line.color)
        if not inside(line.ends, recipe.field, line.width_deg).all():
            raise ValueError("a line lies outside the field. Enlarge the set's field")
        if obstacle := crossed(array, line, lines):
            raise ValueError(f"the line from ({x:g}, {y:g}) to ({x2:g}, {y2:g}) crosses {obstacle}. Move one of them")
        lines.append(line)
    return replace(array, lines=tuple(lines))


def _grouped(array: Array, recipe: DotArrays, rng: np.random.Generator) -> Array:
    """The recipe adds free lines up to its total, and its colours where the table gives none."""
    if max(recipe.lines.joined):
        raise ValueError("the table says which dots are joined, in a column link. Leave out lines.joined")
    if 0 < recipe.lines.total < len(array.lines):
        raise ValueError(f"it has {len(array.lines)} lines, which is more than lines.total")
    filled = with_lines(array, recipe, 0, 0, rng) or array
    return filled if filled.color else colored(filled, recipe.colors, recipe.color_by, rng)
