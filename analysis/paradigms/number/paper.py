"""Estimating number (Im et al., Exp. 2 and 3): the published analyses, Fig. 9 and the occupancy model."""

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.number import figures, published
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.models.arrays import Floats
from dotlab.models.estimation.clustering import Estimates
from dotlab.models.estimation.sliding_bins import MIN_ARRAYS, MIN_BINS, MIN_NUMBERS, Bins, sliding_bins
from dotlab.models.geometry.occupancy import best_radius
from dotlab.models.statistics.intervals import percentile_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, partial_correlation


def occupancy_radii(settings: AnalysisSettings) -> Floats:
    return np.linspace(*settings.occupancy_search_deg, 91)


def add_paper_analyses(section: Draft, data: Dataset, trials: Estimates, areas_deg2: Floats) -> Bins | None:
    settings = data.settings
    bins = sliding_bins(trials, settings.bin_width, settings.bin_step, settings.bootstraps, data.rng("bins"))
    if bins:
        _bins(section, data, bins)
    else:
        section.notes.append(
            f"Fig. 9 needs {MIN_BINS} bins of the clustering index, each with {MIN_ARRAYS} arrays and {MIN_NUMBERS} "
            "numbers."
        )
    occupied = _occupancy(section, data, areas_deg2)
    if bins:
        _trial_predictions(section, data, trials, bins, occupied)
    return bins


def _bins(section: Draft, data: Dataset, bins: Bins) -> None:
    slope_r, cv_r = correlation(bins.centre, bins.slope), correlation(bins.centre, bins.cv)
    values = {"slope_r": slope_r, "slope_p_value": correlation_p_value(slope_r, len(bins.centre))}
    values |= {"cv_r": cv_r, "cv_p_value": correlation_p_value(cv_r, len(bins.centre))}
    section.estimate(POOLED, "clustering", "paper", values)
    if np.isfinite(slope_r) and len(blind := bins.blind_correlations[np.isfinite(bins.blind_correlations)]):
        typical = percentile_interval(float(np.median(blind)), blind)
        section.estimate(POOLED, "clustering", "paper", {"position_blind_slope_r": typical})
        section.findings.append(
            f"The paper's analysis, slope against clustering index, gives R = {slope_r:.2f} (published: "
            f"{published.SLOPE_R[data.paradigm]}). An observer who ignored positions would give {typical:.2f} with "
            "these arrays, so R alone does not show an effect of clustering."
        )
    low, high = np.percentile(bins.blind_slopes, [2.5, 97.5], axis=0)
    columns = {
        "clustering_index": bins.centre,
        "arrays": bins.arrays,
        "slope": bins.slope,
        "blind_slope_low": low,
        "blind_slope_high": high,
        "exponent": bins.exponent,
        "cv": bins.cv,
    }
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    section.table(
        "fig9ab-bins", "The linear slope, and PsiMLE's exponent and CV, in each bin of the clustering index.", records
    )
    caption = (
        f"Fig. 9a–b. Slope and CV by clustering index (published R: {published.SLOPE_R[data.paradigm]} and, without "
        f"feedback, {published.CV_R}). The band holds 95% of observers who ignore positions. Bins overlap, so their "
        "p-values are too small."
    )
    section.plot("fig9ab-bins", caption, (7, 3), figures.bins, bins.centre, bins.slope, bins.cv, low, high)


def _occupancy(section: Draft, data: Dataset, areas_deg2: Floats) -> Floats:
    """Fit the radius, and return the pooled model's area on each trial."""
    radii = occupancy_radii(data.settings)
    apart = (areas_deg2 / np.outer(data.per_array.n_dots, np.pi * radii**2)).min(axis=0) > 1 - 1e-9
    dot_radius = np.concatenate([array.size_deg for array in data.arrays]).mean() / 2
    records, best = [], {}
    for person, name in [(None, POOLED), *enumerate(data.people)]:
        rows = np.full(len(data.array), True) if person is None else data.person == person
        best[name] = index = best_radius(areas_deg2, data.array[rows], data.response[rows])
        radius = np.nan if apart[index] else radii[index]
        at_bound = not apart[index] and index in (0, len(radii) - 1)
        values = {"radius_deg": radius, "radius_from_edge_deg": radius - dot_radius}
        values["r"] = correlation(areas_deg2[data.array[rows], index], data.response[rows])
        section.estimate(name, "occupancy", "paper", values | ({"radius_deg_at_bound": 1} if at_bound else {}))
        note = f"unidentified: any radius up to {radii[apart].max():.2f}°" if apart[index] else "at a bound" * at_bound
        records.append({"participant": name, **values, "note": note})
    no_overlap = (
        f" No discs overlap up to {radii[apart].max():.2f}°, so all such radii are equivalent." if apart.any() else ""
    )
    caption = (
        f"The occupancy radius (published: {published.OCCUPANCY_RADIUS_DEG}°).{no_overlap} A large radius can also "
        "stand in for plain underestimation of large numbers; the held-out comparison allows for that."
    )
    section.table("occupancy", caption, records)
    own = [record["radius_deg"] for record in records]
    section.plot(
        "occupancy", caption, (6.5, 2.6), figures.occupancy, data.people, own[1:], own[0], radii[apart], radii[[0, -1]]
    )
    return areas_deg2[data.array, best[POOLED]]


def _trial_predictions(section: Draft, data: Dataset, trials: Estimates, bins: Bins, occupied: Floats) -> None:
    mean, sd = bins.predict(trials)
    drawn = mean + sd * data.rng("draws").standard_normal(len(mean))
    response = data.response
    correlations = {
        ("clustering", "prediction_r", "Clustering model, one draw"): correlation(drawn, response),
        ("clustering", "mean_prediction_r", "Clustering model, its mean"): correlation(mean, response),
        ("occupancy", "prediction_r", "Occupancy model"): correlation(occupied, response),
        ("clustering", "partial_r", "Clustering, given occupancy"): partial_correlation(drawn, response, occupied),
        ("occupancy", "partial_r", "Occupancy, given clustering"): partial_correlation(occupied, response, drawn),
    }
    records = []
    for (model, parameter, label), r in correlations.items():
        section.estimate(POOLED, model, "paper", {parameter: r})
        records.append({"predictor": label, "r": r, "published_r": published.TRIAL_R.get((model, parameter))})
    section.table(
        "fig9c-correlations",
        "Correlations with single responses, beside those of Exp. 2. All include the effect of number. The one draw "
        "adds noise to the clustering model alone, which tilts the partial correlations against it.",
        records,
    )
    caption = "Fig. 9c. One seeded draw from each trial's predicted Gaussian, against the response."
    section.plot("fig9c-predictions", caption, (4.2, 3.4), figures.predictions, drawn, data.response)
