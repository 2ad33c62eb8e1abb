"""From files or a DataFrame to a study: the steps, in the order in which each needs the last."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study import exclusions
from dotlab.analysis.study.conditions import separate_conditions
from dotlab.analysis.study.copies import copied_rows
from dotlab.analysis.study.dots import ArraysByKey
from dotlab.analysis.study.factors import choose_factors, level_durations, own_factors
from dotlab.analysis.study.finding import find_tables
from dotlab.analysis.study.identities import EVERYONE, distinct_ids, told_apart_by_traits
from dotlab.analysis.study.joining import joined_rows, type_columns, uniquely_named
from dotlab.analysis.study.people import USUAL_FIELDS, join_people
from dotlab.analysis.study.reading import TrialFile, read_files, read_frame
from dotlab.analysis.study.study import Study
from dotlab.errors import InputError
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.stimuli.elements import Array
from dotlab.stimuli.features import QUICK_FEATURES
from dotlab.tables import column_key, spelling_key

MAX_ARRAYS = 20_000
_HOW_TO_JOIN = 'If they are one person, list the ID, or "*" for all, under analysis.same_person in the config.'


def load_study(
    source: Sequence[Path | str] | Path | str | pd.DataFrame,
    settings: AnalysisSettings,
    dots: pd.DataFrame | Mapping[str, Array] | None = None,
    cache: Cache | None = None,
) -> Study:
    """From sessions, folders, tables or an export; or from a bare table as a DataFrame, with its `dots`."""
    notices: list[str] = []
    if isinstance(source, pd.DataFrame):
        files = [read_frame(source, dots)]
    else:
        paths = [source] if isinstance(source, Path | str) else source
        files = read_files(find_tables([Path(path) for path in paths], notices.append), cache or Cache())
    study, others = _gathered(files, notices, settings)
    _decide_who(study, settings)
    fields = [] if isinstance(source, pd.DataFrame) else join_people(study, list(map(column_key, settings.compare)))
    type_columns(
        study.trials,
        [name for name in dict.fromkeys([*others, *fields]) if name not in (*own_factors(study), "condition")],
    )
    _require_trials(study)
    level_durations(study)
    separate_conditions(study, settings.pool_despite)
    choose_factors(study, settings)
    exclusions.exclude_by_performance(study, settings.exclude)
    exclusions.tell_who_is_gone(study)
    _require_trials(study)
    _limit_arrays(study)
    # The results must not depend on how the rows were spread over files.
    study.trials = study.trials.sort_values("participant", kind="stable", ignore_index=True)
    known = [name for name in dict.fromkeys([*USUAL_FIELDS, *fields, *study.covariates]) if name in study.trials]
    study.people = study.trials.loc[study.in_use, ["participant", *known]].groupby("participant").first()
    return study


def load_identities(sessions: Path, settings: AnalysisSettings) -> Study:
    """Only as far as who gave each trial."""
    study, _ = _gathered(read_files(find_tables([sessions], lambda _: None), Cache(), positions=False), [], settings)
    _decide_who(study, settings)
    return study


def _gathered(files: list[TrialFile], notices: list[str], settings: AnalysisSettings) -> tuple[Study, list[str]]:
    named, excluded = uniquely_named(files), {name.casefold() for name in settings.exclude.sessions}
    whole = {name: file for name, file in named.items() if file.rows is not None}
    if not whole:
        raise InputError("\n".join(file.damage for file in files))
    # A damaged session that the config excludes is no longer anyone's concern.
    broken = {name: {name.casefold(), file.path.parent.name.casefold()} for name, file in named.items() if file.damage}
    damaged = [named[name].without_folders(named[name].damage, name) for name in broken if not broken[name] & excluded]
    notices += [file.without_folders(notice, name) for name, file in whole.items() for notice in file.notices]
    trials, others = joined_rows({name: file.rows for name, file in whole.items() if file.rows is not None})
    for file in files:
        file.rows = None
    arrays = ArraysByKey(dict.fromkeys(file.dots for file in whole.values() if file.dots))
    study = Study(whole, trials, arrays, damaged, notices=notices)
    shared = {file.name for name, file in named.items() if name != file.name}
    study.places = [f"{name} is {file.path}" for name, file in named.items() if file.name in shared or file.damage]
    exclusions.exclude_sessions(study, settings.exclude.sessions, set().union(*broken.values()))
    return study, others


def _decide_who(study: Study, settings: AnalysisSettings) -> None:
    trials, listed = study.trials, settings.exclude.participants
    wanted = trials[trials.excluded != exclusions.BY_NAME[1]]
    reasons = pd.Series(copied_rows(wanted, study.files, study.notices.append), wanted.index, object)
    trials.loc[wanted.index, "excluded"] = reasons.where(reasons != "", wanted.excluded)
    matched = exclusions.exclude_participants(study, listed, "given_id")
    exclusions.keep_one_source(study)
    same = [EVERYONE] if "file" in settings.pool_despite else settings.same_person
    people = trials[["session", "given_id"]].assign(participant=told_apart_by_traits(trials))
    names = distinct_ids(people[study.in_use], study.files, same, study.notices.append, _HOW_TO_JOIN)
    if any(name != old for (_, old), name in names.items()):
        keys = zip(people.session, people.participant, strict=True)
        trials["participant"] = [names.get(key, old) for key, old in zip(keys, trials.participant, strict=True)]
    known = set(map(spelling_key, [EVERYONE, *trials.given_id.unique()]))
    for name in [name for name in settings.same_person if spelling_key(name) not in known]:
        study.notices.append(f"analysis.same_person names {name}, but there is no participant of that name.")
    matched |= exclusions.exclude_participants(study, [name for name in listed if name not in matched], "participant")
    exclusions.tell_unmatched_participants(study, [name for name in listed if name not in matched])


def _require_trials(study: Study) -> None:
    if not study.in_use.any():
        reasons = ", ".join(f"{count} {reason}" for reason, count in study.trials.excluded.value_counts().items())
        raise InputError("\n".join([*study.damaged, f"No trial is left to analyse ({reasons or 'none was run'})."]))


def _limit_arrays(study: Study) -> None:
    slow = [name for name, one in paradigms().items() if not set(one.reading.features) <= set(QUICK_FEATURES)]
    keys = study.trials[study.in_use & study.trials.paradigm.isin(slow)].filter(regex="^array_key(_.)?$")
    if len(study.arrays.keys() & set(keys.to_numpy().flat)) > MAX_ARRAYS:
        raise InputError(f"The study is over the limit of {MAX_ARRAYS:,} different dot arrays. Analyse it in parts.")
