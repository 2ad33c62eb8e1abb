"""`analyze` and `stimuli` beside release 0.1.0, and our sharing of work beside joblib's."""

import shutil
import subprocess
import sys

from dotlab.models.compiled import compile_all
from tests.benchmarks.stopwatch import command_s, first_release, timed, versus
from tests.window import ROOT

PAPERS = {"groups": 10, "number": 11, "number-feedback": 19, "proportion": 4}
SETS = ("dots", "dots-feedback", "color", "orientation")
WITH_JOBLIB = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from joblib import Parallel, delayed
from dotlab import workers

def run_all(function, jobs, label, alone=False):
    return Parallel(1 if alone or len(jobs) < 2 else -1)(delayed(function)(*job) for job in jobs)

workers.run_all, workers.warm_up = run_all, lambda module: None
from dotlab.commands import main
main(["analyze", "--out", "joblib"])
"""


def analysed(what, old, with_joblib=True):
    ours_s = command_s("analyze", "--out", "new")
    versus(what, ours_s, "0.1.0", command_s("analyze", "--out", "old", root=old))
    if with_joblib:
        run = [sys.executable, "-c", WITH_JOBLIB]
        versus("  The same", ours_s, "joblib", timed(lambda: subprocess.run(run, capture_output=True, check=True))[0])


def main():
    old = first_release()
    compile_all()
    for task, count in PAPERS.items():
        command_s("simulate", task, "--participants", count, "--seed", 31, root=old)
    command_s("analyze", "data/sessions/sim01_groups_simulated_1", "--out", "compiling", root=old)
    analysed("10, 11, 19 and 4 participants, nothing cached", old)
    for task in ("number", "groups", "proportion"):
        command_s("simulate", task, "--seed", 31, root=old)
        analysed(f"After one more participant in {task}", old, task == "number")
    shutil.rmtree("data/stimuli")
    old_s = command_s("stimuli", "--out", "old-sets", root=old)
    versus("`stimuli` for the four original sets", command_s("stimuli", *SETS), "0.1.0", old_s)
