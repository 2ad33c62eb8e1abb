"""The figures of a comparison. They are handed plain numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from dotlab.analysis.figures import BLUE, GREY, level_colours, short_labels, with_intervals
from dotlab.models.statistics.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Spread:
    """A mean, and the participants' values behind it."""

    mean: Interval
    each: Sequence[float]


@dataclass(frozen=True)
class Curve:
    """The pooled share of choices of the probe, and the fitted curve."""

    probes: Sequence[float]
    shares: Sequence[float]
    pse: float
    sigma: float
    lapse: float
    standard: int


@dataclass(frozen=True)
class Overview:
    """Each part is keyed by its label, and gets a panel unless it is empty. Accuracy is by ratio within that."""

    accuracy: Mapping[str, Mapping[float, Spread]]
    curves: Mapping[str, Curve]
    points: Mapping[str, Spread]
    fractions: Mapping[str, Spread]
    weights: Mapping[str, Spread]


def draw_overview(figure: Figure, parts: Overview) -> None:
    strips = {"Point of equality (dots)": parts.points, "Weber fraction": parts.fractions, "Weight": parts.weights}
    strips = {label: own for label, own in strips.items() if own}
    widths = [4.5, *(0.6 + 0.8 * min(len(own), 5) for own in strips.values())]
    first, *others = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
    if parts.curves:
        _curves(first, parts.curves)
    else:
        _accuracy(first, parts.accuracy)
    for axes, (label, own) in zip(others, strips.items(), strict=True):
        _strips(axes, own, label)
        if own is parts.weights:
            axes.axhline(0, color="black", linewidth=0.7, linestyle=":")
        if own is parts.fractions:
            axes.set_ylim(bottom=0)


def _accuracy(axes: Axes, lines: Mapping[str, Mapping[float, Spread]]) -> None:
    labels = short_labels(list(lines), 24)
    reach = np.ptp([ratio for own in lines.values() for ratio in own])
    dodges = 0.012 * reach * (np.arange(len(lines)) - (len(lines) - 1) / 2) * min(1, 3 / len(lines))
    for label, colour, dodge, given in zip(labels, level_colours(len(lines)), dodges, lines.values(), strict=True):
        own = {ratio + dodge: spread for ratio, spread in given.items()}
        x, y = np.array([(ratio, value) for ratio, spread in own.items() for value in spread.each]).T
        axes.plot(x, y, "o", color=colour, alpha=0.2, markersize=2, markeredgewidth=0, rasterized=len(x) > 2000)
        with_intervals(axes, list(own), [one.mean for one in own.values()], colour, linestyle="-", label=label)
    axes.axhline(50, color="black", linewidth=0.7, linestyle=":")
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 20))  # room for the legend, beneath chance
    axes.set(xlabel="Ratio (more over fewer)", ylabel="Percent correct")
    _legend(axes, len(lines))


def _curves(axes: Axes, curves: Mapping[str, Curve]) -> None:
    labels = short_labels(list(curves), 24)
    for label, colour, own in zip(labels, level_colours(len(curves)), curves.values(), strict=True):
        x = np.linspace(min(own.probes), max(own.probes), 100)
        share = own.lapse / 2 + (1 - own.lapse) * ndtr(np.log(x / own.pse) / own.sigma)
        axes.plot(x, 100 * share, color=colour, label=label)
        axes.plot(own.probes, 100 * np.array(own.shares), "o", color=colour)
    for standard in {own.standard for own in curves.values()}:
        axes.axvline(standard, color="black", linewidth=0.7, linestyle=":")
    axes.locator_params("x", integer=True)
    axes.set(xlabel="Dots in the probe", ylabel="Probe chosen (%)", ylim=(-3, 103))
    _legend(axes, len(curves))


def _legend(axes: Axes, entries: int) -> None:
    if 1 < entries <= 12:
        axes.legend(loc="lower right", labelspacing=0.2, handlelength=1.2)


def _strips(axes: Axes, spreads: Mapping[str, Spread], label: str) -> None:
    for place, own in enumerate(spreads.values()):
        x = place - 0.1 + np.linspace(-0.12, 0.12, len(own.each) + 2)[1:-1]
        axes.plot(x, own.each, "o", color=GREY, alpha=0.6, markersize=2.5, markeredgewidth=0)
    with_intervals(axes, np.arange(len(spreads)) + 0.17, [own.mean for own in spreads.values()], BLUE)
    upright = len(spreads) > 3 or (len(spreads) > 1 and max(map(len, spreads)) > 7)
    axes.set_xticks(range(len(spreads)), short_labels(list(spreads), 20), rotation=90 if upright else 0)
    axes.set(ylabel=label, xlim=(-0.6, len(spreads) - 0.4))
