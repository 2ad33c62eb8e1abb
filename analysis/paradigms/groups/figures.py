"""The figures of the default analyses."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dotlab.analysis.figures import BLUE, GREY, SKY, by_participant, level_colours, short_labels, with_intervals
from dotlab.models.arrays import Floats
from dotlab.models.estimation.grouping.scales import OwnFit
from dotlab.models.statistics.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CURVES = 200


@dataclass(frozen=True)
class Column:
    label: str
    typical: Interval
    own: list[float]


@dataclass(frozen=True)
class NumberCurves:
    """`own` has a row for each number, and a column for each of the first people."""

    n_dots: Floats
    mean: Floats
    own: Floats


def number_curves(trials: pd.DataFrame) -> NumberCurves:
    mean = trials.groupby("n_dots").response.mean()
    first = trials[trials.participant.isin(trials.participant.unique()[:MAX_CURVES])]
    own = first.pivot_table("response", "n_dots", "participant", observed=True).reindex(mean.index)
    return NumberCurves(mean.index.to_numpy(float), mean.to_numpy(), own.to_numpy())


def _scattered(place: float, values: list[float], width: float) -> Floats:
    return place + width * ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5)


def overview(figure: Figure, rankings: dict[str, list[Column]], windows: list[Column]) -> None:
    left, right = figure.subplots(1, 2)
    names = list(dict.fromkeys(column.label for columns in rankings.values() for column in columns))
    width, labels = 0.7 / len(rankings), short_labels(list(rankings), 24)
    for index, (columns, colour) in enumerate(zip(rankings.values(), level_colours(len(rankings)), strict=True)):
        places = [names.index(column.label) + (index - (len(rankings) - 1) / 2) * width for column in columns]
        for place, column in zip(places, columns, strict=True):
            y = _scattered(place, column.own, 0.7 * width)
            left.plot(column.own, y, ".", color=GREY, alpha=0.5, markeredgewidth=0, rasterized=len(y) > 200)
            left.hlines(place, column.typical.low, column.typical.high, colour, zorder=3)
        left.plot([column.typical.estimate for column in columns], places, "o", color=colour, label=labels[index])
    left.axvline(0, color="black", linewidth=0.7, linestyle=":")
    left.set(xlabel="Share explained beyond number", ylim=(len(names) - 0.5, -0.5))
    left.set_yticks(range(len(names)), names)
    if len(rankings) > 1:
        figure.legend(loc="outside lower center", ncols=min(len(rankings), 4))
    for place, column in enumerate(windows):
        x = _scattered(place, column.own, 0.5)
        right.plot(x, column.own, ".", color=GREY, alpha=0.5, markeredgewidth=0, rasterized=len(x) > 200)
    with_intervals(right, range(len(windows)), [column.typical for column in windows], zorder=3)
    labels = short_labels([column.label for column in windows], 24)
    crowded = len(labels) * max(map(len, labels)) > 50
    right.set_xticks(range(len(windows)), labels, rotation=40 if crowded else 0, ha="right" if crowded else "center")
    right.set(ylabel="Window (°)", xlim=(-0.6, len(windows) - 0.4), ylim=(0, 1.15 * right.get_ylim()[1]))


def counts_by_number(figure: Figure, levels: dict[str, NumberCurves]) -> None:
    axes = figure.add_subplot(xlabel="Dots", ylabel="Groups reported")
    labels = short_labels(list(levels), 24)
    for curves, label, colour in zip(levels.values(), labels, level_colours(len(levels)), strict=True):
        axes.plot(curves.n_dots, curves.own, ".-", color=GREY, alpha=0.3, linewidth=0.5, markersize=2)
        axes.plot(curves.n_dots, curves.mean, "o-", color=colour, label=label, zorder=3)
    if len(levels) > 1:
        axes.legend()


def people(figure: Figure, own: dict[str, OwnFit], window: Interval, gain: Interval) -> None:
    left, right = figure.subplots(1, 2)
    by_participant(left, list(own), [fit.scale for fit in own.values()], "Window (°)")
    by_participant(right, list(own), [fit.gain for fit in own.values()], "Gain")
    for axes, typical in ((left, window), (right, gain)):
        if np.isfinite(typical.low):
            axes.axhspan(typical.low, typical.high, color=SKY, alpha=0.25, linewidth=0)
            axes.axhline(typical.estimate, color=BLUE, linewidth=0.7)
