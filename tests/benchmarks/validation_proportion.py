"""How often the claims about proportions are made, and intervals cover, for observers written apart from the models."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dotlab.analysis.paradigms.proportion.planning import judged
from dotlab.analysis.paradigms.proportion.rivals import conclude, observe
from dotlab.analysis.paradigms.proportion.series import MIXED, Series, across_totals
from dotlab.analysis.paradigms.proportion.totals import MODELS, average
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import fit_each
from dotlab.models.choice.standard import fit_equality
from tests.benchmarks.stopwatch import say
from tests.rivals import proportion as rival
from tests.rivals.proportion import constant, counter, falling, gaussian, lapsing, sampler, shifted, weber


def mixed(*pairs):
    return {MIXED: [level for pair in pairs for level in (pair, pair[::-1])]}


PAPER = {total: [(n_a, total - n_a) for n_a in counts] for total, counts in rival.PAPER.items()}
SEPARATING = mixed((1, 0), (2, 1), (5, 2), (7, 3))
FIVE_MODELS = mixed((1, 0), (2, 1), (7, 6), (12, 9), (21, 12), (36, 29))


@dataclass(frozen=True)
class Truth:
    """`models` are the names that would be no error."""

    observer: object
    models: tuple = ()


# Each model as accurate as the paper's observers were by colour, and by orientation.
TRUE_MODELS = {
    "binomial": (counter(0.82), counter(0.51)),
    "gaussian": (gaussian(0.46), gaussian(0.98)),
    "weber": (weber(0.23), weber(0.42)),
    "sample": (sampler(7), sampler(3)),
    "constant_noise": (constant(1.5), constant(3.0)),
}
RIVALS = {
    "Equal βs, no bias": Truth(lapsing(counter(0.6)), ("binomial",)),
    "75% of ties to A": Truth(lapsing(counter(0.6, ties=0.75)), ("binomial",)),
    "5% lapses, 90% to A": Truth(lapsing(counter(0.6), 0.05, 0.9), ("binomial",)),
    "Criterion shifted 0.15 SD": Truth(lapsing(shifted(0.6, 0.15)), ("binomial",)),
    "A head start of one element": Truth(lapsing(counter(0.6, head_start=1)), ("binomial",)),
    "β falls with the total; 75% of ties to A": Truth(lapsing(counter(falling, ties=0.75)), ("binomial",)),
    "15% lapses": Truth(lapsing(counter(0.7), 0.15), ("binomial",)),
    "Repeats 10% of answers": Truth(rival.repeating(counter(0.6), 0.1), ("binomial",)),
    "β drifts from 0.75 to 0.5": Truth(lapsing(rival.drifting(counter(0.75), counter(0.5))), ("binomial",)),
    "Gaussian, shifted": Truth(lapsing(gaussian(0.8, shift=0.2)), ("gaussian",)),
    "Weber 0.2": Truth(lapsing(weber(0.2)), ("weber",)),
    "Weber 0.35, shifted": Truth(lapsing(weber(0.35, shift=0.15)), ("weber",)),
    "Weber 0.2, varying 15% between sessions": Truth(lapsing(weber(0.2, spread=0.15)), ("weber",)),
    "Noise on the log ratio": Truth(lapsing(rival.logarithmic(0.35)), ("weber",)),
    "Noise on the log ratio, plus a half": Truth(lapsing(rival.logarithmic(0.35, 0.5)), ("weber",)),
    "Constant noise": Truth(lapsing(constant(2.5)), ("constant_noise",)),
    "Samples 2 to 4": Truth(lapsing(sampler(2, 3, 4)), ("sample",)),
    "Notices 70%, then adds noise": Truth(lapsing(counter(0.7, noise=0.5)), ("binomial", "gaussian")),
    "Half binomial, half Weber": Truth(lapsing(rival.half_and_half(counter(0.6), weber(0.3)))),
    "Noise on the log ratio, plus one": Truth(lapsing(rival.logarithmic(0.35, 1))),
    "Noise on the log ratio, plus two": Truth(lapsing(rival.logarithmic(0.3, 2))),
    "Constant noise on number^0.7": Truth(lapsing(rival.power_law(0.45, scale=0.7))),
    "Noise grows as number^0.3": Truth(lapsing(rival.power_law(0.8, noise=0.3))),
    "Noise grows as number^0.7": Truth(lapsing(rival.power_law(0.45, noise=0.7))),
    "Number^0.8, with noise as number^0.5": Truth(lapsing(rival.power_law(0.45, 0.8, 0.5))),
    "Gaussian, with a logistic link": Truth(lapsing(rival.logistic(0.4)), ("gaussian",)),
    "β varies between trials": Truth(lapsing(rival.flickering(0.65, 8)), ("binomial",)),
    "Attention fades to 30% guesses": Truth(rival.drifting(weber(0.3), lapsing(weber(0.3), 0.3)), ("weber",)),
    "Compares summed areas": Truth(lapsing(rival.by_area(0.4, 0.15))),
    "Half Gaussian, half constant noise": Truth(lapsing(rival.half_and_half(gaussian(0.7), constant(2.0)))),
    "βs of 0.65 and 0.55": Truth(lapsing(counter(0.65, 0.55)), ("binomial",)),
    "βs of 0.7 and 0.5": Truth(lapsing(counter(0.7, 0.5)), ("binomial",)),
}


def answers(observer, design, people, rng):
    series = []
    for total, levels in design.items():
        n_a, n_b = np.array(levels).T.copy()
        for person, chose_a in enumerate(rival.session(observer, levels, people, rng)):
            series.append(Series(f"{person:06d}", "", total, Choices(n_a, n_b, np.full(len(n_a), 100), chose_a)))
    return list(across_totals(series).values())


def conclusions(observer, design, people, studies, rng):
    """No participant is in two studies."""
    everyone = observe(answers(observer, design, people * studies, rng))
    return [conclude(everyone[rows]) for rows in np.arange(people * studies).reshape(studies, people)]


def verdicts(study):
    """What the report says, by attribute and claim."""
    return {(one.claim.levels["attribute"], one.claim.name): one.verdict.word for one in judged(study)}


def rates(truth, design, people, studies, rng):
    """The shares of studies with a right model, a wrong one, an asymmetry and a bias. There is one attribute."""
    found = conclusions(truth.observer, design, people, studies, rng)
    said = [verdicts({"": one}) for one in found]
    named = [one["", "choice_model"] for one in said]
    return {
        "right": np.mean([name in truth.models for name in named]),
        "wrong": np.mean([name not in (*truth.models, "cannot tell") for name in named]),
        "nearest ruled out": np.mean([not any(one.standing(m).remains for m in truth.models) for one in found]),
        "asymmetry": np.mean([one["", "beta_asymmetry"] == "yes" for one in said]),
        "bias": np.mean([one["", "choice_bias"] == "yes" for one in said]),
    }


def naming(model, design, people, studies, rng):
    """The share of studies of both attributes that name the true model, for each attribute."""
    both = [conclusions(lapsing(observer), design, people, studies, rng) for observer in TRUE_MODELS[model]]
    said = [verdicts(dict(enumerate(study))) for study in zip(*both, strict=True)]
    return [np.mean([one[attribute, "choice_model"] == model for one in said]) for attribute in (0, 1)]


def coverage(studies, rng):
    """For one person, and for the mean of four whose own values differ by 15%."""
    cases = {
        "β of 0.6, 75% of ties to A": (partial(counter, 0.6, ties=0.75), "binomial_symmetric", "beta", 0.6),
        "β of 0.6, criterion shifted": (partial(shifted, 0.6, 0.15), "binomial_symmetric", "beta", 0.6),
        "β of A, 0.65 against 0.55": (partial(counter, 0.65, 0.55), "binomial", "beta_a", 0.65),
        "β of A, 0.6 with the criterion shifted": (partial(shifted, 0.6, 0.15), "binomial", "beta_a", 0.6),
        "Weber fraction of 0.2, shifted": (partial(weber, 0.2, shift=0.3), "weber", "w", 0.2),
    }
    for name, (observer, model, parameter, truth) in cases.items():
        own, means = [], []
        for total, levels in PAPER.items():
            alike = answers(lapsing(observer(spread=0), 0.03), {total: levels}, studies, rng)
            own += [fit.parameters[parameter].holds(truth) for fit in fit_each(MODELS[model], alike, [parameter])]
            varied = answers(lapsing(observer(spread=0.15), 0.03), {total: levels}, 4 * studies, rng)
            fits = fit_each(MODELS[model], varied, [parameter])
            means += [average(fits[at : at + 4], parameter).mean.holds(truth) for at in range(0, len(fits), 4)]
        yield name, np.mean(own), np.mean(means)
    probes = {MIXED: [(n, 24) for n in range(14, 36, 2)]}
    observer = lapsing(lambda n_a, _, rng: np.log(n_a / 21) > 0.15 * rng.standard_normal(n_a.shape), 0.03)
    fits = fit_equality(answers(observer, probes, 4 * studies, rng))
    means = [average(fits[at : at + 4], "pse").mean.holds(21) for at in range(0, len(fits), 4)]
    yield "Point of equality", np.mean([fit.parameters["pse"].holds(21) for fit in fits]), np.mean(means)


def main(studies=200):
    rng = np.random.default_rng(2027)
    for title, design, people in (("paper", PAPER, 4), ("separating", SEPARATING, 6), ("five-models", FIVE_MODELS, 10)):
        for name, truth in RIVALS.items():
            found = rates(truth, design, people, studies, rng)
            say(f"{title}, {people} people: {name}", "; ".join(f"{key} {rate:.1%}" for key, rate in found.items()))
    for model in TRUE_MODELS:
        found = naming(model, FIVE_MODELS, 25, studies, rng)
        say(f"five-models, 25 people: true {model} named", "colour {:.1%}; orientation {:.1%}".format(*found))
    for model in ("binomial", "gaussian"):
        found = naming(model, SEPARATING, 40, studies, rng)
        say(f"separating, 40 people: true {model} named", "colour {:.1%}; orientation {:.1%}".format(*found))
    for name, own, mean in coverage(studies, rng):
        say(f"{name}: covered", f"each person {own:.1%}; mean of four {mean:.1%}")
