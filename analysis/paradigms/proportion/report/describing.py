"""The section of the report: what the default analyses found."""

from collections.abc import Iterator, Sequence

from dotlab.analysis.figures import PAGE_IN
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.paradigms.proportion.estimates import default_values
from dotlab.analysis.paradigms.proportion.fits import ProportionFit
from dotlab.analysis.paradigms.proportion.report import figures
from dotlab.analysis.paradigms.proportion.report.methods import methods
from dotlab.analysis.paradigms.proportion.report.paper import paper_items
from dotlab.analysis.paradigms.proportion.totals import MODELS, ONE_BETA, bounded
from dotlab.analysis.paradigms.proportion.words import attribute_text, capital, headings, label, title
from dotlab.analysis.section import Note, Plot, Section, Shelf, Table
from dotlab.analysis.wording import counted, levels_text, listed

_NAMED = 3


def describe(cell: Cell[ProportionFit]) -> Section:
    fit = cell.fit
    section = Section(_headline(cell), list(_threats(fit)), methods=list(methods(fit, cell.data.settings)))
    section.add(*_results(fit), *_rivals(fit), *_participants(fit), *paper_items(fit))
    return section


def _headline(cell: Cell[ProportionFit]) -> str:
    fit = cell.fit
    if not fit.across:
        return "No participant's answers could be fitted and were better than chance."
    if fit.standards:
        points = (
            f"{one.pse.mean.estimate:.1f} elements looked as many as the standard of {one.number} "
            f"(SD {one.sigma.mean.estimate:.2f} in log number)"
            + (f" by {attribute_text(one.attribute)}" if len(fit.kinds) > 1 else "")
            for one in fit.standards
        )
        return f"A probe of {listed(points)}."
    parts = []
    for attribute in fit.across:
        betas = [row.beta.mean.estimate for row in fit.summaries if row.levels["attribute"] == attribute]
        span = " to ".join(dict.fromkeys(f"{beta:.0%}" for beta in (min(betas), max(betas))))
        parts.append(f"{span} of the elements by {attribute_text(attribute)}")
    by_total = ", depending on the total" if len(fit.summaries) > len(fit.kinds) else ""
    named = {one.verdict.word if one.shown else "" for one in cell.findings if one.claim.name == "choice_model"}
    if named == {""}:
        verdict = "no one model is shown to explain the choices"
    elif len(named) == 1:
        verdict = f"{title(named.pop())} explains the choices best"
    else:
        verdict = "the verdict on the models differs between attributes"
    return f"Participants chose as if they noticed {' and '.join(parts)}{by_total}; {verdict}."


