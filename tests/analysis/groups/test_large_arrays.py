"""From trials to the report's words, on arrays too large for every count to be proven."""

import numpy as np
import pandas as pd
import pytest

import dotlab
from dotlab.analysis.paradigms.groups.describing import describe
from dotlab.models.geometry.rules import RULES
from dotlab.models.geometry.window.search import group_dots


def analysed(arrays, counts, config, rng):
    """Eight simulated people report `counts`, which has a row for 50 ms and one for 320 ms."""
    person, level, array = np.indices((8, *counts.shape)).reshape(3, -1)
    trials = pd.DataFrame({"task": "groups", "participant": [f"p{one}" for one in person], "array": array.astype(str)})
    trials["duration_ms"], trials["n_dots"] = np.array([50, 320])[level], [len(arrays[one]) for one in array]
    trials["response"] = counts[level, array] * rng.lognormal(0, 0.02, len(array))
    dots = pd.concat(pd.DataFrame(xy, columns=["x_deg", "y_deg"]).assign(array=str(i)) for i, xy in enumerate(arrays))
    fits = dotlab.fit(trials, config, dots)
    return fits.findings.set_index("claim"), fits.tasks["groups"].cells[0]


def test_no_rule_or_change_is_claimed_at_windows_too_wide_to_prove(shipped, rng):
    arrays = [rng.uniform(-1, 1, (n, 2)) * [10, 8] * rng.uniform(1, 1.6) for n in range(80, 96)]
    counts = np.array([RULES["window"].curve(xy).count([10, 13]) for xy in arrays]).T
    findings, cell = analysed(arrays, counts, shipped, rng)
    assert list(findings.verdict) == ["yes", "cannot tell", "cannot tell"]
    assert "count of groups is proven" in findings.sentence["window_changes_with_duration"]
    assert any("are not proven" in threat for threat in describe(cell).threats)


def test_the_usual_window_is_proven_and_recovered(shipped, rng):
    arrays = [rng.uniform(-1, 1, (n, 2)) * [10, 8] for n in range(51, 67, 2)]
    counts = np.array([[group_dots(xy, 4).n_groups for xy in arrays]] * 2)
    cell = analysed(arrays, counts, shipped, rng)[1]
    assert not cell.fit.evidence.excess.any()
    assert cell.fit.rules["window"].typical.scale.estimate == pytest.approx(4, rel=0.03)
