"""Grouped dots: a colour for each dot, lines that join pairs, and free lines that keep their total constant."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dotlab.errors import InputError
from dotlab.models.arrays import Floats, distances
from dotlab.stimuli.elements import DECIMALS, Array, Line
from dotlab.stimuli.placement import between, direction, inner_half_axes, inside, shuffled
from dotlab.stimuli.recipes import DotArrays

NO_ROOM = "with their lines. Use fewer lines, change lines.length_deg, or make the dots smaller."
# A free line that ended any nearer to a dot than this many of its own widths would seem to touch it.
_CLEAR_WIDTHS = 2
_TRIES = 3000


def colored(array: Array, colors: Sequence[str], by: str, rng: np.random.Generator) -> Array:
    """Equal shares of the dots take each colour: at random, or by region, in bands across a random direction."""
    if not colors:
        return array
    x, y = direction(rng)
    order = shuffled(len(array), rng)
    if by == "region":
        order = np.argsort(array.xy[:, 0] * x + array.xy[:, 1] * y, kind="stable")
    dealt = shuffled(len(colors), rng)[np.argsort(order) * len(colors) // len(array)]
    return replace(array, color=tuple(colors[index] for index in dealt))


def with_lines(array: Array, recipe: DotArrays, joined: int, most: int, rng: np.random.Generator) -> Array | None:
    """The array with its own lines and more up to the recipe's total, or None if too few dots can be joined.

    Each array of a set has `most` pairs that could be joined, and a free line as long as the gap of each that is not.
    So neither the places of the dots nor the lengths of the lines tell how many pairs are joined.
    """
    if recipe.lines.total <= len(array.lines):
        return array
    own, width = list(array.lines), round(recipe.lines.width_deg, DECIMALS)
    joins, gaps = _joins(array, recipe, most, rng)
    if len(joins) < most:
        return None
    lengths = gaps + [between(*recipe.lines.length_deg, rng) for _ in range(recipe.lines.total - len(own) - most)]
    free: list[Line] = []
    for length in lengths:
        free.append(_free_line(array, [*own, *joins, *free], length, width, recipe, rng))
    return replace(array, lines=(*own, *joins[:joined], *free[joined:]))


def crossed(array: Array, line: Line, others: Sequence[Line], clearance_deg: float = 0.0) -> str | None:
    """What the line comes too near, "a dot" or "another line", apart from the dots that it ends in."""
    room = _to_segment(array.xy, line) - (array.size_deg + line.width_deg) / 2
    room[ends := array.dots_at_ends(line)] = np.inf
    if room.min() < clearance_deg:
        return "a dot"
    for other in others:
        reach = clearance_deg + (line.width_deg + other.width_deg) / 2
        near = _between_boxes(line, other) < reach and _between_segments(line, other) < reach
        if near and not set(ends) & set(array.dots_at_ends(other)):
            return "another line"
    return None


def _clearance_deg(recipe: DotArrays) -> float:
    return max(recipe.gap_deg, _CLEAR_WIDTHS * recipe.lines.width_deg)


def _joins(array: Array, recipe: DotArrays, count: int, rng: np.random.Generator) -> tuple[list[Line], list[float]]:
    """Up to `count` lines between different dots, and the length of each that shows between their edges."""
    gaps = distances(array.xy, array.xy) - np.add.outer(array.size_deg, array.size_deg) / 2
    shortest, longest = recipe.lines.length_deg
    pairs = np.argwhere(np.triu((gaps >= shortest) & (gaps <= longest), 1))
    pairs = pairs[shuffled(len(pairs), rng)]
    if 4 * count > len(array):  # most dots are needed, and long lines would wall them in
        pairs = pairs[np.argsort(gaps[tuple(pairs.T)], kind="stable")]
    joins: list[Line] = []
    lengths: list[float] = []
    taken: set[int] = set()
    for first, second in pairs.tolist():
        if len(joins) == count:
            break
        (x, y), (x2, y2) = array.xy[[first, second]].tolist()
        line = Line(x, y, x2, y2, round(recipe.lines.width_deg, DECIMALS))
        if taken.isdisjoint((first, second)) and not crossed(array, line, joins, _clearance_deg(recipe)):
            joins.append(line)
            lengths.append(float(gaps[first, second]))
            taken |= {first, second}
    order = shuffled(len(joins), rng)
    return [joins[index] for index in order], [lengths[index] for index in order]


def _free_line(
    array: Array, others: list[Line], length_deg: float, width_deg: float, recipe: DotArrays, rng: np.random.Generator
) -> Line:
    box = 2 * np.array(inner_half_axes(recipe.field, width_deg))
    for _ in range(_TRIES):
        middle, half = (rng.random(2) - 0.5) * box, direction(rng) * length_deg / 2
        ends = np.array([middle - half, middle + half]).round(DECIMALS)
        (x, y), (x2, y2) = ends.tolist()
        line = Line(x, y, x2, y2, width_deg)
        fits = inside(ends, recipe.field, width_deg).all() and not len(array.dots_at_ends(line))
        if fits and not crossed(array, line, others, _clearance_deg(recipe)):
            return line
    raise InputError(f"{len(array)} dots do not fit {NO_ROOM}")


def _to_segment(points: Floats, line: Line) -> Floats:
    right, up = line.x2_deg - line.x_deg, line.y2_deg - line.y_deg
    x, y = points[:, 0] - line.x_deg, points[:, 1] - line.y_deg
    along = np.clip((x * right + y * up) / max(right * right + up * up, 1e-12), 0, 1)
    return np.sqrt((x - along * right) ** 2 + (y - along * up) ** 2)


def _between_boxes(a: Line, b: Line) -> float:
    """A quick lower bound, which settles most pairs of lines."""
    across = abs(a.x_deg + a.x2_deg - b.x_deg - b.x2_deg) - abs(a.x_deg - a.x2_deg) - abs(b.x_deg - b.x2_deg)
    up = abs(a.y_deg + a.y2_deg - b.y_deg - b.y2_deg) - abs(a.y_deg - a.y2_deg) - abs(b.y_deg - b.y2_deg)
    return max(across, up) / 2


def _between_segments(a: Line, b: Line) -> float:
    if _straddles(a, b) and _straddles(b, a):
        return 0.0
    return float(min(_to_segment(a.ends, b).min(), _to_segment(b.ends, a).min()))


def _straddles(line: Line, axis: Line) -> bool:
    right, up = axis.x2_deg - axis.x_deg, axis.y2_deg - axis.y_deg
    first = right * (line.y_deg - axis.y_deg) - up * (line.x_deg - axis.x_deg)
    return first * (right * (line.y2_deg - axis.y_deg) - up * (line.x2_deg - axis.x_deg)) < 0
