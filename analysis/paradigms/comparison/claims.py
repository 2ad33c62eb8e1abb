"""What may be said of number, the other cues, the groupings and the models, and in which words."""

from collections.abc import Iterator
from dataclasses import replace

from dotlab.analysis.findings import CANNOT_TELL, NO_EVIDENCE, YES, Claim, Verdict
from dotlab.analysis.paradigms.comparison.conclusions import Conclusions, Shift
from dotlab.analysis.paradigms.comparison.strategies import NUMBER
from dotlab.analysis.wording import counted, listed
from dotlab.models.choice.registry import choice_models
from dotlab.models.statistics.testing import ALPHA

NAMES = {NUMBER: "number", "size": "Size", "spacing": "Spacing"}
_MEASURED = {"size": "the dots' areas", "spacing": "the arrays' field areas"}
_RIVALS = {"size": ("total area", "perimeter", "dot size"), "spacing": ("field area", "density")}
_SWAYED = {
    "size": ("the size of the dots", "larger dots", "smaller dots"),
    "spacing": ("the spacing of the dots", "dots further apart", "dots closer together"),
}


def claims(found: Conclusions) -> Iterator[Claim]:
    yield _number(found)
    for cue in _SWAYED:
        yield _cue(found, cue)
    for shift in found.shifts:
        yield _grouping(found, shift)
    if found.has_standard and not found.shifts:
        yield _grouping(found, None)
    yield _model(found)


def title(model: str) -> str:
    return "DeWind's cue model" if model == "cues" else choice_models("comparison")[model].title or model


def why_no_weight(found: Conclusions, cue: str) -> str:
    if not (layout := found.layout):
        return "no participant's answers could be fitted"
    if not found.known:
        return "the arrays' areas are not known"
    if cue != NUMBER and cue not in found.known:
        return f"{_MEASURED[cue]} are not known"
    if cue not in layout.varied:
        return f"the ratio of {NAMES[cue]} does not vary"
    if tied := [NAMES[name] for name in layout.varied if name not in (cue, *layout.apart)]:
        return f"in this design {NAMES[cue]} goes with {listed(tied)}"
    return "the design sets no other cue apart from it"


def who_follows_rivals(found: Conclusions) -> str:
    if found.people == 1:
        return f"the participant followed {next(iter(found.rivals))}, not number"
    counts = listed(f"{count:,} followed {cue}" for cue, count in found.rivals.items())
    return f"of {counted(found.people, 'participant')}, {counts}, not number"


def _number(found: Conclusions) -> Claim:
    asked = "number_effect", "Do the choices follow number, beyond the other cues?"
    aside = f"; {who_follows_rivals(found)}" if found.rivals else ""
    mostly_rivals = sum(found.rivals.values()) > found.people / 2
    not_number = Verdict(NO_EVIDENCE, f"There is no evidence that the choices follow number{aside}.")

    def cannot_tell(reason: str) -> Verdict:
        return Verdict(CANNOT_TELL, f"These data cannot tell whether the choices follow number: {reason}{aside}.")

    if not (found.beyond and (test := found.beyond.test)):
        reason = "the participants' weights are all alike" if found.beyond else why_no_weight(found, NUMBER)
        return Claim(*asked, not_number if mostly_rivals else cannot_tell(reason))
    weight = found.weights[NUMBER]
    others = [rival for cue in found.known for rival in _RIVALS[cue]]
    basis = f"(weight left to number {found.beyond.value:z.2f}; {counted(weight.people, 'participant')})"
    shown = Verdict(YES, f"The choices followed number, beyond {listed(others)} {basis}{aside}.")
    otherwise = not_number
    if not mostly_rivals and (test.value > 0 or weight.value.low > 0):
        otherwise = cannot_tell(f"{listed(others, 'or')} could account for its weight {basis}")
    supported = test.value > 0 and not mostly_rivals
    # The claim has one direction, so a margin on the wrong side is no evidence for it.
    test = test if test.value > 0 else replace(test, p_value=1.0)
    return Claim(*asked, otherwise, shown if supported else None, test, "Weight left to number", found.beyond.value)


