"""Putting a new set of results in place of the last, without touching anything else in the folder."""

import json
import os
import shutil
from pathlib import Path

from dotlab.errors import InputError
from dotlab.files import locked, replace_text

STATE = ".dotlab"


def publish(out: Path, files: dict[str, bytes]) -> None:
    """Everything is written aside first, so an interrupted run leaves the last results whole."""
    state = out / STATE
    state.mkdir(parents=True, exist_ok=True)
    manifest, draft = state / "files.json", state / "draft"
    with locked(state):
        listed = json.loads(manifest.read_bytes()) if manifest.exists() else []
        ours = {name for name in listed if (out / name).resolve().is_relative_to(out.resolve())}
        for name in sorted(files.keys() - ours):
            if (out / name).exists():
                raise InputError(
                    f"{out / name} was not written by dotlab, so it is not replaced. Choose another --out."
                )
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        for number, (name, content) in enumerate(files.items()):
            (draft / str(number)).write_bytes(content)
            (out / name).parent.mkdir(exist_ok=True)
            # On Windows, a table that is open in a spreadsheet must stop the run before anything is replaced.
            if (out / name).exists():
                os.close(os.open(out / name, os.O_WRONLY))
        replace_text(manifest, json.dumps(sorted({*ours, *files})))
        try:
            _move_into_place(draft, out, list(files))
        except KeyboardInterrupt:
            _move_into_place(draft, out, list(files))
        for name in ours - files.keys():
            (out / name).unlink(missing_ok=True)
        replace_text(manifest, json.dumps(sorted(files)))
        draft.rmdir()


def _move_into_place(draft: Path, out: Path, names: list[str]) -> None:
    for path in list(draft.iterdir()):
        path.replace(out / names[int(path.name)])
