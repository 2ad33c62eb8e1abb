"""A result from the cache must be the one that a fresh analysis gives."""

import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dotlab.analysis import analyze as module
from dotlab.analysis import cache_file
from dotlab.analysis.cache import Cache
from dotlab.analysis.section import Plot
from dotlab.experiments.session.simulate import simulate
from tests.window import ROOT

FILE = Path("cache.sqlite")


def tables(folder):
    return {path.relative_to(folder): pd.read_csv(path) for path in Path(folder).rglob("*.csv")}


def assert_as_if_fresh(analyse, *paths, **changes):
    """Analyses into the folder of the run before, and into an empty one."""
    warm = analyse(*paths, **changes)
    shutil.rmtree("warm", ignore_errors=True)
    Path("out").rename("warm")
    fresh = analyse(*paths, **changes)
    remembered, expected = tables("warm"), tables("out")
    assert remembered.keys() == expected.keys() and warm.computed <= fresh.computed
    for name, table in expected.items():
        # Rounding differs with who is fitted alongside, which moves a flat fit within the optimiser's tolerance.
        pd.testing.assert_frame_equal(remembered[name], table, atol=1e-4, obj=str(name))
    return warm, fresh


@pytest.mark.parametrize("task", ["groups", "number", "proportion", "comparison"])
def test_a_new_participant_gives_what_a_fresh_analysis_gives(small, analyse, task):
    simulate(small(), task, 3, trial_limit=24)
    analyse()
    assert analyse().computed == 0
    simulate(small(), task, 1, trial_limit=24)
    assert assert_as_if_fresh(analyse)[0].computed > 0


def test_a_task_is_fitted_again_when_the_one_that_it_is_compared_with_changes(small, analyse):
    for task in ("groups", "number", "number-feedback"):
        simulate(small(), task, 3)
    analyse()
    for task in ("number", "groups"):
        simulate(small(), task, 1, seed=5)
        warm, fresh = assert_as_if_fresh(analyse)
    assert warm.computed < fresh.computed


def test_one_changed_answer_position_or_setting_is_never_missed(analyse, rng):
    arrays = [(n, i) for n in (8, 12, 16, 20) for i in range(8)]
    dots = [[f"a{n}x{i}", *xy] for n, i in arrays for xy in rng.uniform(-6, 6, (n, 2)).round(2).tolist()]
    trials = [["number", f"p{p}", f"a{n}x{i}", n, n + rng.integers(-3, 3)] for p in range(4) for n, i in arrays]

    def save():
        Path("study").mkdir(exist_ok=True)
        for name, header, rows in (
            ("dots", "array,x_deg,y_deg", dots),
            ("trials", "task,participant,array,n_dots,response", trials),
        ):
            Path(f"study/{name}.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))

    save()
    seen = [analyse("study").estimates]
    for rows, column in ((trials, 4), (dots, 1)):
        rows[3][column] += 9
        save()
        seen.append(assert_as_if_fresh(analyse, "study")[0].estimates)
    for change in ({"exclude": {"participants": ["p1"]}}, {"window_deg": 6}):
        seen.append(assert_as_if_fresh(analyse, "study", analysis=change)[0].estimates)
    assert len({table.to_csv() for table in seen}) == len(seen)


def test_nothing_of_a_participant_who_is_gone_stays_in_the_cache(analyse, rng):
    rows = [f"number,{name},{n},{n + rng.integers(-3, 3)}" for name in ("a", "b", "zebedee") for n in range(8, 38)]
    for kept, found in ((rows, True), (rows[:60], False)):
        Path("trials.csv").write_text("\n".join(["task,participant,n_dots,response", *kept]))
        analyse("trials.csv")
        assert (b"zebedee" in Path("out/.dotlab/cache.sqlite").read_bytes()) == found


def test_a_labs_own_figure_follows_its_code(small):
    heights = [1]

    def draw(figure):
        figure.subplots().bar([0, 1], [1, heights[0]])

    cache, study = Cache(FILE), type("Study", (), {"source": "real"})
    first = module._pictures([Plot("own", "", (2, 2), draw, ())], study, cache)
    heights[0] = 2
    assert module._pictures([Plot("own", "", (2, 2), draw, ())], study, cache) != first


def roots():
    with closing(Cache(FILE)) as cache:
        assert cache.run(np.sqrt, [(4,), (9,)], "Roots") == [2, 3]
    cache.save()
    return cache.computed


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_an_entry_that_was_changed_is_never_opened():
    assert (roots(), roots()) == (2, 0)
    with closing(sqlite3.connect(FILE)) as database, database:
        database.execute("update results set pickled = ?", [pickle.dumps(Trap())])
    assert (roots(), roots()) == (2, 0) and not Path("sprung").exists()


def test_a_colleagues_cache_is_not_used(monkeypatch):
    roots()
    monkeypatch.setattr(cache_file, "_secret", lambda: b"another user's")
    assert (roots(), roots()) == (2, 0)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5000], lambda data: b"text" * 999])
def test_a_damaged_cache_is_made_again(damage):
    roots()
    FILE.write_bytes(damage(FILE.read_bytes()))
    assert roots() == 2
    roots()
    assert roots() == 0


def test_a_change_to_code_in_any_folder_empties_the_cache(tmp_path):
    for package in ("dotlab", "models", "stimuli", "experiments", "analysis"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "config.yaml", tmp_path)
    command = [sys.executable, "-c", "from dotlab.analysis.cache import _code_version; print(_code_version())"]
    keys = [subprocess.check_output(command)]
    for name in (
        "models/geometry/window/search.py",
        "analysis/fitting.py",
        "dotlab/tables/writing.py",
    ):
        with Path(name).open("a") as file:
            file.write("# changed\n")
        keys.append(subprocess.check_output(command))
    assert len(set(keys)) == 4 and subprocess.check_output(command) == keys[-1]
