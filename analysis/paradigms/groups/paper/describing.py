"""The published procedures in the report, under the paper's figure numbers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.figures import COLUMN_IN, PAGE_IN
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.groups.figures import MAX_CURVES
from dotlab.analysis.paradigms.groups.labels import heading
from dotlab.analysis.paradigms.groups.paper import figures, published
from dotlab.analysis.paradigms.groups.paper.checks import Checks
from dotlab.analysis.paradigms.groups.paper.fits import MAX_PEOPLE_IN_PAIRS, MIN_ARRAYS, PARAMETERS, PaperFits
from dotlab.analysis.section import Note, Plot, Shelf, Table
from dotlab.analysis.wording import counted
from dotlab.models.estimation.grouping.layouts import SCALES

Items = Iterator[Table | Plot | Note]
_HEADINGS = {
    "mean_abs_error": "Mean absolute error (groups)",
    "mean_deg": "Mean (°)",
    "median_deg": "Median (°)",
    "open_ended": "Open-ended trials",
    "r": "R",
    "r2": "R²",
    "model_groups": "Groups by the model",
    "percent_error": "Signed error (%)",
    "abs_percent_error": "Absolute error (%)",
    "window": "Window",
    "code": "Original CODE",
    "code_fitted": "CODE",
}


def paper_items(data: Dataset, paper: PaperFits) -> Items:
    items = [_fits(paper), *_agreement(data, paper)]
    if paper.trial_windows:
        items += [*_trial_windows(data, paper), *_durations(paper)]
        items += _checks(data, paper, paper.checks) if paper.checks else [Note("Fig. 5c and 6–8 need five arrays.")]
    for item in items:
        item = replace(item, shelf=Shelf.PAPER)
        yield replace(item, headings=_HEADINGS) if isinstance(item, Table) else item


def _beside(paper: PaperFits, sentence: str) -> str:
    return f" {sentence}" if paper.comparable else ""


def _fits(paper: PaperFits) -> Table:
    records = [
        {
            "model": heading(name),
            "parameter": PARAMETERS[name].replace("_deg", " (°)"),
            "value": fits[POOLED].parameter,
            "mean_abs_error": fits[POOLED].mean_abs_error,
        }
        for name, fits in paper.fits.items()
    ]
    return Table("least-error-fits", "One parameter for everyone and no gain, by least absolute error.", records)


def _agreement(data: Dataset, paper: PaperFits) -> Items:
    if not (found := paper.agreement):
        yield Note(f"Fig. 4 and Table 1 need two participants whose answers vary over {MIN_ARRAYS} of the same arrays.")
        return
    if len(data.people) > MAX_PEOPLE_IN_PAIRS:
        yield Note(f"Table 1 and Fig. 4 cover the first {MAX_PEOPLE_IN_PAIRS} participants.")
    low, high = published.AGREEMENT_R2
    caption = (
        f"Table 1. Agreement between each pair of participants. R² runs from {found.least_r2:.2f} to "
        f"{found.greatest_r2:.2f}.{_beside(paper, f'In the paper it ran from {low:.2f} to {high:.2f}.')}"
    )
    yield Table("table1-agreement", caption, [vars(pair) for pair in found.pairs])
    caption = "Fig. 4. The first and last pairs of participants on the same arrays, and R² for all pairs."
    yield Plot("fig4-agreement", caption, (PAGE_IN, 2.4), figures.agreement, (found.examples, found.r2))


def _trial_windows(data: Dataset, paper: PaperFits) -> Items:
    records: list[dict[str, Any]] = [
        {"search": heading(name), "mean_deg": one.mean_deg, "median_deg": one.median_deg, "open_ended": one.open_ended}
        for name, one in paper.trial_windows.items()
    ]
    if paper.comparable:
        mean, median = published.TRIAL_WINDOW_MEAN_DEG, published.TRIAL_WINDOW_MEDIAN_DEG
        records.append({"search": "Im et al. (2016)", "mean_deg": mean, "median_deg": median})
    caption = "Each trial's own best window, by the exact search and by a window that grows from single dots."
    caption += _beside(paper, "The paper describes the growing one, so only that stands beside its 3.9°.")
    yield Table("fig5a-searches", caption, records)
    exact, growing = paper.trial_windows.values()
    trials = data.trials[["participant", "array", "response"]].assign(
        window_deg=exact.own_deg, open_ended=np.isnan(exact.own_deg), growing_window_deg=growing.own_deg
    )
    caption = "Each trial's own best window. For one group, or every dot alone, the range has no end and no middle."
    yield Table("fig5a-trial-windows", caption, trials.to_dict("records"), shown=False)
    errors = [
        {"window_deg": window} | {f"error_{name}": error for name, error in zip(data.people, row, strict=True)}
        for window, row in zip(SCALES[::5].tolist(), paper.error_curves.T[::5].tolist(), strict=True)
    ]
    yield Table("fig5b-error-curves", "Each participant's mean absolute error at each window.", errors, shown=False)
    whose = f"Each of the first {MAX_CURVES} participants'" if len(data.people) > MAX_CURVES else "Each participant's"
    caption = (
        f"Fig. 5a–b. (a) Each trial's own best window, without those whose range has no end "
        f"({counted(int(exact.open_ended), 'trial')} for the exact search). (b) {whose} error against the window."
    )
    mark = published.TRIAL_WINDOW_MEAN_DEG if paper.comparable else None
    arguments = exact.closed_deg, growing.closed_deg, paper.error_curves[:MAX_CURVES], mark
    yield Plot("fig5ab-best-windows", caption, (PAGE_IN, 2.6), figures.best_windows, arguments)


def _durations(paper: PaperFits) -> Items:
    if not paper.by_duration:
        return
    names = list(paper.fits["window"])
    windows = np.array(
        [[fits[name].parameter if name in fits else np.nan for fits in paper.by_duration.values()] for name in names]
    )
    columns = [f"{ms:g}_ms" for ms in paper.by_duration]
    records = [
        {"participant": name} | dict(zip(columns, row, strict=True)) for name, row in zip(names, windows, strict=True)
    ]
    caption = "The window in degrees at each duration. It has no gain, so reporting fewer groups also widens it."
    yield Table("fig5d-durations", caption, records)
    arguments = list(paper.by_duration), windows[0], windows[1 : MAX_CURVES + 1]
    caption = f"Fig. 5d. {caption} Participants are in grey."
    yield Plot("fig5d-durations", caption, (COLUMN_IN, 2.4), figures.durations, arguments)


def _checks(data: Dataset, paper: PaperFits, checks: Checks) -> Items:
    window = f"{data.settings.window_deg:g}°"
    caption = f"The mean response at each count of the model, at {window}."
    yield Table("fig5c-model-and-mean", caption, checks.level_means.to_dict("records"))
    caption = (
        f"Fig. 5c. The model at {window} against the mean response. The means at each count (black) hide the spread "
        f"between arrays (grey).{_beside(paper, f'The published R² of {published.MODEL_R2} is of those means.')}"
    )
    arguments = checks.predicted, checks.mean_response
    yield Plot("fig5c-model-and-mean", caption, (COLUMN_IN, 2.9), figures.model_against_mean, arguments)

    if len(checks.controls) < 2:
        yield Note("The alpha-shape control (Fig. 6c) needs five arrays whose dots enclose an area.")
    caption = "Model and mean response, each less its line on density."
    caption += _beside(paper, f"The published R² for the alpha shape is {published.ALPHA_CONTROL_R2:.2f}.")
    records = [
        {"density_in": one.density_in.replace("_", " "), "r": one.r, "r2": one.r**2, "p_value": one.p_value}
        for one in checks.controls
    ]
    yield Table("fig6-density", caption, records)
    shape = checks.controls, checks.shape_xy, checks.shape_triangles
    yield Plot("fig6-density", f"Fig. 6. {caption}", (PAGE_IN, 2.4), figures.density_controls, shape)

    if means := [{"model": heading(name), **values} for name, values in checks.mean_accuracy.items()]:
        caption = (
            f"Correlation and percentage error (Eq. 4), averaged over participants. The window is {window} for all; "
            "CODE's threshold and the factor on the root of number are each participant's own."
        )
        yield Table("fig7-models", caption, means)
        yield Plot("fig7-models", f"Fig. 7. {caption}", (PAGE_IN, 1.9), figures.rivals, (means,))

    caption = (
        "The arrays on which the original CODE comes nearest to the mean response, and lowest and highest against it."
    )
    examples = [{"array": one.array, "mean_response": one.mean_response, **one.counts} for one in checks.examples]
    yield Table("fig8-examples", caption, examples)
    size_in, drawn = (PAGE_IN, 0.4 + 1.7 * len(examples)), (checks.examples, data.settings.window_deg, checks.threshold)
    yield Plot("fig8-examples", f"Fig. 8. {caption}", size_in, figures.examples, drawn)
