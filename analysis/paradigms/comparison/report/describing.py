"""The headline, threats, tables and overview of a comparison, restated from its fit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from dotlab.analysis.figures import PAGE_IN
from dotlab.analysis.findings import GROUP, POOLED
from dotlab.analysis.paradigms.comparison.claims import NAMES, who_follows_rivals, why_no_weight
from dotlab.analysis.paradigms.comparison.fits import ComparisonFit, Equality, Values
from dotlab.analysis.paradigms.comparison.observers import Observer
from dotlab.analysis.paradigms.comparison.report.figures import Curve, Overview, Spread, draw_overview
from dotlab.analysis.paradigms.comparison.report.methods import methods
from dotlab.analysis.paradigms.comparison.strategies import (
    CHANCE,
    CONSTANT,
    GUESSING,
    NUMBER,
    ONE_RATIO,
    REVERSED,
    WEIGHTS,
)
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.section import Note, Plot, Section, Shelf, Table
from dotlab.analysis.study.telling import some
from dotlab.analysis.wording import counted, levels_text, listed
from dotlab.models.statistics.intervals import Interval

_UNFIT = {
    CONSTANT: "every answer was the same",
    REVERSED: "the answers run against number, so the keys or codes may be swapped",
    GUESSING: "the answers look like guesses, and are left out of every fit",
    CHANCE: "the answers are not surely better than chance",
    ONE_RATIO: "only one ratio was shown",
}
_HEADINGS = {
    "w": "Weber fraction",
    "dewind_w": "Weber fraction from the weight of number",
    "angle_deg": "Angle from number (°)",
    "pse": "Point of equality (dots)",
    "pse_ratio": "Over the standard",
    "sigma": "σ of log number",
    "ratio": "Ratio (more over fewer)",
    "fit_p_value": "p of fit",
    "aic": "Summed AIC",
}


def describe(cell: Cell[ComparisonFit]) -> Section:
    found = cell.fit
    section = Section(_headline(cell), list(_threats(found)), methods=list(methods(found)))
    if _adaptive(cell):
        section.add(Note("Trials were placed adaptively, so percent correct over all ratios does not measure skill."))
    section.add(*_notes(found), *_tables(found))
    return section


def _headline(cell: Cell[ComparisonFit]) -> str:
    found, parts = cell.fit, []
    if shown := [one for one in cell.findings if one.shown and one.claim.name == "grouping_effect"]:
        return min(shown, key=lambda one: one.corrected_p_value).verdict.sentence
    if found.conclusions.rivals:
        parts.append(who_follows_rivals(found.conclusions))
    if len(found.equalities) == 1 and (own := found.equalities[0].values.get(GROUP)):
        parts.append(f"a probe of {own['pse']:.1f} dots looked equal to the standard of {found.trials.standards[0]}")
    if able := sum(bool(one.weber) for one in found.observers):
        w = found.models["weber"][GROUP]["w"]
        parts.append(f"the {'mean ' if able > 1 else ''}Weber fraction was {w:.3f} ({counted(able, 'participant')})")
    elif not parts:
        parts.append("no participant's choices give a Weber fraction")
    if found.accuracy and not found.conclusions.rivals and not _adaptive(cell):
        parts[-1] += f", with {found.accuracy[0].percent.estimate:.0f}% correct"
    sentence = "; ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _adaptive(cell: Cell[ComparisonFit]) -> bool:
    return any(record.config.get("tasks", {}).get(record.task, {}).get("adaptive") for record in cell.data.records)


def _threats(found: ComparisonFit) -> Iterator[str]:
    for cue in found.conclusions.rivals:
        names = [one.name for one in found.observers if one.rival == cue]
        yield f"The choices of {some(names)} follow {cue}, not number, so they are given no Weber fraction."
    for reason, words in _UNFIT.items():
        if names := [one.name for one in found.observers if one.unfit == reason]:
            yield f"There is no Weber fraction for {some(names)}: {words}."
    if "weber" in found.models and NUMBER not in found.conclusions.weights:
        reason = why_no_weight(found.conclusions, NUMBER)
        yield f"The Weber fraction may measure another cue, such as total area, and not number: {reason}."


def _notes(found: ComparisonFit) -> Iterator[Note]:
    trials, conclusions = found.trials, found.conclusions
    if "spacing" in trials.known:
        yield Note(f"Field area, and so Spacing and density, is measured on {trials.field}.")
    absent: dict[str, list[str]] = {}
    for cue in WEIGHTS:
        if cue not in conclusions.weights:
            absent.setdefault(why_no_weight(conclusions, cue), []).append(NAMES[cue])
    for reason, names in absent.items():
        yield Note(f"No weight is given for {listed(names, 'or')}: {reason}.")
    if lacking := int(np.sum(~trials.complete)):
        yield Note(f"The weights and the comparison of models leave out {counted(lacking, 'trial')} without areas.")
    if trials.standards and (lacking := int(np.sum(trials.probe == 0))):
        yield Note(f"The points of equality leave out {counted(lacking, 'trial')} whose standard's side is not known.")
    if trials.standards and (names := [one.name for one in found.observers if one.strategy and not one.equalities]):
        yield Note(f"There is no point of equality for {some(names)}: the answers do not surely rise with the probe.")


def _tables(found: ComparisonFit) -> Iterator[Table]:
    def table(name: str, caption: str, records: Sequence[Any], shelf: Shelf = Shelf.RESULTS) -> Table:
        keys = dict.fromkeys(key for record in records for key in record)
        return Table(name, caption, [dict.fromkeys(keys, "") | record for record in records], shelf, _HEADINGS)

    for model, values in found.models.items():
        rows = [{"participant": who, **values[who]} for who in (GROUP, POOLED) if who in values]
        yield table(model, f"The model {model}: the participants' mean, and one fit to their pooled trials.", rows)
    points = [
        {**one.levels, "standard": one.series.standard, "participant": who, **own}
        for one in found.equalities
        for who, own in one.values.items()
    ]
    caption = "The number of dots in the probe that looks equal to the standard."
    yield table("equality", caption, [row for row in points if row["participant"] == GROUP])
    places = [{"ratio": one.ratio or "all", "congruency": one.congruency or "all"} for one in found.accuracy]
    scores = list(zip(places, found.accuracy, strict=True))
    rows = [{**place, "trials": one.trials, "percent_correct": one.percent} for place, one in scores]
    yield table("accuracy", "Percent correct. In congruent pairs, the array with more has more total area.", rows)
    rows = [
        {"participant": who, **place, "percent_correct": own} for place, one in scores for who, own in one.each.items()
    ]
    yield Table("accuracy by participant", "Each one's percent correct.", rows, Shelf.PARTICIPANTS, shown=False)
    rows = [_participant(found, one) for one in found.observers]
    yield table(
        "participants", "Each participant's Weber fraction, bias towards A and lapses.", rows, Shelf.PARTICIPANTS
    )
    rows = [row for one in found.observers if (row := _strategy(one))]
    yield table("strategies", "Each participant's weights, and the cue nearest to them.", rows, Shelf.PARTICIPANTS)
    each = [row for row in points if row["participant"] not in (GROUP, POOLED)]
    yield table("equality by participant", "Each participant's points of equality.", each, Shelf.PARTICIPANTS)
    rows = [
        {"model": one.model, "aic": sum(own[one.model] for own in found.aic.values()), "deviance": one.deviance}
        | {"expected_deviance": one.expected_deviance, "fit_p_value": one.fit_p_value}
        for one in found.conclusions.standings
    ]
    yield table("models", "Each model's fit, summed over participants. A lower AIC is better.", rows, Shelf.MODELS)
    for model, own in found.plain.items():
        yield table(f"{model} plain", f"The model {model} on the pooled trials, with no prior.", [own], Shelf.PAPER)


def _participant(found: ComparisonFit, one: Observer) -> dict[str, Any]:
    row: dict[str, Any] = {"participant": one.name, "trials": len(one.rows)}
    if found.accuracy and one.name in found.accuracy[0].each:
        row["percent_correct"] = found.accuracy[0].each[one.name].estimate
    if not one.weber:
        return row | {"remark": f"follows {one.rival}" if one.rival else _UNFIT[one.unfit]}
    return row | dict(found.models["weber"][one.name])


def _strategy(one: Observer) -> dict[str, Any]:
    """Someone who guesses has weights, but they point nowhere."""
    if not (one.strategy and (given := one.strategy.given)):
        return {}
    row: dict[str, Any] = {"participant": one.name} | {name: given[name] for name in WEIGHTS if name in given}
    if (nearest := one.rival or one.strategy.nearest) and not one.unfit:
        row["nearest_cue"] = nearest
    if np.isfinite(one.strategy.angle_deg) and not one.unfit:
        row["angle_deg"] = one.strategy.angle_deg
    if one.weber and one.strategy.weber_fraction:
        row["dewind_w"] = one.strategy.weber_fraction
    return row


def overview(cells: Sequence[Cell[ComparisonFit]]) -> Plot | None:
    accuracy: dict[str, dict[float, Spread]] = {}
    curves: dict[str, Curve] = {}
    points: dict[str, Spread] = {}
    fractions: dict[str, Spread] = {}
    weights: dict[str, Spread] = {}
    for cell in cells:
        found, where = cell.fit, levels_text(cell.data.levels)
        split = len(cells) == 1 and any(one.congruency for one in found.accuracy)
        for score in found.accuracy:
            if score.ratio and bool(score.congruency) == split:
                spread = Spread(score.percent, [one.estimate for one in score.each.values()])
                accuracy.setdefault(score.congruency or where, {})[score.ratio] = spread
        for one in found.equalities:
            label = ", ".join(filter(None, (where, levels_text(one.levels))))
            points |= _spread(label, one.values, "pse")
            curves |= {label: _curve(one, own)} if (own := one.values.get(POOLED)) else {}
        fractions |= _spread(where, found.models.get("weber", {}), "w")
        for name in WEIGHTS if len(cells) == 1 else ():
            weights |= _spread(NAMES[name].capitalize(), found.models.get("cues", {}), name)
    if not accuracy and not curves:
        return None
    first = "Pooled choices of the probe, with fitted curves and the standard dotted" if curves else "Accuracy by ratio"
    others = {"points of equality": points, "Weber fractions": fractions, "the cues' weights": weights}
    panels = listed(name for name, own in others.items() if own)
    caption = f"{first}; then {panels}" if panels else first
    caption += ". Small points are participants, and bars are 95% intervals of their mean."
    parts = Overview(accuracy, curves, points, fractions, weights)
    return Plot("overview", caption, (PAGE_IN, 2.8), draw_overview, (parts,))


def _spread(label: str, values: Values, name: str) -> dict[str, Spread]:
    each = [own[name].estimate for who, own in values.items() if who not in (GROUP, POOLED) and name in own]
    return {label: Spread(values[GROUP][name], each)} if each else {}


def _curve(equality: Equality, pooled: Mapping[str, Interval]) -> Curve:
    answers = equality.answers
    probes, place = np.unique(answers.n_a, return_inverse=True)
    shares = np.bincount(place, answers.chose_a) / np.bincount(place, answers.trials)
    pse, sigma, lapse = (pooled[name].estimate for name in ("pse", "sigma", "lapse"))
    return Curve(probes.tolist(), shares.tolist(), pse, sigma, lapse, equality.series.standard)
