"""The claims about one attribute, and the sentences of their verdicts."""

from collections.abc import Iterator

from dotlab.analysis.findings import CANNOT_TELL, NO_EVIDENCE, YES, Claim, Levels, Verdict
from dotlab.analysis.paradigms.proportion.rivals import Conclusions
from dotlab.analysis.paradigms.proportion.words import Kinds, capital, title
from dotlab.analysis.wording import listed
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import Test

# An interval that is wider than this leaves open a difference as large as any in the paper.
_INFORMATIVE_WIDTH = 0.2


def claims_about(attribute: str, kinds: Kinds, found: Conclusions | None) -> Iterator[Claim]:
    levels = {"attribute": attribute}
    questions = {
        "choice_model": f"Which model explains the choices by {kinds.attribute}?",
        "beta_asymmetry": f"Are {kinds.a} and {kinds.b} noticed unequally, beyond a bias?",
        "choice_bias": f"Do the answers lean towards {kinds.a} or {kinds.b}?",
    }
    for (name, question), claim in zip(questions.items(), (_model, _asymmetry, _bias), strict=True):
        if found:
            yield claim(name, question, levels, kinds, found)
        else:
            reason = f"No participant's answers by {kinds.attribute} could be fitted and were better than chance."
            yield Claim(name, question, Verdict(CANNOT_TELL, reason), levels=levels)


def _model(name: str, question: str, levels: Levels, kinds: Kinds, found: Conclusions) -> Claim:
    best, remaining = found.standings[0], [title(one.model) for one in found.standings if one.remains]
    if len(remaining) > 1:
        unsure = f"These data cannot tell apart {listed(remaining)}"
        if len(remaining) < len(found.standings):
            unsure += f"; they rule out {listed(title(one.model) for one in found.standings if not one.remains)}"
    elif not remaining:
        unsure = f"No model fits the choices; {title(best.model)} comes nearest"
    elif best.fits and best.divided:
        unsure = f"Only {remaining[0]} is not ruled out for the group, but others fit some participants clearly better"
    elif best.fits and found.lookalike:
        unsure = (
            f"Of the {len(found.standings)} models only {remaining[0]} is not ruled out, but it is not shown to fit "
            f"better than {found.lookalike}"
        )
    elif best.fits:
        unsure = f"Only {remaining[0]} is not ruled out, but its lead over {title(best.rival)} is not sure enough"
    else:
        unsure = f"Only {remaining[0]} is not ruled out, but it is not shown both to fit and to beat every rival"
    sure = f"{capital(title(best.model))} fits the choices, and beats each of its {len(found.standings) - 1} rivals."
    return Claim(
        name,
        question,
        Verdict(CANNOT_TELL, f"{unsure}."),
        Verdict(best.model, sure) if best.can_be_named else None,
        Test("z", best.lead_z, (), best.lead_p_value) if best.can_be_named else None,
        f"Smallest lead of {title(best.model)} (over {title(best.rival)}), in deviance less a charge for parameters",
        Interval(best.lead),
        levels,
    )


def _asymmetry(name: str, question: str, levels: Levels, kinds: Kinds, found: Conclusions) -> Claim:
    if not found.standing("binomial").remains:
        reason = "The binomial model does not describe these choices, so its two βs cannot be compared."
        return Claim(name, question, Verdict(CANNOT_TELL, reason), levels=levels)
    otherwise = Verdict(CANNOT_TELL, "These data cannot tell a difference between the two βs from a bias.")
    if not (difference := found.asymmetry):
        return Claim(name, question, otherwise, levels=levels)
    more, less = (kinds.a, kinds.b) if difference.estimate > 0 else (kinds.b, kinds.a)
    if difference.high - difference.low < _INFORMATIVE_WIDTH and found.asymmetry_test:
        otherwise = Verdict(NO_EVIDENCE, "There is no evidence that the two βs differ, once a bias is allowed for.")
    # A difference against the lean of the answers would only be making up for a kind of bias that the model lacks.
    agrees = difference.estimate * found.bias.estimate > 0
    shown = Verdict(YES, f"{capital(more)} is noticed more often than {less}, beyond what a bias can explain.")
    quantity = f"Chance of noticing {kinds.a} less {kinds.b}"
    return Claim(
        name, question, otherwise, shown if agrees else None, found.asymmetry_test, quantity, difference, levels
    )


def _bias(name: str, question: str, levels: Levels, kinds: Kinds, found: Conclusions) -> Claim:
    favoured = kinds.a if found.bias.estimate > 0 else kinds.b
    if found.bias_test:
        otherwise = Verdict(NO_EVIDENCE, f"There is no evidence of a bias towards {kinds.a} or {kinds.b}.")
    else:
        otherwise = Verdict(CANNOT_TELL, "The participants' biases are all the same, so their mean cannot be tested.")
    shown = Verdict(YES, f"The answers lean towards {favoured}, through a bias or because {favoured} is noticed more.")
    return Claim(name, question, otherwise, shown, found.bias_test, f"Bias towards {kinds.a} (SD)", found.bias, levels)
