"""What an exported data set keeps beside each table, so that it can be read back."""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field

from dotlab.experiments.session.records import SessionRecord
from dotlab.settings import read_json
from dotlab.tables import Table, read_table

NO_VALUE = "n/a"
ARRAYS_COLUMN = "stim_file"


class Sidecar(BaseModel):
    """`arrays` is the table of dots, from the data set's root. `levels` holds each factor's levels in order."""

    session: SessionRecord | None = None
    arrays: str | None = Field(default=None, pattern=r"^stimuli/[\w-]+\.csv$")
    levels: dict[str, list[str | float]] = {}


class _Described(BaseModel):
    Dotlab: Sidecar = Sidecar()


def read_sidecar(table: Path) -> Sidecar:
    return read_json(_Described, table.with_suffix(".json")).Dotlab


def read_deposited(path: Path, expected: list[str]) -> Table:
    table = read_table(path, expected)
    cells = {key: ["" if cell == NO_VALUE else cell for cell in cells] for key, cells in table.cells.items()}
    cells.pop(ARRAYS_COLUMN, None)
    return replace(table, header={key: table.header[key] for key in cells}, cells=dict(cells))
