"""Turning a plot into files. matplotlib is imported only by the process that draws one."""

import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from dotlab.analysis.figures import ORANGE, drawable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 300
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
    from matplotlib import rc_context
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    png, svg = io.BytesIO(), io.BytesIO()
    with rc_context(_STYLE):
        figure = Figure(figsize=size_in, dpi=DPI, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        draw(figure, *arguments)
        _letter_panels(figure)
        _find_fonts(figure)
        if source != "real":
            figure.suptitle(f"{source.upper()} DATA", x=0.995, ha="right", color=ORANGE, weight="bold")
        # Laid out once, where each save would otherwise draw everything twice.
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine(None)
        canvas.draw()
        pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", dpi=(DPI, DPI), compress_level=1, compress_type=zlib.Z_RLE)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(png.getvalue(), svg.getvalue())


def _letter_panels(figure: Figure) -> None:
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for axes, letter in zip(panels, ascii_lowercase if len(panels) > 1 else "", strict=False):
        axes.annotate(letter, (0, 1), (-14, 6), "axes fraction", "offset points", weight="bold")


def _find_fonts(figure: Figure) -> None:
    from matplotlib.text import Text

    from dotlab.fonts import covering

    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set(text=drawable(text.get_text()), family=covering(text.get_text()).families)
