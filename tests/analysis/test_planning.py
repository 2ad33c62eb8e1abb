from pathlib import Path

import pandas as pd
import pytest

from dotlab.analysis import planning


def plan(*arguments):
    return planning.plan(*arguments).records


@pytest.mark.parametrize("arguments", [("groups", "--participants", 3, "--trials", 24), ("proportion", "--search")])
def test_a_plan_is_saved_with_its_plot_and_labelled_simulated(small, dotlab, arguments):
    small()
    assert dotlab("plan", *arguments, "--runs", 10, "--out", "plan").status == 0
    table = pd.read_csv("plan/plan.csv")
    assert set(table.source) == {"simulated"} and "SIMULATED" in Path("plan/plan.svg").read_text(encoding="utf-8")
    assert table.iloc[0].design.startswith("mixed") if "design" in table else table.window_error_deg[0] < 1
