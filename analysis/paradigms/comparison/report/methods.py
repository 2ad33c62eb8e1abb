"""The methods text of each analysis of comparisons that ran."""

from collections.abc import Iterator

from dotlab.analysis.paradigms.comparison.claims import title
from dotlab.analysis.paradigms.comparison.conclusions import FEWEST_FOR_A_GROUP
from dotlab.analysis.paradigms.comparison.equality import RISING_Z
from dotlab.analysis.paradigms.comparison.fits import EQUALITY, ComparisonFit
from dotlab.analysis.paradigms.comparison.fitting import LAPSE_PRIOR
from dotlab.analysis.paradigms.comparison.strategies import FAR_DEG, MISSED_SHARE, SURE_LEAD, SURE_Z
from dotlab.analysis.references import DEWIND
from dotlab.analysis.section import Method
from dotlab.analysis.wording import listed


def methods(found: ComparisonFit) -> Iterator[Method]:
    if found.accuracy:
        yield Method(
            "Percent correct leaves out trials with equal numbers. A participant's has Wilson's interval, and the mean "
            "has the t interval across participants, or that of the pooled trials where it is wider.",
            ("accuracy",),
        )
    if found.models or found.equalities:
        shifted = "each grouping" if found.trials.groupings else "being the probe"
        shifts = f" In the models of all trials, {shifted} added its own shift to z." if found.trials.shifts else ""
        yield Method(
            "The chance of choosing the left or first array, A, was modelled as lapse/2 + (1 − lapse)·Φ(z), and fitted "
            f"to each participant and to the pooled trials by likelihood, with a Beta(1, {LAPSE_PRIOR:g}) prior on "
            "the lapse rate and 95% profile-likelihood intervals. Means have t intervals across participants, widened "
            f"where the participants' own intervals imply more.{shifts}",
            (),
        )
    if "weber" in found.models:
        yield Method(
            "For the Weber fraction w, z = (n_A − n_B)/(w·√(n_A² + n_B²)) + bias. It was given to participants whose "
            f"choices rose with the ratio (trend z ≥ {SURE_Z:g}) and followed no other cue. Its intervals, like "
            "those of any cue weights, were widened by √(1 + 2k/Σ4p(1 − p)) for k parameters, to allow for few trials.",
            ("weber",),
        )
    if "cues" in found.models:
        yield Method(_cues_text(found), ("cues",), (DEWIND,))
    if others := tuple(name for name in found.models if name not in ("weber", "cues")):
        yield Method(f"Those given a Weber fraction were also fitted with {listed(map(title, others))}.", others)
    if found.plain:
        yield Method("The pooled trials were also fitted by plain maximum likelihood, with no prior.", ())
    if found.equalities:
        yield Method(_equality_text(found), (EQUALITY,))
    if standings := found.conclusions.standings:
        yield Method(
            f"The models ({listed(sorted(one.model for one in standings))}) were compared by their deviances summed "
            "over participants, each with a bias and a lapse rate for each key, and charged for the parameters that it "
            "used beyond its rival's. A model was named only if it fitted, and its lead was significant: in "
            f"the sum and, with {FEWEST_FOR_A_GROUP} or more participants, in a one-sided t test of their AICs.",
            (),
        )


def _cues_text(found: ComparisonFit) -> str:
    field = f" Field area was {found.trials.field}." if "spacing" in found.trials.known else ""
    return (
        "Following DeWind et al. (2015), z was a bias plus weighted log₂ ratios of number, Size (total area²/n) and "
        f"Spacing (field area²/n), where the design set them apart.{field} Someone followed another cue if number "
        f"alone missed {MISSED_SHARE:.0%} of the explained deviance, and either that cue beat it by {SURE_LEAD:g} and "
        f"fitted (p ≥ 0.01), or number was rejected (p < 0.001) and lay over {FAR_DEG:g}° from their weights. Weights "
        "had t tests across participants (Wald's for one), with very uncertain ones weighted down and the arrays' "
        "shared variance added. Number's had to exceed max(3·Size's, −Size's) + |Spacing's|."
    )


def _equality_text(found: ComparisonFit) -> str:
    text = (
        "The chance of choosing the probe had z = (log probe − log PSE)/σ, with a side bias where the probe was on "
        f"both sides. It was fitted wherever choices rose with the probe (trend z > {RISING_Z:g})."
    )
    if any(shift.percent for shift in found.conclusions.shifts):
        text += (
            " A grouping's effect was tested across participants both on the log of the PSE and as its shift of z, "
            "adjusted for Size and Spacing where known, and the larger p-value was taken."
        )
    return text
