"""session.json: what a session was, and each time that it was run."""

import hashlib
import json
import platform
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from dotlab import __version__
from dotlab.experiments.tasks.task import Condition
from dotlab.files import replace_text
from dotlab.settings import read_json

Source = Literal["real", "pilot", "simulated"]


class Run(BaseModel):
    """One sitting. `check` is the rig check that it relied on, and `edits` the harmless settings that had changed."""

    started: str
    refresh_hz: float
    vsync: bool
    size_px: tuple[int, int]
    px_per_deg: float
    keyboard: str
    check: dict[str, Any] | None
    versions: dict[str, str]
    experimenter: str = ""
    edits: dict[str, Any] = {}


class SessionRecord(BaseModel):
    """`settings` is the part of the resolved `config` that shaped this session, under dotted names.

    `follows` is the `id` of the participant's first session that dotlab knew of when this one began.
    """

    format: Literal[1, 2] = 2
    id: str
    task: str
    participant: str
    paradigm: str
    condition: Condition
    factors: dict[str, list[str]] = {}
    blocked: list[str] = []
    visit: str = ""
    computer: str = ""
    follows: str | None = None
    experimenter: str = ""
    note: str = ""
    consented: str = ""
    concerns: list[str] = []
    source: Source
    status: Literal["running", "stopped", "complete"] = "running"
    seed: int
    counterbalance: int
    protocol_slot: int | None = None
    observer_seed: int | None = None
    swap_keys: bool
    trial_limit: int | None
    trials_planned: int
    stimulus_set: str
    stimulus_checksum: str
    stimulus_sets: dict[str, str] = {}
    calibrated: bool
    runs: list[Run] = []
    settings: dict[str, Any]
    config: dict[str, Any]

    @model_validator(mode="before")
    @classmethod
    def _paradigm_of_format_1(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("format") != 1 or not isinstance(values.get("settings"), dict):
            return values
        settings = values["settings"]
        asks = settings.get("task.asks", settings.get("task.kind"))
        return values | {
            "paradigm": "number-feedback" if asks == "number" and settings.get("task.feedback_ms") else asks
        }

    @property
    def began(self) -> str:
        return self.runs[0].started if self.runs else "~"  # which sorts after every date

    @property
    def last_run(self) -> str:
        return self.runs[-1].started if self.runs else ""

    def id_in(self, folder_name: str) -> str:
        """The ID of this session had it begun in such a folder. It tells the session's own folder from a copy."""
        identity = json.dumps([self.task, self.participant, folder_name, self.seed, self.trial_limit, self.settings])
        return hashlib.sha256(identity.encode()).hexdigest()[:24]

    def save(self, folder: Path) -> None:
        replace_text(folder / "session.json", self.model_dump_json(indent=1))


def read_record(folder: Path) -> SessionRecord:
    return read_json(SessionRecord, folder / "session.json")


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@cache
def software_versions() -> dict[str, str]:
    names = ("psychopy-lib", "numpy", "scipy", "numba", "pandas", "pillow")
    libraries = {name: found.version for name in names for found in distributions(name=name)}
    return {"dotlab": __version__, "python": platform.python_version(), **libraries, "system": platform.platform()}
