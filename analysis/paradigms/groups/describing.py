"""Counting groups (Im et al., Exp. 1): the default analyses."""

from typing import Any

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.figures import model_errors
from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.groups import figures, published
from dotlab.analysis.paradigms.groups.fits import LABELS, MIN_ARRAYS_TO_HOLD_OUT, PARAMETERS, GroupingFits, fit_grouping
from dotlab.analysis.paradigms.groups.paper import add_paper_analyses
from dotlab.analysis.wording import counted
from dotlab.models.arrays import Floats
from dotlab.models.estimation.group_counts import gain_over_number
from dotlab.models.statistics.held_out import others_median
from dotlab.models.statistics.intervals import Interval, crossed_mean, mean_interval, repeated_measures_p_value
from dotlab.models.statistics.regression import correlation
from dotlab.models.statistics.testing import p_text

SMALLER_WINDOWS = (
    "An exact search finds fewer groups than restarted k-means, which makes its windows about 10% smaller."
)


def analyse_groups(data: Dataset) -> Draft:
    section, fits = Draft(), fit_grouping(data)
    _record_fits(section, data, fits)
    if fits.curves:
        _windows(section, data, fits)
    else:
        section.findings.append("The dots' positions are not known, so only the count-only model could be fitted.")
    _held_out(section, data, fits)
    if fits.curves:
        _durations(section, data, fits)
    add_paper_analyses(section, data, fits)
    return section


