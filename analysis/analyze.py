"""A whole study in one call: read it, run every analysis that the data allow, and write the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.figures import draw_picture
from dotlab.analysis.fitting import Fits, fit_study
from dotlab.analysis.report.chapters import write_chapters
from dotlab.analysis.report.methods import write_methods
from dotlab.analysis.report.output import STATE, publish
from dotlab.analysis.report.page import Report, report_html
from dotlab.analysis.report.quality import assess_quality
from dotlab.analysis.report.tables import table_csv
from dotlab.analysis.section import Plot, Table
from dotlab.analysis.study.loading import load_study
from dotlab.analysis.study.tidy import dictionary, tidy_csv, tidy_table
from dotlab.experiments.config import Config
from dotlab.experiments.session.outputs import note_output

_CACHE = f"{STATE}/cache.json"


@dataclass(frozen=True)
class Results:
    """`report` is the page's file and `contents` what it says. `computed` counts what was not cached.

    `kept` has a sentence on each edited or open file that was not replaced.
    """

    report: Path
    fits: Fits
    contents: Report
    computed: int
    kept: list[str]

    @property
    def estimates(self) -> pd.DataFrame:
        return self.fits.estimates

    @property
    def findings(self) -> pd.DataFrame:
        return self.fits.findings

    @property
    def contrasts(self) -> pd.DataFrame:
        return self.fits.contrasts

    @property
    def source(self) -> str:
        return self.fits.study.source

    @property
    def damaged(self) -> list[str]:
        return self.fits.study.damaged


def analyze(config: Config, paths: Sequence[Path | str] = (), out: Path | str | None = None) -> Results:
    """With no paths, every session of the study; with no `out`, into its data/results."""
    out = Path(out or config.data("results"))
    study, cache = load_study(paths or [config.data("sessions")], config.analysis), Cache(out / _CACHE)
    fits = fit_study(study, config.analysis, cache)
    chapters = write_chapters(fits, list(config.tasks))
    settings = f"Settings: {config.file.name}." if config.file else "Settings: the shipped defaults."
    report = Report(study, settings, chapters, assess_quality(study), write_methods(fits, chapters, config.analysis))
    kept = publish(out, _files(report, fits, cache))
    note_output(config, out)
    return Results(out / "report.html", fits, report, cache.computed, kept)


def _files(report: Report, fits: Fits, cache: Cache) -> dict[str, bytes]:
    source, tidy = fits.study.source, tidy_table(fits.trials)
    items = [item for chapter in (*report.chapters, report.quality) for item in chapter.everything]
    plots = [item for item in items if isinstance(item, Plot)]
    jobs = [(plot.draw, plot.arguments, plot.size_in, source) for plot in plots]
    pictures = dict(zip((plot.name for plot in plots), cache.run(draw_picture, jobs, "Drawing figures"), strict=True))
    texts = {f"tables/{one.name}.csv": table_csv(one.records, source) for one in items if isinstance(one, Table)} | {
        "tables/dictionary.csv": table_csv(dictionary(list(tidy.columns)), "real"),
        "report.html": report_html(report, pictures),
        _CACHE: cache.text(),
    }
    frames = {
        "estimates.csv": fits.estimates,
        "findings.csv": fits.findings,
        "contrasts.csv": fits.contrasts,
        "tables/all-trials.csv": tidy,
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: tidy_csv(frame) for name, frame in frames.items()}
    for name, picture in pictures.items():
        files |= {f"figures/{name}.png": picture.png, f"figures/{name}.svg": picture.svg}
    return files
