import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.studies import write_config
from tests.window import ROOT

# A user's script has the name of one of our packages, and PsychoPy is absent, as after a plain `pip install`.
SCRIPT = """
import os, sys
sys.modules["psychopy"] = None
import numba, pandas as pd

before = dict(os.environ), numba.config.CACHE_DIR, list(sys.path)
import dotlab

trials = pd.DataFrame({"task": "number", "participant": "p", "n_dots": [4, 9, 16, 25, 36] * 8})
fits = dotlab.fit(trials.assign(response=3 * trials.n_dots**0.5 * ([0.95, 1.05] * 20)))
assert before == (dict(os.environ), numba.config.CACHE_DIR, sys.path)
print(dotlab.__file__, round(fits.estimates.query("parameter == 'beta'").estimate.iloc[0], 2), sep="\\n")
"""


def git_url(folder):
    """Of a repository that holds the files as they are now, committed or not."""
    git = [require("git"), "--git-dir", folder / ".git", "--work-tree", ROOT]
    subprocess.run([git[0], "init", "-q", folder], check=True)
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm."], check=True)
    return f"dotlab @ git+{folder.as_uri()}"


@pytest.fixture
def install(tmp_path):
    def into_site(source):
        uv = require(str(Path(sys.executable).with_name("uv")))
        options = ["-q", "--no-deps", "--python", sys.executable, "-t", tmp_path / "site"]
        subprocess.run([uv, "pip", "install", *options, source], check=True)
        return tmp_path / "site"

    return into_site


def python(site, *arguments, folder="."):
    env = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
    return subprocess.check_output([sys.executable, *arguments], env=env, cwd=folder, encoding="utf-8")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_one_package_with_which_analysis_py_fits_a_frame_and_writes_nothing(install, tmp_path, source):
    site = install(ROOT if source == "wheel" else git_url(tmp_path / "repository"))
    installed = sorted(site.rglob("*"))
    assert {path.name.partition("-")[0] for path in site.glob("[!.]*")} == {"bin", "dotlab"}
    Path("own").mkdir()
    Path("own/analysis.py").write_text(SCRIPT)
    Path("own/models.py").write_text("raise SystemExit('the wrong models')")
    where, exponent = python(site, "analysis.py", folder="own").splitlines()
    assert where.startswith(str(site)) and float(exponent) == pytest.approx(0.5, abs=0.02)
    assert len(list(Path("own").iterdir())) == 2 and sorted(site.rglob("*")) == installed


def test_the_installed_command_works_away_from_the_checkout_and_writes_nothing_inside_itself(install, tmp_path):
    site = install(ROOT)
    installed, command = sorted(site.rglob("*")), site / "bin" / "dotlab"
    python(site, command, "init", "study")
    assert Path("study/config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    write_config(tmp_path)
    python(site, command, "simulate", "number")
    assert "report.html" in python(site, command, "analyze")
    assert sorted(site.rglob("*")) == installed
