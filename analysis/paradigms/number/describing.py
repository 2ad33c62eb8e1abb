"""Estimating number, as the report shows it."""

from collections.abc import Iterator, Sequence

import numpy as np

from dotlab.analysis.figures import COLUMN_IN, PAGE_IN
from dotlab.analysis.findings import CANNOT_TELL, POOLED
from dotlab.analysis.paradigms.number import figures
from dotlab.analysis.paradigms.number.claims import design_text
from dotlab.analysis.paradigms.number.effects import Clustering
from dotlab.analysis.paradigms.number.feedback import Feedback
from dotlab.analysis.paradigms.number.fits import Law, NumberFit
from dotlab.analysis.paradigms.number.held_out import MIN_ARRAYS_TO_HOLD_OUT
from dotlab.analysis.paradigms.number.methods import methods
from dotlab.analysis.paradigms.number.paper.describing import Item, paper_items
from dotlab.analysis.paradigms.number.trials import CUES, INDEX
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.section import Note, Plot, Section, Shelf, Table
from dotlab.analysis.wording import counted, levels_text, listed
from dotlab.models.estimation.censored_law import MIN_TRIALS
from dotlab.models.statistics.intervals import Interval

_LAW_HEADINGS = {
    "alpha": "Gain",
    "beta": "Exponent",
    "cv": "CV",
    "underestimation": "Underestimation (share)",
    "lapse": "Lapse rate",
    "at_ends": "At the line's ends",
    "percent_correct": "Correct to the nearest dot (%)",
    "p_value": "p",
}
_PREDICTORS = {
    "count_only": "Count only",
    "clustering": "Count and clustering",
    "occupancy": "Count and occupancy",
    "other_observers": "Other observers (ceiling)",
}
_NO_VALUE = Interval(np.nan)


def describe(cell: Cell[NumberFit]) -> Section:
    found = cell.fit
    section = Section(_headline(cell), list(_threats(found)), methods=list(methods(cell.data, found)))
    section.add(*_law_items(found))
    if found.clustering:
        section.add(*_cue_items(found, found.clustering))
    if isinstance(found.feedback, Feedback):
        section.add(_feedback_table(found.feedback))
    if found.has_positions:
        section.add(_held_out_item(found))
    section.add(_people_table(found), *paper_items(cell.data, found.paper, found.bins_without_feedback))
    return section


def _headline(cell: Cell[NumberFit]) -> str:
    exponent = cell.fit.law["beta"]
    if np.isnan(exponent.estimate):
        return "There are too few answers, or numbers, to say how estimates change with number."
    if exponent.low > 1e-6:
        clauses = [f"Estimates grew with number to the power {exponent:z.2f}"]
    else:
        clauses = [f"Estimates were not shown to grow with number (exponent {exponent:z.2f})"]
    clustering, *feedback = cell.findings
    if clustering.shown and clustering.claim.estimate:
        direction = "less" if clustering.claim.estimate.estimate < 0 else "more"
        clauses.append(f"more clustered arrays looked {direction} numerous, beyond area, spacing and occupancy")
    elif clustering.verdict.word != CANNOT_TELL:
        clauses.append("there was no evidence that clustering changes them beyond area, spacing and occupancy")
    elif cell.fit.has_positions:
        clauses.append("these data cannot tell whether clustering changes them")
    if feedback and feedback[0].shown:
        clauses.append("feedback changed the effect of clustering")
    return "; ".join(clauses) + "."


def _threats(found: NumberFit) -> Iterator[str]:
    trials, at_ends = (sum(getattr(one, name) for one in found.people.values()) for name in ("trials", "at_ends"))
    if at_ends > 0.2 * trials:
        yield (
            f"{at_ends:,} of {trials:,} answers are at an end of the line, so the power law rests on the assumed "
            "shape of the noise. Use a longer line."
        )
    if lapsing := [name for name, one in found.people.items() if one.law["lapse"].estimate > 0.2]:
        who = listed(lapsing) if len(lapsing) <= 5 else counted(len(lapsing), "participant")
        yield f"Over a fifth of the answers of {who} look like lapses."
    if len(found.people) > 1 and found.clustering and found.clustering.used.people == 1:
        yield "Only one participant contributes to the clustering effect."


