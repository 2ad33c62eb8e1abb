"""`analyze` on a study the size of both papers, after one more participant, and on ten times as many."""

import shutil
import subprocess
import sys
import time

import psutil

from dotlab.experiments.config import load_config
from dotlab.experiments.session.simulate import simulate
from tests.benchmarks.stopwatch import say, seconds
from tests.window import ROOT

PAPERS = {"groups": 10, "number": 11, "number-feedback": 19, "proportion": 4}


def analysed():
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, ROOT / "run.py", "analyze"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
    assert process.returncode == 0
    return f"{seconds(time.perf_counter() - start)}, {peak / 1e9:.2f} GB in all processes"


def main():
    config = load_config()
    sessions = config.data("sessions")
    for task, count in PAPERS.items():
        simulate(config, task, count, sessions, seed=31)
    say("10, 11, 19 and 4 participants, nothing cached", analysed())
    for task in PAPERS:
        simulate(config, task, 1, sessions, seed=31)
        say(f"After one more participant in {task}", analysed())
    for task, count in PAPERS.items():
        simulate(config, task, 9 * count - 1, sessions, seed=31)
    shutil.rmtree(config.data("results"))
    say("Ten times the participants, nothing cached", analysed())
