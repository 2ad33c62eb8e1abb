import numpy as np
import pandas as pd
import pytest

from dotlab.analysis import analyze as module
from dotlab.analysis.report.pictures import Picture


def _no_picture(draw, arguments, size_in, source) -> Picture:
    return Picture(b"", b"")


@pytest.fixture
def analyse(small, monkeypatch):
    """`analyze` on the quick study. Figures take most of the time, so they are drawn only on request."""

    def call(*paths, draw=False, **changes):
        with monkeypatch.context() as patch:
            if not draw:
                patch.setattr(module, "draw_picture", _no_picture)
            return module.analyze(small(**changes), paths, "out")

    return call


def estimate(results, **wanted):
    """The one row of estimates.csv that matches, by default for the pooled default fit."""
    wanted = {"participant": "(pooled)", "method": "default"} | wanted
    rows = results.estimates[np.all([results.estimates[key] == value for key, value in wanted.items()], axis=0)]
    assert len(rows) == 1, rows
    return rows.iloc[0]


def words(results):
    return "\n".join(line for one in (*results.contents.chapters, results.contents.quality) for line in one.sentences)


def table(name):
    return pd.read_csv(f"out/tables/{name}.csv", dtype={"participant": str})
