"""The three claims about counted groups. None may rest on a count that the search did not prove."""

from dataclasses import replace

import numpy as np

from dotlab.analysis.findings import CANNOT_TELL, NO_EVIDENCE, YES, Claim, Verdict
from dotlab.analysis.paradigms.groups.fits import GroupsFit
from dotlab.analysis.paradigms.groups.labels import LABELS
from dotlab.analysis.wording import counted, listed
from dotlab.models.estimation.grouping.answers import MAX_DURATIONS
from dotlab.models.estimation.grouping.comparison import MIN_ARRAYS, NUMBER_ALONE
from dotlab.models.estimation.grouping.evidence import Evidence
from dotlab.models.estimation.grouping.scales import MIN_TRIALS
from dotlab.models.geometry.rules import RULES
from dotlab.models.statistics.testing import ALPHA

POSITIONS, RULE, DURATION = "positions_matter", "grouping_model", "window_changes_with_duration"
_QUESTIONS = {
    POSITIONS: "Do the dots' positions matter, beyond their number?",
    RULE: "Which rule of grouping explains the counts best?",
    DURATION: "Does the window change with duration?",
}
_TOO_FEW = f"Too little varies beyond number: the test needs answers that differ, to {MIN_ARRAYS} or more arrays."
_UNPROVEN = "The result does not hold on the trials whose count of groups is proven, so it may be due to the search."


def claims(fit: GroupsFit) -> list[Claim]:
    if not fit.evidence:
        return [_untestable(name, "The dots' positions are not known.") for name in _QUESTIONS]
    positions, rule, duration = claims_from(fit.evidence, fit.durations_ms)
    if duration.test and np.isfinite(fit.change_deg.estimate):
        quantity = f"Change from {fit.durations_ms[0]:g} to {fit.durations_ms[-1]:g} ms (°)"
        duration = replace(duration, quantity=quantity, estimate=fit.change_deg)
    return [positions, rule, duration]


def claims_from(evidence: Evidence, durations_ms: list[float]) -> list[Claim]:
    return [_positions(evidence), _rule(evidence), _duration(evidence, durations_ms)]


def _untestable(name: str, reason: str) -> Claim:
    return Claim(name, _QUESTIONS[name], Verdict(CANNOT_TELL, reason))


def _basis(trials: int, people: int) -> str:
    return f"{counted(trials, 'trial')} from {counted(people, 'participant')}"


def _positions(evidence: Evidence) -> Claim:
    if not evidence.positions:
        return _untestable(POSITIONS, _TOO_FEW)
    # Someone whose answers are all on their curve of number tells nothing.
    telling = np.unique(evidence.answers.person[evidence.answers.residual != 0])
    basis = _basis(int(np.isin(evidence.answers.person, telling).sum()), len(telling))
    return Claim(
        POSITIONS,
        _QUESTIONS[POSITIONS],
        Verdict(NO_EVIDENCE, f"There is no evidence that the counts depend on positions beyond number ({basis})."),
        Verdict(YES, f"The counts of groups depend on where the dots are, beyond their number ({basis})."),
        evidence.positions,
    )


def _rule(evidence: Evidence) -> Claim:
    """The best rule must beat every rival, so its test is that against the closest."""
    if not (comparison := evidence.comparison) or not evidence.positions:
        return _untestable(RULE, _TOO_FEW)
    best, standings = comparison.leader, comparison.standings
    if evidence.positions.p_value >= ALPHA or standings[best].explained.estimate <= 0:
        sentence = "No rule of grouping is shown to predict the counts better than number alone."
        return Claim(RULE, _QUESTIONS[RULE], Verdict(NO_EVIDENCE, sentence))
    if best not in RULES:
        sentence = "The area or spacing of the dots predicts the counts at least as well as any rule of grouping."
        return Claim(RULE, _QUESTIONS[RULE], Verdict(NO_EVIDENCE, sentence))
    label, closest = LABELS[best], standings[comparison.closest]
    tied = [name for name, one in comparison.rivals.items() if one.p_value >= ALPHA]
    rivals = [LABELS[name] for name in tied] or [LABELS[comparison.closest]]
    if NUMBER_ALONE in tied:
        rivals = [LABELS[NUMBER_ALONE]]
    undecided = Verdict(
        CANNOT_TELL, f"No rule is singled out: {label} leads, but not clearly over {listed(rivals, 'or')}."
    )
    named: Verdict | None = Verdict(
        best,
        f"On held-out arrays, {label} predicts the counts better than each rival rule, than area or spacing, and "
        "than a blend of those.",
    )
    test = closest.behind
    if tied:
        named = None
    elif evidence.excess.any():
        again = evidence.on_proven and evidence.on_proven.comparison
        if not again or again.leader != best or again.standings[again.closest].p_value >= ALPHA:
            named, undecided = None, Verdict(CANNOT_TELL, _UNPROVEN)
    # A rule cannot be named unless positions matter, which is then the weaker link.
    if named and test and evidence.positions.p_value > test.p_value:
        test = evidence.positions
    explained = standings[best].explained
    return Claim(RULE, _QUESTIONS[RULE], undecided, named, test, f"Share explained beyond number by {label}", explained)


def _duration(evidence: Evidence, durations_ms: list[float]) -> Claim:
    if not durations_ms:
        return _untestable(DURATION, f"A change can be tested only with 2 to {MAX_DURATIONS} known durations.")
    if not evidence.positions or evidence.positions.p_value >= ALPHA:
        return _untestable(DURATION, "Positions are not shown to matter, so there is no window to compare.")
    if not (effect := evidence.durations):
        reason = f"No one both settled on a window and gave {MIN_TRIALS} or more answers at every duration."
        return _untestable(DURATION, reason)
    basis = _basis(effect.trials, effect.people)
    narrowest, widest = durations_ms[np.argmin(effect.shifts)], durations_ms[np.argmax(effect.shifts)]
    again = evidence.on_proven and evidence.on_proven.durations
    if effect.test.p_value < ALPHA and evidence.excess.any() and not (again and again.test.p_value < ALPHA):
        return replace(_untestable(DURATION, _UNPROVEN), test=effect.test)
    return Claim(
        DURATION,
        _QUESTIONS[DURATION],
        Verdict(NO_EVIDENCE, f"There is no evidence that the window changes with duration ({basis})."),
        Verdict(
            YES,
            f"The window changes with duration, beyond any change of gain or noise: it is narrowest at {narrowest:g} "
            f"ms and widest at {widest:g} ms ({basis}).",
        ),
        effect.test,
    )
