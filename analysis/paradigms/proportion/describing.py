"""Judging proportions (Raidvee et al.): the default analyses."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.proportion import figures, published
from dotlab.analysis.paradigms.proportion.fits import CHANCE_Z, Cell, bounded, fit_cells, reported
from dotlab.analysis.paradigms.proportion.paper import add_paper_analyses
from dotlab.analysis.wording import counted
from dotlab.models.choice.comparison import Comparison, combine
from dotlab.models.statistics.intervals import Interval, mean_interval, mean_of_fits
from dotlab.models.statistics.regression import line


def analyse_proportions(data: Dataset) -> Draft:
    section, cells = Draft(), fit_cells(data)
    section.notes += [f"{cell.participant}, {cell.label}: {cell.fits.caveat}." for cell in cells if cell.fits.caveat]
    cells = [cell for cell in cells if cell.fits.default]
    if not cells:
        section.findings.append("No model could be fitted. The reasons are given with the task's figures.")
        return section
    own = [cell for cell in cells if cell.participant != POOLED]
    _record_fits(section, cells)
    if own:
        _group_summary(section, own)
        _comparison(section, cells, own)
        _contrasts(section, own)
    add_paper_analyses(section, cells)
    return section


def _record_fits(section: Draft, cells: list[Cell]) -> None:
    tables: dict[str, list[dict[str, object]]] = {}
    for cell in cells:
        for model, fit in cell.fits.default.items():
            values = reported(fit, cell.total) | {"deviance": fit.deviance}
            values |= {"deviance_p_value": fit.deviance_p_value} if np.isfinite(fit.deviance_p_value) else {}
            section.estimate(
                cell.participant,
                model,
                "default",
                values | {f"{name}_at_bound": 1 for name in bounded(fit)},
                cell.label,
            )
            record = (
                cell.key | {"trials": int(cell.choices.trials.sum())} | values | {"at_bound": " ".join(bounded(fit))}
            )
            tables.setdefault(model, []).append(record)  # type: ignore[arg-type]
    captions = {
        "binomial": "The binomial model by trial likelihood. A small deviance p-value marks a poor fit. "
        "A pooled row treats all trials as one observer's, so its intervals do not reach to other people.",
        "gaussian": "The Gaussian model, with mu_a fixed at 1 because only three of its parameters can be identified.",
        "cumulative_normal": "The point of equality and the SD as proportions of A, and the JND in elements.",
        "noisy_binomial": "Noticing and noise together. Cells are empty where the data cannot separate the two.",
    }
    for model, records in tables.items():
        caption = captions.get(model, f"The symmetric form of {model.removesuffix('_symmetric').replace('_', ' ')}.")
        section.table(f"default-{model}", caption, records, shown=model == "binomial")
    tested = [
        fit.deviance_p_value for cell in cells if cell.participant != POOLED for fit in [cell.fits.default["binomial"]]
    ]
    if poor := sum(p_value < 0.01 for p_value in tested):
        section.notes.append(
            f"The binomial model fits poorly (p < 0.01) in {poor} of {len(tested)} fits; chance alone gives 1 in 100."
        )


def _betas(own: list[Cell]) -> pd.DataFrame:
    rows = [
        (cell.participant, cell.attribute, cell.total, cell.label, *cell.fits.default["binomial"].values[:2])
        for cell in own
    ]
    betas = pd.DataFrame(rows, columns=["participant", "attribute", "total", "label", "beta_a", "beta_b"])
    return betas.assign(
        beta=(betas.beta_a + betas.beta_b) / 2,
        at_chance=[cell.choices.trend_z() < CHANCE_Z for cell in own],
        at_bound=[bool(set(cell.fits.default["binomial"].at_bound) - {"lapse"}) for cell in own],
    )


def _group_summary(section: Draft, own: list[Cell]) -> None:
    records = []
    sentences: dict[str, list[str]] = {}
    for label, rows in _betas(own).groupby("label", sort=False):
        cell, means = own[rows.index[0]], {}
        fits = [own[row].fits.default["binomial"] for row in rows.index]
        for name in ("beta_a", "beta_b"):
            mean = mean_of_fits([fit.parameters[name] for fit in fits], [name in fit.at_bound for fit in fits])
            means[name] = replace(mean, low=max(mean.low, 0), high=min(mean.high, 1))
        medians = {f"median_{name}": rows[name].median() for name in means}
        section.estimate(
            GROUP, "binomial", "default", {f"mean_{name}": mean for name, mean in means.items()} | medians, label
        )
        theirs = dict(zip(("published_a", "published_b"), published.BETAS.get(label, ()), strict=False))
        records.append(
            {
                "attribute": cell.attribute,
                "total": cell.key["total"],
                "participants": len(rows),
                **means,
                **medians,
                **theirs,
            }
        )
        counts = {"no better than chance": rows.at_chance.sum(), "at a bound": rows.at_bound.sum()}
        remarks = [counted(len(rows), "participant"), *(f"{n} {what}" for what, n in counts.items() if n)]
        remarks += [f"published {theirs['published_a']:.2f}"] if theirs else []
        among = f"among {cell.total}" if cell.total else "with mixed totals"
        sentences.setdefault(cell.attribute, []).append(f"{means['beta_a']:.2f} {among} ({', '.join(remarks)})")
    for attribute, parts in sentences.items():
        section.findings.append(f"By {attribute}, the mean chance β of noticing an A element is {'; '.join(parts)}.")
    caption = "β averaged over participants, with 95% intervals, beside the paper's pooled least-squares values."
    section.table("beta-by-total", caption, records)
    section.plot("beta-by-total", caption, (7, 3), figures.betas, records)


def _scores(comparison: Comparison) -> dict[str, float]:
    return {
        "aic_advantage": comparison.advantage,
        "binomial_recovery": comparison.binomial_recovery,
        "gaussian_recovery": comparison.gaussian_recovery,
    }


def _comparison(section: Draft, cells: list[Cell], own: list[Cell]) -> None:
    compared = [(cell, cell.fits.comparison) for cell in own if cell.fits.comparison]
    if not compared:
        section.findings.append("The binomial and Gaussian models could not be compared on these data.")
        return
    for cell in cells:
        if cell.fits.comparison:
            section.estimate(cell.participant, "comparison", "default", _scores(cell.fits.comparison), cell.label)
    groups = {
        label: combine([one for cell, one in compared if cell.label == label])
        for label in dict.fromkeys(cell.label for cell, _ in compared)
    }
    groups["every condition"] = overall = combine([one for _, one in compared])
    records = []
    for label, comparison in groups.items():
        section.estimate(GROUP, "comparison", "default", _scores(comparison), label)
        records.append({"condition": label, **_scores(comparison), "verdict": comparison.winner or "cannot tell"})
    verdict = (
        f"The data favour the {overall.winner.replace('gaussian', 'Gaussian')} model"
        if overall.winner
        else "These data cannot tell the binomial and Gaussian models apart"
    )
    section.findings.append(
        f"{verdict}. AIC, summed over participants, is {abs(overall.advantage):.1f} lower for the "
        f"{'binomial' if overall.advantage > 0 else 'Gaussian'} model. In simulations of this design, that "
        f"comparison finds a true binomial model in {overall.binomial_recovery:.0%} of runs and a true Gaussian one "
        f"in {overall.gaussian_recovery:.0%}."
    )
    caption = (
        "The Gaussian model's AIC less the binomial's, summed over participants, and how often it finds each true "
        "model."
    )
    section.table("comparison", caption, records)
    each = [cell.key | _scores(one) for cell, one in compared]
    section.table("comparison-by-participant", "The same comparison for each participant.", each, shown=False)
    caption = (
        "The observed difference in AIC, and the differences in simulations of each model. Overlap means no verdict."
    )
    section.plot("comparison", caption, (5.5, 2.6), figures.comparison, overall)


def _contrasts(section: Draft, own: list[Cell]) -> None:
    """Each contrast is taken within a participant, then averaged over participants."""
    betas, contrasts = _betas(own), {}
    if (unsound := betas.at_chance | betas.at_bound).any():
        section.notes.append(
            f"The contrasts leave out {counted(unsound.sum(), 'fit')} at chance or with a β at a bound, "
            "where a bias towards one key cannot be told from a difference in β."
        )
    betas = betas[~unsound]
    for attribute, rows in betas.groupby("attribute"):
        theirs = f" (published {published.ASYMMETRY[attribute]})" if attribute in published.ASYMMETRY else ""
        contrasts[attribute, "asymmetry"] = (
            f"β of A less β of B, by {attribute}{theirs}",
            (rows.beta_a - rows.beta_b).groupby(rows.participant).mean(),
        )
        fixed = rows[rows.total > 0].groupby("participant")
        slopes = pd.Series([line(np.log(one.total), np.log(one.beta))[0] for _, one in fixed], dtype=float)
        contrasts[attribute, "log_slope_on_total"] = f"the slope of log β on log total, by {attribute}", slopes
    paired = betas.pivot(index=["participant", "total"], columns="attribute", values="beta")
    if {"color", "orientation"} <= set(paired):
        contrasts["", "color_minus_orientation"] = (
            "β by color less β by orientation",
            (paired.color - paired.orientation).groupby("participant").mean(),
        )
    else:
        section.notes.append("Comparing colour with orientation needs both attributes.")
    records: list[dict[str, str | int | Interval]] = []
    for (attribute, parameter), (label, values) in contrasts.items():
        if values.notna().any():
            mean = mean_interval(values.dropna())
            section.estimate(GROUP, "binomial", "default", {parameter: mean}, attribute)
            records.append({"contrast": label, "participants": int(values.notna().sum()), "mean": mean})
        else:
            section.notes.append(f"No participant has the totals that are needed for {label}.")
    section.table("contrasts", "Contrasts within participants. An interval needs two or more participants.", records)
    if tested := [
        f"{record['contrast']} is {record['mean']:+.2f}" for record in records if record["participants"] != 1
    ]:
        section.findings.append(f"Within participants, {'; '.join(tested)}.")
