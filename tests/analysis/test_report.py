import csv
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from tests.window import ROOT


@pytest.fixture
def page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        opened = browser.new_page(offline=True)
        opened.requests = []
        opened.on("request", lambda request: opened.requests.append(request.url[:5]))
        yield opened
        browser.close()


def test_the_demo_recovers_its_observers_and_its_report_works_offline_and_in_print(page, tmp_path):
    done = subprocess.run(
        [sys.executable, ROOT / "run.py", "demo", "--out", "demo"], capture_output=True, text=True, check=True
    )
    assert [path.name for path in tmp_path.iterdir()] == ["demo"] and "Warning" not in done.stderr
    estimates = pd.read_csv("demo/estimates.csv")
    assert ",".join(estimates) == "task,participant,condition,model,method,parameter,estimate,low,high"
    assert not estimates.duplicated(list(estimates)[:6]).any() and estimates.condition.str.startswith("simulated").all()
    pooled = estimates.query("participant == '(pooled)' and method == 'default'").set_index(
        ["task", "condition", "model", "parameter"]
    )
    for key, (given, tolerance) in {
        ("groups", "simulated", "window", "window_deg"): (4, 0.2),
        ("number", "simulated", "power_law", "alpha"): (1.5, 0.1),
        ("number", "simulated", "power_law", "beta"): (0.8, 0.03),
        ("number", "simulated", "power_law", "cv"): (0.18, 0.015),
        ("number", "simulated", "clustering", "effect"): (-0.2, 0.1),
        ("number-feedback", "simulated", "power_law", "beta"): (0.9, 0.03),
        ("proportion", "simulated, color 9", "binomial", "beta_a"): (0.858, 0.06),
        ("proportion", "simulated, orientation 33", "binomial", "beta_b"): (0.261, 0.06),
    }.items():
        assert pooled.estimate.loc[key] == pytest.approx(given, abs=tolerance)
    figures = list(Path("demo/figures").glob("*.svg"))
    assert all(
        "SIMULATED DATA" in path.read_text(encoding="utf-8") and path.with_suffix(".png").exists() for path in figures
    )
    assert list(pd.read_csv("demo/tables/dictionary.csv").column) == list(
        pd.read_csv("demo/tables/all-trials.csv", nrows=1)
    )
    promised = re.findall(r"`((?:groups|number|proportion)-[\w-]+)`", (ROOT / "docs" / "models.md").read_text("utf-8"))
    assert len(promised) > 20 and set(promised) <= {path.stem for path in Path("demo").glob("*/*")}

    page.goto((tmp_path / "demo/report.html").as_uri())
    assert set(page.requests) <= {"file:", "data:"} and page.requests.count("file:") == 1
    assert page.eval_on_selector_all("img", "all => all.filter(one => one.naturalWidth).length") == len(figures) > 20
    headings, text = page.locator("h2").all_inner_texts(), page.inner_text("body")
    assert (headings[0], headings[1], headings[-1]) == ("Findings", "Data quality and timing", "Methods")
    numbered = [f"Fig. {number}" for number in (2, 4, "5a", "5c", "5d", 6, 7, 8, "9a", "9c", 10)]
    for part in (*numbered, "Table 1", "Table 2", "cannot tell the binomial and", "200 ms (measured mean 200.0"):
        assert part in text
    assert "nan" not in text.split()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 inside its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 680


def test_names_stay_text_in_the_page_the_figures_and_the_tables(analyse, page, tmp_path):
    names = ['<img src=x onerror="document.title=1">', "=1+1", r"$\bad$", "名前", "007"]
    with Path("trials.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            ("proportion", name, "../<b>x", "color", n, 9 - n, "ab"[n + i % 3 < 6])
            for name in names
            for n in range(1, 9)
            for i in range(6)
        ]
        csv.writer(file).writerows([("task", "participant", "condition", "attribute", "n_a", "n_b", "response"), *rows])
    analyse("trials.csv", draw=True)
    page.goto((tmp_path / "out/report.html").as_uri())
    assert page.title() == "dotlab report" and page.locator("b").count() == 0
    assert all(name in page.inner_text("body") for name in names)
    assert {path.parent.name for path in Path("out").rglob("*.svg")} == {"figures"}
    for path in Path("out").rglob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]
