"""The look that all figures share, and turning a plot into files."""

import io
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from dotlab.fonts import covering
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import line

# From Okabe and Ito's palette, which stays distinct in all common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#8c8c8c"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY)
# A journal's column and page, which are 89 and 183 mm wide. Every figure has one of these widths, and one type size.
COLUMN_IN, PAGE_IN = 3.5, 7.2
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "figure.labelsize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # a participant's name is text, dollar signs and all
    "svg.fonttype": "none",
    "svg.hashsalt": "dotlab",
}


@dataclass(frozen=True)
class Picture:
    png: bytes
    svg: bytes


def draw_picture(
    draw: Callable[..., None], arguments: tuple[Any, ...], size_in: tuple[float, float], source: str
) -> Picture:
    png, svg = io.BytesIO(), io.BytesIO()
    with rc_context(_STYLE):
        figure = Figure(figsize=size_in, dpi=300, layout="constrained")
        draw(figure, *arguments)
        _letter_panels(figure)
        _find_fonts(figure)
        if source != "real":
            figure.suptitle(f"{source.upper()} DATA", x=0.995, ha="right", color=ORANGE, weight="bold")
        # Laid out once, where each save would otherwise draw everything twice.
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 4})
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(png.getvalue(), svg.getvalue())


def _letter_panels(figure: Figure) -> None:
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for axes, letter in zip(panels, ascii_lowercase if len(panels) > 1 else "", strict=False):
        axes.annotate(letter, (0, 1), (-14, 6), "axes fraction", "offset points", weight="bold")


def _find_fonts(figure: Figure) -> None:
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set(text=_drawable(text.get_text()), family=covering(text.get_text()).families)


def _drawable(text: str) -> str:
    """A character that no installed font has is given by its code, where a box would hide which it is."""
    return text.translate({ord(one): f"<{ord(one):X}>" for one in covering(text).missing})


def level_colours(count: int) -> list[Any]:
    return list(COLOURS[:count] if count <= len(COLOURS) else colormaps["viridis"](np.linspace(0, 0.9, count)))


def short_labels(names: Sequence[str], length: int = 14) -> list[str]:
    """Long names lose their middle, and get their place in the list if that would make two look alike."""
    names = [name if name.isascii() else _drawable(name) for name in names]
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
