"""The figures of counting groups."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from dotlab.analysis.figures import (
    BLUE,
    GREY,
    ORANGE,
    SKY,
    bars,
    by_participant,
    equality,
    scatter_with_line,
    with_intervals,
)
from dotlab.analysis.paradigms.groups import published
from dotlab.analysis.paradigms.groups.fits import LABELS
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.group_counts import WINDOWS_DEG
from dotlab.models.geometry import code
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import correlation


def _r2(x: Floats, y: Floats) -> str:
    return "no spread" if np.isnan(r := correlation(x, y)) else f"R² = {r**2:.2f}"


def windows(figure: Figure, names: list[str], own: list[Interval], pooled: Interval) -> None:
    axes = figure.add_subplot()
    by_participant(axes, names, own, "Window (°)")
    axes.axhspan(pooled.low, pooled.high, color=SKY, alpha=0.25, linewidth=0, label="Pooled")
    axes.axhline(published.WINDOW_DEG, color=ORANGE, linestyle="--", label="Published")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def durations(figure: Figure, durations_ms: list[float], pooled: list[Interval], own: Floats) -> None:
    axes = figure.add_subplot(xlabel="Duration (ms)", ylabel="Window (°)", xticks=durations_ms)
    axes.plot(durations_ms, own.T, color=GREY, alpha=0.4, linewidth=0.7)
    with_intervals(axes, durations_ms, pooled, linestyle="-")
    axes.set_ylim(0, 1.25 * axes.get_ylim()[1])


def agreement(figure: Figure, pairs: list[tuple[str, str, Floats]], r2: Floats) -> None:
    *panels, matrix = figure.subplots(1, 3)
    for axes, (first, second, responses) in zip(panels, pairs, strict=True):
        axes.plot(*responses.T, ".", color=BLUE, alpha=0.5)
        axes.set(xlabel=f"{first[:20]} (groups)", ylabel=f"{second[:20]} (groups)", title=_r2(*responses.T))
        equality(axes)
    edges = (0.5, len(r2) + 0.5, len(r2) + 0.5, 0.5)
    picture = matrix.imshow(np.where(np.eye(len(r2)), np.nan, r2), vmin=0, vmax=1, cmap="viridis", extent=edges)
    matrix.set(xlabel="Participant", ylabel="Participant")
    matrix.locator_params(integer=True)
    figure.colorbar(picture, label="R²")


def best_windows(figure: Figure, per_trial_deg: Floats, errors: Floats) -> None:
    histogram, curves = figure.subplots(1, 2)
    histogram.hist(per_trial_deg, 40, color=BLUE, histtype="stepfilled")
    histogram.set(xlabel="Best window of a trial (°)", ylabel="Trials")
    shown = max(12, 2 * np.median(WINDOWS_DEG[errors.argmin(axis=1)])) >= WINDOWS_DEG
    curves.plot(WINDOWS_DEG[shown], errors.T[shown], color=BLUE, alpha=0.5, linewidth=0.7)
    curves.set(xlabel="Window (°)", ylabel="Mean absolute error (groups)", ylim=(0, None))


def model_against_mean(figure: Figure, predicted: Floats, mean: Floats) -> None:
    axes = figure.add_subplot(xlabel="Model (groups)", ylabel="Mean response (groups)")
    levels = np.unique(predicted)
    means = np.array([mean[predicted == level].mean() for level in levels])
    axes.plot(predicted, mean, ".", color=GREY, alpha=0.6, label=f"Arrays, {_r2(predicted, mean)}")
    axes.plot(levels, means, "o", color="black", label=f"Level means, {_r2(levels, means)}")
    equality(axes)
    axes.locator_params(integer=True)
    axes.legend(loc="upper left")


def density_controls(figure: Figure, panels: list[tuple[str, Floats, Floats]], xy: Floats, triangles: Floats) -> None:
    *scatters, shape = figure.subplots(1, len(panels) + 1)
    for axes, (name, x, y) in zip(scatters, panels, strict=True):
        scatter_with_line(axes, x, y, alpha=0.5, markersize=3)
        axes.set(
            xlabel="Model residual (groups)", ylabel="Response residual (groups)", title=f"In the {name}: {_r2(x, y)}"
        )
    shape.add_collection(PolyCollection(list(triangles), facecolor=SKY, edgecolor=SKY, linewidth=0.3))
    shape.plot(*xy.T, "o", color="black")
    shape.set(xlabel="x (°)", ylabel="y (°)", title="An alpha shape", aspect="equal")


def rivals(figure: Figure, means: list[dict[str, Any]]) -> None:
    labels = {"r": "Correlation (R)", "percent_error": "Signed error (%)", "abs_percent_error": "Absolute error (%)"}
    for axes, (key, label) in zip(figure.subplots(1, 3, sharey=True), labels.items(), strict=True):
        bars(axes, [row["model"] for row in means], [row[key] for row in means])
        axes.set_xlabel(label)


def examples(
    figure: Figure, rows: list[tuple[Floats, float, dict[str, Ints]]], window_deg: float, threshold: float
) -> None:
    everything = np.vstack([xy for xy, _, _ in rows])
    x, y = (np.linspace(axis.min() - window_deg / 2, axis.max() + window_deg / 2, 160) for axis in everything.T)
    grid = figure.subplots(len(rows), 4, squeeze=False, sharex=True, sharey=True)
    for panels, (xy, mean, groups) in zip(grid, rows, strict=True):
        titles = [
            f"Observers: {mean:.1f}",
            *(f"{LABELS[model]}: {labels.max() + 1}" for model, labels in groups.items()),
        ]
        for group in range(groups["window"].max() + 1):
            centre = xy[groups["window"] == group].mean(axis=0)
            panels[1].add_patch(
                Circle(tuple(centre), window_deg / 2, fill=False, color=GREY, linewidth=0.5, linestyle="--")
            )
        for axes in panels[2:]:
            axes.imshow(
                code.surface(xy, x, y).T, origin="lower", extent=(x[0], x[-1], y[0], y[-1]), cmap="Greys", vmax=5
            )
        for axes, labels in zip(panels[1:], groups.values(), strict=True):
            _outline_groups(axes, xy, labels, window_deg / 8)
        for axes, title in zip(panels, titles, strict=True):
            axes.plot(*xy.T, "o", color=BLUE, markersize=2.5)
            axes.set(title=title, aspect="equal", xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
        panels[0].set_ylabel("y (°)")
    for axes, label in zip(
        grid[-1], ("", f", window {window_deg:g}°", ", threshold 1", f", threshold {threshold:.2f}"), strict=True
    ):
        axes.set_xlabel(f"x (°){label}")


def _outline_groups(axes: Axes, xy: Floats, labels: Ints, margin_deg: float) -> None:
    hulls = [
        shapely.multipoints(xy[labels == group]).convex_hull.buffer(margin_deg) for group in range(labels.max() + 1)
    ]
    axes.add_collection(
        PolyCollection(list(map(shapely.get_coordinates, hulls)), facecolor="none", edgecolor=ORANGE, linewidth=0.8)
    )
