"""Judging proportions (Raidvee et al.): the published analyses, Tables 1 and 2 and Fig. 2."""

from dataclasses import asdict

import numpy as np

from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.paradigms.proportion import figures, published
from dotlab.analysis.paradigms.proportion.fits import Cell, bounded, reported
from dotlab.models.choice.comparison import PAPER_PARAMETERS, paper_scores, relative_likelihood
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.regression import correlation

_PANELS_PER_PAGE, _COLUMNS = 16, 4


def add_paper_analyses(section: Draft, cells: list[Cell]) -> None:
    _curves(section, cells)
    _table_1(section, cells)
    _table_2(section, cells)
    _weber(section, cells)


def _scores(cell: Cell, model: str) -> dict[str, float]:
    fit = cell.fits.paper[model]
    return asdict(paper_scores(fit.loss, cell.choices.share_a, PAPER_PARAMETERS.get(model, len(fit.parameters))))


def _curves(section: Draft, cells: list[Cell]) -> None:
    pooled = [cell for cell in cells if cell.participant == POOLED]
    own = sorted((cell for cell in cells if cell.participant != POOLED), key=lambda cell: cell.participant)
    caption = "Answers with the two least-squares fits; a vertical line is the binomial model's 95% bootstrap interval."
    for name, chosen in (("pooled", pooled), ("participants", own)):
        for page, start in enumerate(range(0, len(chosen), _PANELS_PER_PAGE), start=1):
            panels = [
                (f"{cell.participant[:14]}, {cell.label[:18]}", cell.choices, fits["binomial"], fits.get("gaussian"))
                for cell in chosen[start : start + _PANELS_PER_PAGE]
                for fits in [cell.fits.paper]
            ]
            size = 7.5, 1.1 + 1.5 * -(-len(panels) // _COLUMNS) + (len(panels) < 3)
            section.plot(f"fig2-{name}-{page}", f"Fig. 2, {name}. {caption}", size, figures.curves, panels, _COLUMNS)


def _table_1(section: Draft, cells: list[Cell]) -> None:
    tables: dict[str, list[dict[str, object]]] = {"binomial": [], "gaussian": []}
    for cell in cells:
        for model, fit in cell.fits.paper.items():
            values = reported(fit, cell.total) | _scores(cell, model)
            section.estimate(
                cell.participant, model, "paper", values | {f"{name}_at_bound": 1 for name in bounded(fit)}, cell.label
            )
            tables.get(model, []).append({**cell.key, **values, "at_bound": " ".join(bounded(fit))})
    section.table(
        "table1-binomial",
        "Table 1, binomial model: least squares, with intervals from resampled residuals.",
        tables["binomial"],
    )
    caption = "Table 1, Gaussian model, with mu_a fixed at 1. These sigmas are SDs; the paper's columns hold variances."
    section.table("table1-gaussian", caption, tables["gaussian"])


def _table_2(section: Draft, cells: list[Cell]) -> None:
    records, own = [], []
    for cell in cells:
        if comparison := cell.fits.paper_comparison:
            binomial, gaussian = _scores(cell, "binomial"), _scores(cell, "gaussian")
            values = {f"delta_{name}": binomial[name] - gaussian[name] for name in binomial} | {
                "relative_likelihood": relative_likelihood(comparison.advantage),
                "binomial_recovery": comparison.binomial_recovery,
                "gaussian_recovery": comparison.gaussian_recovery,
            }
            section.estimate(cell.participant, "comparison", "paper", values, cell.label)
            records.append(cell.key | values)
            own += [comparison] * (cell.participant != POOLED)
    if not own:
        section.notes.append("The paper's AICc (Table 2) needs five or more levels and an imperfect fit.")
        return
    caption = "Table 2. The binomial model's scores less the Gaussian's, and how often AICc finds each true model."
    section.table("table2-differences", caption, records)
    advantage, recovery = np.mean([(one.advantage, one.gaussian_recovery) for one in own], axis=0)
    values = {
        "delta_aicc": -advantage,
        "relative_likelihood": relative_likelihood(advantage),
        "gaussian_recovery": recovery,
    }
    section.estimate(GROUP, "comparison", "paper", values)
    section.findings.append(
        f"The paper's AICc favours the {'binomial' if advantage > 0 else 'Gaussian'} model by {abs(advantage):.1f} "
        f"on average (published: binomial, by {published.AICC_ADVANTAGE}, with less than the stated penalty for "
        f"orientation). On data simulated from the Gaussian model, it picks that model in {recovery:.0%} of "
        f"runs{', so it is no evidence either way' * bool(recovery < 0.5 and advantage > 0)}."
    )


def _weber(section: Draft, cells: list[Cell]) -> None:
    series: dict[tuple[str, str], dict[int, Interval]] = {}
    for cell in cells:
        if (fit := cell.fits.paper.get("cumulative_normal")) and not fit.at_bound:
            series.setdefault((cell.attribute, cell.participant), {})[cell.total] = reported(fit, cell.total)["jnd"]
    records = []
    pooled: dict[str, tuple[dict[int, Interval], float]] = {}
    for (attribute, name), jnds in series.items():
        if len(jnds) > 1:
            totals, values = np.array(list(jnds)), np.array([jnd.estimate for jnd in jnds.values()])
            fitted = {
                "weber_fraction": float(totals @ values / (totals @ totals)),
                "weber_r": correlation(totals, values),
            }
            section.estimate(name, "cumulative_normal", "paper", fitted, attribute)
            records.append(
                {"attribute": attribute, "participant": name, **fitted}
                | {f"jnd_of_{n}": jnd for n, jnd in jnds.items()}
            )
            pooled |= {attribute: (jnds, fitted["weber_fraction"])} if name == POOLED else {}
    if not records:
        section.notes.append("The Weber fit needs a JND at two or more totals.")
    caption = (
        "The JND (elements that must change from B to A to go from 50% to 84% A answers), and JND = Weber fraction "
        "× total."
    )
    section.table("jnd-by-total", caption, records)
    if pooled:
        section.plot("jnd-by-total", f"{caption} Pooled.", (4.5, 3), figures.weber, pooled)
