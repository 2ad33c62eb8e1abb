"""Kills a session at random moments and resumes it. Prints, for each kill, the trials begun and the rows kept."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from dotlab.experiments.config import load_config
from tests.studies import run_watched
from tests.window import rows_of

config, rng, report = load_config(), random.Random(3), []
# In a study of its own, so that it too is the first participant and has the same order of blocks.
run_watched(config.in_folder(Path("apart")), participant="undisturbed")
while len(report) < int(sys.argv[1]):
    read, write = os.pipe()
    path = next(config.data("sessions").glob("p1_*/trials.csv"), None)
    before = rows_of(path) if path else []
    if (child := os.fork()) == 0:

        def announce(display, layers, write=write, begun=[]):  # noqa: B006
            if display.flips and display.starts(layers, "ready"):
                begun.append(os.write(write, b"."))
                time.sleep(60 * (len(begun) == 6))  # a late kill must still find trials left

        run_watched(config, on_flip=announce, resume=bool(path))
        os._exit(0)
    os.close(write)
    with os.fdopen(read, "rb") as pipe:
        pipe.peek(1)
        time.sleep(rng.uniform(0, 0.004))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        begun = len(pipe.read())
    after = rows_of(next(config.data("sessions").glob("p1_*/trials.csv")))
    report.append({"begun": begun, "added": len(after) - len(before), "kept": after[: len(before)] == before})
print(json.dumps(report))
