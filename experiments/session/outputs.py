"""The folders outside data/ that a study has written to, noted so that `withdraw` can find them."""

import os
from contextlib import suppress
from pathlib import Path

from dotlab.experiments.config import Config

_LIST = ".dotlab-outputs"


def note_output(config: Config, out: Path) -> None:
    data = config.data("").resolve()
    if (data.parent / "dataset_description.json").exists():  # an export, which must hold no path
        return
    if (
        (config.file or data.is_dir())
        and not out.resolve().is_relative_to(data)
        and out.resolve() not in outputs(config)
    ):
        place = str(out.resolve())
        with suppress(ValueError):  # another drive has no relative path
            place = os.path.relpath(place, data.parent)
        # A study that is only being read may not be writable.
        with suppress(OSError), (data.parent / _LIST).open("a", encoding="utf-8") as file:
            file.write(f"{place}\n")


def outputs(config: Config) -> list[Path]:
    study = config.data("").resolve().parent
    lines = (study / _LIST).read_text(encoding="utf-8").splitlines() if (study / _LIST).exists() else []
    return [(study / line).resolve() for line in lines if line]
