"""Taking out of an export whatever could identify a person or a computer."""

import re
from collections.abc import Sequence
from typing import Any

from dotlab.analysis.study.joining import without_folders
from dotlab.experiments.session.records import Run, SessionRecord

OLDEST_AGE = 89  # as BIDS asks, since few people are older
_PRIVATE_KEYS = ("consent", "experimenter", "experimenters", "port", "exclude", "same_person")
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
# What is not named here stays behind, so that a field which a later release adds cannot leak.
_OF_A_SESSION = {
    "format", "task", "paradigm", "condition", "factors", "blocked", "visit", "source", "status", "seed",
    "counterbalance", "swap_keys", "trial_limit", "trials_planned", "stimulus_set", "stimulus_checksum",
    "stimulus_sets", "calibrated",
}  # fmt: skip
_OF_A_RUN = {"refresh_hz", "vsync", "size_px", "px_per_deg", "keyboard"}


def public_ids(ids: Sequence[str], keep: bool) -> dict[str, str]:
    """IDs stay if all are plain codes such as p01. Others may be initials or birthdays, so all are then renumbered."""
    digits = len(str(len(ids)))
    code = re.compile(rf"(sim|sub|subj|pp|id|[a-z])?[-_]?\d{{1,{max(3, digits)}}}", re.IGNORECASE)
    if keep or all(map(code.fullmatch, ids)):
        return {name: name for name in ids}
    return {name: f"p{number:0{max(2, digits)}d}" for number, name in enumerate(sorted(ids), start=1)}


def public_settings(values: Any) -> Any:
    if isinstance(values, dict):
        kept = {key: value for key, value in values.items() if set(str(key).split(".")).isdisjoint(_PRIVATE_KEYS)}
        return {key: public_settings(value) for key, value in kept.items()}
    if isinstance(values, list):
        return [public_settings(value) for value in values]
    return _EMAIL.sub("(e-mail address)", without_folders(values)) if isinstance(values, str) else values


def public_record(record: SessionRecord, participant: str, name: str) -> SessionRecord:
    runs = [
        Run(
            **run.model_dump(include=_OF_A_RUN),
            started="",
            check=None,
            versions={program: version for program, version in run.versions.items() if program != "system"},
        )
        for run in record.runs
    ]
    return SessionRecord(
        **record.model_dump(include=_OF_A_SESSION),
        id=name,
        participant=participant,
        runs=runs,
        settings=public_settings(record.settings),
        config=public_settings(record.config),
    )
