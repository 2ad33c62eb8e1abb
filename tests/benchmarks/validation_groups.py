"""How often each claim about counted groups is made of rival observers, at the paper's size."""

import numpy as np
import pandas as pd

from dotlab.analysis.findings import judge
from dotlab.analysis.paradigms.groups.claims import claims_from
from dotlab.analysis.paradigms.groups.fits import summarised
from dotlab.experiments.config import load_config
from dotlab.models.estimation.grouping.answers import answers_of, duration_levels
from dotlab.models.estimation.grouping.evidence import weigh
from dotlab.models.estimation.grouping.layouts import Layouts, layout_of
from dotlab.models.statistics.held_out import deal_folds
from dotlab.stimuli.sets import generate
from tests.rivals.groups import BLIND, NAMES, RIVALS, World

RUNS = 200


def prepared(arrays):
    layouts = Layouts([layout_of(array.xy) for array in arrays])
    windows = [np.array(one.curves["window"].windows_deg) for one in layouts.each]
    return layouts, World([array.xy for array in arrays], windows)


def outcome(rival, layouts, world, rng, people=10, intervals=True):
    """What the report would say of one simulated study."""
    person, array, duration_ms, response = rival.study(world, rng, people)
    durations_ms, level = duration_levels(duration_ms)
    answers = answers_of(person, array, level, response, layouts.n_dots)
    evidence = weigh(layouts, answers, len(durations_ms), deal_folds(layouts.n_dots, 5, rng))
    positions, rule, duration = judge(claims_from(evidence, durations_ms))
    mixed = rival.habit == "half link singly"
    right = rule.verdict.word in NAMES.get(rival.rule, ()) and not mixed
    changes = rival.scale[0] != rival.scale[1]
    false = [positions.shown and rival.rule in BLIND, rule.shown and not right, duration.shown and not changes]
    found = {
        "positions": positions.shown,
        "own rule": right,
        "wrong rule": false[1],
        "duration": duration.shown,
        "any false": any(false),
    }
    if intervals and rival.rule == "window" and not changes and not mixed:
        fit, window_deg = summarised(evidence.windows, list(range(people))), rival.scale[0]
        found["window covered"] = fit.typical.scale.holds(window_deg)
        found["group covered"] = fit.mean_scale.holds(window_deg)
        if not rival.between_people:
            found["own covered"] = np.mean([own.scale.holds(window_deg) for own in fit.own.values() if own.settled])
        plain = rival.habit in ("", "whole numbers") and not any(rival.lapse)
        if rival.gain[0] == rival.gain[1] and rival.exponent == (1, 1) and plain:
            found["gain covered"] = fit.typical.gain.holds(rival.gain[0])
    return found


def rates(rival, layouts, world, rng, runs, **options):
    return pd.DataFrame([outcome(rival, layouts, world, rng, **options) for _ in range(runs)]).mean()


def main():
    layouts, world = prepared(generate(load_config().blueprint("dots")).main)
    rng = np.random.default_rng(2027)
    table = pd.DataFrame({name: rates(rival, layouts, world, rng, RUNS) for name, rival in RIVALS.items()}).T
    print(f"Percent of {RUNS} simulated studies, each of 10 people and 180 arrays")
    print((100 * table).to_string(float_format="{:.1f}".format, na_rep=""))


if __name__ == "__main__":
    main()
