"""Keeping sessions with different settings apart, under names that say what differs."""

import json
import re
from collections.abc import Collection
from typing import Any

from pandas.api.types import is_string_dtype

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.levels import respell
from dotlab.analysis.study.reading import TrialFile
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some

# These do not change what a participant sees or is asked on a trial, or they are covered by another setting.
_HARMLESS = re.compile(
    r"session\.|monitor\.(?!refresh_hz)|task\.(break_every|keys|swap_keys|totals|stimuli|population|verdicts)"
    r"|task\.(factors\..*\.)?observer\."
)
_MAX_VALUE, _MAX_LABEL = 24, 50

Settings = dict[str, str]


def separate_conditions(study: Study, pool_despite: Collection[str]) -> None:
    """Settings are compared only among sessions that a paradigm fits together, such as those of one attribute."""
    respell(study, "condition")
    _tell_unmatched(study, pool_despite)
    if len(study.files) == 1 or all(file.sidecar for file in study.files.values()):  # an export has its names already
        return
    own_factors = [name for paradigm in paradigms().values() for name in paradigm.own_factors]
    for _, own in study.used_of("session", "task", "paradigm", "condition", *own_factors).groupby("task"):
        paradigm = paradigms().get(own.paradigm.iloc[0])
        kinds = [
            name for name in (paradigm.own_factors if paradigm else ()) if name in own and is_string_dtype(own[name])
        ]
        for names, rows in own[["session", "task", "condition", *kinds]].groupby(["task", *kinds]):
            labels, apart = _name_conditions({name: study.files[name] for name in rows.session.unique()}, pool_despite)
            if not apart:
                continue
            study.conditions += [(" ".join(names), label, values) for label, values in apart.items()]
            pairs = zip(rows.session.map(labels), rows.condition, strict=True)
            study.trials.loc[rows.index, "condition"] = [", ".join(filter(None, pair)) for pair in pairs]
            study.notices.append(
                f"The files of {' '.join(names)} differ in {some(list(next(iter(apart.values()))), 4)}, so they are "
                f"analysed as {len(apart)} conditions. analysis.pool_despite in the config joins them."
            )


def _tell_unmatched(study: Study, pool_despite: Collection[str]) -> None:
    known = {"file", "stimuli", "calibrated", "durations_ms", *study.trials}
    if unmatched := [name for name in pool_despite if name not in known]:
        keys = {key for file in study.files.values() if file.record for key in file.record.settings}
        for name in [name for name in unmatched if not any(f".{name}." in f".{key}." for key in keys)]:
            study.notices.append(f"analysis.pool_despite names {name}, but these data have no such setting or column.")


def _settings(file: TrialFile) -> Settings:
    if not (record := file.record):
        return {"stimuli": f"dots.csv {file.dots.fingerprint}" if file.dots else "unknown"}
    is_simulated = record.source == "simulated"
    # A task with several kinds of session has instructions for each.
    shown = tuple(f".{value}" for value in record.condition.values()) or ("",)
    settings = {
        key: _text(value)
        for key, value in record.settings.items()
        if (not _HARMLESS.match(key) or (is_simulated and ".observer." in key))
        and (not key.startswith("task.instructions.") or key.endswith(shown))
    }
    if any(key.endswith(".cd_m2") for key in settings):
        settings["monitor.calibrated"] = _text(record.calibrated)
    return settings


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _name_conditions(
    files: dict[str, TrialFile], pool_despite: Collection[str]
) -> tuple[dict[str, str], dict[str, Settings]]:
    """Each file's condition, and what sets each condition apart."""
    settings: dict[str, Settings] = {}
    last: tuple[object, Settings] = (None, {})  # most sessions are like the one before
    for name, file in files.items():
        facts = file.record and (file.record.settings, file.record.condition, file.record.calibrated)
        last = last if facts and facts == last[0] else (facts, _settings(file))
        settings[name] = last[1]
    distinct = list({id(own): own for own in settings.values()}.values())
    differing = [
        key
        for key in dict.fromkeys(key for own in distinct for key in own)
        if len({own.get(key) for own in distinct}) > 1
        and not any(f".{ignored}." in f".{key}." for ignored in pool_despite)
    ]
    variants = {name: tuple(own.get(key, "") for key in differing) for name, own in settings.items()}
    labels: dict[tuple[str, ...], str] = {}
    for number, variant in enumerate(sorted(set(variants.values())), start=1):
        label = ", ".join(
            f"{key.partition('.')[2] or key}={value}" for key, value in zip(differing, variant, strict=True)
        )
        too_long = len(label) > _MAX_LABEL or any(len(value) > _MAX_VALUE or "\n" in value for value in variant)
        labels[variant] = f"settings {number}" if too_long else label
    apart = {label: dict(zip(differing, variant, strict=True)) for variant, label in labels.items() if label}
    return {name: labels[variant] for name, variant in variants.items()}, apart
