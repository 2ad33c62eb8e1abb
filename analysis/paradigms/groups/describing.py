"""The default analyses of counted groups, as the report gives them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dotlab.analysis.figures import COLUMN_IN, PAGE_IN
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.groups import figures
from dotlab.analysis.paradigms.groups.estimates import parameter_of
from dotlab.analysis.paradigms.groups.fits import GroupsFit, RuleFit
from dotlab.analysis.paradigms.groups.held_out import MIN_ARRAYS_TO_HOLD_OUT
from dotlab.analysis.paradigms.groups.labels import LABELS, heading
from dotlab.analysis.paradigms.groups.methods import methods
from dotlab.analysis.paradigms.groups.paper.describing import paper_items
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.section import Note, Plot, Section, Shelf, Table
from dotlab.analysis.wording import counted, levels_text
from dotlab.models.estimation.grouping.comparison import BLEND
from dotlab.models.geometry.rules import RULES, family_of

_MANY_STRAYS = 0.05
_HEADINGS = {
    "window_deg": "Window (°)",
    "window_error": "Held-out error (groups)",
    "duration_ms": "Duration (ms)",
    "explained": "Share explained beyond number",
    "behind_best": "Against the best",
    "held_out_error": "Mean absolute error (groups)",
    "error_minus_count_only": "Less that of the root of number",
    "r_with_mean_response": "R with the mean response",
    "participant_sd": "SD of its log between people",
    "trial_sd": "SD of its log between trials",
    "settled": "People with their own fit",
}


def describe(cell: Cell[GroupsFit]) -> Section:
    fit = cell.fit
    section = Section(_headline(cell), list(_threats(cell)), methods=list(methods(cell)), set_aside=fit.stray)
    if fit.stray:
        section.add(Note(f"The default fits set aside {counted(fit.stray, 'stray answer')}, and use {fit.trials:,}."))
    if fit.rules and np.isnan(fit.rules["window"].typical.scale.estimate):
        section.add(Note("These answers cannot tell a window from a gain. The published procedure assumes no gain."))
    if not fit.scores:
        section.add(Note(f"Held-out errors need {MIN_ARRAYS_TO_HOLD_OUT} or more arrays.", Shelf.MODELS))
    section.add(_durations(fit), _held_out(fit), _rules(fit), _people(fit))
    if fit.rules and len(fit.people) < 2:
        section.add(Note("The benchmark of other participants needs two who saw the same arrays.", Shelf.MODELS))
    if (window := fit.rules.get("window")) and window.settled > 1:
        caption = (
            "Each participant's window and gain with 95% intervals. The band is the interval of the typical value."
        )
        own = {name: one for name, one in window.own.items() if one.settled}
        arguments = own, window.typical.scale, window.typical.gain
        section.add(Plot("windows", caption, (PAGE_IN, 2.6), figures.people, arguments, Shelf.PARTICIPANTS))
    section.add(*paper_items(cell.data, fit.paper))
    return section


def _headline(cell: Cell[GroupsFit]) -> str:
    fit, (positions, rule, duration) = cell.fit, cell.findings
    if not fit.evidence:
        return "The dots' positions are not known, so the counts of groups could only be related to the number of dots."
    if not positions.claim.test:
        return "These data cannot show whether the counts of groups depended on where the dots were."
    if not positions.shown:
        return "There was no evidence that the counts of groups depended on more than the number of dots."
    sentence = "Counts of groups depended on where the dots were"
    if not rule.shown:
        sentence += ", but no one rule of grouping was shown to explain them"
    else:
        name = rule.verdict.word
        sentence += f", and were best explained by {LABELS[name]}"
        if np.isfinite((value := parameter_of(RULES[name], fit.rules[name].typical.scale)).estimate):
            unit, word = ("", "threshold") if RULES[name].inverse else ("°", "scale")
            word = "diameter" if RULES[name].parameter == "window_deg" else word
            sentence += f", at a {word} of {value.estimate:.2f}{unit} [{value.low:.2f}, {value.high:.2f}]"
    if duration.shown:
        sentence += "; the fitted window changed with duration"
    return f"{sentence}."


def _threats(cell: Cell[GroupsFit]) -> Iterator[str]:
    fit, (positions, rule, _) = cell.fit, cell.findings
    if fit.stray > _MANY_STRAYS * (fit.trials + fit.stray):
        yield f"{counted(fit.stray, 'answer')} lay far from their participant's usual counts, and were set aside."
    if not fit.evidence:
        return
    window = fit.rules["window"]
    if (window.settled or np.isfinite(window.typical.scale.estimate)) and family_of(rule.verdict.word) != "window":
        if not positions.shown:
            yield "Positions are not shown to matter, so a fitted window is no evidence that people grouped by it."
        else:
            yield "The window is not shown to be the rule, so take a fitted window only as a scale of grouping."
    if positions.shown and (unsettled := len(window.own) - window.settled):
        yield f"The answers of {unsettled:,} of {counted(len(window.own), 'participant')} do not settle on a window."
    if (excess := fit.evidence.excess).any():
        others = f" Without them the window is {fit.proven_window:.2f°}."
        unproven = counted(int(np.count_nonzero(excess)), "trial")
        yield (
            f"On {unproven} the fewest groups at the fitted window are not proven, "
            f"and the count may be up to {excess.max()} too high, which would widen the window."
            f"{others if np.isfinite(fit.proven_window.estimate) else ''}"
        )


def _durations(fit: GroupsFit) -> Table:
    records = [
        {"duration_ms": ms, "window_deg": own.typical.scale, "gain": own.typical.gain, "settled": own.settled}
        for ms, own in fit.by_duration.items()
    ]
    return Table("durations", "The typical window and gain at each duration.", records, headings=_HEADINGS)


def _held_out(fit: GroupsFit) -> Table:
    comparison = fit.evidence and fit.evidence.comparison
    standings = comparison.standings if comparison else {}
    records: list[dict[str, Any]] = [
        {
            "model": heading(name),
            "explained": score.explained,
            "behind_best": str(standings[name].behind or "") if name in standings else "",
            "held_out_error": score.error,
            "error_minus_count_only": score.error_minus_count_only,
            "r_with_mean_response": score.r_with_mean_response,
        }
        for name, score in fit.scores.items()
    ]
    if blend := standings.get(BLEND):
        records.append({"model": heading(BLEND), "explained": blend.explained, "behind_best": str(blend.behind or "")})
    caption = "Each model on held-out arrays, with each participant's own parameters, and 95% intervals."
    return Table("held-out", caption, records, Shelf.MODELS, _HEADINGS)


def _rules(fit: GroupsFit) -> Table:
    records = [
        {
            "rule": heading(name),
            "parameter": RULES[name].parameter.replace("_deg", " (°)"),
            "value": parameter_of(RULES[name], own.typical.scale),
            "gain": own.typical.gain,
            "exponent": own.exponent,
            "participant_sd": own.typical.participant_sd,
            "trial_sd": own.typical.trial_sd,
            "settled": own.settled,
        }
        for name, own in fit.rules.items()
    ]
    caption = "Each rule's typical parameter. The gain is reported over counted groups, and the exponent its power."
    return Table("rules", caption, records, Shelf.MODELS, _HEADINGS)


def _people(fit: GroupsFit) -> Table:
    window, score = fit.rules.get("window"), fit.scores.get("window")
    records: list[dict[str, Any]] = []
    if window:
        records.append({"participant": POOLED, "window_deg": window.typical.scale, "gain": window.typical.gain})
        for name, own in window.own.items():
            records.append({"participant": name, "window_deg": own.scale, "gain": own.gain, "exponent": own.exponent})
            if score:
                records[-1]["window_error"] = score.own_error[name]
    caption = "Each participant's window and gain. The cells are empty where the answers do not settle on a window."
    return Table("fits", caption, records, Shelf.PARTICIPANTS, _HEADINGS)


def overview(cells: Sequence[Cell[GroupsFit]]) -> Plot:
    columns, rankings = [], {}
    for cell in cells:
        fit, level = cell.fit, levels_text(cell.data.levels)
        if window := fit.rules.get("window"):
            columns.append(_column(level or "All trials", window))
        if len(cells) == 1:
            columns += [_column(f"{ms:g} ms", own) for ms, own in fit.by_duration.items()]
        if scores := {heading(name): score for name, score in fit.scores.items() if score.own_explained}:
            rankings[level] = [figures.Column(name, one.explained, one.own_explained) for name, one in scores.items()]
    if not rankings:
        curves = {levels_text(cell.data.levels): figures.number_curves(cell.data.trials) for cell in cells}
        caption = "The mean count of groups at each number of dots, with each participant's behind it."
        return Plot("overview", caption, (COLUMN_IN, 2.6), figures.counts_by_number, (curves,))
    caption = (
        "(a) How much of the variance beyond number each model predicts on held-out arrays. (b) The typical window. "
        "Bars are 95% intervals, and the small points are participants."
    )
    return Plot("overview", caption, (PAGE_IN, 2.7), figures.overview, (rankings, columns))


def _column(label: str, fit: RuleFit) -> figures.Column:
    return figures.Column(label, fit.typical.scale, [own.scale.estimate for own in fit.own.values() if own.settled])
