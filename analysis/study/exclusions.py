"""The config's exclusions, and saying whom each one removes."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.guessing import guessers
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some
from dotlab.analysis.wording import counted
from dotlab.errors import suggestion
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.tables import spelling_key

BY_NAME = ("participant excluded in the config", "session excluded in the config")
_TOLD = re.compile("in the config|^copy of|data beside|^fewer than|do not follow")


def exclude_sessions(study: Study, listed: Collection[str], damaged_names: Collection[str]) -> None:
    """A session answers to its folder's name, its name in the report, and its `id`."""
    names: dict[str, list[str]] = {}
    for name, file in study.files.items():
        folder = file.path.absolute().parent.name if file.path.stem.startswith("trials") else file.path.name
        for known in {name, folder, file.name, file.record.id if file.record else name}:
            names.setdefault(known.casefold(), []).append(name)
    if matched := sorted(set(chain.from_iterable(names.get(name.casefold(), ()) for name in listed))):
        study.trials.loc[study.trials.session.isin(matched), "excluded"] = BY_NAME[1]
        study.notices.append(f"The config excludes {counted(len(matched), 'session')}: {some(matched)}.")
    for name in listed:
        if name.casefold() not in names and name.casefold() not in damaged_names:
            _tell_unmatched(study, "session", name, list(study.files))


def exclude_participants(study: Study, listed: Collection[str], column: str) -> set[str]:
    """Returns the names that matched someone. p1 matches P01, unless the study has a p1 as well."""
    present, by_key = set(study.trials[column].unique()), dict[str, list[str]]()
    for name in present:
        by_key.setdefault(spelling_key(name), []).append(name)
    matches = {name: [name] if name in present else by_key.get(spelling_key(name), []) for name in listed}
    newly = study.exclude(study.trials[column].isin(list(chain(*matches.values()))), BY_NAME[0])
    if people := sorted(set(study.trials[column][newly])):
        study.notices.append(f"The config excludes {counted(len(people), 'participant')}: {some(people)}.")
    return {name for name, found in matches.items() if found}


def tell_unmatched_participants(study: Study, unmatched: Collection[str]) -> None:
    for name in unmatched:
        _tell_unmatched(study, "participant", name, list(study.trials.participant.unique()))


def _tell_unmatched(study: Study, what: str, name: str, known: list[str]) -> None:
    hint = suggestion(name, known)
    hint = f" {hint}" if hint.endswith("?") else ""
    study.notices.append(f"The config excludes the {what} {name}, but there is none of that name.{hint}")


def keep_one_source(study: Study) -> None:
    present = set(study.trials.source[study.in_use].unique())
    study.source = next((source for source in ("real", "pilot", "simulated") if source in present), "real")
    for other in sorted(present - {study.source}):
        newly = study.exclude(study.trials.source == other, f"{other} data beside {study.source} data")
        people = some(sorted(set(study.trials.participant[newly])))
        study.notices.append(f"The {other} data of {people} are left out, as there are {study.source} data.")


def exclude_by_performance(study: Study, rules: Exclusions) -> None:
    trials = study.trials
    study.exclude(trials.rt_s < rules.min_rt_s, f"faster than {rules.min_rt_s:g} s")
    for task, rows in study.used.groupby("task"):
        if not (paradigm := paradigms().get(rows.paradigm.iloc[0])):
            study.notices.append(f"dotlab has no analysis for the task {task}, so its trials are only tabled.")
            continue
        rows, reading, factors = rows.infer_objects(), paradigm.reading, study.factors[task]
        reasons = np.full(len(rows), "", object)
        if reading.exclude:
            # Each column of text would be a block of its own, and slow to slice for each person.
            joined = rows.astype({name: object for name in rows if rows[name].dtype == "str"}).copy()
            for own in rows.groupby([*factors, "participant"], dropna=False).indices.values():
                reasons[own] = reading.exclude(joined.take(own), rules)
        away = _guessing(study, task, rows[reasons == ""], rules)
        reasons[rows.participant.isin(away)] = "answers do not follow the stimulus"
        trials.loc[rows.index, "excluded"] = reasons
    usable = study.in_use.groupby([trials.task, trials.participant]).transform("sum")
    newly = study.exclude(usable < rules.min_trials, f"fewer than {rules.min_trials} usable trials")
    for task, people in trials.participant[newly].groupby(trials.task):
        study.notices.append(
            f"Left out of {task}, with fewer than {rules.min_trials} usable trials: {some(sorted(set(people)))}."
        )


def _guessing(study: Study, task: str, rows: pd.DataFrame, rules: Exclusions) -> list[str]:
    reading = paradigms()[rows.paradigm.iloc[0]].reading if len(rows) else None
    # Where other cues compete with the signal, someone who ignores it may be following one of them.
    if not reading or not reading.signal_is_only_cue or not is_numeric_dtype(rows[reading.answer]):
        return []
    signal, answer, levels = reading.signal(rows), rows[reading.answer], rows[study.factors[task]]
    found = guessers(rows.participant, signal, answer, levels)
    away = found.surely if rules.guessing else []
    if away and reading.answer == "response":
        # Someone who underestimates has a flat slope too, but not in logs.
        signal, answer = (values.clip(lower=0.5).apply(np.log) for values in (signal, answer))
        in_logs = guessers(rows.participant, signal, answer, levels)
        away = [name for name in away if name in in_logs.surely]
    if away:
        study.notices.append(
            f"Left out of {task}, as their answers do not follow the stimulus while the others' do: {some(away)}. "
            "`guessing: false` under analysis.exclude keeps them."
        )
    if kept := sorted({*found.surely, *found.perhaps} - set(away)):
        study.notices.append(
            f"In {task}, the answers of {some(kept)} do not clearly follow the stimulus. They are analysed, and move "
            "the group's results; analysis.exclude.participants leaves them out."
        )
    return away


def tell_who_is_gone(study: Study) -> None:
    """Those whom no rule names, but whose every trial fell to one."""
    trials = study.trials
    told = [reason for reason in trials.excluded.unique() if not reason or _TOLD.search(reason)]
    accounted = trials.excluded.isin(told).groupby([trials.task, trials.participant]).any()
    for task, gone in accounted[~accounted].groupby(level="task"):
        study.notices.append(f"In {task}, no usable trial is left of {some(list(gone.index.unique('participant')))}.")
