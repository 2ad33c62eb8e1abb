import os
import subprocess
import sys
from pathlib import Path

from tests.studies import write_config
from tests.window import ROOT


def test_a_wheel_works_away_from_the_checkout_and_writes_nothing_inside_itself(tmp_path):
    site, uv = tmp_path / "site", Path(sys.executable).with_name("uv")
    subprocess.run([uv, "pip", "install", "-q", "--no-deps", "--python", sys.executable, "-t", site, ROOT], check=True)
    installed = sorted(site.rglob("*"))
    assert not (site / "tests").exists()

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, *arguments], env=env, text=True)

    assert python("-c", "import dotlab.analysis; print(dotlab.analysis.__file__)").startswith(str(site))
    python(site / "bin" / "dotlab", "init", "study")
    assert Path("study/config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    write_config(tmp_path)
    python(site / "bin" / "dotlab", "simulate", "number")
    assert "report.html" in python(site / "bin" / "dotlab", "analyze")
    assert sorted(site.rglob("*")) == installed
