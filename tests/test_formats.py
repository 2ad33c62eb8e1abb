"""tests/formats/N is a small study of simulated observers, as the release with format version N stored it."""

import shutil
from pathlib import Path

import pytest

from dotlab.analysis.study.loading import load_study
from dotlab.experiments.config import load_config
from dotlab.stimuli.sets import verify
from tests.studies import run_watched
from tests.window import rows_of

# What the release that stored each unfinished session went on to show.
REST = {"1": ["a003", "a004"], "2": ["dots.practice01", "dots.a001", "dots.a002"]}


@pytest.fixture(params=["1", "2"])
def version(request):
    return request.param


@pytest.fixture
def stored(version):
    return Path(shutil.copytree(Path(__file__).with_name("formats") / version, "stored"))


def test_stored_sets_open_and_regenerate(stored, version):
    sizes = {folder.name: len(verify(folder).arrays) for folder in (stored / "data" / "stimuli").iterdir()}
    assert sizes.items() >= {"dots": 6 if version == "1" else 4, "orientation": 5}.items()


def test_stored_sessions_open_whole(stored, shipped):
    study = load_study(stored, shipped.analysis)
    assert len(study.files) == 2 and not study.damaged and study.source == "simulated"
    for name, file in study.files.items():
        rows, trials = rows_of(file.path), study.trials[study.trials.session == name]
        answers = trials.response.fillna(trials.chose_a).tolist()
        assert answers == [float({"a": 1, "b": 0}.get(row["response"], row["response"])) for row in rows]
        assert [len(file.dots.arrays[row["array"]]) for row in rows] == trials.n_dots.tolist()


def test_a_stored_session_can_be_resumed_in_its_order(stored, version):
    path = next(stored.glob("data/sessions/sim01_number_*/trials.csv"))
    before, config = rows_of(path), load_config(stored / "config.yaml")
    session, _ = run_watched(config, "number", participant="sim01", resume=True)
    after = rows_of(path)
    assert len(before) == 3 and after[:3] == before and session.record.status == "complete"
    assert (session.record.format, after[0].keys()) == (int(version), after[-1].keys())
    assert [row["array"] for row in after[3:]] == REST[version]
