"""The report's part on the published procedures: Fig. 2, and Tables 1 and 2."""

from collections.abc import Iterator

from dotlab.analysis.figures import COLUMN_IN, PAGE_IN, short_labels
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.proportion.fits import ProportionFit
from dotlab.analysis.paradigms.proportion.report import figures, published
from dotlab.analysis.paradigms.proportion.totals import bounded, reported
from dotlab.analysis.paradigms.proportion.words import attribute_text, headings
from dotlab.analysis.section import Note, Plot, Shelf, Table

_PANELS_PER_PAGE, _COLUMNS, _PAGES = 16, 4, 2


def paper_items(fit: ProportionFit) -> Iterator[Table | Plot | Note]:
    if fit.paper.series:
        for part in (_curves, _table_1, _table_2, _jnds):
            yield from part(fit)


def _comparable(fit: ProportionFit, attribute: str) -> bool:
    totals = {series.total for series, _ in fit.paper.series if series.attribute == attribute}
    return attribute in published.ASYMMETRY and totals <= published.TOTALS


def _curves(fit: ProportionFit) -> Iterator[Plot | Note]:
    everyone = sorted(fit.paper.series, key=lambda pair: pair[0].participant)
    people = list(dict.fromkeys(series.participant for series, _ in everyone))
    names = dict(zip(people, short_labels(people, 10), strict=True))
    pooled, own = ([pair for pair in everyone if (pair[0].participant == POOLED) == side] for side in (True, False))
    caption = "Answers with the two least-squares fits; a vertical line is the binomial model's 95% bootstrap interval."
    a = " or ".join(dict.fromkeys(one.a for one in fit.kinds.values()))
    for name, chosen in (("pooled", pooled), ("participants", own)):
        for page, start in enumerate(range(0, len(chosen), _PANELS_PER_PAGE)[:_PAGES], start=1):
            panels = [
                figures.Panel(
                    f"{names[series.participant]}, {attribute_text(series.attribute)[:11]} {series.levels['total']}",
                    series.choices,
                    one.fits["binomial"],
                    one.fits.get("gaussian"),
                )
                for series, one in chosen[start : start + _PANELS_PER_PAGE]
            ]
            size = PAGE_IN if len(panels) > 1 else COLUMN_IN, 1.2 + 1.4 * -(-len(panels) // _COLUMNS)
            arguments = panels, _COLUMNS, a
            yield Plot(
                f"fig2-{name}-{page}", f"Fig. 2, {name}. {caption}", size, figures.curves, arguments, Shelf.PAPER
            )
    if len(own) > _PAGES * _PANELS_PER_PAGE:
        yield Note(f"Fig. 2 shows the first {_PAGES * _PANELS_PER_PAGE} of {len(own):,} curves.", Shelf.PAPER)


def _table_1(fit: ProportionFit) -> Iterator[Table]:
    captions = {
        "binomial": "Table 1, binomial model: least squares, with intervals from resampled residuals.",
        "gaussian": "Table 1, Gaussian model, with one mean fixed at 1. The paper's columns hold variances.",
    }
    for model, caption in captions.items():
        records = []
        for series, one in fit.paper.series:
            if own := one.fits.get(model):
                comparable = model == "binomial" and series.participant == POOLED
                theirs = published.BETAS.get(series.label, ()) if comparable else ()
                records.append(
                    {**series.levels, "participant": series.participant, **reported(own, series.total)}
                    | one.scores[model]
                    | {"at_bound": " ".join(bounded(own))}
                    | dict(zip(("published_a", "published_b"), theirs, strict=False))
                )
        yield Table(f"table1-{model}", caption, records, Shelf.PAPER, headings(fit.kinds.values()))
    yield Table(
        "paper-asymmetry",
        "The mean difference between the least-squares βs. A bias towards one key gives such a difference too.",
        [
            {"attribute": name, "kinds": f"{fit.kinds[name].a} less {fit.kinds[name].b}", "difference": mean}
            | ({"published": published.ASYMMETRY[name]} if _comparable(fit, name) else {})
            for name, mean in fit.paper.asymmetry.items()
        ],
        Shelf.PAPER,
    )


def _table_2(fit: ProportionFit) -> Iterator[Table | Note]:
    if not (overall := fit.paper.overall):
        yield Note("The paper's AICc (Table 2) needs five or more levels and an imperfect fit.", Shelf.PAPER)
        return
    binomial_leads = overall["delta_aicc"] < 0
    text = f"The paper's AICc favours the {'binomial' if binomial_leads else 'Gaussian'} model by "
    text += f"{abs(overall['delta_aicc']):.1f} on average"
    if all(_comparable(fit, name) for name in fit.kinds):
        text += f" (published: binomial, by {published.AICC_ADVANTAGE}, with a smaller penalty for orientation)"
    text += f". On data simulated from the Gaussian model, it picks that in {overall['gaussian_recovery']:.0%} of runs"
    if binomial_leads and overall["gaussian_recovery"] < 0.5:
        text += ", so it is no evidence either way"
    yield Note(f"{text}.", Shelf.PAPER)
    yield Table(
        "table2-differences",
        "Table 2. The binomial model's scores less the Gaussian's, and how often AICc finds each true model.",
        [
            {**series.levels, "participant": series.participant, **one.differences}
            for series, one in fit.paper.series
            if one.comparison
        ],
        Shelf.PAPER,
        {"delta_adjusted_r2": "Δ adjusted R²", "delta_aic": "Δ AIC", "delta_aicc": "Δ AICc"},
    )


def _jnds(fit: ProportionFit) -> Iterator[Table | Plot]:
    caption = "The JND (elements that must change kind to go from 50% to 84% of answers), and JND = fraction × total."
    records = [
        {"attribute": one.attribute, "participant": one.participant, "weber_fraction": one.fraction, "weber_r": one.r}
        | {f"jnd_of_{total}": jnd for total, jnd in one.jnds.items()}
        for one in fit.paper.lines
    ]
    words = {f"jnd_of_{total}": f"JND of {total}" for one in fit.paper.lines for total in one.jnds}
    yield Table("jnd-by-total", caption, records, Shelf.PAPER, words | {"weber_fraction": "Fraction", "weber_r": "R"})
    if pooled := [one for one in fit.paper.lines if one.participant == POOLED]:
        yield Plot("jnd-by-total", f"{caption} Pooled.", (COLUMN_IN, 2.6), figures.jnds, (pooled,), Shelf.PAPER)
