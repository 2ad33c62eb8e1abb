"""Each command, and each documented Python call, on a small and a large input."""

import os
from pathlib import Path

import numpy as np

from dotlab.analysis.analyze import analyze
from dotlab.analysis.measure import measure
from dotlab.analysis.planning import Question, plan
from dotlab.analysis.study.importing import import_files
from dotlab.experiments.config import load_config
from dotlab.experiments.session.simulate import simulate
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.fitting import Choices, fit_likelihood
from dotlab.stimuli.sets import generate
from tests.benchmarks.stopwatch import command_s, say, seconds, timed


def main():
    rng, config = np.random.default_rng(99), load_config()
    for name, arrays in (("one", 1), ("many", 2000)):
        rows = [f"a{a},{x:.3f},{y:.3f}" for a in range(arrays) for x, y in rng.uniform(-9, 9, (30, 2))]
        Path(f"{name}.csv").write_text("\n".join(["array,x_deg,y_deg", *rows]))
    for name, trials in (("short", 200), ("long", 200_000)):
        rows = [
            f"s{i // 200},{n},{round(n * rng.uniform(0.6, 1.2))}" for i, n in enumerate(rng.integers(5, 60, trials))
        ]
        Path(f"{name}.csv").write_text("\n".join(["id,n,said", *rows]))
    Path("map.yaml").write_text("columns: {participant: id, n_dots: n, response: said}\nconstants: {task: number}")

    for line in ("measure one.csv", "demo --out first"):
        uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(Path(line[:4]).resolve())}
        say(f"{line} (first run after installing)", seconds(command_s(*line.split(), env=uncompiled)))
    for line in (
        "--help",
        "init study",
        "demo",
        "measure one.csv",
        "measure many.csv",
        "stimuli dots --png",
        "stimuli",
        "stimuli --verify",
        "simulate groups",
        "simulate number --participants 100 --out crowd",
        "import short.csv --map map.yaml --out short",
        "import long.csv --map map.yaml --out long",
        "analyze short",
        "analyze long",
        "analyze crowd",
        "plan groups",
        "plan number",
        "plan proportion",
        "plan proportion --search",
    ):
        say(line, seconds(command_s(*line.split())))

    def fit(total, trials):
        n_a = rng.binomial(total, 0.5, trials)
        answers = rng.random(trials) < BINOMIAL.p_a([0.3, 0.3], n_a, total - n_a)
        return fit_likelihood(BINOMIAL, Choices.tally(n_a, total - n_a, answers), 1000, rng)

    fit(9, 50), measure("one.csv", config.analysis)
    for what, small, large in (
        ("load_config: plain, preset", load_config, lambda: load_config(preset="controlled")),
        (
            "generate: 180, 3,400 arrays",
            lambda: generate(config.blueprint("dots")),
            lambda: generate(config.blueprint("color")),
        ),
        (
            "measure: 1, 2,000 arrays",
            lambda: measure("one.csv", config.analysis),
            lambda: measure("many.csv", config.analysis),
        ),
        ("fit_likelihood: 20, 1,000 elements", lambda: fit(20, 300), lambda: fit(1000, 5000)),
        (
            "simulate: 1, 50 observers",
            lambda: simulate(config, "groups", 1, "few"),
            lambda: simulate(config, "groups", 50, "more"),
        ),
        ("analyze: those", lambda: analyze(config, ["few"], "r1"), lambda: analyze(config, ["more"], "r2")),
        (
            "import_files: 200, 200,000 trials",
            lambda: import_files(["short.csv"], "map.yaml", "i1"),
            lambda: import_files(["long.csv"], "map.yaml", "i2"),
        ),
        (
            "plan: 5, 100 participants",
            lambda: plan(config, "number", Question([5], [180])),
            lambda: plan(config, "number", Question([100], [180])),
        ),
    ):
        say(what, f"{seconds(timed(small)[0])}, {seconds(timed(large)[0])}")
