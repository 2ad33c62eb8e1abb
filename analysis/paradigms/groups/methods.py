"""The methods text for those analyses of counted groups that ran."""

from collections.abc import Iterator

from dotlab.analysis.paradigms.groups.fits import GroupsFit
from dotlab.analysis.paradigms.groups.held_out import OTHERS
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.references import CODE, IM
from dotlab.analysis.section import Method
from dotlab.analysis.wording import listed
from dotlab.models.estimation.grouping.answers import STRAY_FACTOR, STRAY_SDS
from dotlab.models.estimation.grouping.layouts import SCALES, TRIAL_SDS
from dotlab.models.estimation.grouping.scales import EXPONENT_SD, LOG_GAIN_SD, PART_SD
from dotlab.models.geometry.rules import RULES


def methods(cell: Cell[GroupsFit]) -> Iterator[Method]:
    fit, folds = cell.fit, cell.data.settings.folds
    if fit.rules or fit.scores:
        yield Method(
            "Each participant's log counts of groups were regressed on a cubic in log number"
            f"{' and on duration' if fit.durations_ms else ''}. The default fits left out answers that lay more than "
            f"{STRAY_SDS:g} robust SDs and a factor of {STRAY_FACTOR:g} from that curve.",
            (),
        )
    if fit.rules:
        yield _rules(len(fit.people) > 1)
    if fit.evidence and fit.evidence.positions:
        yield Method(
            "Whether positions matter was tested by an F test, with arrays as the units, of whether five measures of "
            "position predict the residuals beyond a cubic in log number: the rules' mean log count at four grains, "
            "and log hull area. Measures and residuals were first divided by their RMS at similar numbers. "
            "To compare the rules, each participant's residuals were predicted on held-out "
            f"arrays ({folds} folds) by each rule, averaged over its parameters by their posterior, and likewise by "
            "hull area, occupancy or spacing. A rule was named only if its squared error was below that of every "
            "rival, of number alone and of a least-squares blend of its rivals, in t tests whose variance allowed for "
            "both arrays and participants. The two searches for the window did not count as rivals.",
            ("cues",),
        )
    if fit.scores:
        others = ", and for the other participants' mean residual" if OTHERS in fit.scores else ""
        yield Method(
            f"Absolute errors on held-out arrays ({folds} folds) were found for each model with each participant's "
            f"own parameters, for the curve of number alone{others}. They have t intervals.",
            tuple(name for name in ("count_curve", OTHERS) if name in fit.scores),
        )
    if fit.by_duration:
        yield Method(
            "The window was also fitted at each duration. There, a participant's log window had a normal prior around "
            f"their overall one, with an SD of {PART_SD:g}.",
            ("window_by_duration",),
        )
    if fit.evidence and fit.evidence.durations:
        yield Method(
            "To test for a change, each participant's log counts at each duration were regressed on log number, their "
            "fitted log count, and the change in log count that a window 20% narrower or wider brings. The last weight "
            "was compared between durations by an F test with Box's degrees of freedom, allowing for both arrays and "
            "participants.",
            (),
        )
    if fit.evidence and fit.evidence.excess.any():
        yield Method("A rule or a change was claimed only if it also held on the trials whose count was proven.", ())
    yield from _paper(cell)


def _rules(several_people: bool) -> Method:
    definitions = "; ".join(f"{rule.label} ({rule.definition})" for rule in RULES.values())
    text = (
        f"These rules of grouping were fitted: {definitions}. The windows follow Im et al. (2016), and CODE van "
        "Oeffelen and Vos (1982). For each participant and rule, the log response was a constant plus an exponent "
        f"times the log count, with normal noise and a Normal(1, {EXPONENT_SD:g}) prior on the exponent. The gain is "
        f"the geometric mean of reported over counted groups, and its log had a Normal(0, {LOG_GAIN_SD:g}) prior. "
        f"The rule's scale, from {SCALES[0]:g} to {SCALES[-1]:g} "
        "(degrees, or 1/threshold), had a prior that is flat in the mean log count, and was steady or varied between "
        f"trials with a log SD of {listed(map(str, TRIAL_SDS), 'or')}. A participant's value is the posterior "
        "median, with a 95% credible interval."
    )
    if several_people:
        text += (
            " The typical scale is the median of a log-normal distribution over participants, by maximum likelihood, "
            "with a profile-likelihood interval that is widened for errors shared on an array. Means of participants' "
            "values have t intervals, widened likewise for the scale. The typical gain is the geometric mean of "
            "participants' gains under that distribution, with a t interval that includes the uncertainty of its "
            "median."
        )
    return Method(text, tuple(RULES), (IM, CODE))


def _paper(cell: Cell[GroupsFit]) -> Iterator[Method]:
    paper = cell.fit.paper
    yield Method(
        "A multiple of the square root of number, rounded, was fitted by least absolute error.", ("count_only",)
    )
    if paper.trial_windows:
        yield Method(
            "As in Im et al. (2016), both windows and CODE's threshold were also fitted by least absolute error with "
            "no gain, beside the original CODE at a threshold of 1. A trial's own window was the middle of the range "
            "that matched its answer best, unless that range had no end.",
            ("code", *(f"{model}_per_trial" for model in paper.trial_windows)),
            (IM,),
        )
    if paper.checks:
        yield Method(
            f"The count at a window of {cell.data.settings.window_deg:g}° was correlated with the mean response, also "
            "with density partialled out, and the models' percentage errors were found (their Eq. 4).",
            (),
            (IM,),
        )
    if paper.agreement:
        yield Method("Participants' answers to the same arrays were correlated in pairs.", ("agreement",))
