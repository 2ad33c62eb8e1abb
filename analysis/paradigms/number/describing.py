"""Estimating number (Im et al., Exp. 2 and 3): the default analyses."""

from dataclasses import astuple, dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset, stream
from dotlab.analysis.figures import model_errors
from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.number import figures
from dotlab.analysis.paradigms.number.paper import add_paper_analyses, occupancy_radii
from dotlab.analysis.wording import counted
from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.clustering import MIN_ARRAYS, Effect, Estimates, centred, clustering_effect, within_number
from dotlab.models.estimation.power_law import fit_power_law
from dotlab.models.estimation.sliding_bins import Bins
from dotlab.models.geometry.occupancy import occupancy_deg2
from dotlab.models.statistics.held_out import deal_folds, held_out_regression, number_curve, others_median
from dotlab.models.statistics.intervals import Interval, crossed_mean, jackknife, mean_interval
from dotlab.models.statistics.regression import correlation
from dotlab.models.statistics.testing import p_text

_JACKKNIFE_BLOCKS = 20
_MIN_ARRAYS_TO_HOLD_OUT = 15


@dataclass(frozen=True)
class ObserverFit:
    law: dict[str, Interval]
    effect: Effect | None


@dataclass(frozen=True)
class NumberResult:
    """What the comparison with and without feedback needs."""

    data: Dataset
    section: Draft
    effect: Effect | None
    bins: Bins | None


def analyse_number(data: Dataset) -> NumberResult:
    section = Draft()
    n_dots = data.trials.n_dots.to_numpy()
    index = data.trials.clustering_index.to_numpy(float) if data.arrays else np.ones(len(n_dots))
    trials = Estimates(data.person, data.array, n_dots, index, data.response)
    jobs = [(POOLED, trials)]
    for person, name in enumerate(data.people):
        rows = data.person == person
        array = np.unique(data.array[rows], return_inverse=True)[1]
        jobs.append((name, Estimates(array * 0, array, n_dots[rows], index[rows], data.response[rows])))
    settings = data.settings
    fitted = data.cache.run(
        fit_observer, [(*job, settings.permutations, settings.seed) for job in jobs], "Fitting estimates"
    )
    fits = dict(zip([POOLED, *data.people], fitted, strict=True))
    _clustering(section, data, trials, fits)
    _power_law(section, data, trials, fits)
    _record_fits(section, fits, [len(own.response) for _, own in jobs])
    bins = None
    if data.arrays:
        radii = occupancy_radii(settings)
        areas = np.array(
            data.cache.run(occupancies, [(array.xy, radii) for array in data.arrays], "Measuring occupancy")
        )
        _held_out(section, data, areas)
        bins = add_paper_analyses(section, data, trials, areas)
    return NumberResult(data, section, fits[POOLED].effect, bins)


def occupancies(xy: Floats, radii_deg: Floats) -> list[float]:
    return occupancy_deg2(xy, radii_deg).tolist()


def fit_observer(name: str, trials: Estimates, permutations: int, seed: int) -> ObserverFit:
    """Intervals of the power law leave out each participant in turn or, for one participant, blocks of trials."""
    unit: Ints = trials.participant
    if not unit.any():
        unit = np.argsort(np.argsort(trials.n_dots, kind="stable")) % _JACKKNIFE_BLOCKS
    law = jackknife(lambda weight: astuple(fit_power_law(trials.n_dots, trials.response, weight)), unit)
    effect = clustering_effect(trials, permutations, stream(seed, "number", name))
    return ObserverFit(dict(zip(("alpha", "beta", "cv"), law, strict=True)), effect)


def _record_fits(section: Draft, fits: dict[str, ObserverFit], trial_counts: list[int]) -> None:
    records = []
    for (name, fit), count in zip(fits.items(), trial_counts, strict=True):
        section.estimate(name, "power_law", "default", fit.law)
        section.estimate(name, "power_law", "paper", {key: value.estimate for key, value in fit.law.items()})
        records.append({"participant": name, "trials": count, **fit.law})
        if effect := fit.effect:
            values = {"standard_error": effect.standard_error, "p_value": effect.p_value}
            section.estimate(name, "clustering", "default", {"effect": effect.slope, **values})
            records[-1] |= {"clustering_effect": effect.slope, "p_value": effect.p_value}
    caption = "The power law (response = alpha × number^beta, with SD cv × mean) and the clustering effect."
    section.table("fits", caption, records)


def _clustering(section: Draft, data: Dataset, trials: Estimates, fits: dict[str, ObserverFit]) -> None:
    if not data.arrays:
        section.findings.append("The dots' positions are not known, so clustering and occupancy could not be analysed.")
        return
    if not (effect := fits[POOLED].effect):
        section.findings.append(
            f"The clustering effect cannot be tested: fewer than {MIN_ARRAYS} arrays differ in clustering index "
            "from another array of the same number that the same participant saw."
        )
        return
    verdict = f"more clustered arrays look {'less' if effect.slope.estimate < 0 else 'more'} numerous"
    if not effect.found:
        mixed = effect.p_value < 0.05 or effect.slope.excludes(0)
        verdict = f"there is {'only inconclusive' if mixed else 'no'} evidence that clustering changes estimates"
    change = Interval(*(100 * (2**value - 1) for value in astuple(effect.slope)))
    section.findings.append(
        f"Among arrays of equal number, {verdict}. The slope of log response on log clustering index is "
        f"{effect.slope:.3f}, permutation {p_text(effect.p_value)}, from {counted(len(data.people), 'participant')}. "
        f"Doubling the index changes an estimate by {change:+.1f%}."
    )
    if unproven := int((~data.per_array.exact.astype(bool)).sum()):
        section.notes.append(
            f"The clustering index of {counted(unproven, 'array')} rests on a count that is not proven."
        )
    x, y, _ = within_number(trials)
    by_array = [np.bincount(data.array, values) / np.bincount(data.array) for values in (x, y)]
    own = [one.slope if (one := fits[name].effect) else Interval(np.nan) for name in data.people]
    caption = "The default test. Left: each array against the others of its number. Right: each participant's slope."
    section.plot("clustering-effect", caption, (7.5, 3), figures.effect, *by_array, effect.slope, data.people, own)