def _threats(fit: ProportionFit) -> Iterator[str]:
    reasons: dict[str, list[str]] = {}
    for one in fit.series:
        if one.unfit:
            reasons.setdefault(f"Not fitted, as {one.unfit}", []).append(f"{one.participant} ({one.label})")
        elif one.at_chance:
            reasons.setdefault("No better than chance, so given only β", []).append(f"{one.participant} ({one.label})")
    for one_fit in fit.fitted:
        series = one_fit.series
        if series.participant != POOLED and not series.at_chance and "beta" in one_fit.fits[ONE_BETA.name].at_bound:
            reasons.setdefault("Too few errors to measure β, which is at a bound", []).append(
                f"{series.participant} ({series.label})"
            )
    for reason, names in reasons.items():
        others = [f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
        yield f"{reason}: {listed([*names[:_NAMED], *others])}."
    for attribute, across in fit.across.items():
        if not fit.standards and not across.conclusions.standing("binomial").remains:
            yield (
                f"The binomial model is ruled out for {attribute_text(attribute)}, so β only summarises accuracy: "
                "it is not shown to be a chance of noticing."
            )
    for standard in fit.standards:
        low, high = standard.answers.n_a.min(), standard.answers.n_a.max()
        if outside := sum(not low <= pse <= high for pse in standard.pse.values):
            yield f"For {counted(outside, 'participant')}, the point of equality lies beyond the probes shown."


def _results(fit: ProportionFit) -> Iterator[Table]:
    yield Table(
        "point-of-equality",
        "The probe that looks as numerous as the standard, and the SD of the cumulative normal on its natural log.",
        [
            {**one.levels, "participants": len(one.pse.values), "pse": one.pse.mean, "sigma": one.sigma.mean}
            for one in fit.standards
        ],
        headings={"pse": "Point of equality (elements)", "sigma": "SD (log number)"},
    )
    yield Table(
        "beta-by-total",
        "Means over participants. β is the chance of noticing an element, and the Weber fraction describes the same "
        "answers in another way. At one total, a gap between the two kinds' βs may be a bias.",
        [
            {
                **row.levels,
                "participants": len(row.beta.values),
                "trials": row.trials,
                "percent_correct": row.percent_correct,
                "beta": row.beta.mean,
                "w": row.w.mean if row.w else None,
                "beta_a": row.beta_a.mean,
                "beta_b": row.beta_b.mean,
            }
            for row in fit.summaries
        ],
        headings=headings(fit.kinds.values()),
    )
    names = {
        "log_slope_on_total": "Slope of log β on log total",
        "color_minus_orientation": "β by colour less β by orientation",
    }
    yield Table(
        "contrasts",
        "Taken within each participant, without fits at chance or at a bound. These tests are not corrected.",
        [
            {
                "contrast": names[one.parameter] + (f", by {attribute_text(one.attribute)}" if one.attribute else ""),
                "participants": one.people,
                "mean": one.mean,
                "test": str(one.test or ""),
            }
            for one in fit.contrasts
        ],
    )


def _rivals(fit: ProportionFit) -> Iterator[Table | Note]:
    yield Table(
        "comparison",
        "Each model, fitted to each participant across totals. A true model has about its expected deviance, and "
        "leaves no pattern that participants share. The last column is how often this design would name the model, "
        "were it true.",
        [
            {
                "attribute": attribute,
                "model": label(one.model),
                "deviance": one.deviance,
                "expected_deviance": one.expected_deviance,
                "fit_p_value": one.fit_p_value,
                "pattern_p_value": one.pattern_p_value,
                "beaten_p_value": one.beaten_p_value,
                "remains": one.remains,
                "recovery": across.recovery.rates[one.model],
            }
            for attribute, across in fit.across.items()
            for one in across.conclusions.standings
        ],
        Shelf.MODELS,
        {
            "fit_p_value": "p, deviance",
            "pattern_p_value": "p, shared pattern",
            "beaten_p_value": "p, beaten by a rival",
            "recovery": "Named if true (share)",
        },
    )
    for attribute, across in fit.across.items():
        text = (
            f"{capital(attribute_text(attribute))}: the models were compared on {counted(across.trials, 'trial')} of "
            f"{counted(across.conclusions.people, 'participant')}."
        )
        if across.recovery.people < across.conclusions.people:
            text += f" The simulated studies had only {across.recovery.people}."
        if len(across.conclusions.standings) > sum(one.remains for one in across.conclusions.standings) > 1 or (
            max(across.recovery.rates.values()) < 0.5
        ):
            text += " `dotlab plan proportion --search` finds designs that tell more of the models apart."
        yield Note(text, Shelf.MODELS)
    yield Table(
        "across-totals",
        "The models with one set of parameters for all totals: means over participants.",
        [
            {"attribute": attribute, "model": label(model), "parameter": name, "mean": one.mean, "median": one.median}
            for attribute, across in fit.across.items()
            for model, law in across.laws.items()
            for name, one in law.averages.items()
        ],
        Shelf.MODELS,
    )
    each = [
        {"attribute": attribute, "participant": name} | {f"{model}_aic": value for model, value in aic.items()}
        for attribute, across in fit.across.items()
        for name, aic in across.aic.items()
    ]
    yield Table("comparison-by-participant", "Each participant's AIC for each model.", each, Shelf.MODELS, shown=False)


def _participants(fit: ProportionFit) -> Iterator[Table]:
    yield Table(
        "point-of-equality-by-participant",
        "Each participant's point of equality.",
        [
            {**one.levels, "participant": name, **own.parameters}
            for one in fit.standards
            for name, own in one.fits.items()
        ],
        Shelf.PARTICIPANTS,
        headings(fit.kinds.values())
        | {"pse": "Point of equality (elements)", "pse_ratio": "Over the standard", "sigma": "SD (log number)"},
    )
    for name, model in MODELS.items():
        records = [
            {**one.series.levels, "participant": one.series.participant, "trials": int(one.series.choices.trials.sum())}
            | default_values(one.fits[name], one.series.total)
            | {"at_bound": " ".join(bounded(one.fits[name]))}
            for one in fit.fitted
            if name in one.fits
        ]
        caption = f"{capital(model.title)}{', the same for both kinds' if name.endswith('symmetric') else ''}."
        shown = name in (ONE_BETA.name, "weber")
        if shown:
            caption += (
                " A pooled row treats all trials as one observer's, so its intervals do not reach to other people."
            )
        yield Table(f"default-{name}", caption, records, Shelf.PARTICIPANTS, headings(fit.kinds.values()), shown)
    if unfit := [
        {**one.levels, "participant": one.participant, "reason": one.unfit} for one in fit.series if one.unfit
    ]:
        yield Table("not-fitted", "The answers that no model was fitted to.", unfit, Shelf.PARTICIPANTS)


def overview(cells: Sequence[Cell[ProportionFit]]) -> Plot | None:
    probes = [
        figures.Probes(_name(cell, one.attribute), one.answers, one.fits[POOLED].values[1:], one.pse)
        for cell in cells
        for one in cell.fit.standards
    ]
    if probes:
        caption = (
            "(a) Pooled answers and their cumulative normal; a dotted line is the standard. (b) Each participant's "
            "point of equality, and the mean with its 95% interval."
        )
        return Plot("point-of-equality", caption, (PAGE_IN, 2.6), figures.equality, (probes,))
    lines = [
        figures.Line(
            _name(cell, attribute),
            [row for row in cell.fit.summaries if row.levels["attribute"] == attribute],
            {label(one.model): one for one in across.conclusions.standings},
        )
        for cell in cells
        for attribute, across in cell.fit.across.items()
    ]
    caption = (
        "(a) The chance of noticing an element and (b) the Weber fraction: each participant, and the mean with its 95% "
        "interval. (c) Each model's misfit across totals, which is about 1 for a true model. Open marks are ruled out: "
        "by a misfit within sessions, by a pattern that participants share, or by a rival that fits better."
    )
    return Plot("beta-by-total", caption, (PAGE_IN, 2.7), figures.precision, (lines,)) if lines else None


def _name(cell: Cell[ProportionFit], attribute: str) -> str:
    own = attribute_text(attribute) if len(cell.fit.kinds) > 1 or not cell.data.levels else ""
    return ", ".join(filter(None, (levels_text(cell.data.levels), own)))
