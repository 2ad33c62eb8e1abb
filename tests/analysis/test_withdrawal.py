import io
import shutil
from pathlib import Path

import pytest

from dotlab.experiments.session.outputs import note_output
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


def write_table(path, *rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(["task,participant,n_dots,response", *(f"number,{row}" for row in rows), ""]))


def test_one_id_in_two_tables_is_not_removed_as_one_person(small, dotlab):
    small()
    write_table("data/sessions/a/trials.csv", "7,5,5", "8,5,4")
    write_table("data/sessions/b/trials.csv", "7,9,8", "9,5,3")
    before = everything()
    assert "7 (2) in" in dotlab("withdraw", "7", "--yes").err and everything() == before
    assert dotlab("withdraw", "7 (2)", "--yes").status == 0
    assert Path("data/sessions/b/trials.csv").read_text().splitlines()[1:] == ["number,9,5,3"]
    assert Path("data/sessions/a/trials.csv").read_bytes() == before[Path("data/sessions/a/trials.csv")]


@pytest.mark.parametrize("name", ["417", "kx417"])
def test_an_import_keeps_no_trace_in_its_notes_or_its_name(small, dotlab, name):
    small()
    Path("raw").mkdir()
    for who in (name, f"{name}0"):
        Path(f"raw/{who}.csv").write_text("n,said\n" + "5,4\n9,8\n12,9\n6,-27\n20,16\n" + f"30,{len(who) + 20}\n")
    mapping = "columns: {n_dots: n, response: said}\nconstants: {task: number}\nparticipant_from_file_name: (.*)\n"
    Path("map.yaml").write_text(mapping)
    assert dotlab("import", "raw", "--map", "map.yaml").status == 0
    assert dotlab("withdraw", name, "--yes").status == 0
    left = "\n".join(f"{path} {content.decode()}" for path, content in everything("data").items())
    assert name not in left.replace(f"{name}0", "") and left.count(f"{name}0.csv") == 7


def test_what_merely_lies_in_their_folder_or_beside_the_results_stays(small, dotlab):
    one, other = simulate(config := small(), "number", 2, trial_limit=2)
    shutil.move(other, one)
    note_output(config, Path("desktop"))
    write_table("desktop/another study/trials.csv", "sim01,5,5")
    assert dotlab("withdraw", "sim01", "--yes").status == 0
    assert traces("sim01") == [Path("desktop/another study/trials.csv")]
    assert len(list(Path("data").rglob(f"{other.name}/trials.csv"))) == 1


def test_a_renumbered_export_and_its_results_go_too(small, dotlab):
    small()
    rows = [f"{who},{n},{n - slip}" for slip, who in enumerate(["anna", "bert"]) for n in (5, 9, 14, 20)]
    write_table("data/sessions/trials.csv", *rows)
    assert dotlab("export", "--out", "deposit").status == 0
    assert dotlab("analyze", "deposit", "--out", "again").status == 0
    assert not Path("deposit/.dotlab-outputs").exists()
    assert "holds nothing" in dotlab("withdraw", "p01", "--yes").err
    assert dotlab("withdraw", "anna", "--yes").status == 0
    assert not everything("deposit") and not everything("again")


def test_no_session_names_other_people(small):
    (folder,) = simulate(small(analysis={"same_person": ["anna"]}), "number", 1, trial_limit=1)
    assert "anna" not in (folder / "session.json").read_text()


def test_spellings_that_the_lab_has_joined_go_together(small, dotlab):
    small(analysis={"same_person": ["p1"]})
    write_table("data/sessions/a/trials.csv", "p1,5,5", "p11,5,4")
    write_table("data/sessions/b/trials.csv", "P01,9,8", "p11,7,3")
    assert dotlab("withdraw", "p1", "--yes").status == 0
    assert [len(path.read_text().splitlines()) for path in Path("data").rglob("trials.csv")] == [2, 2]
    assert len(traces("p11")) == 2
