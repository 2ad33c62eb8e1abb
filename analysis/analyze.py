"""A whole study in one call: read it, run every analysis that the data allow, and write the results."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache, is_shipped
from dotlab.analysis.fitting import Fits, TaskFits, fit_study
from dotlab.analysis.report.chapters import Chapter, in_order, task_chapter
from dotlab.analysis.report.methods import write_methods
from dotlab.analysis.report.output import STATE, publish
from dotlab.analysis.report.page import Report, write_page
from dotlab.analysis.report.pictures import Picture, draw_picture
from dotlab.analysis.report.quality import assess_quality, with_set_aside
from dotlab.analysis.report.tables import table_csv
from dotlab.analysis.section import Plot, Table
from dotlab.analysis.study.loading import load_study
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.tidy import dictionary, tidy_csv, tidy_table
from dotlab.experiments.config import Config
from dotlab.experiments.session.outputs import note_output
from dotlab.workers import Job

_CACHE = f"{STATE}/cache.sqlite"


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
    with closing(Cache(out / _CACHE)) as cache:
        study = load_study(paths or [config.data("sessions")], config.analysis, cache=cache)
        of_tasks: dict[str, Chapter] = {}

        def begin(chapter: Chapter) -> Chapter:
            """Workers draw a chapter's figures while this process goes on to the next."""
            cache.begin(draw_picture, [_job(plot, study) for plot in chapter.plots if is_shipped(plot.draw)])
            return chapter

        def describe(task: TaskFits) -> None:
            of_tasks[task.task] = begin(task_chapter(task))

        quality = begin(assess_quality(study))
        fits = fit_study(study, config.analysis, cache, describe)
        chapters = list(map(begin, in_order(of_tasks, fits, list(config.tasks))))
        quality = with_set_aside(quality, chapters)
        settings = f"Settings: {config.file.name}." if config.file else "Settings: the shipped defaults."
        report = Report(study, settings, chapters, quality, write_methods(fits, chapters, config.analysis))
        files, page = _tables(report, fits), write_page(report)
        pictures = _pictures([plot for chapter in (*chapters, quality) for plot in chapter.plots], study, cache)
    for name, picture in pictures.items():
        files |= {f"figures/{name}.png": picture.png, f"figures/{name}.svg": picture.svg}
    kept = publish(out, files | {"report.html": page.with_pictures(pictures)})
    cache.save()
    note_output(config, out)
    return Results(out / "report.html", fits, report, cache.computed, kept)


def _job(plot: Plot, study: Study) -> Job:
    return plot.draw, plot.arguments, plot.size_in, study.source


def _pictures(plots: list[Plot], study: Study, cache: Cache) -> dict[str, Picture]:
    shipped = {plot.name: _job(plot, study) for plot in plots if is_shipped(plot.draw)}
    drawn = dict(zip(shipped, cache.run(draw_picture, list(shipped.values()), "Drawing figures"), strict=True))
    return {plot.name: drawn.get(plot.name) or draw_picture(*_job(plot, study)) for plot in plots}


def _tables(report: Report, fits: Fits) -> dict[str, bytes]:
    source, tidy = fits.study.source, tidy_table(fits.trials)
    items = [item for chapter in (*report.chapters, report.quality) for item in chapter.items]
    texts = {f"tables/{one.name}.csv": table_csv(one.records, source) for one in items if isinstance(one, Table)}
    texts["tables/dictionary.csv"] = table_csv(dictionary(list(tidy.columns)), "real")
    frames = {
        "estimates.csv": fits.estimates,
        "findings.csv": fits.findings,
        "contrasts.csv": fits.contrasts,
        "tables/all-trials.csv": tidy,
    }
    return {name: text.encode() for name, text in texts.items()} | {name: tidy_csv(one) for name, one in frames.items()}
