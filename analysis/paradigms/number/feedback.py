"""Does feedback change the effect of clustering? (Im et al., Exp. 3 against Exp. 2.)"""

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import GROUP
from dotlab.analysis.paradigms.number import figures
from dotlab.analysis.paradigms.number.describing import NumberResult
from dotlab.models.arrays import Floats
from dotlab.models.statistics.intervals import difference
from dotlab.models.statistics.regression import line
from dotlab.models.statistics.testing import p_text


def compare_feedback(taught: NumberResult, plain: list[NumberResult]) -> None:
    """Conditions are paired by name, unless the task without feedback has only one."""
    matching = [one for one in plain if one.data.levels == taught.data.levels or len(plain) == 1]
    if matching:
        _compare(matching[0], taught)
    else:
        taught.section.notes.append("Fig. 10 and the test of feedback need matching sessions of the task number.")


def _compare(plain: NumberResult, taught: NumberResult) -> None:
    section, records = taught.section, []
    if (a := taught.effect) and (b := plain.effect):
        errors, freedoms = (a.standard_error, b.standard_error), (a.degrees_of_freedom, b.degrees_of_freedom)
        change, p_value = difference(a.slope.estimate, b.slope.estimate, errors, freedoms)
        section.estimate(GROUP, "feedback", "default", {"effect_difference": change, "p_value": p_value})
        records.append(
            {
                "measure": "Clustering effect",
                "without": b.slope.estimate,
                "with": a.slope.estimate,
                "difference": change,
                "p_value": p_value,
            }
        )
        verdict = "Feedback changes" if change.excludes(0) else "There is no evidence that feedback changes"
        section.findings.append(
            f"{verdict} the clustering effect: it is {b.slope.estimate:.3f} without and {a.slope.estimate:.3f} with, a "
            f"difference of {change:+.3f}, {p_text(p_value)}. The paper reports a weaker effect with feedback, "
            "untested."
        )
    else:
        section.notes.append("Testing whether feedback changes the clustering effect needs that effect in both tasks.")
    slopes = _slopes(taught.data), _slopes(plain.data)
    if min(map(len, slopes)) >= 2:
        first, second = (own.std(ddof=1) / np.sqrt(len(own)) for own in slopes)
        change, p_value = difference(
            slopes[0].mean(), slopes[1].mean(), (first, second), (len(slopes[0]) - 1, len(slopes[1]) - 1)
        )
        section.estimate(GROUP, "feedback", "default", {"slope_difference": change, "slope_p_value": p_value})
        records.append(
            {
                "measure": "Slope of response on number",
                "without": slopes[1].mean(),
                "with": slopes[0].mean(),
                "difference": change,
                "p_value": p_value,
            }
        )
        section.findings.append(f"With feedback, the slope of response on number differs by {change:+.2f}.")
    else:
        section.notes.append("Comparing the overall slopes needs two or more participants in each task.")
    section.table(
        "fig10-difference", "Welch tests, which treat the two tasks' participants as different people.", records
    )
    if plain.bins and taught.bins:
        series = [(one.centre, one.slope, one.blind_slopes) for one in (plain.bins, taught.bins)]
        caption = "Fig. 10. Slope by clustering index. Each band holds 95% of observers who ignore positions."
        section.plot("fig10-feedback", caption, (4.8, 3.3), figures.feedback, series)
    else:
        section.notes.append("Fig. 10 needs the bins of Fig. 9 in both tasks.")


def _slopes(data: Dataset) -> Floats:
    slopes = np.array([line(own.n_dots, own.response)[0] for _, own in data.trials.groupby("participant")])
    return slopes[np.isfinite(slopes)]
