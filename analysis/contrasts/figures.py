"""Each person's values by level, against a covariate, and against their values in another task."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dotlab.analysis.figures import GREY, level_colours, scatter_with_line, short_labels, with_intervals
from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import mean_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class ByLevel:
    """Each series has a row for each person and a column for each level, with NaN where they have no value."""

    x_label: str
    y_label: str
    levels: list[str]
    series: dict[str, Floats]


@dataclass(frozen=True)
class Scatter:
    """Each series has a row of x and y for each person."""

    x_label: str
    y_label: str
    series: dict[str, Floats]


def panels(figure: Figure, rows: Sequence[Sequence[ByLevel | Scatter]]) -> None:
    grid = figure.add_gridspec(len(rows), max(map(len, rows)))
    for down, row in enumerate(rows):
        for across, panel in enumerate(row):
            axes = figure.add_subplot(grid[down, across], xlabel=textwrap.fill(panel.x_label, 34))
            axes.set_ylabel(textwrap.fill(panel.y_label, 26))
            if isinstance(panel, ByLevel):
                _by_level(axes, panel, 26 if len(row) > 2 else 44)
            else:
                _scatter(axes, panel)
        if len(row[-1].series) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1, borderaxespad=0)


def _by_level(axes: Axes, panel: ByLevel, letters_across: int) -> None:
    count = len(panel.series)
    for index, (name, colour) in enumerate(zip(short_labels(list(panel.series)), level_colours(count), strict=True)):
        values = list(panel.series.values())[index]
        x = np.arange(len(panel.levels)) + 0.6 * (index + 0.5) / count - 0.3
        # One line with gaps in it draws any number of people at the cost of one.
        gapped = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
        spread = np.linspace(-0.08, 0.08, len(values))[:, None] / count
        style: dict[str, Any] = {
            "color": colour if count > 1 else GREY,
            "alpha": 0.55,
            "rasterized": values.size > 2000,
        }
        axes.plot((np.r_[x, 0] + spread).ravel(), gapped.ravel(), ".-", linewidth=0.4, markeredgewidth=0, **style)
        means = [mean_interval(column[np.isfinite(column)]) for column in values.T]
        with_intervals(axes, x, means, colour, label=name, markeredgecolor="black", markeredgewidth=0.5)
    labels = short_labels(panel.levels)
    crowded = len(labels) * max(map(len, labels)) > letters_across
    axes.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0)
    axes.set_xlim(-0.5, len(labels) - 0.5)


def _scatter(axes: Axes, panel: Scatter) -> None:
    names = short_labels(list(panel.series))
    for name, xy, colour in zip(names, panel.series.values(), level_colours(len(names)), strict=True):
        scatter_with_line(axes, xy[:, 0], xy[:, 1], colour, label=name)


def power(figure: Figure, plan: pd.DataFrame) -> None:
    """A panel for each measure, and a line for each of its contrasts at each number of trials."""
    by_parameter = plan.groupby("parameter", sort=False)
    for (axes,), (parameter, rows) in zip(figure.subplots(len(by_parameter), squeeze=False), by_parameter, strict=True):
        lines = rows.groupby(["contrast", "trials"], sort=False)
        for ((contrast, trials), own), colour in zip(lines, level_colours(len(lines)), strict=True):
            axes.plot(own.participants, own.power, "o-", color=colour, label=f"{contrast[:50]}, {trials} trials")
        axes.set(
            title=parameter, xlabel="Participants", ylabel="Power", ylim=(0, 1.03), xticks=rows.participants.unique()
        )
        axes.legend(*(part[:9] for part in axes.get_legend_handles_labels()), loc="upper left", bbox_to_anchor=(1, 1))
