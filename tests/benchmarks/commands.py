"""Each command, and each public Python call, on a small and a large input."""

from pathlib import Path

import numpy as np

import dotlab
from dotlab.models.compiled import compile_all
from tests.benchmarks.stopwatch import command_s, say, seconds, timed

LINES = """\
--help
init study
demo
measure one.csv
measure many.csv
stimuli dots --png
stimuli --verify
simulate groups
status
export --out small-export
simulate number --participants 500 --trials 20
status
export --out large-export
withdraw sim07 --yes
import short.csv --map map.yaml --out short
import long.csv --map map.yaml --out long
analyze short
analyze long
plan groups
plan number
plan proportion
plan comparison
plan proportion --search"""


def main():
    rng, config = np.random.default_rng(99), dotlab.load_config()
    compile_all()
    for name, arrays in (("one", 1), ("many", 2000)):
        rows = [f"a{a},{x:.3f},{y:.3f}" for a in range(arrays) for x, y in rng.uniform(-9, 9, (30, 2))]
        Path(f"{name}.csv").write_text("\n".join(["array,x_deg,y_deg", *rows]))
    for name, trials in (("short", 200), ("long", 200_000)):
        numbers = rng.integers(5, 60, trials)
        rows = [f"s{i // 200},{n},{round(n * rng.uniform(0.6, 1.2))}" for i, n in enumerate(numbers)]
        Path(f"{name}.csv").write_text("\n".join(["id,n,said", *rows]))
    Path("map.yaml").write_text("columns: {participant: id, n_dots: n, response: said}\nconstants: {task: number}")
    for line in LINES.splitlines():
        say(line, seconds(command_s(*line.split())))

    def fit_choices(total, trials):
        n_a = rng.binomial(total, 0.5, trials)
        answers = rng.random(trials) < dotlab.BINOMIAL.p_a([0.3, 0.3], n_a, total - n_a)
        dotlab.fit_likelihood(dotlab.BINOMIAL, dotlab.Choices.tally(n_a, total - n_a, answers), 1000, rng)

    for what, (call, *inputs) in {
        "load_config: plain, preset": (lambda preset: dotlab.load_config(preset=preset), None, "five-models"),
        "generate: 180, 3,400 arrays": (lambda name: dotlab.generate(config.blueprint(name)), "dots", "color"),
        "measure: 1, 2,000 arrays": (dotlab.measure, "one.csv", "many.csv"),
        "fit_likelihood: 20, 1,000 elements": (lambda size: fit_choices(*size), (20, 300), (1000, 5000)),
        "simulate: 1, 50 observers": (lambda count: dotlab.simulate(config, "groups", count, f"own{count}"), 1, 50),
        "import_files: 200, 200,000 trials": (
            lambda name: dotlab.import_files([f"{name}.csv"], "map.yaml", f"{name}-again"), "short", "long"
        ),
        "load_study: those": (dotlab.load_study, "short", "long"),
        "fit: those": (dotlab.fit, "short", "long"),
        "plan: 5, 100 participants": (lambda n: dotlab.plan(config, "number", dotlab.Question([n], [180])), 5, 100),
    }.items():  # fmt: skip
        say(what, ", ".join(seconds(timed(call, one)[0]) for one in inputs))
