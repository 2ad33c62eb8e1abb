"""The figures of judging proportions."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dotlab.analysis.figures import BLUE, COLOURS, ORANGE, with_intervals
from dotlab.models.choice.comparison import Comparison
from dotlab.models.choice.fitting import ChoiceFit, Choices
from dotlab.models.choice.gaussian import GAUSSIAN
from dotlab.models.choice.model import Displays
from dotlab.models.statistics.intervals import Interval


def curves(figure: Figure, panels: list[tuple[str, Choices, ChoiceFit, ChoiceFit | None]], columns: int) -> None:
    columns = min(columns, len(panels))
    grid = figure.subplots(-(-len(panels) // columns), columns, squeeze=False).ravel()
    for axes in grid[len(panels) :]:
        axes.remove()
    for axes, (title, choices, binomial, gaussian) in zip(grid, panels, strict=False):
        totals = choices.n_a + choices.n_b
        x = choices.n_a / totals
        if gaussian and np.ptp(totals) == 0:
            smooth = np.linspace(x.min(), x.max(), 60)
            p_a = GAUSSIAN.curve(gaussian.values[None], Displays(smooth * totals[0], (1 - smooth) * totals[0]))[0][0]
            axes.plot(smooth, p_a, color=BLUE, linewidth=1, label="Gaussian")
        elif gaussian:
            axes.plot(x, gaussian.p_a, "_", color=BLUE, markersize=9, label="Gaussian")
        if binomial.band:
            axes.vlines(x, *binomial.band, "black", linewidth=0.7)
        axes.plot(x, binomial.p_a, "s", color="black", fillstyle="none", markeredgewidth=0.6, label="Binomial")
        axes.plot(x, choices.share_a, "o", color=ORANGE, markersize=2.5, label="Answers")
        axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
        axes.set_title(title, size=7.5, y=1)
        axes.locator_params("x", nbins=3)
    grid[0].legend(loc="upper left", fontsize=6, handlelength=1, borderaxespad=0)
    figure.supxlabel("Proportion of A elements", size=9)
    figure.supylabel("Proportion of A answers", size=9)


def betas(figure: Figure, records: list[dict[str, Any]]) -> None:
    attributes = list(dict.fromkeys(record["attribute"] for record in records))
    for axes, attribute in zip(
        figure.subplots(1, len(attributes), squeeze=False, sharey=True)[0], attributes, strict=True
    ):
        rows = [record for record in records if record["attribute"] == attribute]
        places = np.arange(len(rows))
        for side, colour, shift, marker in (("a", ORANGE, -0.06, "o"), ("b", BLUE, 0.06, "s")):
            values = [row[f"beta_{side}"] for row in rows]
            with_intervals(axes, places + shift, values, colour, linestyle="-", marker=marker, label=side.upper())
            if np.isfinite(theirs := [row.get(f"published_{side}", np.nan) for row in rows]).any():
                axes.plot(places + 3 * shift, theirs, "x", color=colour, label=f"{side.upper()}, published")
        axes.set_xticks(places, [str(row["total"]) for row in rows])
        axes.set(
            xlabel="Total (elements)",
            ylabel="β (chance of noticing)",
            title=attribute[:30],
            ylim=(0, 1),
            xlim=(-0.5, len(rows) - 0.5),
        )
    axes.legend()


def comparison(figure: Figure, result: Comparison) -> None:
    axes = figure.add_subplot(xlabel="AIC of the Gaussian model less AIC of the binomial", ylabel="Simulations")
    edges = np.histogram_bin_edges([*result.if_binomial, *result.if_gaussian], 40).tolist()
    for values, colour, label in (
        (result.if_binomial, ORANGE, "If binomial"),
        (result.if_gaussian, BLUE, "If Gaussian"),
    ):
        axes.hist(values, edges, color=colour, alpha=0.55, histtype="stepfilled", label=label)
    axes.axvline(result.advantage, color="black", label="Observed")
    axes.legend()


def weber(figure: Figure, series: dict[str, tuple[dict[int, Interval], float]]) -> None:
    axes = figure.add_subplot(xlabel="Total (elements)", ylabel="JND (elements)")
    for index, (attribute, (jnds, fraction)) in enumerate(series.items()):
        colour = COLOURS[index % len(COLOURS)]
        with_intervals(axes, list(jnds), list(jnds.values()), colour, label=f"{attribute[:20]}: {fraction:.3f} × total")
        axes.plot([0, max(jnds)], [0, fraction * max(jnds)], color=colour, linewidth=0.8)
    axes.legend()
