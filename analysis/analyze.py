"""A whole study in one call: read it, run every analysis that the data allow, and write the results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.figures import draw_picture
from dotlab.analysis.fitting import Fits, fit_study
from dotlab.analysis.report.output import STATE, publish
from dotlab.analysis.report.page import report_html, table_csv
from dotlab.analysis.report.quality import assess_quality
from dotlab.analysis.section import Note, Plot, Section, Table
from dotlab.analysis.study.loading import find_trial_files, load_study
from dotlab.analysis.study.tidy import dictionary, tidy_csv, tidy_table
from dotlab.analysis.wording import levels_text
from dotlab.experiments.config import Config

_CACHE = f"{STATE}/cache.json"


@dataclass(frozen=True)
class Results:
    """`text` is every sentence of the report. `computed` counts what was not cached."""

    report: Path
    fits: Fits
    text: list[str]
    computed: int

    @property
    def estimates(self) -> pd.DataFrame:
        return self.fits.estimates

    @property
    def findings(self) -> pd.DataFrame:
        return self.fits.findings

    @property
    def source(self) -> str:
        return self.fits.study.source

    @property
    def damaged(self) -> list[str]:
        return self.fits.study.damaged


def analyze(config: Config, paths: Sequence[Path | str] = (), out: Path | str | None = None) -> Results:
    """With no paths, every session of the study; with no `out`, into its data/results."""
    out = Path(out or config.data("results"))
    found = find_trial_files([Path(path) for path in paths] or [config.data("sessions")])
    study, cache = load_study(found, config.analysis), Cache(out / _CACHE)
    fits, quality = fit_study(study, config.analysis, cache), assess_quality(study)
    sections = {"": Section(" ".join(quality.findings))}
    sections[""].add(*map(Note, quality.notes), *quality.items)
    for task in fits.tasks.values():
        for cell in task.cells:
            sections[f"{task.task} {levels_text(cell.data.levels)}"] = section = task.paradigm.describe(cell)
            section.items[:0] = [Note(f"{one.verdict.sentence} {one.claim.test or ''}") for one in cell.findings]
        if overview := task.paradigm.overview(task.cells):
            section.items.insert(0, overview)
    for title, section in sections.items():
        section.items = [
            item
            if isinstance(item, Note)
            else replace(item, name=re.sub(r"[^a-z0-9]+", "-", f"{title[:60]} {item.name}".lower()).strip("-"))
            for item in section.items
        ]
    items = [item for section in sections.values() for item in section.items]
    plots = [item for item in items if isinstance(item, Plot)]
    jobs = [(plot.draw, plot.arguments, plot.size_in, study.source) for plot in plots]
    pictures = dict(zip((plot.name for plot in plots), cache.run(draw_picture, jobs, "Drawing figures"), strict=True))
    tidy = tidy_table(fits.trials)
    texts = {
        "report.html": report_html(sections, pictures, study.source, study.damaged),
        "tables/dictionary.csv": table_csv(dictionary(list(tidy.columns)), "real"),
        _CACHE: cache.text(),
    }
    texts |= {
        f"tables/{item.name}.csv": table_csv(item.records, study.source) for item in items if isinstance(item, Table)
    }
    files = {name: text.encode() for name, text in texts.items()} | {"tables/all-trials.csv": tidy_csv(tidy)}
    files |= {"estimates.csv": tidy_csv(fits.estimates), "findings.csv": tidy_csv(fits.findings)}
    for name, picture in pictures.items():
        files |= {f"figures/{name}.png": picture.png, f"figures/{name}.svg": picture.svg}
    publish(out, files)
    text = [line for one in sections.values() for line in (one.headline, *one.threats)]
    return Results(
        out / "report.html", fits, text + [item.text for item in items if isinstance(item, Note)], cache.computed
    )