def _power_law(section: Draft, data: Dataset, trials: Estimates, fits: dict[str, ObserverFit]) -> None:
    law = fits[POOLED].law
    if np.isnan(law["beta"].estimate):
        section.notes.append("The power law needs four or more trials and two different numbers.")
        return
    # One fit to everyone would take a difference between people who saw other numbers for an effect of number.
    own = [one for name in data.people if np.isfinite((one := fits[name].law)["beta"].estimate)]
    if len(own) > 1:
        law = {key: mean_interval([one[key].estimate for one in own]) for key in law}
        section.estimate(GROUP, "power_law", "default", {f"mean_{key}": value for key, value in law.items()})
    basis = f"means of {len(own)} participants' own fits" if len(own) > 1 else "from one fit to all trials"
    section.findings.append(
        f"Estimates grow with number to the power {law['beta']:.2f}, where 1 would be in proportion. Their "
        f"coefficient of variation is {law['cv']:.2f}. These are {basis}."
    )
    laws = np.array([[fit.law["alpha"].estimate, fit.law["beta"].estimate] for fit in fits.values()])
    caption = "The mean response to each array, with the pooled power law and each participant's in grey."
    section.plot(
        "power-law", caption, (4.2, 3.2), figures.power_law, data.per_array.n_dots.to_numpy(), data.mean_response, laws
    )


def _held_out(section: Draft, data: Dataset, areas_deg2: Floats) -> None:
    """Every model is a line in logs, after each participant's overall level is taken out."""
    n = data.per_array.n_dots.to_numpy()
    if len(n) < _MIN_ARRAYS_TO_HOLD_OUT:
        section.notes.append(f"Comparing models on held-out arrays needs {_MIN_ARRAYS_TO_HOLD_OUT} or more arrays.")
        return
    log_response = np.log(data.response)
    for_number = centred(log_response, n.astype(int)[data.array])
    y = log_response - (for_number - centred(for_number, data.person))
    # Number may bend the curve in any model, so that no rival wins merely by standing in for that bend.
    curve = number_curve(n)
    log_index = centred(np.log(data.per_array.clustering_index.to_numpy(float)), n.astype(int))
    # A radius at which hardly any discs overlap would be fitted to a handful of arrays.
    log_areas = [centred(np.log(area), n.astype(int)) for area in areas_deg2.T[::5]]
    log_areas = [area for area in log_areas if np.mean(np.abs(area) > 1e-9) > 0.5] or log_areas[-1:]
    candidates = {
        "count_only": [curve],
        "clustering": [np.column_stack([curve, log_index])],
        "occupancy": [np.column_stack([curve, area]) for area in log_areas],
    }
    fold = deal_folds(n, data.settings.folds, data.rng("folds"))
    predictions = {model: held_out_regression(own, data.array, y, fold) for model, own in candidates.items()}
    if np.isfinite(others := others_median(data.array, data.person, y)).all():
        predictions["other_observers"] = others
    errors = {model: 100 * np.abs(predicted - y) for model, predicted in predictions.items()}
    labels = {"count_only": "Count only", "clustering": "Count and clustering", "occupancy": "Count and occupancy"}
    records = []
    for model, predicted in predictions.items():
        error, gain = (
            crossed_mean(values, data.array, data.person, data.settings.bootstraps, data.rng("held out"))
            for values in (errors[model], errors[model] - errors["count_only"])
        )
        values = {
            "held_out_error": error,
            "error_minus_count_only": gain if model != "count_only" else np.nan,
            "held_out_r": correlation(np.exp(predicted + log_response - y), data.response),
        }
        section.estimate(POOLED, model, "default", values)
        records.append({"model": labels.get(model, "Other observers (ceiling)"), **values})
    caption = (
        "Prediction of held-out arrays. The error is 100 × the mean absolute log ratio, roughly a percentage. "
        "With few participants, a model can beat the median of the others."
    )
    section.table("held-out", caption, records)
    shown = ([record[key] for record in records] for key in ("model", "held_out_error"))
    section.plot("held-out", caption, (6.5, 1.9), model_errors, *shown, "Mean absolute error (%)")
    section.findings.append(
        f"On held-out arrays, number alone predicts estimates with an error of {errors['count_only'].mean():.1f}%. "
        f"Adding the clustering index changes that by {records[1]['error_minus_count_only']:+.2f} points, "
        f"and adding occupancy by {records[2]['error_minus_count_only']:+.2f}."
    )
