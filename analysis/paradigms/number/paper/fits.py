"""The published analyses, as numbers: PsiMLE's law, the bins of Fig. 9 and the occupancy model."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import POOLED, Estimate, estimates_of
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.clustering import Estimates
from dotlab.models.estimation.power_law import PowerLaw, fit_power_law
from dotlab.models.estimation.sliding_bins import Bins, sliding_bins
from dotlab.models.geometry.occupancy import best_radius, occupancy_deg2
from dotlab.models.statistics.intervals import Interval, percentile_interval
from dotlab.models.statistics.regression import correlation, correlation_p_value, partial_correlation
from dotlab.models.statistics.units import rows_of_each


@dataclass(frozen=True)
class Binned:
    """`blind_slope_r` is the median and 95% range of `slope_r` for observers who ignore positions."""

    bins: Bins
    slope_r: float
    slope_p_value: float
    cv_r: float
    cv_p_value: float
    blind_slope_r: Interval | None
    blind_low: Floats
    blind_high: Floats


@dataclass(frozen=True)
class Radius:
    """NaN if no discs overlap at the best radius, which is `place` among those searched."""

    radius_deg: float
    radius_from_edge_deg: float
    r: float
    at_bound: bool
    place: int


@dataclass(frozen=True)
class Predictions:
    """`correlations` are with single responses, by model and parameter. `drawn` is from each trial's Gaussian."""

    correlations: Mapping[tuple[str, str], float]
    drawn: Floats


@dataclass(frozen=True)
class Paper:
    """`laws` and `radii` are by participant, after POOLED. No discs overlap up to `apart_deg`."""

    laws: Mapping[str, PowerLaw]
    radii: Mapping[str, Radius]
    apart_deg: float = np.nan
    binned: Binned | None = None
    predictions: Predictions | None = None


def occupied_areas(data: Dataset) -> Floats:
    """A row for each array, and a column for each radius searched."""
    jobs = [(array.xy, _radii(data)) for array in data.arrays]
    return np.array(data.cache.run(occupancies, jobs, "Measuring occupancy"))


def occupancies(xy: Floats, radii_deg: Floats) -> list[float]:
    return occupancy_deg2(xy, radii_deg).tolist()


def _radii(data: Dataset) -> Floats:
    return np.linspace(*data.settings.occupancy_search_deg, 91)


def fit_paper(data: Dataset, areas_deg2: Floats) -> Paper:
    n_dots, response = data.trials.n_dots.to_numpy(), data.response
    rows = {POOLED: np.arange(len(response))}
    rows |= dict(zip(data.people, rows_of_each(data.person, len(data.people)), strict=True))
    laws = {name: fit_power_law(n_dots[own], response[own]) for name, own in rows.items()}
    if not data.arrays:
        return Paper(laws, {})
    searched = _radii(data)
    apart = (areas_deg2 / np.outer(data.per_array.n_dots, np.pi * searched**2)).min(axis=0) > 1 - 1e-9
    dot_radius_deg = np.concatenate([array.size_deg for array in data.arrays]).mean() / 2

    def radius(own: Ints) -> Radius:
        seen, array = np.unique(data.array[own], return_inverse=True)
        place = best_radius(areas_deg2[seen], array, response[own])
        radius_deg, r = (
            np.nan if apart[place] else searched[place],
            correlation(areas_deg2[seen[array], place], response[own]),
        )
        return Radius(
            radius_deg, radius_deg - dot_radius_deg, r, not apart[place] and place in (0, len(apart) - 1), place
        )

    radii, binned = {name: radius(own) for name, own in rows.items()}, fit_bins(data)
    predictions = _predictions(data, binned.bins, areas_deg2[data.array, radii[POOLED].place]) if binned else None
    return Paper(laws, radii, searched[apart].max() if apart.any() else np.nan, binned, predictions)


def with_index(data: Dataset) -> Estimates:
    trials = data.trials
    return Estimates(
        data.person, data.array, trials.n_dots.to_numpy(), trials.clustering_index.to_numpy(float), data.response
    )


def fit_bins(data: Dataset) -> Binned | None:
    settings = data.settings
    bins = sliding_bins(with_index(data), settings.bin_width, settings.bin_step, settings.bootstraps, data.rng("bins"))
    if not bins:
        return None
    slope_r, cv_r = correlation(bins.centre, bins.slope), correlation(bins.centre, bins.cv)
    slope_p_value, cv_p_value = (correlation_p_value(r, len(bins.centre)) for r in (slope_r, cv_r))
    blind = bins.blind_correlations
    typical = percentile_interval(float(np.median(blind)), blind) if np.isfinite(slope_r) and len(blind) else None
    low, high = np.percentile(bins.blind_slopes, [2.5, 97.5], axis=0)
    return Binned(bins, slope_r, slope_p_value, cv_r, cv_p_value, typical, low, high)


def _predictions(data: Dataset, bins: Bins, occupied: Floats) -> Predictions:
    (mean, sd), response = bins.predict(with_index(data)), data.response
    drawn = mean + sd * data.rng("draws").standard_normal(len(mean))
    correlations = {
        ("clustering", "prediction_r"): correlation(drawn, response),
        ("clustering", "mean_prediction_r"): correlation(mean, response),
        ("occupancy", "prediction_r"): correlation(occupied, response),
        ("clustering", "partial_r"): partial_correlation(drawn, response, occupied),
        ("occupancy", "partial_r"): partial_correlation(occupied, response, drawn),
    }
    return Predictions(correlations, drawn)


def paper_estimates(paper: Paper) -> Iterator[Estimate]:
    for name, law in paper.laws.items():
        yield from estimates_of(name, "power_law", "paper", asdict(law))
    if binned := paper.binned:
        values = {name: getattr(binned, name) for name in ("slope_r", "slope_p_value", "cv_r", "cv_p_value")}
        yield from estimates_of(POOLED, "clustering", "paper", values)
        if binned.blind_slope_r:
            yield Estimate(POOLED, "clustering", "paper", "position_blind_slope_r", binned.blind_slope_r)
    for name, radius in paper.radii.items():
        values = {"radius_deg": radius.radius_deg, "radius_from_edge_deg": radius.radius_from_edge_deg, "r": radius.r}
        yield from estimates_of(
            name, "occupancy", "paper", values | ({"radius_deg_at_bound": 1} if radius.at_bound else {})
        )
    if paper.predictions:
        for (model, parameter), r in paper.predictions.correlations.items():
            yield Estimate(POOLED, model, "paper", parameter, Interval(r))
