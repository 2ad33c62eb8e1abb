"""Keeping sessions with different settings apart, under names that say what differs."""

import json
from collections.abc import Collection
from typing import Any

from dotlab.analysis.study.reading import TrialFile

# These do not change what a participant sees or is asked on a trial, or they are covered by another setting.
_HARMLESS = ("session.", "monitor.", "task.break_every", "task.keys", "task.totals", "task.stimuli", "task.observer.")
_MAX_VALUE, _MAX_LABEL = 24, 50

Settings = dict[str, str]


def _settings(file: TrialFile, attribute: str) -> Settings:
    if not (record := file.record):
        return {"stimuli": f"dots.csv {file.dots.fingerprint}" if file.dots else "unknown"}
    kept = ("monitor.refresh_hz", *["task.observer."] * (record.source == "simulated"))
    other_attributes = [
        key for key in record.settings if key.startswith("task.instructions.") and not key.endswith(attribute)
    ]
    settings = {
        key: _text(value)
        for key, value in record.settings.items()
        if (key.startswith(kept) or not key.startswith(_HARMLESS)) and key not in other_attributes
    }
    if any(key.endswith(".cd_m2") for key in settings):
        settings["monitor.calibrated"] = _text(record.calibrated)
    return settings


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def name_conditions(
    files: dict[str, TrialFile], attribute: str, clashing: Collection[str], pool_despite: Collection[str]
) -> tuple[dict[str, str], dict[str, Settings]]:
    """For the files of one task and attribute: each file's condition, and what sets each condition apart.

    `clashing` names the bare files that share participant IDs, who may or may not be the same people.
    """
    settings = {name: _settings(file, attribute) | {"file": name * (name in clashing)} for name, file in files.items()}
    differing = [
        key
        for key in dict.fromkeys(key for own in settings.values() for key in own)
        if len({own.get(key) for own in settings.values()}) > 1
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
