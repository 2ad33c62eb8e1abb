"""Runs the benchmarks named, or all: python -m tests.benchmarks [NAME...]"""

import os
import platform
import sys
import tempfile
from contextlib import chdir
from importlib import import_module

NAMES = ("window", "fitting", "drawing", "display", "commands", "study", "validation")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(NAMES)}.")
print(f"{platform.platform()}, {os.cpu_count()} cores. All observers are simulated, and the screen is virtual.")
for name in sys.argv[1:] or NAMES:
    print(f"\n{name}", flush=True)
    module = import_module(f"tests.benchmarks.{name}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        module.main()
