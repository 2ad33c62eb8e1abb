import csv
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from dotlab.analysis import analyze as analyze_module
from dotlab.analysis.demo import run_demo
from dotlab.analysis.figures import COLUMN_IN, PAGE_IN, short_labels
from dotlab.analysis.report.pictures import Picture, draw_picture
from dotlab.errors import InputError
from dotlab.experiments.session.simulate import simulate
from tests.window import ROOT

EMPTY_PARTS = """[...document.querySelectorAll("section, details, tbody")]
    .filter(part => ![...part.children].some(one => !one.matches("h2, summary") && one.textContent.trim())).length"""
FACTORS = {"exposure": {"brief": {"durations_ms": [50]}, "long": {"durations_ms": [900], "mask_ms": 0}}}
# Words that the methods text must hold exactly when the model is among the estimates.
WORDS = {
    "window": "window",
    "single_linkage": "linkage",
    "power_law": "power law",
    "clustering": "clustering index",
    "binomial": "binomial",
    "cues": "DeWind",
}


@pytest.fixture
def page(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        opened = browser.new_page(offline=True)
        opened.requests = []
        opened.on("request", lambda request: opened.requests.append(request.url[:5]))
        yield opened
        browser.close()


@pytest.fixture
def clipped(monkeypatch):
    """The labels that reach outside their figure. Figures are then drawn in this process, one by one."""
    found = []

    def draw_and_look(draw, arguments, size_in, source) -> Picture:
        figures = []
        picture = draw_picture(lambda figure: (figures.append(figure), draw(figure, *arguments)), (), size_in, source)
        box = figures[0].get_tightbbox()
        if min(box.x0, box.y0, size_in[0] - box.x1, size_in[1] - box.y1) < -0.03:
            found.append(draw.__qualname__)
        return picture

    monkeypatch.setattr(analyze_module, "draw_picture", draw_and_look)
    monkeypatch.setattr(analyze_module, "is_shipped", lambda draw: False)
    return found


def check_page(page, results):
    page.goto(results.report.resolve().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert set(page.requests) <= {"file:", "data:"} and page.requests.count("file:") == 1
    assert page.eval_on_selector_all("img", "all => all.every(one => one.naturalWidth)")
    assert page.evaluate(EMPTY_PARTS) == 0
    text = page.inner_text("body")
    assert not {"nan", "None", "inf"} & set(re.findall(r"\w+", text.replace("None was", "")))
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    return text


def check_methods(results):
    for chapter in (chapter for chapter in results.contents.chapters if chapter.task):
        ran = set(results.estimates.model[results.estimates.task == chapter.task])
        assert {model for method in chapter.methods for model in method.models} == ran, chapter.task
    text = " ".join(method.text for chapter in results.contents.chapters for method in chapter.methods).casefold()
    ran = set(results.estimates.model[(results.estimates.task != "groups") | (results.estimates.model != "cues")])
    for model, word in WORDS.items():  # the rival `cues` of the task groups is not DeWind's model
        if model in ran:
            assert word.casefold() in text, model
        elif model != "window":  # which the clustering index names too
            assert word.casefold() not in text, model
    assert ("contrast" in text) >= bool(results.contrasts.p_value.notna().any())


def test_the_demo_recovers_its_observers_and_prints_on_six_pages(page, shipped, clipped):
    results, recovered = run_demo(shipped, Path("demo"))
    assert {one.what.split()[0] for one in recovered} == set(shipped.tasks) == set(results.findings.task)
    for one in recovered:
        assert abs(one.found.estimate - one.given) <= one.found.high - one.found.low, one
    estimates = pd.read_csv("demo/estimates.csv")
    assert ",".join(estimates).startswith("task,participant,condition,model,method,parameter,estimate,low,high")
    assert not estimates.duplicated(list(estimates)[:6]).any() and estimates.condition.str.startswith("simulated").all()
    for path in Path("demo/figures").glob("*.svg"):
        assert "SIMULATED DATA" in (svg := path.read_text(encoding="utf-8"))
        assert set(re.findall(r"font(?:-size)?: (?:\w+ )?([\d.]+)px", svg)) == {"8"}, path
        with Image.open(path.with_suffix(".png")) as picture:
            assert picture.width in (300 * COLUMN_IN, 300 * PAGE_IN), path
    columns = list(pd.read_csv("demo/tables/all-trials.csv", nrows=1))
    assert list(pd.read_csv("demo/tables/dictionary.csv").column) == columns
    manual = " ".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    promised = re.findall(r"`((?:groups|number|proportion)(?:-feedback)?-(?:fig|table)[\w-]+)`", manual)
    assert len(promised) > 15 and set(promised) <= {path.stem for path in Path("demo").glob("*/*")}
    page.goto(results.report.resolve().as_uri())
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 6
    page.requests.clear()
    text = check_page(page, results)
    for part in (*(f"Fig. {number}" for number in (2, 4, "5a", "5c", 6, 7, 8, "9a", "9c", 10)), "Table 1", "Table 2"):
        assert part in text
    for part in ("0.96° wide", "120 overlapping rings", "line from 1 to 40", "our own wording", "red, 23.5 cd/m²"):
        assert part in text
    check_methods(results)
    assert not clipped


@pytest.mark.parametrize("name", ["groups", "number", "proportion", "comparison"])
def test_another_labs_data_give_a_sound_page_and_true_methods(human_data, analyse, page, clipped, name):
    results = analyse(human_data / name, draw=True)
    assert "the procedure are not known" in check_page(page, results) and not clipped
    check_methods(results)


def test_one_participant_without_positions_is_not_said_to_have_had_analyses_of_position(analyse, page, clipped, rng):
    rows = [f"{task},p,{n},{round(n * rng.uniform(0.4, 0.6))}" for task in ("groups", "number") for n in range(8, 40)]
    Path("trials.csv").write_text("\n".join(["task,participant,n_dots,response", *rows]))
    results = analyse("trials.csv", draw=True)
    methods = check_page(page, results).rpartition("\nMethods\n")[2]
    assert (
        "power law" in methods
        and not re.search("window|linkage|permutation|clustering|contrast", methods)
        and not clipped
    )
    check_methods(results)


def test_the_head_counts_the_stray_answers_that_a_fit_did_without(small, analyse):
    simulate(small(), "groups", 3, "data/sessions")
    trials = analyse().fits.trials[["task", "participant", "array", "n_dots", "response"]].copy()
    trials["response"] = (trials.n_dots * 0.8).round().mask(trials.index.isin(trials.index[[3, 30]]), 1)
    trials.to_csv("trials.csv", index=False)
    shutil.copy(next(Path("data/sessions").glob("*/dots.csv")), "dots.csv")
    assert analyse("trials.csv").contents.quality.headline.endswith("set aside 2 stray answers in groups.")


def test_factors_are_levels_of_one_section_with_no_figure_for_each(small, analyse, page, clipped):
    changes = {"tasks": {"number": {"factors": FACTORS, "each_array": "every-level"}}}
    simulate(small(**changes), "number", 5, "data/sessions")
    results = analyse(draw=True, **changes)
    text = check_page(page, results)
    assert [chapter.task for chapter in results.contents.chapters] == ["number"] and not clipped
    assert len(list(Path("out/figures").glob("number*.png"))) == 2 and "long - brief" in text
    assert "brief (durations ms 50) or long (durations ms 900; mask ms 0)" in text and "paired t tests" in text
    check_methods(results)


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
    assert page.title() == "dotlab report" and page.locator("b:text-is('x')").count() == 0
    assert all(name in page.text_content("body") for name in names)
    assert {path.parent.name for path in Path("out").rglob("*.svg")} == {"figures"}
    for path in Path("out").rglob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_labels_that_are_shortened_or_cannot_be_drawn_still_differ():
    names = ["participant-01-session-a", "participant-02-session-a", "participant-02-session-b", "\U000e1234", "p"]
    labels = short_labels(names)
    assert len(set(labels)) == 5 and max(map(len, labels)) <= 18 and labels[3:] == ["<E1234>", "p"]


@pytest.mark.parametrize("out", [".", "data", "data/sessions/demo", "data/results"])
def test_the_demo_stays_out_of_a_study(small, out):
    simulate(config := small(), "number", 1, "data/sessions", trial_limit=2)
    Path("data/results/.dotlab").mkdir(parents=True)
    before = sorted(Path().rglob("*"))
    with pytest.raises(InputError, match="belongs to a study"):
        run_demo(config, Path(out))
    assert sorted(Path().rglob("*")) == before
