import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

import run
from dotlab.experiments.config import load_config
from dotlab.stimuli.sets import generate
from tests.studies import write_config
from tests.window import virtual_screen

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("repeatable")


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return shutil.which(program)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def small(tmp_path):
    """Writes a quick study's config.yaml, with any further changes, and loads it."""
    return lambda **changes: load_config(write_config(tmp_path, **changes))


@pytest.fixture(scope="session")
def shipped():
    return load_config(Path(run.__file__).with_name("config.yaml"))


@pytest.fixture(scope="session")
def paper_arrays(shipped):
    return generate(shipped.blueprint("dots")).main


@pytest.fixture
def dotlab(capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            run.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return call


@pytest.fixture
def screen(tmp_path):
    require("Xvfb")
    require("xdotool")
    with virtual_screen(tmp_path) as started:
        yield started


@pytest.fixture(scope="session")
def chromium():
    return require("chromium")


@pytest.fixture(scope="session")
def human_data():
    """Other labs' data, which are not ours to ship."""
    folder = Path(os.environ.get("DOTLAB_HUMAN_DATA", Path(run.__file__).parent.parent / "shared" / "human-data"))
    if not folder.exists():
        pytest.skip("Other labs' data are not here; set DOTLAB_HUMAN_DATA")
    return folder
