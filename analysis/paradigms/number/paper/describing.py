"""The published analyses, as the report shows them."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.figures import COLUMN_IN, PAGE_IN
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.number.paper import figures, published
from dotlab.analysis.paradigms.number.paper.fits import Binned, Paper, Predictions, Radius
from dotlab.analysis.section import Note, Plot, Shelf, Table
from dotlab.models.estimation.sliding_bins import MIN_ARRAYS, MIN_BINS, MIN_NUMBERS
from dotlab.models.statistics.intervals import Interval

Item = Table | Plot | Note
_PREDICTORS = {
    ("clustering", "prediction_r"): "Clustering model, one draw",
    ("clustering", "mean_prediction_r"): "Clustering model, its mean",
    ("occupancy", "prediction_r"): "Occupancy model",
    ("clustering", "partial_r"): "Clustering, given occupancy",
    ("occupancy", "partial_r"): "Occupancy, given clustering",
}


def paper_items(data: Dataset, paper: Paper, without_feedback: Binned | None) -> Iterator[Item]:
    if np.isfinite(paper.laws[POOLED].beta):
        records = [{"participant": name, **asdict(law)} for name, law in paper.laws.items()]
        caption = "PsiMLE's power law, which takes every answer at its face value."
        yield Table("psimle", caption, records, Shelf.PAPER, {"alpha": "Gain", "beta": "Exponent", "cv": "CV"})
    if not data.arrays:
        return
    numbers = data.trials.n_dots.min(), data.trials.n_dots.max()
    comparable = numbers == published.NUMBERS and data.settings.window_deg == published.WINDOW_DEG
    # Only Exp. 2, which had no feedback, reports more than the slopes.
    like_exp_2 = comparable and data.paradigm == "number"
    if paper.binned:
        yield from _bins(paper.binned, published.SLOPE_R[data.paradigm] if comparable else None, like_exp_2)
    else:
        needs = f"{MIN_BINS} bins of the clustering index, each with {MIN_ARRAYS} arrays and {MIN_NUMBERS} numbers"
        yield Note(f"Fig. 9 needs {needs}.", Shelf.PAPER)
    if paper.predictions:
        yield from _predictions(data, paper.predictions, like_exp_2)
    yield from _occupancy(data, paper, like_exp_2)
    if paper.binned and without_feedback:
        series = [
            (one.bins.centre, one.bins.slope, one.blind_low, one.blind_high) for one in (without_feedback, paper.binned)
        ]
        caption = "Fig. 10. Slope by clustering index. Each band holds 95% of observers who ignore positions."
        yield Plot("fig10-feedback", caption, (COLUMN_IN, 3.2), figures.feedback, (series,), Shelf.PAPER)
    elif data.paradigm == "number-feedback":
        yield Note("Fig. 10 needs the bins of Fig. 9 from like sessions with and without feedback.", Shelf.PAPER)


def slope_sentence(slope_r: float, blind: Interval, published_r: float | None) -> str:
    beside = "" if published_r is None else f" (published: {published_r})"
    if blind.holds(slope_r):
        meaning = "so R alone does not show an effect of clustering"
    else:
        meaning = "and R lies outside that range: positions may matter, but R cannot say through which cue"
    return (
        f"The paper's analysis, slope against clustering index, gives R = {slope_r:z.2f}{beside}. Observers who "
        f"ignored positions would give {blind:z.2f} with these arrays, {meaning}."
    )


def _bins(binned: Binned, published_r: float | None, like_exp_2: bool) -> Iterator[Item]:
    bins = binned.bins
    if binned.blind_slope_r:
        yield Note(slope_sentence(binned.slope_r, binned.blind_slope_r, published_r), Shelf.PAPER)
    caption = (
        "Fig. 9a–b. Slope and CV by clustering index. The band holds 95% of observers who ignore positions. Bins "
        "overlap, so their p-values are too small."
    )
    if like_exp_2:
        caption += f" The published Rs are {published_r} and {published.CV_R}."
    shown = bins.centre, bins.slope, bins.cv, binned.blind_low, binned.blind_high
    yield Plot("fig9ab-bins", caption, (PAGE_IN, 2.7), figures.bins, shown, Shelf.PAPER)
    columns = {
        "clustering_index": bins.centre,
        "arrays": bins.arrays.astype(int),
        "slope": bins.slope,
        "blind_slope_low": binned.blind_low,
        "blind_slope_high": binned.blind_high,
        "exponent": bins.exponent,
        "cv": bins.cv,
    }
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    headings = {"blind_slope_low": "Ignoring positions, from", "blind_slope_high": "Ignoring positions, to", "cv": "CV"}
    caption = "The linear slope, and PsiMLE's exponent and CV, in each bin of the clustering index."
    yield Table("fig9ab-bins", caption, records, Shelf.PAPER, headings)


def _predictions(data: Dataset, predictions: Predictions, like_exp_2: bool) -> Iterator[Item]:
    caption = "Fig. 9c. One seeded draw from each trial's predicted Gaussian, against the response."
    shown = predictions.drawn, data.response
    yield Plot("fig9c-predictions", caption, (COLUMN_IN, 2.9), figures.predictions, shown, Shelf.PAPER)
    records = [
        {"predictor": _PREDICTORS[key], "r": r} | ({"published_r": published.TRIAL_R.get(key)} if like_exp_2 else {})
        for key, r in predictions.correlations.items()
    ]
    caption = (
        "Correlations with single responses. All include the effect of number. The one draw adds noise to the "
        "clustering model alone, which tilts the partial correlations against it."
    )
    yield Table("fig9c-correlations", caption, records, Shelf.PAPER, {"r": "R", "published_r": "Published R"})


def _occupancy(data: Dataset, paper: Paper, like_exp_2: bool) -> Iterator[Item]:
    published_deg = published.OCCUPANCY_RADIUS_DEG if like_exp_2 else None
    caption = f"The occupancy radius (published: {published_deg}°)." if like_exp_2 else "The occupancy radius."
    if np.isfinite(paper.apart_deg):
        caption += f" No discs overlap up to {paper.apart_deg:.2f}°, so all such radii are equivalent."
    caption += " A large radius can also stand in for plain underestimation of large numbers."
    pooled_deg, *own_deg = (radius.radius_deg for radius in paper.radii.values())
    shown = data.people, own_deg, pooled_deg, paper.apart_deg, data.settings.occupancy_search_deg[1], published_deg
    yield Plot("occupancy", caption, (PAGE_IN, 2.4), figures.occupancy, shown, Shelf.PAPER)
    records = [
        {"participant": name, "radius_deg": one.radius_deg, "radius_from_edge_deg": one.radius_from_edge_deg}
        | {"r": one.r, "note": _remark(one, paper.apart_deg)}
        for name, one in paper.radii.items()
    ]
    headings = {"radius_deg": "Radius (°)", "radius_from_edge_deg": "From the dot's edge (°)", "r": "R"}
    yield Table("occupancy", "Each participant's occupancy radius.", records, Shelf.PAPER, headings)


def _remark(radius: Radius, apart_deg: float) -> str:
    if np.isnan(radius.radius_deg):
        return f"unidentified: any radius up to {apart_deg:.2f}°"
    return "at a bound" if radius.at_bound else ""
