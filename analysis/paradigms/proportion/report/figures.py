"""The figures of judging proportions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dotlab.analysis.figures import BLUE, GREY, ORANGE, level_colours, short_labels, with_intervals
from dotlab.analysis.paradigms.proportion.paper import JndLine
from dotlab.analysis.paradigms.proportion.totals import Average, Summary
from dotlab.analysis.paradigms.proportion.words import attribute_text
from dotlab.models.arrays import Floats
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.comparison import Standing
from dotlab.models.choice.fitting import ChoiceFit
from dotlab.models.choice.gaussian import GAUSSIAN
from dotlab.models.choice.model import Displays
from dotlab.models.choice.ratio import POINT_OF_EQUALITY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Line:
    """One attribute at one level of the factors."""

    name: str
    summaries: Sequence[Summary]
    standings: Mapping[str, Standing]


def precision(figure: Figure, lines: list[Line]) -> None:
    betas, fractions, misfits = figure.subplots(1, 3)
    totals = sorted({row.levels["total"] for line in lines for row in line.summaries}, key=lambda t: (t == "mixed", t))
    models = sorted(lines[0].standings)
    shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) * 0.5 / len(lines)
    names = short_labels([line.name for line in lines], 26)
    for line, name, colour, shift in zip(lines, names, level_colours(len(lines)), shifts, strict=True):
        places = [totals.index(row.levels["total"]) + shift for row in line.summaries]
        _people(betas, places, [row.beta for row in line.summaries], colour, name)
        known = {place: row.w for place, row in zip(places, line.summaries, strict=True) if row.w}
        _people(fractions, list(known), list(known.values()), colour, "")
        for model, one in line.standings.items():
            misfit = max(one.deviance / max(one.expected_deviance, 1), 0.1)
            fill = "full" if one.remains else "none"
            misfits.plot(misfit, models.index(model) + shift, "o", color=colour, fillstyle=fill)
    step = -(-len(totals) // 6)
    for axes, label in ((betas, "Chance of noticing (β)"), (fractions, "Weber fraction")):
        axes.set_xticks(range(0, len(totals), step), [str(total) for total in totals[::step]])
        axes.set(xlabel="Total (elements)", ylabel=label, xlim=(-0.5, len(totals) - 0.5))
    betas.set_ylim(0, 1.02)
    fractions.set_ylim(bottom=0)
    misfits.axvline(1, color=GREY, linewidth=0.7, linestyle=":")
    misfits.set_yticks(range(len(models)), short_labels(models, 24))
    misfits.set(xscale="log", xlabel="Deviance / expected", ylim=(len(models) - 0.5, -0.5))
    low, high = min(misfits.get_xlim()[0], 0.7), max(misfits.get_xlim()[1], 3.3)
    ticks = [tick for tick in (0.1, 0.3, 1, 3, 10, 30, 100) if low <= tick <= high]
    misfits.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    misfits.set_xlim(low, high)
    misfits.minorticks_off()
    figure.legend(loc="outside lower center", ncols=min(len(lines), 4))


def _people(axes: Axes, places: Sequence[float], averages: Sequence[Average], colour: str, name: str) -> None:
    for place, one in zip(places, averages, strict=True):
        x = place + 0.08 + np.linspace(0, 0.1, len(one.values))
        axes.plot(
            x,
            one.values,
            ".",
            color=colour,
            alpha=0.6 if len(x) < 30 else 0.25,
            markeredgewidth=0,
            rasterized=len(x) > 500,
        )
    with_intervals(axes, places, [one.mean for one in averages], colour, linestyle="-", label=name)


@dataclass(frozen=True)
class Probes:
    """The pooled answers against one standard, and the values of their fit."""

    name: str
    answers: Choices
    values: Floats
    pse: Average


def equality(figure: Figure, standards: list[Probes]) -> None:
    curves, points = figure.subplots(1, 2, width_ratios=(3, 2))
    several = len({one.answers.n_b[0] for one in standards}) > 1
    names = short_labels([f"{one.name}, {one.answers.n_b[0]}" if several else one.name for one in standards], 24)
    for place, (one, name, colour) in enumerate(zip(standards, names, level_colours(len(standards)), strict=True)):
        probes, standard = np.linspace(one.answers.n_a.min(), one.answers.n_a.max(), 100), one.answers.n_b[0]
        smooth = Displays(probes, np.full(100, standard))
        curves.plot(probes, POINT_OF_EQUALITY.with_lapse().curve(one.values[None], smooth)[0][0], color=colour)
        curves.plot(one.answers.n_a, one.answers.share_a, "o", color=colour, label=name)
        curves.axvline(standard, color=GREY, linewidth=0.7, linestyle=":")
        points.hlines(standard, place - 0.5, place + 0.5, GREY, ":", linewidth=0.7)
        _people(points, [place], [one.pse], colour, "")
    curves.set(xlabel="Probe (elements)", ylabel="Share of choices of the probe", ylim=(-0.03, 1.03))
    if len(standards) > 1:
        curves.legend(loc="lower right")
    points.set_xticks(range(len(names)), names, rotation=30 if len(names) > 2 else 0)
    points.set_ylabel("Point of equality (elements)")


@dataclass(frozen=True)
class Panel:
    title: str
    choices: Choices
    binomial: ChoiceFit
    gaussian: ChoiceFit | None


def curves(figure: Figure, panels: list[Panel], columns: int, kind: str) -> None:
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    # Every panel has the same few labels, and measuring them would take longer than drawing them.
    figure.set_layout_engine("none")
    width_in, height_in = figure.get_size_inches()
    edges = {
        "left": 0.6 / width_in,
        "right": 1 - 0.15 / width_in,
        "bottom": 0.55 / height_in,
        "top": 1 - 0.5 / height_in,
    }
    grid = figure.add_gridspec(rows, columns, wspace=0.22, hspace=0.5, **edges)
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(grid[place])
        totals = panel.choices.n_a + panel.choices.n_b
        x = panel.choices.n_a / totals
        if panel.gaussian and np.ptp(totals) == 0:
            smooth = np.linspace(x.min(), x.max(), 60)
            p_a = GAUSSIAN.curve(panel.gaussian.values[None], Displays(smooth * totals[0], (1 - smooth) * totals[0]))[0]
            axes.plot(smooth, p_a[0], color=BLUE, linewidth=1, label="Gaussian")
        elif panel.gaussian:
            axes.plot(x, panel.gaussian.p_a, "_", color=BLUE, markersize=9, label="Gaussian")
        if panel.binomial.band:
            axes.vlines(x, panel.binomial.band[0], panel.binomial.band[1], "black", linewidth=0.7)
        axes.plot(x, panel.binomial.p_a, "s", color="black", fillstyle="none", markeredgewidth=0.6, label="Binomial")
        axes.plot(x, panel.choices.share_a, "o", color=ORANGE, markersize=2.5, label="Answers")
        axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1] if place % columns == 0 else [], xticks=x[[0, -1]].round(2))
        axes.set_title(panel.title, y=1)
    figure.axes[0].legend(loc="upper left", handlelength=1, borderaxespad=0, labelspacing=0.1, handletextpad=0.3)
    figure.supxlabel(f"Share of {kind} elements", y=0.08 / height_in)
    figure.supylabel(f"Share of {kind} answers", x=0.08 / width_in)


def jnds(figure: Figure, lines: list[JndLine]) -> None:
    axes = figure.add_subplot(xlabel="Total (elements)", ylabel="JND (elements)")
    names = short_labels([attribute_text(line.attribute) for line in lines])
    for line, name, colour in zip(lines, names, level_colours(len(lines)), strict=True):
        label = f"{name}: {line.fraction:.3f} × total"
        with_intervals(axes, list(line.jnds), list(line.jnds.values()), colour, label=label)
        axes.plot([0, max(line.jnds)], [0, line.fraction * max(line.jnds)], color=colour, linewidth=0.8)
    axes.legend()
