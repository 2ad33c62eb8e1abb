"""Runs the benchmarks whose names start with those given, or all: python -m tests.benchmarks [NAME...]"""

import os
import platform
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[!_]*.py")} - {"stopwatch"})

for wanted in sys.argv[1:]:
    if not any(name.startswith(wanted) for name in NAMES):
        sys.exit(f"There is no benchmark {wanted}. Choose from {', '.join(NAMES)}.")
print(f"{platform.platform()}, {os.cpu_count()} cores. All observers are simulated, and the screen is virtual.")
for name in (name for name in NAMES if name.startswith(tuple(sys.argv[1:]) or "")):
    print(f"\n{name}", flush=True)
    module = import_module(f"tests.benchmarks.{name}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        module.main()
