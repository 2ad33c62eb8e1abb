"""What each task is fitted apart by, and what its measures are set against."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.columns import GIVEN
from dotlab.analysis.study.durations import intended_ms
from dotlab.analysis.study.levels import ordered_levels, respell
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some
from dotlab.analysis.wording import listed
from dotlab.errors import InputError, suggestion
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.tables import NUMBER, column_key

MAX_DURATIONS = 20
MAX_NUMBERS_AS_LEVELS = 50
_CODED = ("group", "sex", "gender", "site", "handedness", "vision", "cohort")
# A factor gets a column of its own in estimates.csv and findings.csv, beside these.
_RESULT_COLUMNS = (
    "model", "method", "parameter", "estimate", "low", "high", "claim", "verdict", "sentence", "quantity", "test",
)  # fmt: skip
_NOT_COMPARED = ("task", "paradigm", "participant", "given_id", "source", "session", "line", "excluded", "response")


def own_factors(study: Study) -> list[str]:
    """The columns that the sessions themselves vary."""
    return list({name: None for file in study.files.values() if file.record for name in file.record.factors})


def level_durations(study: Study) -> None:
    trials = study.trials
    bare = trials.session.isin([name for name, file in study.files.items() if not file.record and not file.sidecar])
    for task, measured in trials.duration_ms[bare & study.in_use].groupby(trials.task):
        intended = intended_ms(measured.to_numpy())
        if (before := measured.nunique()) > len(levels := pd.Series(intended).dropna().unique()):
            trials["duration_measured_ms"] = trials.duration_measured_ms.fillna(measured)
            trials.loc[measured.index, "duration_ms"] = intended
            durations = listed(f"{ms:g}" for ms in sorted(levels))
            study.notices.append(f"In {task}, {before} durations that differ by jitter are taken as {durations} ms.")


def choose_factors(study: Study, settings: AnalysisSettings) -> None:
    compared = [_column(study, name) for name in settings.compare]
    designed = own_factors(study)
    for column in dict.fromkeys([*compared, "condition", "visit"]):
        if column not in designed and not is_numeric_dtype(study.trials[column]):
            respell(study, column)
    used = study.used_of("task", "paradigm", "participant", "visit", "condition", "duration_ms", *designed, *compared)
    study.covariates = [name for name in compared if name not in designed and _is_covariate(used, name)]
    asked = [name for name in compared if name not in study.covariates]
    pooled = {*settings.pool_despite, *(["duration_ms"] if "durations_ms" in settings.pool_despite else [])}
    candidates = [
        name for name in dict.fromkeys([*designed, "visit", *asked, "condition", "duration_ms"]) if name not in pooled
    ]
    for task, rows in used[list(dict.fromkeys(["task", "paradigm", "participant", *candidates]))].groupby("task"):
        paradigm = paradigms().get(rows.paradigm.iloc[0])
        names = [name for name in candidates if not paradigm or name not in paradigm.own_factors]
        study.factors[task] = _distinct(study, task, rows, names, asked)
    for factor in dict.fromkeys(name for own in study.factors.values() for name in own):
        tasks = [task for task, own in study.factors.items() if factor in own]
        study.levels[factor] = ordered_levels(study, factor, used[factor][used.task.isin(tasks)])
    for name in compared:
        if (known := used[name][used[name] != ""].dropna()).nunique() < 2:
            study.notices.append(f"{name} is not compared, as it does not vary among those who were analysed.")
        elif unknown := sorted(set(used.participant) - set(used.participant[known.index])):
            study.notices.append(f"{name} is not known for {some(unknown)}, who cannot enter that comparison.")


def _column(study: Study, name: str) -> str:
    trials, key = study.trials, column_key(name)
    if key in _RESULT_COLUMNS and key in trials:
        trials[key + GIVEN] = trials.pop(key)
    offered = [column for column in trials if column not in _NOT_COMPARED]
    for column in (key + GIVEN, key):
        if column in offered:
            return column
    raise InputError(
        f"analysis.compare names {name}, but neither participants.csv nor the trials have such a column. "
        + suggestion(key, [column.removesuffix(GIVEN) for column in offered])
    )


def _is_covariate(used: pd.DataFrame, name: str) -> bool:
    """A number that each person has one of, unless it is a code for a few groups."""
    values = used[name]
    if not is_numeric_dtype(values):
        distinct = [value for value in values.unique() if value]
        words = [value for value in distinct if not NUMBER.fullmatch(value.replace(",", "."))]
        if name not in ("condition", "visit") and 0 < len(words) < len(distinct) / 2 and len(distinct) > 4:
            who = used.participant[values == words[0]].iloc[0]
            raise InputError(f"{name} is {words[0]!r} for {who}, but a number for most. Make it a number, or empty.")
        return False
    per_person, levels = values.groupby(used.participant).nunique(), values.nunique()
    if per_person.max() <= 1:
        sizes = values.groupby(used.participant).first().value_counts()
        return name not in (*_CODED, "duration_ms") and (levels > 2 or sizes.min() < 2)
    if levels > MAX_NUMBERS_AS_LEVELS or per_person.mean() < levels / 3:
        raise InputError(
            f"analysis.compare names {name}, which has {per_person.max()} values for {per_person.idxmax()} and "
            f"{levels} in all. A number must be one for each person, or a few levels that people share."
        )
    return False


def _distinct(study: Study, task: str, rows: pd.DataFrame, names: list[str], asked: list[str]) -> list[str]:
    """Those of `names` that vary. Where one follows from the others, the later of them is left out."""
    names = [name for name in names if rows[name].nunique(dropna=False) > 1]
    cells = rows[names].drop_duplicates()
    for name in reversed(names.copy()):
        others = [other for other in names if other != name]
        if others and len(cells[others].drop_duplicates()) == len(cells[names].drop_duplicates()):
            names.remove(name)
            if name in asked or name == "condition":
                study.notices.append(
                    f"In {task}, {name} goes with {listed(others)}, so their effects cannot be told apart."
                )
        elif name == "duration_ms" and (count := cells[name].nunique()) > MAX_DURATIONS:
            names.remove(name)
            study.notices.append(
                f"In {task}, {count} different durations are pooled, as they are too many to fit apart."
            )
    return names
