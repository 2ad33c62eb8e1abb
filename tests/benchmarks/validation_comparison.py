"""How often the claims and intervals of the comparison task are right, on observers written apart from the models."""

from collections import Counter
from dataclasses import replace

import numpy as np

from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.comparison.claims import claims
from dotlab.analysis.paradigms.comparison.conclusions import conclude
from dotlab.analysis.paradigms.comparison.observers import evidence_of, observe
from dotlab.analysis.paradigms.comparison.trials import trials_of
from tests.benchmarks.stopwatch import say
from tests.rivals.comparison import NUMBER_ONLY, OTHER_CUES, Observer, design, study

RUNS, OBSERVERS = 200, 500


def fitted(table, profiled):
    trials = trials_of(table.assign(chose_a=table.response == "a"))
    return trials, observe(trials, profiled)


def varied(rng, **own):
    """Half of them are biased, and half lapse on up to a tenth of the trials."""
    bias, lapse = rng.normal(0, 0.4) * (rng.random() < 0.5), rng.uniform(0, 0.1) * (rng.random() < 0.5)
    return Observer(noise=np.exp(rng.uniform(np.log(0.1), np.log(0.35))), bias=bias, lapse=lapse, **own)


def coverage(count, rng, uneven=False):
    """The share of observers whose interval holds the truth. With `uneven`, each has trials of their own choosing."""

    def fits(name, given):
        table = study(design(name), given, rng)
        if uneven:
            table = table[
                rng.random(len(table)) < rng.beta(2, 1, (count, 40))[table.index // len(design(name)), table.n_a % 40]
            ]
        return zip(given, fitted(table, profiled=None)[1], strict=True)

    held = {"w": [], "number": [], "size": [], "spacing": [], "pse": []}
    for given, found in fits("pairs-ratios", [varied(rng) for _ in range(count)]):
        held["w"] += [found.weber.parameters["w"].holds(given.noise)] if found.weber else []
    swayed = [varied(rng, on_log=True, area=rng.normal(0, 0.2), hull=rng.normal(0.1, 0.2)) for _ in range(count)]
    for given, found in fits("pairs-dewind", swayed):
        for name, weight in given.weights.items() if found.strategy else ():
            held[name].append(found.strategy.given[name].holds(weight))
    for given, found in fits(
        "pairs-standard", [varied(rng, probe_looks=rng.uniform(0.85, 1.15)) for _ in range(count)]
    ):
        held["pse"] += [fit.parameters["pse"].holds(16 / given.probe_looks) for fit in found.equalities.values()]
    return {name: (float(np.mean(own)), len(own)) for name, own in held.items()}


def rates(name, observer, people, runs, rng, fresh=False):
    """The share of studies that make each claim, and of people who are said to follow each cue.

    Studies draw their people from one fitted pool, unless each needs `fresh` arrays' quirks.
    """
    made, followed, size = Counter(), Counter(), people if fresh else max(15 * people, runs)
    for run in range(runs):
        if fresh or not run:
            own = [replace(observer, noise=observer.noise * np.exp(rng.normal(0, 0.2))) for _ in range(size)]
            trials, pool = fitted(study(design(name), own, rng), profiled=())
            evidence = None if fresh else evidence_of(trials, pool)
            row = np.cumsum([bool(one.strategy) for one in pool]) - 1
            followed.update(one.rival or ("number" if one.weber else "nothing") for one in pool)
        drawn = rng.choice(size, people, replace=False)
        weighed = row[[index for index in drawn if pool[index].strategy]]
        found = conclude(
            trials, [pool[index] for index in drawn], evidence[weighed] if evidence and len(weighed) else None
        )
        shown = [one for one in judge(list(claims(found))) if one.shown]
        made.update({one.verdict.word if one.claim.name == "choice_model" else one.claim.name for one in shown})
    everyone = followed.total()
    return {key: count / runs for key, count in made.items()}, {key: n / everyone for key, n in followed.items()}


def _say(what, *arguments, **options):
    made, followed = rates(*arguments, **options)
    texts = [
        ", ".join(f"{key} {share:.1%}" for key, share in sorted(own.items())) or "none" for own in (made, followed)
    ]
    say(what, "claims: {}; followed: {}".format(*texts))


def main():
    rng = np.random.default_rng(2027)
    for uneven in (False, True):
        for name, (share, count) in coverage(OBSERVERS, rng, uneven).items():
            say(f"{name} covered, {'uneven' if uneven else 'fixed'} trials", f"{share:.1%} of {count}")
    for name in ("pairs-ratios", "pairs-dewind"):
        for label, observer in (NUMBER_ONLY | OTHER_CUES).items():
            _say(f"{name}, 12 people: {label}", name, observer, 12, RUNS, rng)
        for label, observer in (("Weber's law", Observer()), ("total area", OTHER_CUES["total area"])):
            _say(f"{name}, 1 person: {label}", name, observer, 1, RUNS, rng)
    _say("dewind, 12 people: number, a little swayed", "pairs-dewind", Observer(area=0.1, hull=0.15), 12, RUNS, rng)
    _say("dewind, 12 people: arrays with quirks", "pairs-dewind", Observer(quirk=0.1), 12, RUNS, rng, fresh=True)
    joined = {"joined-1": 0.94, "joined-2": 0.88}
    for label, observer in {
        "no shift": Observer(bias=0.3),
        "swayed by hull": Observer(hull=0.4),
        "6% a joined pair": Observer(looks=joined),
    }.items():
        for people in (1, 12):
            _say(f"connectedness, {people}: {label}", "pairs-connectedness", observer, people, RUNS, rng)
    _say("connectedness, 12: arrays with quirks", "pairs-connectedness", Observer(quirk=0.1), 12, RUNS, rng, fresh=True)
    for label, looks in {"no shift": {}, "10% apart": {"clustered": 0.95, "dispersed": 1.05}}.items():
        _say(f"clustering, 12: {label}", "pairs-clustering", Observer(looks=looks), 12, RUNS, rng)