def _law_items(found: NumberFit) -> Iterator[Item]:
    law = found.law
    if np.isnan(law["beta"].estimate):
        yield Note(f"The power law needs two different numbers, and {MIN_TRIALS} answers off the ends of the line.")
        return
    if found.mean_law:
        basis = f"Mean of {found.people_with_laws:,} participants' own fits"
    else:
        basis = "One participant's fit" if found.people_with_laws else "One fit to all trials"
    trials, exact = (sum(getattr(one, name) for one in found.people.values()) for name in ("trials", "exact"))
    caption = (
        "The power law: the mean estimate is gain × number^exponent, and its SD is CV × that mean. An exponent of 1 is "
        "in proportion. Underestimation is the share of the dots missed at the geometric mean of the numbers shown."
    )
    record = {"fit": basis, **law, "percent_correct": 100 * exact / trials}
    yield Table("power-law", caption, [record], headings=_LAW_HEADINGS)
    ends = [f"{end:g}" for end in (found.line.lowest, found.line.highest) if np.isfinite(end)]
    if ends and not found.line_is_recorded:
        yield Note(f"Answers pile up at {listed(ends)}, where the scale is therefore taken to end.")


def _cue_items(found: NumberFit, clustering: Clustering) -> Iterator[Item]:
    effects = {INDEX: clustering.effect, **found.cues}
    if found.partial:
        caption = (
            "a: each array, with number and the rival cues taken out of both axes. b: each cue's slope, alone and "
            "adjusted for all the others. Bands and bars are 95% intervals."
        )
        labels, alone = [CUES[cue].capitalize() for cue in effects], [one.alone.interval for one in effects.values()]
        adjusted = [one.adjusted.interval if one.adjusted else _NO_VALUE for one in effects.values()]
        yield Plot(
            "clustering-effect", caption, (PAGE_IN, 2.9), figures.effects, (found.partial, labels, alone, adjusted)
        )
    records = [
        {
            "cue": CUES[cue].capitalize(),
            "alone": one.alone.interval,
            "adjusted": one.adjusted.interval if one.adjusted else _NO_VALUE,
            "test": str(one.adjusted.test or "") if one.adjusted else "cannot be separated",
            "sd": one.alone.unexplained_sd,
            "unexplained_sd": one.adjusted.unexplained_sd if one.adjusted else np.nan,
        }
        for cue, one in effects.items()
    ]
    caption = (
        "Slopes of log estimate on each log cue, with number held constant. A cue alone also carries the effects of "
        "those that go with it. The rivals' tests are descriptive, and not corrected."
    )
    headings = {"test": "Test of the adjusted slope", "sd": "SD of log cue", "unexplained_sd": "SD that others leave"}
    yield Table("cues", caption, records, headings=headings)
    if tied := [CUES[cue] for cue, one in effects.items() if not one.adjusted]:
        yield Note(f"These arrays cannot separate {listed(tied, 'or')} from the other cues.")
    if clustering.at_lower_bounds:
        yield Note(
            f"The fewest groups are not proven for {clustering.unproven:,} of {counted(clustering.arrays, 'array')}. "
            f"With each at its lower bound, the clustering effect is {clustering.at_lower_bounds.interval:z.2f}."
        )


