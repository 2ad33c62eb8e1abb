"""The mapping that says how another program's trial files become ours."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from dotlab.errors import InputError, suggestion
from dotlab.settings import Code, Number, Positive, Settings, read_yaml, validated
from dotlab.tables import Table

FIELDS = (
    "task",
    "participant",
    "condition",
    "array",
    "n_dots",
    "attribute",
    "n_a",
    "n_b",
    "total",
    "response",
    "duration_ms",
    "rt_s",
    "phase",
    "valid",
    "source",
)
ANY = "*"


class Positions(Settings):
    """Either `column`, a list of (x, y) in each cell, or `x` and `y` with a row for each dot.

    Such rows are in a separate `file`, matched by `array`, or in the trial file, told apart by `trial`.
    """

    unit: Code[Literal["deg", "px"]]
    column: str | None = None
    x: str | None = None
    y: str | None = None
    file: str | None = None
    array: str | None = None
    trial: str | None = None
    deg_per_px: Positive | None = None
    origin: tuple[Number, Number] = (0, 0)
    y_down: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = {name for name in ("column", "x", "y", "file", "array", "trial") if getattr(self, name)}
        if given not in ({"column"}, {"x", "y", "trial"}, {"x", "y", "file", "array"}):
            raise ValueError("give either column; or x, y and trial; or x, y, file and array")
        if (self.unit == "px") != (self.deg_per_px is not None):
            raise ValueError("deg_per_px is needed with unit: px, and only then")
        return self


class ImportMap(Settings):
    columns: dict[Code[str], str]
    constants: dict[Code[str], str] = {}
    rows: dict[str, Annotated[list[Code[str]], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]] = {}
    responses: dict[Code[str], Code[Literal["a", "b", "none"]]] = {}
    participant_from_file_name: str | None = None
    positions: Positions | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = [*self.columns, *self.constants, *["participant"] * bool(self.participant_from_file_name)]
        for name in given:
            if name not in FIELDS:
                raise ValueError(f"{name} is not a column of ours. {suggestion(name, FIELDS)}")
            if given.count(name) > 1:
                raise ValueError(f"{name} is given twice")
        needed = ["task", "participant", "response", *["array"] * bool(self.positions and self.positions.file)]
        if missing := [name for name in needed if name not in given]:
            raise ValueError(f"say where {missing[0]} comes from, under columns or constants")
        try:
            if self.participant_from_file_name and re.compile(self.participant_from_file_name).groups != 1:
                raise ValueError("participant_from_file_name needs one pair of brackets around the ID")
        except re.error as error:
            raise ValueError(f"participant_from_file_name is not a regular expression ({error})") from None
        return self


def read_map(path: Path) -> ImportMap:
    values = {key: value for key, value in read_yaml(path, keep_text=True).items() if value != ""}
    return validated(ImportMap, values, path)


def describe_columns(table: Table) -> list[str]:
    lines = []
    for name in table.header.values():
        values = [value for value in dict.fromkeys(table.text(name, optional=True)) if value]
        examples = ", ".join(json.dumps(value[:20], ensure_ascii=False) for value in values[:3]) or "empty"
        lines.append(f"{' '.join(name.split())}: {examples}{', …' * (len(values) > 3)}")
    return lines


def write_starter(table: Table, path: Path) -> None:
    """The columns are listed by name only, since a mapping may be shared where the data may not."""
    if path.exists():
        raise InputError(f"{path} exists already. Edit it, and pass it with --map.")
    guesses = "".join(
        f"  {name}: {json.dumps(table.header[name])}\n" for name in FIELDS if name in table.header and name != "task"
    )
    listing = "".join(f"#   {' '.join(name.split())}\n" for name in table.header.values())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_STARTER.format(guesses=guesses, listing=listing), encoding="utf-8")


_STARTER = """\
# Ours on the left, the file's on the right. Every task needs task, participant and response.
# groups, number and number-feedback also need n_dots or positions; proportion needs attribute and two of
# n_a, n_b and total. Optional: array, condition, duration_ms, rt_s, phase, valid.
columns:
{guesses}  # response: its column
constants:                 # what is the same on every row
  task: number
# rows:                    # which rows are trials: a value, a list of values, or "*" for any that is not empty
#   its column: "*"
# responses:               # for proportion: what each code means (a, b or none)
#   left: a
#   right: b
# participant_from_file_name: "^([^_]+)_"
# positions: {{column: its column, unit: px, deg_per_px: 0.04}}

# The file's columns:
{listing}"""
