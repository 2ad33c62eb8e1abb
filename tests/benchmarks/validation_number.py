"""How often the claims and intervals of the number tasks are right, on observers who follow other rules."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.number.claims import clustering_claim, feedback_claim
from dotlab.analysis.paradigms.number.effects import Analysis
from dotlab.analysis.paradigms.number.feedback import compare_feedback
from dotlab.analysis.paradigms.number.trials import INDEX, Cues, Trials, cues_of, rival_occupancies
from dotlab.experiments.config import load_config
from dotlab.models.estimation.censored_law import mean_of_laws
from dotlab.models.estimation.slips import Line, slips
from dotlab.stimuli.features import measure
from dotlab.stimuli.sets import generate
from tests.rivals.number import LAWS, RIVALS, Observer, hull

RUNS = 400
APART = "dots-unconfounded", "dots-unconfounded-feedback"


@dataclass(frozen=True)
class Shown:
    name: str
    arrays: list
    cues: Cues

    def study(self, observer, people, rng, prefix="p", own_effects=None, trials=None):
        """With `trials`, each person sees only so many of the arrays."""
        answers = observer.answers(self.arrays, self.cues.logs[INDEX], people, rng, own_effects)
        n = np.array([len(array) for array in self.arrays], dtype=float)
        person, array = np.nonzero([~slips(n, own, 3) for own in answers])
        if trials:
            seen = (rng.random(answers.shape).argsort(axis=1) < trials)[person, array]
            person, array = person[seen], array[seen]
        names = [f"{prefix}{place}" for place in range(people)]
        keys = [f"{self.name} {array.name}" for array in self.arrays]
        line = Line(*observer.line)
        return Analysis(Trials(names, keys, person, array, n[array], answers[person, array], line, self.cues))


@cache
def shown(name):
    arrays = generate(load_config().blueprint(name)).main
    return Shown(
        name,
        arrays,
        cues_of(pd.DataFrame([measure(array, 4, 1) for array in arrays]), list(map(rival_occupancies, arrays))),
    )


def clustering_rates(set_name, observer, runs, rng, people=11, trials=None):
    """The shares of studies that claim an effect, and whose interval holds the observer's."""
    studies = (shown(set_name).study(observer, people, rng, trials=trials) for _ in range(runs))
    claims = [clustering_claim(study.clustering, True) for study in studies]
    return np.mean([(judge([one])[0].shown, one.estimate.holds(observer.effect)) for one in claims], axis=0)


def law_rates(observer, runs, rng, people=11):
    """The shares of studies whose intervals hold the exponent and the cv: the group's, then each person's own."""
    held = []
    for _ in range(runs):
        study, truth = shown("dots").study(observer, people, rng), {"beta": observer.beta, "cv": observer.cv}
        group = [mean_of_laws(study.laws, name, study.trials.array).holds(truth[name]) for name in truth]
        held.append([*group, np.mean([one.holds(observer.cv) for one in study.laws.intervals("cv")])])
    return np.mean(held, axis=0)


def feedback_rates(sets, observers, people, runs, rng):
    """The shares of studies that claim a change, and whose interval holds it. One number of `people` did both."""
    outcomes, within = [], len(people) == 1
    for _ in range(runs):
        own = rng.normal(0, observers[0].effect_sd, people[0]) if within else None
        plain = shown(sets[0]).study(observers[0], people[0], rng, "p", own)
        taught = shown(sets[1]).study(observers[1], people[-1], rng, "p" if within else "q", own)
        claims = [clustering_claim(taught.clustering, True), feedback_claim(compare_feedback(plain, taught))]
        outcomes.append((judge(claims)[1].shown, claims[1].estimate.holds(observers[1].effect - observers[0].effect)))
    return np.mean(outcomes, axis=0)


def say(what, rates):
    print(f"{what:<84}", "; ".join(f"{rate:.1%}" for rate in np.atleast_1d(rates)), flush=True)


def main():
    rng = np.random.default_rng(2027)
    for name, observer in RIVALS.items():
        say(f"{name}, on dots: clustering claimed", clustering_rates("dots", observer, RUNS, rng)[0])
    for set_name in ("dots-controlled", APART[0]):
        for name in ("Hull area^0.2", "Occupancy at 1.5°", "Occupancy at 2.5°", "Concave hull^0.2"):
            say(f"{name}, on {set_name}: clustering claimed", clustering_rates(set_name, RIVALS[name], RUNS, rng)[0])
    for name in ("Hull area^0.2", "Exact up to 9, then flat"):
        for people, trials in ((26, 16), (1, 180)):
            rates = clustering_rates("dots", RIVALS[name], RUNS, rng, people, trials)
            say(f"{name}, {people} × {trials} trials of dots: clustering claimed", rates[0])
    for set_name, people, spread in (("dots", 11, 0), ("dots", 19, 0.1), (APART[0], 11, 0.1)):
        rates = clustering_rates(set_name, Observer(effect=-0.2, effect_sd=spread), RUNS, rng, people)
        say(f"Effect −0.2, SD {spread}, {people} people, on {set_name}: found; covered", rates)
    for name, observer in LAWS.items():
        say(f"{name}: exponent, cv and a person's cv covered", law_rates(observer, RUNS, rng))
    swayed = Observer(cue=hull, power=0.2, effect=-0.2, effect_sd=0.15)
    calibrated = replace(swayed, alpha=1.1, beta=1, cv=0.15)
    for what, sets, after, people in (
        ("No change, 11 and 19 people, on dots", ("dots", "dots-feedback"), calibrated, (11, 19)),
        (f"No change, within 11, on {APART[0]}", APART, calibrated, (11,)),
        (f"−0.2 to −0.08, within 11, on {APART[0]}", APART, replace(calibrated, effect=-0.08), (11,)),
        (f"−0.2 to −0.08, 11 and 11 people, on {APART[0]}", APART, replace(calibrated, effect=-0.08), (11, 11)),
    ):
        say(f"{what}: feedback effect claimed; covered", feedback_rates(sets, (swayed, after), people, RUNS, rng))


if __name__ == "__main__":
    main()