def _feedback_table(feedback: Feedback) -> Table:
    changes = {"Clustering effect": feedback.effect, "Slope of response on number": feedback.slope}
    records = [
        {"measure": name, "without": one.without, "with": one.with_feedback, "difference": one.difference}
        | {"test": str(one.test or ""), "p_value": one.test.p_value if one.test else np.nan}
        for name, one in changes.items()
        if one
    ]
    caption = f"With feedback against without, {design_text(feedback)}. These p-values are not corrected."
    if feedback.within:
        caption += " If feedback always came second, the difference includes that of practice."
    headings = {"without": "Without feedback", "with": "With feedback", "p_value": "p"}
    return Table("fig10-difference", caption, records, headings=headings)


def _held_out_item(found: NumberFit) -> Item:
    if not found.held_out:
        return Note(f"Comparing models on held-out arrays needs {MIN_ARRAYS_TO_HOLD_OUT} or more arrays.", Shelf.MODELS)
    caption = (
        "Prediction of held-out arrays. The error is 100 × the mean absolute log ratio, roughly a percentage. "
        "With few participants, a model can beat the median of the others."
    )
    records = [{"model": _PREDICTORS[model], **vars(one)} for model, one in found.held_out.items()]
    headings = {"held_out_error": "Error", "error_minus_count_only": "Less that of count only", "held_out_r": "R"}
    return Table("held-out", caption, records, Shelf.MODELS, headings)


def _people_table(found: NumberFit) -> Table:
    def record(name: str, trials: int, at_ends: int, exact: int, law: Law) -> dict[str, object]:
        return {
            "participant": name,
            "trials": trials,
            "at_ends": at_ends,
            "percent_correct": 100 * exact / trials,
            **law,
        }

    people = found.people.values()
    totals = [sum(getattr(one, name) for one in people) for name in ("trials", "at_ends", "exact")]
    records = [record(POOLED, totals[0], totals[1], totals[2], found.pooled_law)]
    records += [record(name, one.trials, one.at_ends, one.exact, one.law) for name, one in found.people.items()]
    if found.clustering and (pooled := found.clustering.effect.adjusted):
        for row, slope in zip(records, [pooled, *(one.effect for one in people)], strict=True):
            row["clustering_effect"] = slope.interval if slope else _NO_VALUE
            row["p_value"] = slope.test.p_value if slope and slope.test else np.nan
    return Table(
        "fits", "Each participant's own fit, after one to all trials.", records, Shelf.PARTICIPANTS, _LAW_HEADINGS
    )


def overview(cells: Sequence[Cell[NumberFit]]) -> Plot:
    levels = [_level(cell) for cell in cells]
    caption = "The mean estimate at each number, with the power law (thick) and each participant's own (thin)."
    if not any(level.effect for level in levels):
        return Plot("power-law", caption, (COLUMN_IN, 2.8), figures.overview, (levels,))
    caption = (
        f"a: {caption[0].lower()}{caption[1:]} b: each participant's clustering effect, adjusted for the rival cues, "
        "and in black that of all with its 95% interval."
    )
    return Plot("power-law", caption, (PAGE_IN, 2.8), figures.overview, (levels,))


def _level(cell: Cell[NumberFit]) -> figures.Level:
    found, trials = cell.fit, cell.data.trials
    means, seen = trials.groupby("n_dots").response.mean(), trials.n_dots.groupby(cell.data.person).agg(["min", "max"])
    own = np.array([[one.law["alpha"].estimate, one.law["beta"].estimate] for one in found.people.values()])
    known = own[np.isfinite(own).all(axis=1)]
    # The mean gain times the mean exponent would lie above everyone, since gains multiply.
    gain = np.exp(np.log(known[:, 0]).mean()) if len(known) else found.law["alpha"].estimate
    slope = found.clustering.effect.adjusted if found.clustering else None
    return figures.Level(
        levels_text(cell.data.levels),
        means.index.to_numpy(float),
        means.to_numpy(),
        np.column_stack([own, seen.to_numpy(float)]),
        (gain, found.law["beta"].estimate),
        np.array([one.effect.interval.estimate for one in found.people.values() if one.effect]),
        slope.interval if slope else None,
    )
