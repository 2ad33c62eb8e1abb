"""The look and the parts that all figures share."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's palette, which stays distinct in all common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#8c8c8c"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY)
# A journal's column and page, which are 89 and 183 mm wide. Every figure has one of these widths, and one type size.
COLUMN_IN, PAGE_IN = 3.5, 7.2


def drawable(text: str) -> str:
    """A character that no installed font has is given by its code, where a box would hide which it is."""
    from dotlab.fonts import covering

    return text.translate({ord(one): f"<{ord(one):X}>" for one in covering(text).missing})


def level_colours(count: int) -> list[Any]:
    from matplotlib import colormaps

    return list(COLOURS[:count] if count <= len(COLOURS) else colormaps["viridis"](np.linspace(0, 0.9, count)))


def short_labels(names: Sequence[str], length: int = 14) -> list[str]:
    """Long names lose their middle, and get their place in the list if that would make two look alike."""
    names = [name if name.isascii() else drawable(name) for name in names]
    short = [name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}" for name in names]
    counts = Counter(short)
    return [label if counts[label] == 1 else f"{label} #{place}" for place, label in enumerate(short, start=1)]


def with_intervals(axes: Axes, x: ArrayLike, values: Sequence[Interval], colour: str = BLUE, **style: Any) -> None:
    axes.vlines(x, [value.low for value in values], [value.high for value in values], colour, linewidth=1)
    style = {"marker": "o", "linestyle": "", "color": colour} | style
    axes.plot(x, [value.estimate for value in values], **style)


def scatter_with_line(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str = BLUE, **style: Any) -> None:
    axes.plot(x, y, "o", color=colour, markeredgewidth=0, rasterized=np.size(x) > 2000, **style)
    ends = np.array([np.min(x), np.max(x)])
    axes.plot(ends, np.polyval(line(x, y), ends), color=colour)


def equality(axes: Axes) -> None:
    start = max(axes.get_xlim()[0], axes.get_ylim()[0])
    axes.axline((start, start), slope=1, color="black", linewidth=0.7, linestyle=":")


def by_participant(axes: Axes, names: list[str], values: Sequence[Interval], label: str) -> None:
    with_intervals(axes, range(len(names)), values)
    axes.set(xlabel="Participant", ylabel=label)
    step = -(-len(names) // 25)
    axes.set_xticks(range(0, len(names), step), short_labels(names)[::step], rotation=90)


def bars(axes: Axes, labels: list[str], values: list[Interval]) -> None:
    colours = [GREY if "ceiling" in label else SKY for label in labels]
    axes.barh(labels, np.nan_to_num([value.estimate for value in values]), 0.6, color=colours)
    axes.hlines(labels, [value.low for value in values], [value.high for value in values], "black")
    axes.invert_yaxis()
