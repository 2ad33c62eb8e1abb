"""The figures of estimating number."""

import numpy as np
from matplotlib.figure import Figure

from dotlab.analysis.figures import BLUE, GREY, ORANGE, SKY, by_participant, equality, scatter_with_line
from dotlab.analysis.paradigms.number import published
from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import correlation

_SLOPE = "Slope of response on number"
_INDEX = "Clustering index (dots per group)"


def effect(figure: Figure, x: Floats, y: Floats, slope: Interval, names: list[str], own: list[Interval]) -> None:
    arrays, people = figure.subplots(1, 2)
    arrays.plot(x, y, ".", color=GREY, alpha=0.7)
    ends = np.array([x.min(), 0, x.max()])
    arrays.fill_between(ends, slope.low * ends, slope.high * ends, color=SKY, alpha=0.4, linewidth=0)
    arrays.plot(ends, slope.estimate * ends, color=BLUE)
    arrays.set(xlabel="Log clustering index, less its mean for the number", ylabel="Log response, less its mean")
    by_participant(people, names, own, "Clustering effect (log–log slope)")
    people.axhspan(slope.low, slope.high, color=SKY, alpha=0.25, linewidth=0)
    people.axhline(0, color="black", linewidth=0.7)


def power_law(figure: Figure, n_dots: Floats, mean: Floats, laws: Floats) -> None:
    axes = figure.add_subplot(xlabel="Number of dots", ylabel="Response (dots)")
    n = np.linspace(n_dots.min(), n_dots.max(), 50)
    curves = laws[:, 0] * n[:, None] ** laws[:, 1]
    axes.plot(n, curves[:, 1:], color=GREY, alpha=0.4, linewidth=0.7)
    axes.plot(n_dots, mean, ".", color=BLUE, alpha=0.5)
    axes.plot(n, curves[:, 0], color=ORANGE)
    equality(axes)


def bins(figure: Figure, centre: Floats, slope: Floats, cv: Floats, blind_low: Floats, blind_high: Floats) -> None:
    panels = figure.subplots(1, 2)
    panels[0].fill_between(
        centre, blind_low, blind_high, color=GREY, alpha=0.3, linewidth=0, label="Ignoring positions"
    )
    panels[0].legend()
    for axes, values, label in zip(panels, (slope, cv), (_SLOPE, "Coefficient of variation"), strict=True):
        scatter_with_line(axes, centre, values)
        axes.set(xlabel=_INDEX, ylabel=label, title=f"R = {correlation(centre, values):.2f}")


def occupancy(
    figure: Figure, names: list[str], own_deg: list[float], pooled_deg: float, apart_deg: Floats, search_deg: Floats
) -> None:
    axes = figure.add_subplot(ylim=(0, 1.05 * search_deg[1]))
    by_participant(axes, names, [Interval(radius) for radius in own_deg], "Occupancy radius (°)")
    if len(apart_deg):
        axes.axhspan(0, apart_deg.max(), color=GREY, alpha=0.25, linewidth=0, label="Unidentified")
    axes.axhline(pooled_deg, color=BLUE, label="Pooled")
    axes.axhline(published.OCCUPANCY_RADIUS_DEG, color=ORANGE, linestyle="--", label="Published")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def predictions(figure: Figure, predicted: Floats, response: Floats) -> None:
    axes = figure.add_subplot(xlabel="Predicted (dots)", ylabel="Response (dots)")
    axes.plot(predicted, response, ".", color=BLUE, alpha=0.25, markeredgewidth=0, rasterized=len(response) > 2000)
    axes.set_title(f"R = {correlation(predicted, response):.2f}")
    equality(axes)


def feedback(figure: Figure, series: list[tuple[Floats, Floats, Floats]]) -> None:
    axes = figure.add_subplot(xlabel=_INDEX, ylabel=_SLOPE)
    for (centre, slope, blind), colour, label in zip(series, (BLUE, ORANGE), ("Without", "With"), strict=True):
        low, high = np.percentile(blind, [2.5, 97.5], axis=0)
        axes.fill_between(centre, low, high, color=colour, alpha=0.15, linewidth=0)
        scatter_with_line(axes, centre, slope, colour, label=f"{label} feedback, R = {correlation(centre, slope):.2f}")
    axes.axhline(1, color="black", linewidth=0.7, linestyle=":")
    axes.legend()