def _cue(found: Conclusions, cue: str) -> Claim:
    what, more, less = _SWAYED[cue]
    asked = f"{cue}_effect", f"Does {what} sway the choices?"
    if not ((weight := found.weights.get(cue)) and weight.test):
        reason = "the participants' weights are all alike" if weight else why_no_weight(found, cue)
        return Claim(*asked, Verdict(CANNOT_TELL, f"These data cannot tell whether {what} sways choices: {reason}."))
    basis = f"(weight of {NAMES[cue]} {weight.value:z.2f}; {counted(weight.people, 'participant')})"
    favoured = more if weight.value.estimate > 0 else less
    return Claim(
        *asked,
        Verdict(NO_EVIDENCE, f"There is no evidence that {what} sways the choices {basis}."),
        Verdict(YES, f"For their number, arrays with {favoured} were chosen more often {basis}."),
        weight.test,
        f"Weight of {NAMES[cue]}",
        weight.value,
    )


def _grouping(found: Conclusions, shift: Shift | None) -> Claim:
    name, what = "grouping_effect", shift.grouping if shift else "a grouping"
    against = f", against {shift.reference}" if shift and shift.reference else ""
    question, levels = f"Does {what} shift the point of equality{against}?", {"grouping": what} if shift else {}

    def cannot_tell(reason: str) -> Verdict:
        return Verdict(CANNOT_TELL, f"These data cannot tell whether {what} shifts the point of equality: {reason}.")

    if not shift or not found.has_standard:
        reason = "the design has no groupings" if found.has_standard else "the design has no fixed standard"
        return Claim(name, question, cannot_tell(reason), levels=levels)
    if not (shift.percent and shift.adjusted):
        reason = f"no participant has one for both it and {shift.reference}"
        alone = "no participant's point of equality can be told from a bias towards one side"
        return Claim(name, question, cannot_tell(reason if shift.reference else alone), levels=levels)
    if not ((plain := shift.percent.test) and (adjusted := shift.adjusted.test)):
        return Claim(name, question, cannot_tell("the participants' shifts are all alike"), levels=levels)
    percent = shift.percent.value
    people = counted(shift.percent.people, "participant")
    basis = f"(a change of {percent:+z.1f%} in the dots needed to look equal; {people})"
    array, direction = "grouped array" if found.names_grouped else "probe", "less" if percent.estimate > 0 else "more"
    other = "the other array" if found.names_grouped else "the standard"
    than = f"than with {shift.reference}" if shift.reference else f"than {other}"
    shown = Verdict(YES, f"The {array} looked {direction} numerous with {what} {than} {basis}.")
    otherwise = Verdict(NO_EVIDENCE, f"There is no evidence that {what} shifts the point of equality{against} {basis}.")
    agree = plain.value * adjusted.value > 0
    if found.known and plain.p_value < ALPHA and not (agree and adjusted.p_value < ALPHA):
        otherwise = cannot_tell(f"it moved {basis}, but the arrays' size or spacing could account for that")
    test = max(plain, adjusted, key=lambda one: one.p_value)
    return Claim(name, question, otherwise, shown if agree else None, test, "More dots needed (%)", percent, levels)


def _model(found: Conclusions) -> Claim:
    asked = "choice_model", "Which model explains the choices?"
    if not found.standings:
        reason = why_no_weight(found, NUMBER)
        return Claim(*asked, Verdict(CANNOT_TELL, f"These data cannot tell which model is best: {reason}."))
    best, remaining = found.standings[0], [title(one.model) for one in found.standings if one.remains]
    if len(remaining) > 1:
        unsure = f"These data cannot choose between {listed(remaining)}."
    elif remaining:
        unsure = f"Only {remaining[0]} is not ruled out, but it is not shown both to fit and to beat every rival."
    else:
        unsure = f"No model fits the choices in full; {title(best.model)} comes nearest."
    rivals = listed(title(one.model) for one in found.standings[1:])
    sure = Verdict(best.model, f"The choices are explained by {title(best.model)}, and better than by {rivals}.")
    return Claim(
        *asked,
        Verdict(CANNOT_TELL, unsure),
        sure if best.fits else None,
        found.lead if best.fits else None,
    )
