"""Adaptive placement: its speed beside questplus, its error beside the fixed designs, and its intervals' coverage.

The observers here add noise to what they see, or notice elements one by one. None uses a fitted model's curve.
"""

import sys
from dataclasses import dataclass
from time import process_time

import numpy as np
from questplus import QuestPlus

from dotlab.analysis.paradigms.comparison.trials import with_shifts
from dotlab.analysis.paradigms.proportion.totals import ONE_BETA
from dotlab.experiments.config import load_config
from dotlab.experiments.session.design import design
from dotlab.experiments.tasks.trial import Answered
from dotlab.models.choice.adaptive import Grid, Posterior
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import fit_each
from dotlab.models.choice.model import Displays
from dotlab.models.choice.ratio import CUES, POINT_OF_EQUALITY, WEBER
from dotlab.stimuli.pairs.pair import cue_ratios
from tests.benchmarks.stopwatch import say, versus

PEOPLE = 500
EQUALITY_WITH_SIDE = with_shifts(POINT_OF_EQUALITY, ["side"])


def twins(probes, ratios, sigmas, lapses, standard=100):
    """A maker of our posterior, and questplus on the same grid. Its lapse rate is that of one side."""
    model = POINT_OF_EQUALITY.with_lapse().without_priors()
    axes = {"pse_ratio": ratios, "sigma": sigmas, "lapse": lapses}
    theirs = QuestPlus(
        stim_domain={"intensity": np.log(probes / standard)},
        param_domain={"mean": np.log(ratios), "sd": sigmas, "lapse_rate": lapses / 2},
        outcome_domain={"response": ["a", "b"]},
        func="norm_cdf_2",
        stim_scale="linear",
    )
    return lambda interest: Posterior(Grid.of(model, Displays.of(probes, standard), interest, axes)), theirs


def speed():
    probes = np.arange(70, 130)
    posterior, theirs = twins(probes, np.linspace(0.7, 1.3, 50), np.geomspace(0.05, 1, 50), np.linspace(0.01, 0.1, 5))
    ours = posterior(["pse_ratio"])
    answers = np.random.default_rng(0).random(1000) < 0.5
    start = process_time()
    for answer in answers:
        ours.update(int(ours.information().argmax()), answer)
    ours_s, start = (process_time() - start) / len(answers), process_time()
    for answer in answers[:30]:
        theirs.update(stim=theirs.next_stim, outcome={"response": "a" if answer else "b"})
    versus("An update and a choice, 12,500 cells × 60 displays", ours_s, "questplus", (process_time() - start) / 30)


@dataclass
class Observer:
    """A third have no bias and no lapses. The others lapse on up to 6% of trials, some mostly to one key."""

    truth: dict
    decide: object
    rng: np.random.Generator

    def __post_init__(self):
        plain = self.rng.random() < 1 / 3
        self.bias = 0 if plain else self.rng.normal(0, 0.25)
        self.lapse, self.to_a = 0 if plain else self.rng.uniform(0, 0.06), self.rng.uniform(0.2, 0.8)

    def __call__(self, n_a, n_b, **cues):
        if self.rng.random() < self.lapse:
            return self.rng.random() < self.to_a
        return self.decide(self.bias, n_a, n_b, **cues)


def weber(rng):
    w = rng.lognormal(np.log(0.22), 0.45)  # 95% between 0.09 and 0.53: from practised adults to children

    def decide(bias, n_a, n_b, **_):
        return rng.normal(n_a, w * n_a) - rng.normal(n_b, w * n_b) > -bias * w * np.hypot(n_a, n_b)

    return Observer({"w": w}, decide, rng)


def weigher(rng):
    truth = {"number": rng.lognormal(np.log(2.5), 0.35), "size": rng.normal(0.2, 0.3), "spacing": rng.normal(0.3, 0.3)}

    def decide(bias, n_a, n_b, size, spacing):
        seen = truth["number"] * np.log2(n_a / n_b) + truth["size"] * size + truth["spacing"] * spacing
        return seen + bias > rng.normal()

    return Observer(truth, decide, rng)


def misjudger(rng):
    ratio, sigma = rng.lognormal(0, 0.1), rng.lognormal(np.log(0.25), 0.35)

    def decide(bias, probe, standard, side):
        seen = np.array([probe / ratio, standard]) * rng.lognormal(0, sigma / np.sqrt(2), 2)
        return seen[0] * np.exp(side * bias * sigma) > seen[1]

    return Observer({"pse_ratio": ratio}, decide, rng)


def noticer(usual):
    def observer(rng):
        beta = 1 / (1 + (1 / usual - 1) * rng.lognormal(0, 0.6))

        def decide(bias, n_a, n_b):
            """Its bias is a liking for one key at ties."""
            lead = rng.binomial(n_a, beta) - rng.binomial(n_b, beta)
            return lead > 0 or (lead == 0 and rng.random() < 0.5 + bias)

        return Observer({"beta": beta}, decide, rng)

    return observer


