"""Finding a study's sessions, and deciding which trials may be analysed together."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.conditions import Settings, name_conditions
from dotlab.analysis.study.reading import TrialFile, loose_name, read_trial_files
from dotlab.errors import InputError
from dotlab.experiments.analysis_settings import AnalysisSettings, Exclusions
from dotlab.stimuli.elements import Array

MAX_ARRAYS = 20_000


@dataclass
class Study:
    """`trials` holds every row that was read; those in use have an empty `excluded`.

    `notices` say whatever changes who was analysed. `factors` are the columns whose levels each task is fitted at, and
    `covariates` the numeric columns, with one value for each person, that its measures are set against.
    """

    files: dict[str, TrialFile]
    trials: pd.DataFrame
    arrays: dict[str, Array]
    damaged: list[str]
    source: str = "real"
    conditions: list[tuple[str, str, Settings]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    factors: dict[str, list[str]] = field(default_factory=dict)
    covariates: list[str] = field(default_factory=list)

    @property
    def used(self) -> pd.DataFrame:
        return self.trials[self.trials.excluded == ""]

    def exclude(self, rows: pd.Series, reason: str) -> None:
        self.trials.loc[rows & (self.trials.excluded == ""), "excluded"] = reason


def find_trial_files(paths: list[Path]) -> list[Path]:
    found = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        found += [path] * path.is_file()
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            tables = [name for name in sorted(names) if name.casefold() in ("trials.csv", "trials.tsv", "trials.xlsx")]
            found += [Path(folder, name) for name in (["trials.csv"] if "session.json" in names else tables)]
    if not found:
        raise InputError(
            f"There is no trials.csv in {', '.join(map(str, paths))}. `dotlab import` converts other files."
        )
    return sorted({path.resolve(): path for path in found}.values())


def load_study(found: list[Path], settings: AnalysisSettings) -> Study:
    root = Path(os.path.commonpath([path.resolve().parent.parent for path in found]))
    read = read_trial_files(found)
    damaged = [cause for cause in read.values() if isinstance(cause, str)]
    files = {
        path.resolve().relative_to(root).as_posix().removesuffix("/trials.csv"): file
        for path, file in read.items()
        if isinstance(file, TrialFile)
    }
    if not files:
        raise InputError("\n".join(damaged))
    trials = pd.concat([file.trials.assign(session=name) for name, file in files.items()], ignore_index=True)
    all_dots = dict.fromkeys(file.dots for file in files.values() if file.dots)
    arrays = {dots.keys[name]: array for dots in all_dots for name, array in dots.arrays.items()}
    study = Study(
        files,
        trials.astype({"excluded": object, "condition": object})[list(dict.fromkeys(["session", *trials]))],
        arrays,
        damaged,
    )
    _exclude_by_name(study, settings.exclude)
    _exclude_copies(study)
    _keep_one_source(study)
    _separate_conditions(study, settings.pool_despite)
    _exclude_by_performance(study, settings.exclude)
    used = study.used
    study.factors = {task: ["condition"] if rows.condition.any() else [] for task, rows in used.groupby("task")}
    if used.empty:
        reasons = ", ".join(f"{count} {reason}" for reason, count in study.trials.excluded.value_counts().items())
        raise InputError("\n".join([*damaged, f"No trial is left to analyse ({reasons or 'none was run'})."]))
    if used.array_key[used.paradigm != "proportion"].nunique() > MAX_ARRAYS:
        raise InputError(f"The study is over the limit of {MAX_ARRAYS:,} different dot arrays. Analyse it in parts.")
    return study


def _exclude_by_name(study: Study, rules: Exclusions) -> None:
    trials = study.trials
    folders = trials.session.map({name: name.rpartition("/")[2] for name in study.files})
    for what, listed, names in (
        ("participant", rules.participants, trials.participant),
        ("session", rules.sessions, folders),
    ):
        folded = names.str.casefold()
        study.exclude(folded.isin([name.casefold() for name in listed]), f"{what} excluded in the config")
        for name in listed:
            if not (folded == name.casefold()).any():
                study.notices.append(f"The config excludes the {what} {name}, but there is none of that name.")


def _exclude_copies(study: Study) -> None:
    """A copy has another session's ID, or holds the first rows of another file. The fullest one is kept."""
    kept: dict[object, list[tuple[str, np.ndarray]]] = {}
    for name, file in sorted(
        study.files.items(), key=lambda item: (-len(item[1].trials), not item[1].record, len(item[0]))
    ):
        if file.trials.empty:
            continue
        content = file.trials[["task", "participant", "array", "n_dots", "n_a", "response", "chose_a", "rt_s"]].copy()
        for column in ("participant", "array"):
            content[column] = content[column].map({one: loose_name(one) for one in content[column].unique()})
        rows = pd.util.hash_pandas_object(content, index=False).to_numpy()
        originals = [other for other, _ in kept.get(file.record.id, [])] if file.record else []
        for other, other_rows in kept.get(rows[0], []):
            two_sessions = file.record and study.files[other].record
            other_dots = file.dots and (dots := study.files[other].dots) and dots.fingerprint != file.dots.fingerprint
            originals += [other] * (
                not two_sessions and not other_dots and np.array_equal(rows, other_rows[: len(rows)])
            )
        if originals:
            study.trials.loc[study.trials.session == name, "excluded"] = f"copy of {originals[0]}"
            continue
        for key in (rows[0], *([file.record.id] if file.record else [])):
            kept.setdefault(key, []).append((name, rows))


def _keep_one_source(study: Study) -> None:
    present = set(study.used.source)
    study.source = next((source for source in ("real", "pilot", "simulated") if source in present), "real")
    for other in present - {study.source}:
        study.exclude(study.trials.source == other, f"{other} data beside {study.source} data")


def _separate_conditions(study: Study, pool_despite: list[str]) -> None:
    for (task, attribute), rows in study.used.groupby(["task", "attribute"]):
        files = {name: study.files[name] for name in rows.session.unique()}
        people = rows.assign(total=rows.n_a + rows.n_b)[
            ["session", "participant", "condition", "total"]
        ].drop_duplicates()
        shared = people.session[people.duplicated(["participant", "condition", "total"], keep=False)]
        clashing = {name for name in shared if not files[name].record}
        labels, apart = name_conditions(files, attribute, clashing, pool_despite)
        study.conditions += [(f"{task} {attribute}".strip(), label, values) for label, values in apart.items()]
        joined = [", ".join(filter(None, pair)) for pair in zip(rows.session.map(labels), rows.condition, strict=True)]
        study.trials.loc[rows.index, "condition"] = joined


def _exclude_by_performance(study: Study, rules: Exclusions) -> None:
    trials = study.trials
    study.exclude(trials.rt_s < rules.min_rt_s, f"faster than {rules.min_rt_s:g} s")
    reasons = pd.Series("", trials.index, dtype=object)
    for (paradigm, *_), own in study.used.groupby(["paradigm", "task", "condition", "participant"]):
        if paradigm in paradigms() and (exclude := paradigms()[paradigm].reading.exclude):
            reasons[own.index] = exclude(own, rules)
    trials.loc[reasons != "", "excluded"] = reasons
    usable = (trials.excluded == "").groupby([trials.task, trials.participant]).transform("sum")
    study.exclude(usable < rules.min_trials, f"fewer than {rules.min_trials} usable trials")
