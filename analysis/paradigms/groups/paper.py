"""Counting groups (Im et al., Exp. 1): the published analyses, Table 1 and Fig. 4–8."""

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.groups import figures, published
from dotlab.analysis.paradigms.groups.fits import LABELS, GroupingFits
from dotlab.analysis.wording import counted
from dotlab.models.estimation.group_counts import WINDOWS_DEG, error_curve, own_window_deg
from dotlab.models.geometry import code
from dotlab.models.geometry.alpha_shape import alpha_shape
from dotlab.models.geometry.window.search import group_dots
from dotlab.models.statistics.intervals import mean_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, residuals

_MAX_PEOPLE_IN_PAIRS = 200


def add_paper_analyses(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    _agreement(section, data)
    if not fits.curves:
        return
    _best_windows(section, data, fits)
    if len(fits.curves) < 5:
        section.notes.append("Fig. 5c and 6–8 need five or more arrays.")
        return
    _model_against_mean(section, data)
    _density_controls(section, data)
    _rivals(section, data, fits)
    _examples(section, data, fits)


def _agreement(section: Draft, data: Dataset) -> None:
    people = data.people[:_MAX_PEOPLE_IN_PAIRS]
    responses = pd.Series(data.response).groupby([data.array, data.person]).mean().unstack().iloc[:, : len(people)]
    r = responses.corr(min_periods=5).to_numpy()
    shared = responses.notna().to_numpy(float).T @ responses.notna().to_numpy(float)
    pairs = [(a, b) for a, b in zip(*np.triu_indices(len(people), 1), strict=True) if np.isfinite(r[a, b])]
    if not data.has_arrays or not pairs:
        section.notes.append(
            "Agreement (Fig. 4, Table 1) needs two participants who saw five or more of the same arrays."
        )
        return
    if len(people) < len(data.people):
        section.notes.append(f"Table 1 and Fig. 4 cover the first {len(people)} participants.")
    records = [
        {
            "participant": people[a],
            "other": people[b],
            "arrays": int(shared[a, b]),
            "r": r[a, b],
            "r2": r[a, b] ** 2,
            "p_value": correlation_p_value(r[a, b], int(shared[a, b])),
        }
        for a, b in pairs
    ]
    squares = [record["r2"] for record in records]
    section.estimate(GROUP, "agreement", "paper", {"median_r2": float(np.median(squares))})
    low, high = published.AGREEMENT_R2
    summary = f"R² runs from {min(squares):.2f} to {max(squares):.2f}; in the paper, from {low:.2f} to {high:.2f}."
    section.table("table1-agreement", f"Table 1. Agreement between each pair of participants. {summary}", records)
    shown = [(people[a], people[b], responses.iloc[:, [a, b]].dropna().to_numpy()) for a, b in (pairs[0], pairs[-1])]
    caption = "Fig. 4. The first and last pairs of participants on the same arrays, and R² for all pairs."
    section.plot("fig4-agreement", caption, (7.5, 2.6), figures.agreement, shown, r**2)


def _best_windows(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    own = np.empty(len(data.array))
    for array, rows in pd.Series(data.array).groupby(data.array).indices.items():
        own[rows] = own_window_deg(fits.curves[array], data.response[rows])
    closed = own[np.isfinite(own)]
    summary = {"open_ended_trials": len(own) - len(closed)}
    if len(closed):
        summary |= {"mean_window_deg": closed.mean(), "median_window_deg": np.median(closed)}
    section.estimate(POOLED, "window_per_trial", "paper", summary)
    records = data.trials[["participant", "array", "response"]].assign(window_deg=own, open_ended=np.isnan(own))
    caption = "Each trial's own best window. For one group, or every dot alone, the range has no end and no middle."
    section.table("fig5a-trial-windows", caption, records.to_dict("records"), shown=False)
    curves = np.array(
        [error_curve(fits.models["window"], fits.trials.where(data.person == p)) for p in range(len(data.people))]
    )
    errors = [
        {"window_deg": w} | {f"error_{name}": e for name, e in zip(data.people, row, strict=True)}
        for w, row in zip(WINDOWS_DEG[::5], curves.T[::5], strict=True)
    ]
    section.table("fig5b-error-curves", "Each participant's mean absolute error at each window.", errors, shown=False)
    middle = f"The mean is {closed.mean():.2f}° and the median {np.median(closed):.2f}°. " if len(closed) else ""
    caption = (
        f"Fig. 5a–b. Left: each trial's own best window, without {counted(len(own) - len(closed), 'trial')} whose "
        f"range is open-ended. {middle}Right: each participant's error against the window."
    )
    section.plot("fig5ab-best-windows", caption, (7, 2.8), figures.best_windows, closed, curves)


def _model_against_mean(section: Draft, data: Dataset) -> None:
    predicted, mean = data.per_array.n_groups.to_numpy(float), data.mean_response
    levels = pd.Series(mean).groupby(predicted).mean()
    values = {
        "r2_of_level_means": correlation(levels.index, levels) ** 2,
        "r2_of_arrays": correlation(predicted, mean) ** 2,
    }
    section.estimate(POOLED, "window", "paper", values)
    window = f"{data.settings.window_deg:g}°"
    records = [
        {"model_groups": count, "arrays": int(np.sum(predicted == count)), "mean_response": value}
        for count, value in levels.items()
    ]
    section.table("fig5c-model-and-mean", f"The mean response at each count of the model, at {window}.", records)
    caption = (
        f"Fig. 5c. The model at {window} against the mean response. The paper's R² of {published.MODEL_R2} is of the "
        "level means (black), which hide the spread between arrays (grey)."
    )
    section.plot("fig5c-model-and-mean", caption, (4.2, 3.2), figures.model_against_mean, predicted, mean)


def _density_controls(section: Draft, data: Dataset) -> None:
    arrays = data.per_array
    n, model, area = (arrays[name].to_numpy(float) for name in ("n_dots", "n_groups", "alpha_area_deg2"))
    panels, records = [], []
    # The field is the same for every array, so density in it is number by another name.
    for name, density in (("field", n), ("alpha_shape", n / np.where(area > 0, area, np.nan))):
        known = np.isfinite(density)
        if known.sum() < 5:
            section.notes.append("The alpha-shape control (Fig. 6c) needs five arrays whose dots enclose an area.")
            continue
        x, y = (residuals(values[known], density[known]) for values in (model, data.mean_response))
        r = correlation(x, y)
        records.append({"density_in": name, "r": r, "r2": r**2, "p_value": correlation_p_value(r, known.sum() - 1)})
        section.estimate(POOLED, "window", "paper", {f"r2_given_{name}_density": r**2})
        panels.append((name.replace("_", " "), x, y))
    caption = (
        "Model and mean response, each less its line on density. The paper's R² for the alpha shape is "
        f"{published.ALPHA_CONTROL_R2:.2f}."
    )
    section.table("fig6-density", caption, records)
    example = data.arrays[int(np.argsort(n, kind="stable")[len(n) // 2])].xy
    section.plot(
        "fig6-density",
        f"Fig. 6. {caption}",
        (7.5, 2.6),
        figures.density_controls,
        panels,
        example,
        alpha_shape(example).triangles,
    )


def _rivals(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    records = []
    for person, name in enumerate(data.people):
        own = fits.trials.where((data.person == person) & (data.response > 0))
        for model, fit in fits.observers[name].fits.items() if len(own.array) else ():
            counts = (
                data.per_array.n_groups.to_numpy(float)
                if model == "window"
                else fits.models[model].counts[:, fit.index]
            )
            percent = 100 * (counts[own.array] - own.response) / own.response  # Eq. 4
            values = {
                "r": correlation(counts[own.array], own.response),
                "percent_error": percent.mean(),
                "abs_percent_error": np.abs(percent).mean(),
            }
            section.estimate(name, model, "paper", values)
            records.append({"model": LABELS[model], **values})
    if not records:
        return
    means = [
        {"model": label}
        | {key: mean_interval(rows[key].dropna()) for key in ("r", "percent_error", "abs_percent_error")}
        for label, rows in pd.DataFrame(records).groupby("model", sort=False)
    ]
    caption = (
        "Correlation and percentage error (Eq. 4), averaged over participants. The window is "
        f"{data.settings.window_deg:g}° for all; the fitted threshold and the count-only factor are each "
        "participant's own."
    )
    section.table("fig7-models", caption, means)
    section.plot("fig7-models", f"Fig. 7. {caption}", (7, 2.4), figures.rivals, means)


def _examples(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    threshold = float(fits.models["code_fitted"].grid[fits.observers[POOLED].fits["code_fitted"].index])
    miss = fits.models["code"].counts[:, 0] - data.mean_response
    rows, records = [], []
    for index in dict.fromkeys([int(np.abs(miss).argmin()), int(miss.argmin()), int(miss.argmax())]):
        array = data.arrays[index]
        merges = code.merges(array.xy)
        groups = {
            "window": group_dots(array.xy, data.settings.window_deg).labels,
            "code": merges.labels(code.ORIGINAL_THRESHOLD),
            "code_fitted": merges.labels(threshold),
        }
        rows.append((array.xy, data.mean_response[index], groups))
        counts = {model: int(labels.max()) + 1 for model, labels in groups.items()}
        records.append({"array": array.name, "mean_response": data.mean_response[index], **counts})
    caption = (
        "The arrays on which the original CODE comes nearest to the mean response, and lowest and highest against it."
    )
    section.table("fig8-examples", caption, records)
    arguments = rows, data.settings.window_deg, threshold
    section.plot("fig8-examples", f"Fig. 8. {caption}", (7.5, 0.4 + 1.75 * len(rows)), figures.examples, *arguments)
