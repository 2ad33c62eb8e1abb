"""A whole study in one call: read it, run every analysis that the data allow, and write the results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.figures import draw_picture
from dotlab.analysis.paradigms.groups.describing import analyse_groups
from dotlab.analysis.paradigms.number.describing import analyse_number
from dotlab.analysis.paradigms.number.feedback import compare_feedback
from dotlab.analysis.paradigms.proportion.describing import analyse_proportions
from dotlab.analysis.report.methods import write_methods
from dotlab.analysis.report.output import STATE, publish
from dotlab.analysis.report.page import report_html, table_csv
from dotlab.analysis.report.quality import assess_quality
from dotlab.analysis.section import ESTIMATE_COLUMNS, Dataset, Plot, Section, Table
from dotlab.analysis.study.loading import Study, find_trial_files, load_study
from dotlab.analysis.study.reading import NUMBER_TASKS, TASKS
from dotlab.analysis.study.tidy import dictionary, tidy_csv, tidy_table, with_features
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.config import Config
from dotlab.tables import csv_text

_CACHE = f"{STATE}/cache.json"


@dataclass(frozen=True)
class Results:
    """`damaged` names each file that could not be read, with its cause. `computed` counts what was not cached."""

    report: Path
    estimates: pd.DataFrame
    sections: list[Section]
    source: str
    damaged: list[str]
    computed: int


def analyze(config: Config, paths: Sequence[Path | str] = (), out: Path | str | None = None) -> Results:
    """With no paths, every session of the study; with no `out`, into its data/results."""
    out = Path(out or config.data("results"))
    found = find_trial_files([Path(path) for path in paths] or [config.data("sessions")])
    study = load_study(found, config.analysis)
    quality, methods = assess_quality(study), write_methods(study, config.analysis)
    cache = Cache(out / _CACHE)
    trials = with_features(study, config.analysis, cache)
    sections = [quality, *_analyse_tasks(study, trials, config.analysis, cache)]
    for task in sorted(set(trials.task[~trials.paradigm.isin(TASKS)])):
        quality.findings.append(f"No analysis is known for the task {task}; its trials are in tables/all-trials.csv.")
    _make_names_unique(sections)
    plots = [item for section in sections for item in section.items if isinstance(item, Plot)]
    jobs = [(plot.draw, plot.arguments, plot.size_in, study.source) for plot in plots]
    pictures = dict(zip((plot.name for plot in plots), cache.run(draw_picture, jobs, "Drawing figures"), strict=True))
    estimates, tidy = [row for section in sections for row in section.estimates], tidy_table(trials)
    texts = {
        "estimates.csv": csv_text([ESTIMATE_COLUMNS, *estimates]),
        "report.html": report_html(sections, pictures, methods, study.source, study.damaged),
        "tables/dictionary.csv": table_csv(dictionary(list(tidy.columns)), "real"),
        _CACHE: cache.text(),
    }
    for table in (item for section in sections for item in section.items if isinstance(item, Table)):
        texts[f"tables/{table.name}.csv"] = table_csv(table.records, study.source)
    files = {name: text.encode() for name, text in texts.items()} | {"tables/all-trials.csv": tidy_csv(tidy)}
    for name, picture in pictures.items():
        files |= {f"figures/{name}.png": picture.png, f"figures/{name}.svg": picture.svg}
    publish(out, files)
    frame = pd.DataFrame(estimates, columns=ESTIMATE_COLUMNS)
    return Results(out / "report.html", frame, sections, study.source, study.damaged, cache.computed)


def _analyse_tasks(study: Study, trials: pd.DataFrame, settings: AnalysisSettings, cache: Cache) -> list[Section]:
    datasets = [
        Dataset(task, condition, study.source, rows, study.arrays, settings, cache)
        for (task, condition), rows in trials.groupby(["task", "condition"])
    ]
    numbers = [analyse_number(data) for data in datasets if data.paradigm in NUMBER_TASKS]
    return [
        *(analyse_groups(data) for data in datasets if data.paradigm == "groups"),
        *(result.section for result in numbers),
        *compare_feedback(numbers),
        *(analyse_proportions(data) for data in datasets if data.paradigm == "proportion"),
    ]


def _make_names_unique(sections: list[Section]) -> None:
    """Conditions that differ only in characters that a file name cannot hold get a number."""
    seen: Counter[tuple[type, str]] = Counter()
    for section in sections:
        for index, item in enumerate(section.items):
            seen[type(item), item.name] += 1
            if (count := seen[type(item), item.name]) > 1:
                section.items[index] = replace(item, name=f"{item.name}_{count}")
