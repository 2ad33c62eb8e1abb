"""The figures of the published analyses."""

from typing import TYPE_CHECKING

import numpy as np

from dotlab.analysis.figures import BLUE, GREY, ORANGE, by_participant, equality, scatter_with_line
from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import correlation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SLOPE = "Slope of response on number"
_INDEX = "Clustering index (dots per group)"


def bins(figure: Figure, centre: Floats, slope: Floats, cv: Floats, blind_low: Floats, blind_high: Floats) -> None:
    panels = figure.subplots(1, 2)
    panels[0].fill_between(
        centre, blind_low, blind_high, color=GREY, alpha=0.3, linewidth=0, label="Ignoring positions"
    )
    panels[0].legend(loc="upper right")
    for axes, values, label in zip(panels, (slope, cv), (_SLOPE, "Coefficient of variation"), strict=True):
        scatter_with_line(axes, centre, values)
        axes.set(xlabel=_INDEX, ylabel=label, title=_r_text(centre, values))


def occupancy(
    figure: Figure,
    names: list[str],
    own_deg: list[float],
    pooled_deg: float,
    apart_deg: float,
    largest_deg: float,
    published_deg: float | None,
) -> None:
    axes = figure.add_subplot(ylim=(0, 1.05 * largest_deg))
    by_participant(axes, names, [Interval(radius) for radius in own_deg], "Occupancy radius (°)")
    if np.isfinite(apart_deg):
        axes.axhspan(0, apart_deg, color=GREY, alpha=0.25, linewidth=0, label="Unidentified")
    axes.axhline(pooled_deg, color=BLUE, label="Pooled")
    if published_deg:
        axes.axhline(published_deg, color=ORANGE, linestyle="--", label="Published")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def predictions(figure: Figure, predicted: Floats, response: Floats) -> None:
    axes = figure.add_subplot(xlabel="Predicted (dots)", ylabel="Response (dots)")
    axes.plot(predicted, response, ".", color=BLUE, alpha=0.25, markeredgewidth=0, rasterized=len(response) > 2000)
    axes.set_title(_r_text(predicted, response))
    equality(axes)


def feedback(figure: Figure, series: list[tuple[Floats, Floats, Floats, Floats]]) -> None:
    axes = figure.add_subplot(xlabel=_INDEX, ylabel=_SLOPE)
    for (centre, slope, low, high), colour, label in zip(series, (BLUE, ORANGE), ("Without", "With"), strict=True):
        axes.fill_between(centre, low, high, color=colour, alpha=0.15, linewidth=0)
        scatter_with_line(axes, centre, slope, colour, label=f"{label} feedback, {_r_text(centre, slope)}")
    axes.axhline(1, color="black", linewidth=0.7, linestyle=":")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)


def _r_text(x: Floats, y: Floats) -> str:
    return f"R = {r:z.2f}" if np.isfinite(r := correlation(x, y)) else "R is undefined"
