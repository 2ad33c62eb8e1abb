"""The methods text of each analysis of number that ran."""

from collections.abc import Iterator

import numpy as np

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.paradigms.number.claims import REVERSAL_ALPHA, design_text
from dotlab.analysis.paradigms.number.effects import Clustering
from dotlab.analysis.paradigms.number.feedback import Feedback
from dotlab.analysis.paradigms.number.fits import NumberFit
from dotlab.analysis.paradigms.number.trials import CUES
from dotlab.analysis.references import ALLIK, IM, ODIC
from dotlab.analysis.section import Method
from dotlab.analysis.wording import counted, listed
from dotlab.models.estimation.censored_law import LAPSE_PRIOR, LOGNORMAL_MARGIN, TRIALS_TO_KNOW_NOISE


def methods(data: Dataset, found: NumberFit) -> Iterator[Method]:
    settings = data.settings
    if np.isfinite([one.law["cv"].estimate for one in found.people.values()]).any() or np.isfinite(
        found.law["cv"].estimate
    ):
        yield Method(_law_text(found), ("power_law",), (ODIC,))
    else:
        yield Method("There were too few answers to fit a power law.", ("power_law",))
    if found.clustering:
        yield Method(_clustering_text(data, found, found.clustering), ("clustering",), (IM,))
    if isinstance(feedback := found.feedback, Feedback) and (feedback.effect or feedback.slope):
        yield Method(_feedback_text(feedback), ("feedback",))
    if found.held_out:
        ceiling = " The median of the other participants gave a ceiling." if "other_observers" in found.held_out else ""
        yield Method(
            "Log estimates were predicted from a parabola in log number, alone or with the log clustering index or log "
            f"occupancy, by {settings.folds}-fold cross-validation over arrays.{ceiling} Errors have percentile "
            f"intervals from {settings.bootstraps:,} bootstrap samples of arrays and participants.",
            tuple(found.held_out),
        )
    if found.paper.binned:
        yield Method(
            f"As in Im et al. (2016), trials were sorted into bins of the clustering index, "
            f"{settings.bin_width:g} wide and "
            f"{settings.bin_step:g} apart. Each bin's slope of estimate on number, and its coefficient of variation, "
            "were correlated with the index, and one draw from the Gaussian that they predict was correlated with each "
            f"estimate. The range expected if positions are ignored came from {settings.bootstraps:,} shuffles among "
            "arrays of equal number.",
            ("clustering",),
            (IM,),
        )
    if found.paper.radii:
        low, high = settings.occupancy_search_deg
        yield Method(
            "The occupancy model (Allik & Tuulmets, 1991) took estimates as proportional to the area of the union of "
            f"discs around the dots. Its radius was fitted by least squares, among 91 from {low:g}° to {high:g}°.",
            ("occupancy",),
            (ALLIK,),
        )


def _law_text(found: NumberFit) -> str:
    shape = "normal"
    if found.lognormal:
        shape = f"log-normal, which raised the log likelihood by more than {LOGNORMAL_MARGIN} over normal"
    sentences = [
        "Each participant's estimates were fitted with a power law of number and a constant coefficient of variation "
        f"(Odic et al.), by penalised maximum likelihood. The noise was {shape}. A share of lapses, with a "
        f"Beta{LAPSE_PRIOR} prior, was uniform over the scale."
    ]
    if ends := [f"{end:g}" for end in (found.line.lowest, found.line.highest) if np.isfinite(end)]:
        why = "" if found.line_is_recorded else ", where they piled up,"
        sentences.append(f"Answers at {listed(ends, 'or')}{why} were treated as censored.")
    sentences.append(
        "A participant's own 95% intervals are t intervals on the larger of the Hessian and sandwich errors."
    )
    if found.mean_law:
        sentences.append("Means have t intervals over participants, widened by the variance that arrays add.")
    sentences.append(
        "Positive parameters have their intervals taken in logs. The published fit, with normal noise and neither "
        "lapses nor censoring, is also given."
    )
    return " ".join(sentences)


def _clustering_text(data: Dataset, found: NumberFit, clustering: Clustering) -> str:
    number = "a term for each participant and number"
    if clustering.smooth:
        number = "a line in log number for each participant, and a natural cubic spline for all"
    sentences = [
        "The clustering index is the number of dots over the fewest groups in a window of "
        f"{data.settings.window_deg:g}° (Im et al., 2016). Log estimates were regressed on its log, with "
        f"{number}, over "
        f"{counted(clustering.used.trials, 'trial')}, {counted(clustering.arrays, 'array')} and "
        f"{counted(clustering.used.people, 'participant')}."
    ]
    if clustering.effect.adjusted and clustering.rivals:
        rivals = listed(CUES[cue] for cue in clustering.rivals)
        sentences.append(f"The clustering effect is that slope, adjusted for the logs of {rivals}.")
    if clustering.effect.adjusted:
        sentences.append(
            "It solves the score equations of each participant's fitted noise, lapses and censoring, or least squares "
            f"for anyone with under {TRIALS_TO_KNOW_NOISE} trials. If its sign is not that of the unadjusted slope, it "
            f"is claimed only at p < {REVERSAL_ALPHA}."
        )
    sentences.append(
        "Unadjusted slopes are by least squares. Intervals and t tests use leverage-corrected errors clustered by "
        "array and participant, with Satterthwaite's degrees of freedom."
    )
    if found.unadjusted_p_value is not None:
        permutations = data.settings.permutations
        sentences.append(
            f"The unadjusted slope was also tested by {permutations:,} permutations among arrays of equal number."
        )
    if clustering.at_lower_bounds:
        sentences.append(
            "Arrays whose count of groups is unproven had a term of their own. The test was repeated with those counts "
            "at their lower bounds, and the weaker result stands."
        )
    return " ".join(sentences)


def _feedback_text(feedback: Feedback) -> str:
    sentences = [f"The tasks with and without feedback were compared {design_text(feedback)}."]
    if feedback.effect:
        sentences.append(
            "The difference of their clustering effects has a t test, with errors clustered by array and participant "
            "across both."
        )
    if feedback.slope:
        test = "a paired t test" if feedback.within else "Welch's t test"
        sentences.append(f"Participants' slopes of estimate on number were compared by {test}.")
    return " ".join(sentences)
