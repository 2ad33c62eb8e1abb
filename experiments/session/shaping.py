"""The settings that shaped a session, and which of them must stay as they were for it to resume."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

from dotlab.experiments.changes import flattened
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.task import TaskSettings

# What decides the stimuli and their order. Texts, breaks, keys' sides and the simulated observer do not.
_BINDING = re.compile(r"stimuli$|appearance\.|task\.|monitor\.(resolution_px|width_cm|refresh_hz|photometer|assumed)")
_FREE = re.compile(
    r"task\.(factors\.[^.]+\..+\.)?(practice\.)?"
    r"(instructions|question|verdicts|break_every|swap_keys|observer|population)(\.|$)"
)


def shaping_settings(config: Config, task: TaskSettings, checksums: dict[str, str]) -> dict[str, Any]:
    """A setting at its class's default is left out, so that a release that adds one sets no session apart."""
    sections = {
        "monitor": config.monitor,
        "appearance": config.looks(next(iter(checksums))),
        "task": task,
        "session": config.session,
    }
    values = {name: section.model_dump(mode="json", exclude_defaults=True) for name, section in sections.items()}
    levels = {f"task.factors.{name}": list(own) for name, own in task.factors.items()}
    stimuli = ", ".join(f"{name} {checksum[:8]}" for name, checksum in checksums.items())
    return flattened(values) | levels | {"stimuli": stimuli}


def edits(before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    return {key: now.get(key) for key in sorted({*before, *now}) if before.get(key) != now.get(key)}


def binds(key: str, before: dict[str, Any]) -> bool:
    if key.startswith("appearance.") and not any(".".join(key.split(".")[:3]) in old for old in before):
        return False  # the colour of something that the session did not have
    return bool(_BINDING.match(key)) and not _FREE.match(key)


def session_config(config: Config, task: str, sets: Iterable[str]) -> dict[str, Any]:
    values = shareable(config)
    return values | {
        "tasks": {task: values["tasks"][task]},
        "stimuli": {name: values["stimuli"][name] for name in sets},
    }


def shareable(config: Config) -> dict[str, Any]:
    """The config without the user's folders, and without the lists of IDs, which name other people."""
    values = config.model_dump(mode="json", exclude={"analysis": {"exclude", "same_person"}})
    for recipe in values["stimuli"].values():
        if recipe.get("positions"):
            recipe["positions"] = PureWindowsPath(recipe["positions"]).name  # which splits at / and \
    return values
