import json
import os
from pathlib import Path

import pytest

from dotlab.analysis.report.output import publish, published_files
from dotlab.errors import InputError
from dotlab.files import replace_text

OUT = Path("out")
FIRST = {"report.html": b"1", "estimates.csv": b"1", "figures/a.svg": b"1", "figures/old.svg": b"1"}
SECOND = {"report.html": b"2", "estimates.csv": b"2", "figures/a.svg": b"2"}


def contents():
    files = [path for path in OUT.rglob("*") if path.is_file() and ".dotlab" not in path.parts]
    return {path.relative_to(OUT).as_posix(): path.read_bytes() for path in files}


def test_new_results_replace_the_last_and_a_plan_beside_them_harms_neither():
    publish(OUT, FIRST)
    publish(OUT, {"plan.csv": b"p"})
    assert contents() == FIRST | {"plan.csv": b"p"}
    assert publish(OUT, SECOND) == [] and contents() == SECOND | {"plan.csv": b"p"}
    assert len(published_files(OUT)) == 4
    with pytest.raises(InputError, match="not replaced"):
        publish(OUT, {"estimates.csv": b"p"})


@pytest.mark.parametrize("by_release_0_1", [False, True])
def test_an_edited_file_is_neither_replaced_nor_deleted(by_release_0_1):
    publish(OUT, FIRST)
    if by_release_0_1:
        (OUT / ".dotlab/files.json").write_text(json.dumps(list(FIRST)))
    for name in ("a", "old"):
        (path := OUT / f"figures/{name}.svg").write_bytes(b"mine")
        os.utime(path, (0, path.stat().st_mtime + 60))
    for _ in range(2):
        notices = publish(OUT, SECOND)
        assert contents() == SECOND | {"figures/a.svg": b"mine", "figures/old.svg": b"mine", "figures/a-new.svg": b"2"}
        assert len(notices) == 2 and "The new one is figures/a-new.svg" in notices[0]
    (OUT / "figures/a.svg").unlink()
    (OUT / "figures/old.svg").unlink()
    assert publish(OUT, SECOND) == [] and contents() == SECOND


def test_a_table_that_is_open_in_excel_gets_its_successor_beside_it_until_it_is_closed(monkeypatch):
    def held(path, *arguments, real=os.open, **options):
        if Path(path).name == "estimates.csv":
            raise PermissionError
        return real(path, *arguments, **options)

    publish(OUT, FIRST)
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", held)
        assert "estimates.csv is open in another program" in publish(OUT, SECOND)[0]
    assert contents() == SECOND | {"estimates.csv": b"1", "estimates-new.csv": b"2"}
    assert publish(OUT, SECOND) == [] and contents() == SECOND


@pytest.mark.parametrize("damage", ["", "{", "3", '{"analysis": 1}'])
def test_results_whose_list_is_damaged_are_set_aside(damage):
    publish(OUT, dict.fromkeys(SECOND, b"1"))
    (OUT / ".dotlab/files.json").write_text(damage)
    assert "moved to earlier-1" in publish(OUT, SECOND)[0]
    assert contents() == SECOND | {f"earlier-1/{name}": b"1" for name in SECOND}


def test_a_file_that_a_reader_holds_on_windows_is_still_saved(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr("time.sleep", lambda _: None)
    replace_text(Path("a.json"), "new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.json", "new")]
