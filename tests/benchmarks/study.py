"""`analyze` and `stimuli` beside release 0.1.0, and our sharing of work beside joblib's."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from dotlab.models.compiled import compile_all
from tests.benchmarks.stopwatch import command, command_s, first_release, timed, versus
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
main()
"""


def median_s(line, out):
    """Of three runs, each from the results that `out` held before the first."""
    Path(out).mkdir(exist_ok=True)
    before, times_s = Path(out).rename("before"), []
    for _ in range(3):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(before, out)
        times_s.append(timed(lambda: subprocess.run([*line, "--out", out], capture_output=True, check=True))[0])
    shutil.rmtree(before)
    return median(times_s)


def analysed(what, old, with_joblib=True):
    ours_s = median_s(command("analyze"), "new")
    versus(what, ours_s, "0.1.0", median_s(command("analyze", root=old), "old"))
    if with_joblib:
        versus("  The same", ours_s, "joblib", median_s([sys.executable, "-c", WITH_JOBLIB, "analyze"], "joblib"))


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
