"""tests/formats/N is a small study of simulated observers, as the release with format version N stored it."""

import shutil
from pathlib import Path

import pytest

from dotlab.analysis.study.loading import load_study
from dotlab.experiments.config import load_config
from dotlab.stimuli.sets import verify
from tests.studies import run_watched
from tests.window import rows_of


@pytest.fixture(params=["1", "2"])
def stored(request):
    return Path(shutil.copytree(Path(__file__).with_name("formats") / request.param, "stored"))


def test_stored_sets_open_and_regenerate(stored):
    sizes = {folder.name: len(verify(folder).arrays) for folder in (stored / "data" / "stimuli").iterdir()}
    assert sizes == {"dots": 6, "orientation": 5}


def test_stored_sessions_open_whole(stored, shipped):
    study = load_study(stored, shipped.analysis)
    assert len(study.files) == 2 and not study.damaged and study.source == "simulated"
    for name, file in study.files.items():
        rows, trials = rows_of(file.path), study.trials[study.trials.session == name]
        answers = trials.response.fillna(trials.chose_a).tolist()
        assert answers == [float({"a": 1, "b": 0}.get(row["response"], row["response"])) for row in rows]
        assert [len(file.dots.arrays[row["array"]]) for row in rows] == trials.n_dots.tolist()


def test_a_stored_session_can_be_resumed(stored):
    path = stored / "data" / "sessions" / "sim01_number_simulated_1" / "trials.csv"
    before = rows_of(path)
    run_watched(load_config(stored / "config.yaml"), "number", participant="sim01", resume=True)
    assert (len(before), len(rows_of(path))) == (3, 5) and rows_of(path)[:3] == before