class Study:
    """The trials of one session, and the product's own chooser and fit."""

    def __init__(self, task, model, observer, condition=None, stimuli=None):
        self.task, self.condition = task, condition or {}
        self.model, self.observer, self.changes = model, observer, {"stimuli": stimuli} if stimuli else {}

    def run(self, adaptive, preset=None, people=PEOPLE):
        config = load_config(preset=preset)
        planned = design(
            config, config.task(self.task).changed([self.changes | {"adaptive": adaptive}], ""), self.condition
        )
        trials = [trial for trial in planned.trials if not trial.practice]
        pairs = next(iter(planned.sets.values())).pairs if self.model is CUES else []
        ratios = cue_ratios(pairs) if pairs else {}
        cues = {pair.name: {name: own[at] for name, own in ratios.items()} for at, pair in enumerate(pairs)}
        observers = [self.observer(np.random.default_rng([1, person])) for person in range(people)]
        answers = [self._session(trials, one, cues, seed) for seed, one in enumerate(observers)]
        fits = fit_each(self.model, answers, observers[0].truth)
        return Results([one.truth for one in observers], fits, np.mean([one.trials.sum() for one in answers]))

    def _session(self, trials, observer, cues, seed):
        if quest := trials[0].chooser:
            quest.restart(seed)
        rows, answered = [], []
        for place in range(quest.most_trials if quest else len(trials)):
            if not (trial := quest.choose(trials, answered) if quest else trials[place]):
                break
            n_a, n_b, standard = trial.columns["n_a"], trial.columns["n_b"], trial.columns.get("standard")
            turned, own = standard == "a", cues.get(trial.columns.get("pair"), {})
            if standard:
                n_a, n_b, own = (n_b, n_a, {"side": -1}) if turned else (n_a, n_b, {"side": 1})
            chose = observer(n_a, n_b, **own)
            rows.append((n_a, n_b, chose, *own.values()))
            answered.append(Answered(trial, "a" if chose != turned else "b"))
        n_a, n_b, chose, *others = np.array(rows, dtype=float).T
        return Choices.tally(n_a, n_b, chose, **dict(zip(own, others, strict=True)))


@dataclass
class Results:
    truths: list
    fits: list
    trials: float

    def errors(self, name):
        """In the log, for the parameters that are ratios."""
        scale = np.log if name in ("w", "pse_ratio") else np.asarray
        return scale([fit.parameters[name].estimate for fit in self.fits]) - scale([one[name] for one in self.truths])

    def rms(self, name):
        return np.sqrt(np.mean(self.errors(name) ** 2))

    def covered(self, name):
        intervals = [fit.parameters[name] for fit in self.fits]
        return np.mean([own.low <= one[name] <= own.high for own, one in zip(intervals, self.truths, strict=True)])


def report(label, results, fixed):
    """Squared error falls as 1/trials, which turns two errors into the share of trials that gives an equal one."""
    for name in results.truths[0]:
        share = results.trials / fixed.trials * (results.rms(name) / fixed.rms(name)) ** 2
        typical = np.median(np.abs(results.errors(name)))
        say(
            f"{label}: {name}",
            f"{results.trials:.0f} trials, RMS error {results.rms(name):.3f}, median {typical:.3f}, "
            f"covered {results.covered(name):.1%}, share of trials {share:.2f}",
        )


def studies():
    """Each with the precision at which it is also stopped."""
    yield "ratios", Study("comparison", WEBER, weber), 0.35
    yield "dewind", Study("comparison", CUES, weigher, stimuli="pairs-dewind"), 0.4
    yield "standard", Study("comparison", EQUALITY_WITH_SIDE, misjudger, stimuli="pairs-standard"), 0.09
    for attribute, total, beta in (("color", 9, 0.8), ("color", 33, 0.54), ("orientation", 13, 0.43)):
        condition = {"attribute": attribute, "total": total}
        yield f"{attribute}-{total}", Study("proportion", ONE_BETA, noticer(beta), condition), 0.25


def main(wanted=()):
    if not wanted or "speed" in wanted:
        speed()
    for name, study, precision in studies():
        if not wanted or name in wanted:
            fixed = study.run(None)
            report(f"{name}, fixed", fixed, fixed)
            half = {"trials": int(fixed.trials / 2), "showings": 3 if study.task == "comparison" else 7}
            report(f"{name}, half the trials", study.run(half, "adaptive"), fixed)
            if name in ("ratios", "color-33"):
                report(f"{name}, half, among the fixed displays", study.run({"trials": half["trials"]}), fixed)
            stopping = {"trials": 200, "precision": precision}
            report(f"{name}, to ±{precision:.0%}", study.run(stopping, "adaptive"), fixed)


if __name__ == "__main__":
    main(sys.argv[1:])
