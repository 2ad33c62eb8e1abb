import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.window import ROOT


def imported_by(*arguments):
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "run.py", *arguments],
        env=env,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout, {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_imports_no_heavy_library():
    out, modules = imported_by("--help")
    assert "analyze" in out and "typer" in modules and not modules & {"numpy", "pydantic", "psychopy"}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a screen")
def test_with_no_arguments_and_no_screen_help_is_printed():
    out, modules = imported_by()
    assert "Usage: dotlab" in out and "psychopy" not in modules


def test_simulating_imports_no_psychopy(small):
    small()
    assert "psychopy" not in imported_by("simulate", "groups")[1]


def test_measure_prints_every_models_value(dotlab):
    Path("dots.csv").write_text("array,x_deg,y_deg\n007,0,0\n007,1,0\n007,9,0\n007,9,1\nlone,3,3\n")
    done = dotlab("measure", "dots.csv", "--window", 2, "--threshold", 3, "--count-factor", 1.5, "--power-law", 2, 0.5)
    assert done.out.startswith("array,n_dots,n_groups,clustering_index,exact,")
    table = pd.read_csv(io.StringIO(done.out), index_col="array")
    wanted = [
        "n_groups",
        "clustering_index",
        "code_groups",
        "code_fitted_groups",
        "count_only_groups",
        "power_law_estimate",
    ]
    assert table.loc["007", wanted].tolist() == [2, 2, 2, 4, 3, 4] and table.n_groups["lone"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("session grups --participant p", "Did you mean groups"),
        ("session groups", "--participant"),
        ("session groups --participant p --pilot --resume", "no unfinished pilot session"),
        ("session groups --participant p --pilot --total 9", "no condition 9"),
        ("simulate proportion --total 10", "color 9"),
        ("simulate groups --trials 999", "only 24 trials"),
        ("simulate groups --participants 0", "from 1 to"),
        ("simulate groups --preset nope", "no preset nope"),
        ("simulate groups --config missing.yaml", "missing.yaml: there is no such file"),
        ("simulate groups --out config.yaml", "config.yaml"),
        ("stimuli dotz", "Did you mean dots"),
        ("stimuli --verify", "no stored set"),
        ("measure missing.csv", "no such file"),
        ("measure config.yaml --window -1", "window_deg is -1"),
        ("analyze", "no such file or folder"),
        ("analyze .", "There is no trials.csv"),
        ("plan groups --search", "proportion only"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_mistake_gets_a_line_or_two_and_status_2(small, dotlab, arguments, message):
    small()
    done = dotlab(*arguments.split())
    assert (done.status, done.out) == (2, "") and message in done.err and len(done.err.splitlines()) <= 2
