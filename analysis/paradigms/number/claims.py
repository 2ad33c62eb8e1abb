"""What may be said of clustering and of feedback, and in which words."""

from dotlab.analysis.findings import CANNOT_TELL, NO_EVIDENCE, YES, Claim, Verdict
from dotlab.analysis.paradigms.number.effects import Clustering
from dotlab.analysis.paradigms.number.feedback import Feedback, Untestable
from dotlab.analysis.wording import counted
from dotlab.models.statistics.testing import ALPHA, Test

_CLUSTERING = "clustering_effect", "Does clustering change estimates, beyond the rival cues?"
_FEEDBACK = "feedback_effect", "Does feedback change the clustering effect?"
# A slope that adjustment turns round rests wholly on the assumed form of the cues, so it needs stronger evidence.
REVERSAL_ALPHA = 0.001
_UNPROVEN = "the answer depends on counts of groups that are not proven to be the fewest"


def clustering_claim(found: Clustering | None, has_positions: bool) -> Claim:
    def cannot_tell(reason: str) -> Verdict:
        return Verdict(CANNOT_TELL, f"These data cannot tell whether clustering changes estimates: {reason}.")

    if not has_positions:
        return Claim(*_CLUSTERING, cannot_tell("the dots' positions are not known"))
    if not found:
        return Claim(*_CLUSTERING, cannot_tell("too few arrays differ in clustering, for their number"))
    alone, slope = found.effect.alone, found.effect.adjusted
    if not slope:
        return Claim(*_CLUSTERING, cannot_tell("the arrays do not separate it from area, spacing and occupancy"))
    if not (test := slope.test):
        return Claim(*_CLUSTERING, cannot_tell("the answers do not vary, for their number"))
    basis = f"(adjusted slope {slope.interval:z.2f}; {basis_text(found)})"
    direction = "less" if slope.interval.estimate < 0 else "more"
    shown: Verdict | None = Verdict(
        YES, f"More clustered arrays looked {direction} numerous, beyond area, spacing and occupancy {basis}."
    )
    otherwise = Verdict(
        NO_EVIDENCE,
        f"There is no evidence that clustering changes estimates, beyond area, spacing and occupancy {basis}.",
    )
    if alone.test and alone.test.p_value < ALPHA and slope.interval.holds(alone.interval.estimate):
        otherwise = cannot_tell(
            f"estimates go with it (unadjusted slope {alone.interval:z.2f}), but area, spacing or occupancy could "
            f"account for that {basis}"
        )
    if slope.interval.estimate * alone.interval.estimate < 0 and REVERSAL_ALPHA <= test.p_value < ALPHA:
        shown = None
        otherwise = cannot_tell(
            f"a weak slope appears only on adjusting for the rival cues {basis}, against the sign of the unadjusted "
            f"one ({alone.interval:z.2f})"
        )
    if found.unproven:
        bounded = found.at_lower_bounds.test if found.at_lower_bounds else None
        if bounded and _agree(test, bounded):
            test = max(test, bounded, key=lambda one: one.p_value)
        else:
            shown, otherwise = None, cannot_tell(f"{_UNPROVEN} {basis}")
    return Claim(*_CLUSTERING, otherwise, shown, test, "Log–log slope", slope.interval)


def basis_text(found: Clustering) -> str:
    trials = counted(found.all.trials, "trial")
    if found.used.trials < found.all.trials:
        trials = f"{found.used.trials:,} of {trials}"
    basis = f"{trials} from {counted(found.used.people, 'participant')}"
    if not found.smooth:
        return basis
    if not found.sharing.trials:
        return f"{basis}, through a smooth curve of number, as no one saw two arrays of one number"
    return (
        f"{basis}, through a smooth curve of number, as only {found.sharing.trials:,} of "
        f"{counted(found.all.trials, 'trial')}, from {counted(found.sharing.people, 'participant')}, share a number"
    )


def feedback_claim(found: Feedback | Untestable) -> Claim:
    def cannot_tell(reason: str) -> Verdict:
        return Verdict(CANNOT_TELL, f"These data cannot tell whether feedback changes the clustering effect: {reason}.")

    if isinstance(found, Untestable):
        return Claim(*_FEEDBACK, cannot_tell(found.reason))
    if not ((change := found.effect) and (test := change.test)):
        return Claim(*_FEEDBACK, cannot_tell("that effect cannot be tested in both tasks"))
    basis = (
        f"({change.without:z.2f} without it and {change.with_feedback:z.2f} with it, a difference of "
        f"{change.difference:+z.2f}; {design_text(found)})"
    )
    shown: Verdict | None = Verdict(YES, f"Feedback changed the clustering effect {basis}.")
    otherwise = Verdict(NO_EVIDENCE, f"There is no evidence that feedback changes the clustering effect {basis}.")
    if bounded := found.at_lower_bounds:
        if bounded.test and _agree(test, bounded.test):
            test = max(test, bounded.test, key=lambda one: one.p_value)
        else:
            shown, otherwise = None, cannot_tell(f"{_UNPROVEN} {basis}")
    return Claim(*_FEEDBACK, otherwise, shown, test, "Change in slope", change.difference)


def design_text(found: Feedback) -> str:
    if found.within:
        return f"within the {counted(found.people[0], 'participant')} who did both"
    return f"between {found.people[0]:,} participants without and {found.people[1]:,} with"


def _agree(first: Test, second: Test) -> bool:
    if first.p_value < ALPHA and second.p_value < ALPHA:
        return first.value * second.value > 0
    return first.p_value >= ALPHA and second.p_value >= ALPHA