def _record_fits(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    records = []
    for name, observer in fits.observers.items():
        response = data.response if name == POOLED else data.response[data.person == data.people.index(name)]
        records.append({"participant": name, "trials": len(response)})
        for model, fit in observer.fits.items():
            parameter = PARAMETERS[model]
            section.estimate(
                name, model, "paper", {parameter: fit.parameter.estimate, "mean_abs_error": fit.mean_abs_error}
            )
            error = np.abs(observer.held_out[model] - response).mean() if observer.held_out else np.nan
            section.estimate(name, model, "default", {parameter: fit.parameter, "mean_abs_error": error})
            if model != "code":
                records[-1][f"{model}_{parameter}".replace("window_window", "window")] = fit.parameter
            records[-1][f"{model}_error"] = error
            if fit.open_ended and model == "window":
                section.notes.append(f"{name}: the responses fit an endless range of windows, so none is given.")
    section.table("fits", "Each model's parameter, and its mean absolute error in groups on held-out arrays.", records)


def _windows(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    pooled = fits.observers[POOLED].fits["window"].parameter
    own = [fits.observers[name].fits["window"].parameter for name in data.people]
    if np.isnan(pooled.estimate):
        section.findings.append("The responses do not settle on any grouping window.")
        return
    known = [window.estimate for window in own if np.isfinite(window.estimate)]
    spread = f" Their own windows run from {min(known):.2f}° to {max(known):.2f}°." if len(known) > 1 else ""
    section.findings.append(
        f"The grouping window is {pooled:.2f°}, from {counted(len(own), 'participant')} and "
        f"{counted(len(fits.curves), 'array')}.{spread} The paper found {published.WINDOW_DEG}°. {SMALLER_WINDOWS}"
    )
    if unproven := sum(not curve.is_exact(pooled.estimate) for curve in fits.curves):
        section.notes.append(
            f"At this window, the count of {counted(unproven, 'array')} is the best found but not proven."
        )
    caption = f"Each participant's window with its 95% interval; the band is the pooled interval. {SMALLER_WINDOWS}"
    section.plot("windows", caption, (6.5, 2.8), figures.windows, data.people, own, pooled)


def _held_out(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    predictions = {model: np.array(counts) for model, counts in fits.observers[POOLED].held_out.items()}
    if not predictions:
        section.notes.append(f"Comparing models on held-out arrays needs {MIN_ARRAYS_TO_HOLD_OUT} or more arrays.")
        return

    def mean(values: Floats) -> Interval:
        known = np.isfinite(values)
        return crossed_mean(
            values[known], data.array[known], data.person[known], data.settings.bootstraps, data.rng("held out")
        )

    others = others_median(data.array, data.person, data.response)
    if data.has_arrays and np.isfinite(others).mean() > 0.9:
        predictions["other_observers"] = others
    else:
        section.notes.append("The agreement ceiling needs two or more participants who saw the same arrays.")
    errors = {model: np.abs(predicted - data.response) for model, predicted in predictions.items()}
    records: list[dict[str, Any]] = []
    for model, predicted in predictions.items():
        by_array = np.bincount(data.array, predicted) / np.bincount(data.array)
        is_model = model in LABELS
        values = {
            "held_out_error": mean(errors[model]),
            "error_minus_count_only": mean(errors[model] - errors["count_only"]) if model != "count_only" else np.nan,
            "r_with_mean_response": correlation(by_array, data.mean_response) if is_model else np.nan,
        }
        section.estimate(POOLED, model, "default", values)
        records.append({"model": LABELS.get(model, "Other observers (ceiling)"), **values})
    caption = "Error on held-out arrays with one parameter for everyone, and that of the other observers' median."
    section.table("held-out", caption, records)
    labels, means = ([record[key] for record in records] for key in ("model", "held_out_error"))
    section.plot("held-out", caption, (6.5, 2.2), model_errors, labels, means, "Mean absolute error (groups)")
    if "window" in errors:
        blind = [predictions["count_only"], predictions["count_curve"]]
        gain = gain_over_number(
            predictions["window"], blind, fits.trials, data.settings.bootstraps, data.rng("held out")
        )
        verdict = "cannot be told from" if not gain.excludes(0) else "beats" if gain.estimate < 0 else "loses to"
        warning = " So the fitted window is no evidence that people grouped by it." * (verdict != "beats")
        listing = "; ".join(f"{label} {value.estimate:.2f}" for label, value in zip(labels, means, strict=True))
        section.findings.append(
            f"On held-out arrays the window model {verdict} the best model that sees only the number of dots: its "
            f"error differs by {gain:+.2f} groups.{warning} Mean absolute errors: {listing}."
        )


def _durations(section: Draft, data: Dataset, fits: GroupingFits) -> None:
    pooled = fits.observers[POOLED].by_duration
    if not pooled:
        section.notes.append("Testing whether the window changes with duration needs from 2 to 12 different durations.")
        return
    records = []
    for name, observer in fits.observers.items():
        records.append(
            {"participant": name} | {f"{ms:g}_ms": fit.parameter for ms, fit in observer.by_duration.items()}
        )
        for ms, fit in observer.by_duration.items():
            section.estimate(name, "window_by_duration", "default", {"window_deg": fit.parameter}, f"{ms:g} ms")
    rows = [
        [own[ms].parameter.estimate if ms in own else np.nan for ms in pooled]
        for own in (fits.observers[name].by_duration for name in data.people)
    ]
    windows = np.array(rows)
    section.table("fig5d-durations", "The window in degrees at each duration.", records)
    caption = "Fig. 5d. The pooled window at each duration with its 95% interval, and each participant's in grey."
    section.plot(
        "fig5d-durations",
        caption,
        (4.5, 2.8),
        figures.durations,
        list(pooled),
        [fit.parameter for fit in pooled.values()],
        windows,
    )
    windows = windows[np.isfinite(windows).all(axis=1)]
    if len(windows) < 3:
        section.notes.append(
            "Testing whether the window changes with duration needs three participants who saw every duration."
        )
        return
    p_value = repeated_measures_p_value(np.log(windows))
    change = mean_interval(windows[:, -1] - windows[:, 0])
    section.estimate(GROUP, "window_by_duration", "default", {"change_deg": change, "p_value": p_value})
    doubt = "only inconclusive" if change.excludes(0) else "no"
    verdict = "The window changes" if p_value < 0.05 else f"There is {doubt} evidence that the window changes"
    section.findings.append(
        f"{verdict} with duration (repeated-measures {p_text(p_value)}). From {min(pooled):g} to {max(pooled):g} ms "
        f"it moves by {change:+.2f°}. The paper found no change."
    )
