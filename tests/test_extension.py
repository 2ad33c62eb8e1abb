"""tests/extension.py is run as a lab would run it: as its own script, with no package edited."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd

from tests.studies import write_config
from tests.window import ROOT, rows_of

RATING = {"kind": "rating", "stimuli": "dots", "dots_per_step": 2, "ready_ms": 100, "break_every": 99}
STOP_AND_RESUME = """
from tests.extension import dotlab, register
from tests.studies import run_watched

def stop_at_the_ninth(display, layers, begun=[]):
    begun += [1] * (bool(display.flips) and display.starts(layers, "stimulus"))
    assert len(begun) < 9

register()
try:
    run_watched(dotlab.load_config(), "rating", stop_at_the_ninth)
except AssertionError:
    print(run_watched(dotlab.load_config(), "rating", resume=True)[0].record.status)
"""


def python(*arguments):
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-P", *arguments], env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_task_with_its_own_response_and_analysis_simulates_resumes_and_is_reported(tmp_path):
    write_config(tmp_path, tasks={"rating": RATING})
    python(ROOT / "tests" / "extension.py", "simulate", "rating", "--participants", "4")
    assert python("-c", STOP_AND_RESUME).strip() == "complete"
    rows = rows_of("data/sessions/p1_rating_simulated_1/trials.csv")
    assert Counter(row["run"] for row in rows) == {"1": 8, "2": 40}
    assert set(Counter(row["array"] for row in rows).values()) == {2}
    assert "Ratings change with number." in python(ROOT / "tests" / "extension.py", "analyze")
    slopes = pd.read_csv("data/results/estimates.csv").estimate
    assert len(slopes) == 5 and slopes.between(0.35, 0.6).all()
    page = Path("data/results/report.html").read_text(encoding="utf-8")
    assert "Rating number" in page and "A line was fitted" in page


def test_a_labs_choice_model_is_the_observer_enters_the_comparison_and_wins_it(tmp_path):
    task = {"totals": [13], "observer": {"model": "cubic", "values": {"steepness": 1}}}
    write_config(tmp_path, stimuli={"color": {"repeats": 40}}, tasks={"proportion": task})
    script = ROOT / "tests" / "extension.py"
    python(script, "simulate", "proportion", "--participants", "6", "--attribute", "color")
    python(script, "analyze")
    assert pd.read_csv("data/results/findings.csv", index_col="claim").verdict["choice_model"] == "cubic"
    assert "cubic" in Path("data/results/report.html").read_text(encoding="utf-8")
