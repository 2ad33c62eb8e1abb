"""Set up .venv with the pinned versions, then run the demo, the tests or the benchmarks.

Usage: python .ci/bootstrap.py demo | install | lint | test | bench [NAMES]
"""

# An old Python must get far enough to be told that it is too old.
from __future__ import annotations

import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.14.1"
FOR_A_WINDOW = [
    *("libglu1-mesa", "libgl1-mesa-dri", "fonts-dejavu-core"),
    *("libjack-jackd2-0", "libasound2"),  # without these, PsychoPy cannot time key presses
    *("libegl1", "libdbus-1-3", "libglib2.0-0", "libxkbcommon-x11-0"),  # the rest are for the dialog
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
]
FOR_TESTS = ["xvfb", "xauth", "xdotool", "x11-xkb-utils", "gcc", "libc6-dev", "chromium", "git"]
# Work that would otherwise keep the first command waiting: the compiled loops, and the list of fonts.
PREPARE = "from dotlab.models.compiled import compile_all; compile_all(); import dotlab.fonts"


def run(*command: str | Path, folder: Path = ROOT) -> None:
    if status := subprocess.run(command, cwd=folder, check=False).returncode:
        sys.exit(status)


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def obstacle(python: tuple[int, ...], for_a_window: bool) -> str | None:
    """Why the pinned versions have no wheels here, and what to do about it."""
    system, machine = platform.system(), platform.machine().lower()
    get_3_14 = {
        "Windows": "Run `winget install Python.Python.3.14`, open a new terminal, and start this with `py -3.14`.",
        "Darwin": "Install it from python.org, and start this command with `python3.14`.",
    }.get(system, "Install it, and start this command with `python3.14`.")
    if python < (3, 14):
        return f"dotlab needs Python 3.14. {get_3_14}"
    if sys.maxsize < 2**32 or sysconfig.get_platform() == "win-arm64":
        return "dotlab needs a 64-bit Python 3.14, and on Windows the x64 one. Install that from python.org."
    if system == "Darwin" and machine != "arm64":
        return (
            "dotlab cannot be installed on an Intel Mac, for which numba has no build. Use Windows, Linux or a Mac "
            "with Apple silicon. If this is one, its Python is for Intel: install Python 3.14 from python.org."
        )
    if not for_a_window:
        return None
    analysis_alone = "For analysis alone, `demo` in place of this job installs all the rest."
    if python >= (3, 15):
        return f"Sessions need Python 3.14, as psychtoolbox cannot use a later one. {get_3_14} {analysis_alone}"
    # A Python that was built for old systems is told 10.16 on every later one.
    if system == "Darwin" and (10, 16) != numbers(platform.mac_ver()[0]) < (14,):
        return f"The pinned PyQt6 needs macOS 14 or later. Update macOS. {analysis_alone}"
    glibc = (2, 34) if machine == "x86_64" else (2, 39)
    if system == "Linux" and numbers(platform.libc_ver()[1]) < glibc:
        return f"The pinned PyQt6 needs glibc 2.{glibc[1]} or later. Update this Linux. {analysis_alone}"
    return None


def refuse_if_hopeless(for_a_window: bool) -> None:
    """Before anything is downloaded. A .venv that is there already keeps the Python that made it."""
    settings = BIN.parent / "pyvenv.cfg"
    made_with = re.search(r"^version\w* *= *(.+)", settings.read_text(), re.MULTILINE) if settings.exists() else None
    if made_with and (why := obstacle(numbers(made_with[1]), for_a_window)):
        sys.exit(f"{BIN.parent} was made with Python {made_with[1]}, so delete that folder first. {why}")
    if not made_with and (why := obstacle(sys.version_info[:2], for_a_window)):
        sys.exit(why)


def install_debian_packages(names: list[str]) -> None:
    if not shutil.which("apt-get"):
        return
    listing = subprocess.check_output(["dpkg-query", "-Wf", "${db:Status-Status} ${Package} ${Provides}\n"], text=True)
    present = {word for line in listing.splitlines() if line.startswith("installed") for word in line.split()}
    if missing := [name for name in names if name not in present]:
        sudo = ["sudo"] if os.geteuid() else []
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *missing)


def install_python_packages(groups: list[str]) -> None:
    if not shutil.which("pip", path=BIN):
        if not importlib.util.find_spec("ensurepip"):
            install_debian_packages(["python{}.{}-venv".format(*sys.version_info)])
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
        "install": (FOR_A_WINDOW, ["sessions"]),
        "lint": ([], ["test"]),
        "test": (FOR_A_WINDOW + FOR_TESTS, ["sessions", "test"]),
        "bench": (FOR_A_WINDOW + FOR_TESTS, ["sessions", "test", "peers"]),
    }
    if job not in needs:
        sys.exit(__doc__)
    refuse_if_hopeless(for_a_window="sessions" in needs[job][1])
    print("Installing what is missing…", flush=True)
    install_debian_packages(needs[job][0])
    install_python_packages(needs[job][1])
    if job == "lint":
        return lint()
    print("Compiling…", flush=True)
    run(BIN / "python", "-c", PREPARE)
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
