"""The published figures."""

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from dotlab.analysis.figures import BLUE, GREY, ORANGE, SKY, bars, equality, scatter_with_line, short_labels
from dotlab.analysis.paradigms.groups.labels import heading
from dotlab.analysis.paradigms.groups.paper.checks import Control, Example
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.grouping.layouts import SCALES
from dotlab.models.geometry import code
from dotlab.models.geometry.window.search import group_dots
from dotlab.models.statistics.regression import correlation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _r2(x: Floats, y: Floats) -> str:
    return "no spread" if np.isnan(r := correlation(x, y)) else f"R² = {r**2:.2f}"


def durations(figure: Figure, durations_ms: list[float], pooled: Floats, own: Floats) -> None:
    axes = figure.add_subplot(xlabel="Duration (ms)", ylabel="Window (°)", xticks=durations_ms)
    axes.plot(durations_ms, own.T, color=GREY, alpha=0.4, linewidth=0.7)
    axes.plot(durations_ms, pooled, "o-", color=BLUE)
    axes.set_ylim(0, 1.25 * axes.get_ylim()[1])


def agreement(figure: Figure, pairs: list[tuple[str, str, Floats]], r2: Floats) -> None:
    *panels, matrix = figure.subplots(1, len(pairs) + 1)
    for axes, (first, second, responses) in zip(panels, pairs, strict=True):
        axes.plot(*responses.T, ".", color=BLUE, alpha=0.5)
        x_name, y_name = short_labels([first, second], 20)
        axes.set(xlabel=f"{x_name} (groups)", ylabel=f"{y_name} (groups)", title=_r2(*responses.T))
        equality(axes)
    edges = (0.5, len(r2) + 0.5, len(r2) + 0.5, 0.5)
    picture = matrix.imshow(np.where(np.eye(len(r2)), np.nan, r2), vmin=0, vmax=1, cmap="viridis", extent=edges)
    matrix.set(xlabel="Participant", ylabel="Participant")
    matrix.locator_params(integer=True)
    figure.colorbar(picture, label="R²")


def best_windows(figure: Figure, exact: Floats, growing: Floats, errors: Floats, published_deg: float | None) -> None:
    histogram, curves = figure.subplots(1, 2)
    edges = np.histogram_bin_edges(np.r_[exact, growing], 40).tolist()
    histogram.hist(exact, edges, color=SKY, histtype="stepfilled", label="Exact search")
    histogram.hist(growing, edges, color=ORANGE, histtype="step", label="Growing window")
    if published_deg:
        histogram.axvline(published_deg, color="black", linewidth=0.7, linestyle="--", label="Published mean")
    histogram.legend(loc="upper right")
    histogram.set(xlabel="Best window of a trial (°)", ylabel="Trials")
    shown = max(12, 2 * np.median(SCALES[errors.argmin(axis=1)])) >= SCALES
    curves.plot(SCALES[shown], errors.T[shown], color=BLUE, alpha=0.5, linewidth=0.7)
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


def density_controls(figure: Figure, panels: list[Control], xy: Floats, triangles: Floats) -> None:
    *scatters, shape = figure.subplots(1, len(panels) + 1)
    for axes, control in zip(scatters, panels, strict=True):
        name, x, y = control.density_in.replace("_", " "), control.model, control.response
        scatter_with_line(axes, x, y, alpha=0.5, markersize=3)
        axes.set(
            xlabel="Model residual (groups)", ylabel="Response residual (groups)", title=f"In the {name}: {_r2(x, y)}"
        )
    _polygons(shape, list(triangles), facecolor=SKY, edgecolor=SKY, linewidth=0.3)
    shape.plot(*xy.T, "o", color="black")
    shape.set(xlabel="x (°)", ylabel="y (°)", title="An alpha shape", aspect="equal")


def rivals(figure: Figure, means: list[dict[str, Any]]) -> None:
    labels = {"r": "Correlation (R)", "percent_error": "Signed error (%)", "abs_percent_error": "Absolute error (%)"}
    for axes, (key, label) in zip(figure.subplots(1, 3, sharey=True), labels.items(), strict=True):
        bars(axes, [row["model"] for row in means], [row[key] for row in means])
        axes.set_xlabel(label)


def examples(figure: Figure, rows: list[Example], window_deg: float, threshold: float) -> None:
    everything = np.vstack([row.xy for row in rows])
    x, y = (np.linspace(axis.min() - window_deg / 2, axis.max() + window_deg / 2, 160) for axis in everything.T)
    # Fixed margins, and no axes: measuring and drawing those of twelve panels would take most of the time.
    figure.set_layout_engine("none")
    height_in = figure.get_size_inches()[1]
    margins = {"left": 0.03, "right": 0.99, "bottom": 0.25 / height_in, "top": 1 - 0.42 / height_in}
    grid = figure.subplots(len(rows), 4, squeeze=False, gridspec_kw=margins | {"wspace": 0.08, "hspace": 0.2})
    for panels, row in zip(grid, rows, strict=True):
        xy, merges = row.xy, code.merges(row.xy)
        groups = {
            "window": group_dots(xy, window_deg).labels,
            "code": merges.labels(code.ORIGINAL_THRESHOLD),
            "code_fitted": merges.labels(threshold),
        }
        titles = [
            f"Participants: {row.mean_response:.1f}",
            *(f"{heading(model)}: {count}" for model, count in row.counts.items()),
        ]
        turn = np.linspace(0, 2 * np.pi, 60)
        circle = window_deg / 2 * np.column_stack([np.cos(turn), np.sin(turn)])
        windows = [circle + xy[groups["window"] == group].mean(axis=0) for group in range(groups["window"].max() + 1)]
        _polygons(panels[1], windows, facecolor="none", edgecolor=GREY, linewidth=0.5, linestyle="--")
        height, extent = code.surface(xy, x, y).T, (x[0], x[-1], y[0], y[-1])
        for axes in panels[2:]:
            axes.imshow(height, origin="lower", extent=extent, cmap="Greys", vmax=5, interpolation="none")
        for axes, labels in zip(panels[1:], groups.values(), strict=True):
            _outline_groups(axes, xy, labels, window_deg / 8)
        for axes, title in zip(panels, titles, strict=True):
            axes.plot(*xy.T, "o", color=BLUE, markersize=2.5)
            axes.set(aspect="equal", xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
            axes.set_title(title, y=1)
            axes.set_axis_off()
    labels_below = "", f"Dashed circles: {window_deg:g}°", "Threshold 1", f"Threshold {threshold:.2f}"
    for axes, label in zip(grid[-1], labels_below, strict=True):
        axes.text(0.5, -0.03, label, transform=axes.transAxes, ha="center", va="top")


def _outline_groups(axes: Axes, xy: Floats, labels: Ints, margin_deg: float) -> None:
    hulls = [
        shapely.multipoints(xy[labels == group]).convex_hull.buffer(margin_deg) for group in range(labels.max() + 1)
    ]
    _polygons(axes, list(map(shapely.get_coordinates, hulls)), facecolor="none", edgecolor=ORANGE, linewidth=0.8)


def _polygons(axes: Axes, corners: list[Floats], **style: Any) -> None:
    from matplotlib.collections import PolyCollection

    axes.add_collection(PolyCollection(corners, **style))
