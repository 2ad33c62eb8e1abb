"""A task's factors in the config: each has levels, and a level is a bundle of changes to the task."""

import re
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator

from dotlab.experiments.changes import flattened

# Columns of trials.csv and of the analysis' tables.
TAKEN_NAMES = frozenset([
    "task", "participant", "attempt", "trial", "phase", "block", "visit", "array", "array_a", "array_b", "n_dots",
    "n_a", "n_b", "attribute", "total", "response", "rt_s", "press", "run", "source", "outcome", "valid", "condition",
    "paradigm", "session", "file", "line", "excluded", "model", "parameter", "estimate", "low", "high", "n",
    "duration_ms", "ready_ms", "onset_s",
])  # fmt: skip
_TIMING_COLUMN = re.compile(r".*(asked_ms|measured_ms|frames_planned|frames_dropped)")


def column_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[^\W\d_][\w-]{0,39}", name):
        raise ValueError(f"{name} cannot name a {what}. Use up to 40 letters, digits, - and _, starting with a letter")
    if name in TAKEN_NAMES or _TIMING_COLUMN.fullmatch(name):
        raise ValueError(f"{name} is one of dotlab's own columns, so give the {what} another name")
    return name


def level_name(given: object) -> str:
    name = str(given).strip().casefold()
    if not re.fullmatch(r"[^\W_][\w .%°-]{0,39}", name):
        raise ValueError(f"{given} cannot name a level. Use up to 40 letters, digits, - and _")
    return name


def _read(factors: Any) -> dict[str, dict[str, dict[str, Any]]]:
    """A null removes a factor; a level with nothing after it changes nothing."""
    example = "as in `exposure: {brief: {durations_ms: [50]}, long: {durations_ms: [1000]}}`"
    if not isinstance(factors, dict | None):
        raise ValueError(f"give each factor its levels, {example}")
    read = {}
    for name, levels in (factors or {}).items():
        if levels is None:
            continue
        if not isinstance(levels, dict) or not all(isinstance(bundle, dict | None) for bundle in levels.values()):
            raise ValueError(f"each level of {name} needs a name and the settings that it changes, {example}")
        read[column_name(name, "factor")] = {level_name(level): bundle or {} for level, bundle in levels.items()}
        if len(read[name]) < 2:
            raise ValueError(f"{name} needs two or more levels")
    # Several factors may change the simulated observer, as their effects then add up.
    touched = {
        name: {key for bundle in levels.values() for key in flattened(bundle) if not key.startswith("observer.")}
        for name, levels in read.items()
    }
    for one, other in combinations(read, 2):
        if shared := touched[one] & touched[other]:
            raise ValueError(
                f"{one} and {other} both change {min(shared)}, so one would undo the other. "
                "Make them one factor, with a level for each combination"
            )
    return read


Factors = Annotated[dict[str, dict[str, dict[str, Any]]], BeforeValidator(_read)]
