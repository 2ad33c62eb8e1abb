"""The figures of the default analyses of number."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dotlab.analysis.figures import BLUE, GREY, SKY, equality, level_colours, short_labels, with_intervals
from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CURVES = 200


@dataclass(frozen=True)
class Level:
    """`laws` has each person's gain, exponent, and least and greatest number; `law` has the group's first two."""

    label: str
    numbers: Floats
    mean_responses: Floats
    laws: Floats
    law: tuple[float, float]
    own_effects: Floats
    effect: Interval | None


def overview(figure: Figure, levels: list[Level]) -> None:
    colours = level_colours(len(levels))
    panels = figure.subplots(1, 2 if any(level.effect for level in levels) else 1, squeeze=False)[0]
    for level, colour in zip(levels, colours, strict=True):
        _law(panels[0], level, colour)
    panels[0].set(xlabel="Number of dots", ylabel="Estimate (dots)")
    equality(panels[0])
    if 1 < len(levels) <= 12:
        panels[0].legend()
    if len(panels) == 1:
        return
    axes = panels[1]
    for place, (level, colour) in enumerate(zip(levels, colours, strict=True)):
        across = place - 0.12 + 0.24 * (np.arange(len(level.own_effects)) * 0.618 % 1)
        axes.plot(across, level.own_effects, "o", color=colour, alpha=0.45, markeredgewidth=0)
        if level.effect:
            with_intervals(axes, [place + 0.24], [level.effect], "black")
    axes.axhline(0, color="black", linewidth=0.7, linestyle=":")
    axes.set(xlim=(-0.6, len(levels) - 0.3), ylabel="Clustering effect (log–log slope)")
    labels = short_labels([level.label or "Participants" for level in levels], 20)
    axes.set_xticks(range(len(levels)), labels, rotation=90 if len(levels) > 3 else 0)


def _law(axes: Axes, level: Level, colour: str) -> None:
    alpha, beta, least, most = level.laws[:: 1 + len(level.laws) // (_MOST_CURVES + 1)].T
    n = np.linspace(least, most, 30)
    axes.plot(n, alpha * n**beta, color=colour, alpha=0.3 if len(alpha) < 30 else 0.1, linewidth=0.6)
    axes.plot(level.numbers, level.mean_responses, "o", color=colour, markersize=3, markeredgewidth=0)
    n = np.linspace(level.numbers[0], level.numbers[-1], 30)
    axes.plot(
        n, level.law[0] * n ** level.law[1], color=colour, linewidth=1.8, label=short_labels([level.label], 30)[0]
    )


def effects(
    figure: Figure, partial: tuple[Floats, Floats], labels: list[str], alone: list[Interval], adjusted: list[Interval]
) -> None:
    """The first of the cues is the clustering index."""
    arrays, cues = figure.subplots(1, 2)
    (x, y), slope = partial, adjusted[0]
    arrays.plot(x, y, ".", color=GREY, alpha=0.7, markeredgewidth=0, rasterized=len(x) > 2000)
    ends = np.array([x.min(), 0, x.max()])
    arrays.fill_between(ends, slope.low * ends, slope.high * ends, color=SKY, alpha=0.4, linewidth=0)
    arrays.plot(ends, slope.estimate * ends, color=BLUE)
    arrays.set(xlabel="Log clustering index, adjusted", ylabel="Log estimate, adjusted")
    for values, offset, colour, label in ((alone, -0.17, GREY, "Alone"), (adjusted, 0.17, BLUE, "Adjusted")):
        places = np.arange(len(labels)) + offset
        cues.hlines(places, [value.low for value in values], [value.high for value in values], colour, linewidth=1)
        cues.plot([value.estimate for value in values], places, "o", color=colour, label=label)
    cues.axvline(0, color="black", linewidth=0.7, linestyle=":")
    cues.set(xlabel="Slope of log estimate on log cue", ylim=(len(labels) - 0.5, -0.5))
    cues.set_yticks(range(len(labels)), labels)
    cues.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
