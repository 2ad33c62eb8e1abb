"""How often the default tests and intervals are right, over more simulated studies than the tests can afford."""

import numpy as np
import pandas as pd

from dotlab.experiments.config import load_config
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.fitting import fit_likelihood
from dotlab.models.estimation.group_counts import Counts, fit_counts, simulate_counts, window_predictions
from dotlab.models.geometry.window.search import count_curve
from dotlab.stimuli.sets import generate
from tests.benchmarks.stopwatch import say
from tests.studies import choices
from tests.window import ROOT

RUNS = 500


def main():
    rng, arrays = np.random.default_rng(2027), generate(load_config().blueprint("dots")).main
    curves = [count_curve(array.xy) for array in arrays]
    model = window_predictions(curves)
    for people, runs in ((1, RUNS), (10, RUNS // 5)):
        person, array = np.repeat(np.arange(people), 180), np.tile(np.arange(180), people)
        fits = []
        for window in rng.uniform(3, 6, runs):
            response = simulate_counts(np.array([curve.count(window) for curve in curves])[array], 0.15, rng)
            fits.append((window, fit_counts(model, Counts(person, array, response), 1000, rng).parameter))
        close, covered = np.mean(
            [(abs(fit.estimate - window) <= 0.2, fit.holds(window)) for window, fit in fits], axis=0
        )
        say(f"Windows of 3° to 6° from {people}: within 0.2°; covered", f"{close:.1%}; {covered:.1%}")
    table = pd.read_csv(ROOT / "tests" / "reference" / "raidvee-table1.csv")
    for lapse in (0, 0.04):
        held = []
        for row in table.sample(RUNS, replace=True, random_state=rng).itertuples():
            fit = fit_likelihood(BINOMIAL, choices(row.n_total, [row.beta_a, row.beta_b, lapse], rng), 1000, rng)
            held.append([fit.parameters["beta_a"].holds(row.beta_a), fit.parameters["beta_b"].holds(row.beta_b)])
        say(f"βs of Table 1, {lapse:.0%} lapses: A covered; B covered", "{:.1%}; {:.1%}".format(*np.mean(held, axis=0)))
