"""session.json: what a session was, and each time that it was run."""

import platform
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from dotlab import __version__
from dotlab.experiments.tasks.task import Condition
from dotlab.files import replace_text
from dotlab.settings import read_json

Source = Literal["real", "pilot", "simulated"]


class Run(BaseModel):
    """One sitting. `check` is the rig check that it relied on."""

    started: str
    refresh_hz: float
    vsync: bool
    size_px: tuple[int, int]
    px_per_deg: float
    keyboard: str
    check: dict[str, Any] | None
    versions: dict[str, str]


class SessionRecord(BaseModel):
    """`settings` is the part of the resolved `config` that shaped this session, under dotted names."""

    format: Literal[1] = 1
    id: str
    task: str
    participant: str
    condition: Condition
    source: Source
    status: Literal["running", "stopped", "complete"] = "running"
    seed: int
    counterbalance: int
    swap_keys: bool
    trial_limit: int | None
    trials_planned: int
    stimulus_set: str
    stimulus_checksum: str
    calibrated: bool
    runs: list[Run] = []
    settings: dict[str, Any]
    config: dict[str, Any]

    @property
    def paradigm(self) -> str:
        """What the session is analysed as, whatever the lab calls its task."""
        asks = self.settings.get("task.asks", self.settings["task.kind"])
        return "number-feedback" if asks == "number" and self.settings["task.feedback_ms"] else asks

    def save(self, folder: Path) -> None:
        replace_text(folder / "session.json", self.model_dump_json(indent=1))


def read_record(folder: Path) -> SessionRecord:
    return read_json(SessionRecord, folder / "session.json")


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@cache
def software_versions() -> dict[str, str]:
    names = ("psychopy-lib", "numpy", "scipy", "numba", "pandas", "pillow")
    libraries = {name: found.version for name in names for found in distributions(name=name)}
    return {"dotlab": __version__, "python": platform.python_version(), **libraries, "system": platform.platform()}
