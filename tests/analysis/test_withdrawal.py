import io
import shutil
from pathlib import Path

import pytest

from dotlab.experiments.session.simulate import simulate


def everything(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"}


def traces(name):
    return [path for path, content in everything().items() if name in str(path) or name.encode() in content]


def test_nothing_is_removed_until_it_is_confirmed(small, dotlab, monkeypatch):
    simulate(small(), "number", 2, trial_limit=2)
    before = everything()
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    done = dotlab("withdraw", "sim02")
    assert done.status == 2 and "sim02_number_simulated_1" in done.out and everything() == before
    assert "holds nothing on sim0" in dotlab("withdraw", "sim0", "--yes").err and everything() == before


def test_only_a_count_stays_and_no_one_else_loses_anything(small, dotlab, monkeypatch):
    Path("study").mkdir()
    shutil.move(small().file, "study")
    monkeypatch.chdir("study")
    for arguments in (
        ["number", "--participants", 3],
        ["groups", "--participants", 2, "--trials", 1, "--out", "../far"],
    ):
        assert dotlab("simulate", *arguments, "--set", "age=30").status == 0
    assert dotlab("export", "--out", "../deposit").status == 0
    for out in ([], ["--out", "../shared-results"]):
        assert dotlab("analyze", *out).status == 0
    Path("../shared-results/mine.txt").write_text("my own notes")
    sessions = Path("data/sessions")
    damaged = Path(shutil.copytree(sessions / "sim02_number_simulated_1", sessions / "backup"))
    (damaged / "session.json").write_text("{")
    (sessions / "imported").mkdir()
    table = 'task;participant;n_dots;response;remark\nnumber;sim02;5;4;"a\nb"\nnumber;sim021;5;4,5;\n'
    (sessions / "imported/trials.csv").write_text(table)
    others = {path: content for path, content in everything(sessions).items() if "sim01" in str(path)}

    assert dotlab("withdraw", "sim02", "--yes").status == 0
    assert (sessions / "imported/trials.csv").read_text() == table.replace('number;sim02;5;4;"a\nb"\n', "")
    shutil.rmtree(sessions / "imported")
    assert others.items() <= everything(sessions).items() and "Withdrawn: 1" in dotlab("status").out
    assert [path.name for path in Path("../shared-results").rglob("*")] == ["mine.txt"]
    monkeypatch.chdir("..")
    assert traces("sim02") == [] and traces("sim03")


@pytest.mark.parametrize(("name", "left"), [("7", "007"), ("007", "7")])
def test_ids_that_differ_by_zeros_are_different_people(small, dotlab, name, left):
    small()
    Path("data/sessions").mkdir(parents=True)
    Path("data/sessions/all.csv").write_text("task,participant,n_dots,response\nnumber,7,7,7\nnumber,007,7,7\n")
    assert dotlab("withdraw", name, "--yes").status == 0
    assert Path("data/sessions/all.csv").read_text().splitlines()[1:] == [f"number,{left},7,7"]


def test_namesakes_are_not_removed_together(small, dotlab):
    small()
    Path("data/sessions").mkdir(parents=True)
    Path("data/sessions/trials.csv").write_text(
        "task,participant,n_dots,response\nnumber,7 (1),5,5\nnumber,7 (2),6,6\n"
    )
    assert "7 (1) and 7 (2)" in dotlab("withdraw", "7", "--yes").err
    assert dotlab("withdraw", "7 (2)", "--yes").status == 0
    assert Path("data/sessions/trials.csv").read_text().splitlines()[1:] == ["number,7 (1),5,5"]
