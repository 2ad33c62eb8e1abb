"""Bootstraps of the proportion models beside scipy, psignifit and psychofit."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import psignifit
import psychofit
from scipy.optimize import least_squares

from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.fitting import fit_least_squares, fit_likelihood
from dotlab.models.choice.gaussian import CUMULATIVE_NORMAL, GAUSSIAN
from tests.benchmarks.stopwatch import mean_s, say, timed, versus
from tests.studies import choices
from tests.window import ROOT


def main():
    rng = np.random.default_rng(11)
    rows = pd.read_csv(ROOT / "tests" / "reference" / "raidvee-table1.csv").itertuples()
    cells = [
        (choices(row.n_total, [row.beta_a, row.beta_b, 0.01], rng), model)
        for row in rows
        for model in (BINOMIAL, GAUSSIAN)
    ]
    fit_least_squares(BINOMIAL, cells[0][0], 10, rng)
    ours_s, fits = timed(lambda: [fit_least_squares(model, data, 1000, rng) for data, model in cells])

    def scipy_loop(resamples):
        """Warm-started, and on our own fast curves."""
        for (data, model), fit in zip(cells, fits, strict=True):
            for shares in fit.p_a + rng.choice(data.share_a - fit.p_a, (resamples, len(fit.p_a))):
                least_squares(
                    lambda v, m=model, d=data, y=shares: m.p_a(v, d.n_a, d.n_b) - y,
                    fit.values,
                    bounds=(model.low, model.high),
                )

    versus("40 cells × 2 models × 1,000 (scipy: 25, scaled up)", ours_s, "scipy", 40 * timed(scipy_loop, 25)[0])
    tracemalloc.start()
    for data, model in cells:
        fit_least_squares(model, data, 1000, rng)
    say("Peak memory of those fits", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()

    curves = [data for data, _ in cells[::14]]
    ours_s = mean_s(lambda data: fit_likelihood(CUMULATIVE_NORMAL, data, 1000, rng), curves)

    def with_psignifit(data):
        table = np.column_stack([data.n_a / (data.n_a + data.n_b), data.chose_a, data.trials])
        return psignifit.psignifit(table, experiment_type="equal asymptote", sigmoid="norm")

    def with_psychofit(data):
        x = data.n_a / (data.n_a + data.n_b)
        limits = {"P_model": "erf_psycho", "parmin": np.array([0, 0.001, 0]), "parmax": np.array([1, 10, 0.4])}
        start, _ = psychofit.mle_fit_psycho(
            np.array([x, data.trials, data.share_a]), parstart=np.array([0.5, 0.2, 0.02]), **limits
        )
        for shares in data.simulate(psychofit.erf_psycho(start, x), 1000, rng):
            psychofit.mle_fit_psycho(np.array([x, data.trials, shares]), parstart=start, nfits=1, **limits)

    with warnings.catch_warnings(action="ignore"):
        versus("One curve with 1,000 bootstraps and profiles", ours_s, "psignifit", mean_s(with_psignifit, curves))
        versus("The same", ours_s, "psychofit", mean_s(with_psychofit, curves[:2]))
