"""DeWind's model for 100 people with intervals, beside a loop of statsmodels probit fits."""

import time

import numpy as np
import statsmodels.api as sm

from dotlab.analysis.paradigms.comparison.fitting import fit_people
from dotlab.analysis.paradigms.comparison.strategies import WEIGHTS, cue_model
from dotlab.analysis.paradigms.comparison.trials import trials_of
from dotlab.models.choice.ratio import CUES
from dotlab.models.choice.search import refit
from tests.benchmarks.stopwatch import say, versus
from tests.rivals.comparison import Observer, design, study

PEOPLE, BOOTSTRAPS = 100, 200


def _timed(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def main():
    rng = np.random.default_rng(5)
    given = [
        Observer(noise=noise, area=0.1, hull=0.2, on_log=True, lapse=0) for noise in rng.uniform(0.18, 0.35, PEOPLE)
    ]
    table = study(design("pairs-dewind"), given, rng)
    trials = trials_of(table.assign(chose_a=table.response == "a"))
    people = [trials.by_cues(rows) for rows in trials.rows]
    start = np.zeros(len(CUES.names))
    # Both sides fit the same probit model, with no lapses, to the very same resamples.
    resamples = [
        one.simulate(CUES.curve(refit(CUES, one, one.share_a, start)[0], one.displays)[0][0], BOOTSTRAPS, rng)
        for one in people
    ]
    assert all(one.trials.max() == 1 for one in people)

    def ours():
        for one, shares in zip(people, resamples, strict=True):
            values = refit(CUES, one, one.share_a, start)[0][0]
            yield np.percentile(refit(CUES, one, shares, values, tolerance=2e-3)[0], [2.5, 97.5], axis=0)

    def theirs():
        for one, shares in zip(people, resamples, strict=True):
            x = np.column_stack(
                [np.log2(one.n_a / one.n_b), one.cues["size"], one.cues["spacing"], np.ones(len(one.n_a))]
            )
            values = sm.Probit(one.share_a, x).fit(disp=0).params
            yield np.percentile([sm.Probit(y, x).fit(values, disp=0).params for y in shares], [2.5, 97.5], axis=0)

    (ours_s, our_ends), (theirs_s, their_ends) = _timed(lambda: list(ours())), _timed(lambda: list(theirs()))
    versus(f"{PEOPLE} people, the same {BOOTSTRAPS} bootstraps each", ours_s, "statsmodels", theirs_s)
    say("Largest difference between the intervals' ends", f"{np.abs(np.subtract(our_ends, their_ends)).max():.3f}")
    model = cue_model(trials, WEIGHTS)
    versus(
        "As analysed: lapses and profile intervals",
        _timed(lambda: fit_people(model, people, model.names))[0],
        "statsmodels",
        theirs_s,
    )
