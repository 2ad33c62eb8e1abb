"""Set up .venv with the pinned versions, then run the demo, the tests or the benchmarks.

Usage: python .ci/bootstrap.py demo | install | lint | test | bench [NAMES]
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.14.0"
FOR_A_WINDOW = [
    *("libglu1-mesa", "libgl1-mesa-dri", "fonts-dejavu-core"),
    *("libjack-jackd2-0", "libasound2"),  # without these, PsychoPy cannot time key presses
    *("libegl1", "libdbus-1-3", "libglib2.0-0", "libxkbcommon-x11-0"),  # the rest are for the dialog
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
]
FOR_TESTS = ["xvfb", "xauth", "xdotool", "chromium", "git"]


def run(*command: str | Path, folder: Path = ROOT) -> None:
    if status := subprocess.run(command, cwd=folder, check=False).returncode:
        sys.exit(status)


def install_debian_packages(names: list[str]) -> None:
    if not shutil.which("apt-get"):
        return
    listing = subprocess.check_output(["dpkg-query", "-Wf", "${db:Status-Status} ${Package} ${Provides}\n"], text=True)
    present = {word for line in listing.splitlines() if line.startswith("installed") for word in line.split()}
    if missing := [name for name in names if name not in present]:
        apt = [*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *missing)


def install_python_packages(groups: list[str]) -> None:
    if not shutil.which("pip", path=BIN):
        if not (3, 11) <= sys.version_info[:2] <= (3, 12):
            sys.exit("dotlab needs Python 3.11 (or, except on Windows, 3.12).")
        if not importlib.util.find_spec("ensurepip"):
            install_debian_packages(["python3-venv"])
        run(sys.executable, "-m", "venv", BIN.parent)
    run(BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", UV)
    options = ["--quiet", "--compile-bytecode", "--python", str(BIN.parent), "--constraint", "requirements.txt"]
    run(BIN / "uv", "pip", "install", *options, "--editable", ".", *(f"--group={group}" for group in groups))


def lint() -> None:
    """mypy and import-linter read files, so they are shown the packages where a wheel has them."""
    run(BIN / "ruff", "check")
    run(BIN / "ruff", "format", "--check")
    tree = ROOT / "build" / "lint"
    shutil.rmtree(tree / "dotlab", ignore_errors=True)
    shutil.copytree(ROOT / "dotlab", tree / "dotlab")
    for package in ("models", "stimuli", "experiments", "analysis"):
        shutil.copytree(ROOT / package, tree / "dotlab" / package)
    for name in ("pyproject.toml", "run.py"):
        shutil.copy(ROOT / name, tree)
    run(BIN / "mypy", "dotlab", "run.py", folder=tree)
    run(BIN / "lint-imports", "--no-cache", folder=tree)


def main(job: str = "", *arguments: str) -> None:
    needs = {
        "demo": ([], []),
        "install": (FOR_A_WINDOW, []),
        "test": (FOR_A_WINDOW + FOR_TESTS, ["test"]),
        "bench": (FOR_A_WINDOW + FOR_TESTS, ["test", "peers"]),
    }
    if job == "lint":
        return lint()
    if job not in needs:
        sys.exit(__doc__)
    print("Installing what is missing…", flush=True)
    install_debian_packages(needs[job][0])
    install_python_packages(needs[job][1])
    if job == "demo":
        run(BIN / "dotlab", "demo", *arguments)
    elif job == "bench":
        run(BIN / "python", "-m", "tests.benchmarks", *arguments)
    elif job == "test":
        lint()
        run(BIN / "pytest", "-m", "not window", "--numprocesses=2")
        run(BIN / "pytest", "-m", "window")


if __name__ == "__main__":
    main(*sys.argv[1:])
