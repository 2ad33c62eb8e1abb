"""The contrasts and relations in words, tables and figures."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dotlab.analysis.contrasts.comparing import Contrast
from dotlab.analysis.contrasts.figures import ByLevel, Scatter, panels
from dotlab.analysis.contrasts.relating import Relation, Reliable
from dotlab.analysis.contrasts.scores import Scores
from dotlab.analysis.figures import COLUMN_IN, PAGE_IN
from dotlab.analysis.references import HOLM
from dotlab.analysis.section import Method, Plot, Shelf, Table
from dotlab.analysis.wording import counted, factor_text, in_sentence, level_text, listed
from dotlab.models.arrays import Floats

_DESIGNS = {"within": "within people", "between": "between people", "slope": "slope over people"}
_MOST_IN_A_SENTENCE = 3
_MOST_PANELS_ACROSS = 4


def contrast_headline(contrasts: Sequence[Contrast]) -> str:
    tested = [one for one in contrasts if one.test]
    shown = [one for one in tested if one.shown]
    if not shown:
        factors = dict.fromkeys(
            factor_text(name) for one in tested for name in (*one.term.steps, one.term.covariate) if name
        )
        return f"There is no evidence that any measure depends on {listed(factors, 'or')}."
    told = shown[:_MOST_IN_A_SENTENCE]
    sentence = "; ".join(map(_clause, told, [None, *told], strict=False))
    if len(shown) > _MOST_IN_A_SENTENCE:
        sentence += f"; the table has {len(shown) - _MOST_IN_A_SENTENCE} more"
    return f"T{sentence[1:]}."


def _clause(contrast: Contrast, before: Contrast | None) -> str:
    label, up = contrast.term.scores.label, contrast.value.estimate > 0
    what = "it" if before and before.term.scores.label == label else f"the {in_sentence(label)}"
    first, *others = [factor_text(name) for name in (*contrast.term.steps, contrast.term.covariate) if name]
    if others:
        return f"the effect of {first} on {what} depends on {listed(others)}"
    if contrast.term.covariate:
        return f"{what} {'rises' if up else 'falls'} with {first}"
    ((name, step),) = contrast.term.steps.items()
    earlier, later = (level_text(name, level) for level in step)
    return f"{what} is {'higher' if up else 'lower'} for {later} than for {earlier}"


def contrast_table(contrasts: Sequence[Contrast]) -> Table:
    records = [
        {
            "measure": one.term.scores.label,
            "factor": " × ".join(map(factor_text, one.term.factor.split(" × "))),
            "contrast": one.term.text,
            "design": _DESIGNS[one.term.design],
            "people": len(one.term.people),
            "difference": one.value,
            "test": str(one.test or ""),
            "corrected_p_value": one.corrected_p_value,
        }
        for one in contrasts
    ]
    tested = sum(one.test is not None for one in contrasts)
    caption = f"Contrasts of each person's own values, corrected as one family of {tested}."
    return Table("comparisons", caption, records, headings={"corrected_p_value": "p (Holm)"})


def measure_tables(measures: Sequence[Reliable]) -> list[Table]:
    values = [{"measure": one.scores.label} | row for one in measures for row in one.scores.table.to_dict("records")]
    reliable = [
        {"measure": one.scores.label, "people": len(one.scores.overall), "reliability": one.reliability}
        for one in measures
        if pd.notna(one.reliability.estimate)
    ]
    caption = (
        "Split-half reliability: how well each measure tells people apart, from 0 to 1. It bounds any correlation "
        "with another measure, and is low when people are alike."
    )
    return [
        Table(
            "own-values", "Each person's value of each measure at each level.", values, Shelf.PARTICIPANTS, shown=False
        ),
        Table("reliability", caption, reliable, Shelf.PARTICIPANTS),
    ]


def contrast_plot(measured: Sequence[Scores], covariates: pd.DataFrame) -> Plot | None:
    """A row for each factor and covariate, and a column for each measure."""
    whole, rows = [scores for scores in measured if not scores.only_for], list[Sequence[ByLevel | Scatter]]()
    factors = list(dict.fromkeys(factor for scores in whole for factor in scores.levels))
    # With two factors, one row in two colours shows both.
    colour_by = factors.pop() if len(factors) == 2 else ""
    for factor in factors:
        rows.append([_by_level(scores, factor, colour_by) for scores in whole if factor in scores.levels])
    for factor in dict.fromkeys(name for scores in measured for name in scores.levels if name in scores.only_for):
        rows.append([_by_level(scores, factor, "") for scores in measured if factor in scores.only_for])
    for name in covariates:
        rows.append([_scatter(factor_text(name), covariates[name], scores.label, scores) for scores in whole])
    rows = [row[:_MOST_PANELS_ACROSS] for row in rows]
    if not rows:
        return None
    caption = "Each person's own values. Large points are means with 95% intervals."
    if any(scores.within for scores in measured):
        caption += " Thin lines join one person's."
    width = PAGE_IN if len(whole) > 1 else COLUMN_IN
    return Plot("comparisons", caption, (width, 0.3 + 1.9 * len(rows)), panels, (rows,))


def _by_level(scores: Scores, factor: str, colour_by: str) -> ByLevel:
    table, levels = scores.table, scores.levels[factor]
    parts = {level_text(colour_by, one): table[table[colour_by] == one] for one in scores.levels.get(colour_by, ())}
    series = {
        name: rows.groupby(["participant", factor]).value.mean().unstack().reindex(columns=levels).to_numpy(float)
        for name, rows in (parts or {"": table}).items()
    }
    return ByLevel(factor_text(factor), scores.label, [level_text(factor, level) for level in levels], series)


def _scatter(x_label: str, x: pd.Series, y_label: str, scores: Scores) -> Scatter:
    points = pd.DataFrame({"x": x, "y": scores.overall}).dropna().astype(float)
    series: dict[str, Floats] = {"": points.to_numpy()} if len(points) else {}
    if scores.between:
        name = scores.between[0]
        series = {level_text(name, key): rows.to_numpy() for key, rows in points.groupby(scores.groups[name])}
    return Scatter(x_label, y_label, series)


def _named(measure: Reliable) -> str:
    return f"{in_sentence(measure.scores.label)} in {measure.task}"


def relation_headline(relation: Relation) -> str:
    first, second = _named(relation.first), _named(relation.second)
    numbers = f"(R = {relation.r:.2f}, {counted(relation.people, 'participant')})"
    if not relation.shown:
        return f"There is no evidence that a person's {first} goes with their {second} {numbers}."
    return f"People with a higher {first} have a {'higher' if relation.r.estimate > 0 else 'lower'} {second} {numbers}."


def relation_record(relation: Relation) -> dict[str, Any]:
    return {
        "first": _named(relation.first),
        "second": _named(relation.second),
        "people": relation.people,
        "r": relation.r,
        "test": str(relation.test or ""),
        "corrected_p_value": relation.corrected_p_value,
        "ceiling": relation.ceiling,
    }


def relation_table(relations: Sequence[Relation]) -> Table:
    caption = (
        "Correlations over people, within any groups. Those of two tasks are corrected as one family. The ceiling is "
        "about the largest R that the two measures' split-half reliabilities allow."
    )
    headings = {"first": "measure", "second": "against", "r": "R", "corrected_p_value": "p (Holm)"}
    return Table("relations", caption, list(map(relation_record, relations)), headings=headings)


def relation_plot(relation: Relation) -> Plot:
    first, second = relation.first, relation.second
    labels = [f"{one.scores.label}, {one.task}" for one in (first, second)]
    panel = _scatter(labels[0], first.scores.overall, labels[1], second.scores)
    return Plot("relation", "Each point is one person.", (COLUMN_IN, 2.4), panels, ([[panel]],))


def contrast_method(contrasts: Sequence[Contrast]) -> Method:
    tested, sentences = [one for one in contrasts if one.test], []
    measures = listed(dict.fromkeys(in_sentence(one.term.scores.label) for one in tested))
    sentences.append(
        f"Each participant's {measures} entered {counted(len(tested), 'contrast')}, under Holm's (1979) correction."
    )
    for design, how in {
        "within": "paired t tests, among those who had all the levels compared",
        "between": "t tests with a variance for each group and Satterthwaite's degrees of freedom",
        "slope": "t tests of the slope in a linear regression over participants",
    }.items():
        if own := [one for one in tested if one.term.design == design]:
            factors = listed(dict.fromkeys(factor_text(one.term.factor) for one in own))
            others = listed(dict.fromkeys(factor_text(name) for one in own for name in one.term.adjusted_for))
            sentences.append(f"Those of {factors} were {how}{f', adjusted for {others}' if others else ''}.")
    return Method(" ".join(sentences), (), (HOLM,))


RELIABILITY_METHOD = Method(
    "Reliability was the correlation over participants between fits to alternate trials, ordered by stimulus, with the "
    "Spearman–Brown correction.",
    (),
)
RELATION_METHOD = Method(
    "Measures of different tasks were related by Pearson's correlation within groups, with Fisher's interval and "
    "Holm's (1979) correction for each pair of tasks.",
    (),
    (HOLM,),
)
