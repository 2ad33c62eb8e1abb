"""The options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from dotlab.experiments.config import Config

ConfigFile = Annotated[Path | None, Option("--config", help="Default: config.yaml here, or else the shipped one.")]
Preset = Annotated[str | None, Option(help="A preset of the config, such as controlled or separating.")]
TaskName = Annotated[str, Argument(help="A task of the config, such as number.", show_default=False)]
Pick = Annotated[
    list[str] | None,
    Option(
        "--condition", "--attribute", "--total", metavar="VALUE",
        help="Only this condition of the task, such as color, 9 or total=9. May be repeated.",
    ),
]  # fmt: skip
Trials = Annotated[int | None, Option(min=1, help="Run only this many trials, and at most as many of practice.")]


def load(path: Path | None, preset: str | None = None, near: Sequence[Path] = ()) -> Config:
    from dotlab.experiments.config import load_config

    return load_config(path, preset, near)


def picked(config: Config, task: str | None, words: list[str] | None) -> dict[str, Any]:
    """As much of a condition as the words of `Pick` name, among those of the task or else of the protocol."""
    from dotlab.experiments.tasks.task import named_condition

    tasks = [task] if task else config.protocol.all_tasks or list(config.tasks)
    conditions = [one for name in tasks for one in config.task(name).conditions()]
    return named_condition(task or "The protocol", conditions, words or [])
