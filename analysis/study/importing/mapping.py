"""The mapping that says how another program's trial files become ours."""

import json
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, model_validator

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.study.columns import all_fields
from dotlab.errors import InputError
from dotlab.settings import Code, Number, Positive, Settings, as_list, read_yaml, validated
from dotlab.tables import Table, column_key

ANY = "*"
_FROM_FILE_NAME = "_from_file_name"

Item = TypeVar("Item")
OneOrMore = Annotated[list[Item], BeforeValidator(as_list)]
Name = Annotated[str, AfterValidator(column_key)]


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
        if given not in ({"column"}, {"x", "y"}, {"x", "y", "trial"}, {"x", "y", "file", "array"}):
            raise ValueError("give either column; or x, y and trial; or x, y, file and array")
        if (self.unit == "px") != (self.deg_per_px is not None):
            raise ValueError("deg_per_px is needed with unit: px, and only then")
        return self


class ImportMap(Settings):
    """`from_file_name` holds each key that is written as NAME_from_file_name."""

    columns: dict[Name, str]
    constants: dict[Name, str] = {}
    from_file_name: dict[Name, str] = {}
    rows: dict[str, OneOrMore[Code[str]]] = {}
    skip_rows: dict[str, OneOrMore[Code[str]]] = {}
    responses: dict[Code[str], Code[str]] = {}
    trial: OneOrMore[str] = []
    positions: Positions | None = None
    same_person: OneOrMore[str] = []

    @property
    def trial_columns(self) -> list[str]:
        return self.trial or ([self.positions.trial] if self.positions and self.positions.trial else [])

    @property
    def given(self) -> list[str]:
        return [*self.columns, *self.constants, *self.from_file_name]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        fields = all_fields()
        for name in self.given:
            if name not in fields and (close := get_close_matches(name, fields, 1, 0.8)):
                raise ValueError(f"{name} is not a column of ours. Did you mean {close[0]}?")
            if name in ("rt", "duration"):
                raise ValueError(f"give {name} with its unit, as {name}_s or {name}_ms")
            if self.given.count(name) > 1:
                raise ValueError(f"{name} is given twice")
        for name in ("task", "participant", "response"):
            if name not in self.given:
                raise ValueError(f"say where {name} comes from, under columns or constants")
        if self.positions and self.positions.file and not any(name.startswith("array") for name in self.given):
            raise ValueError("say where array comes from, under columns")
        for name, pattern in self.from_file_name.items():
            try:
                if re.compile(pattern).groups != 1:
                    raise ValueError(f"{name}{_FROM_FILE_NAME} needs one pair of brackets around the {name}")
            except re.error as error:
                raise ValueError(f"{name}{_FROM_FILE_NAME} is not a regular expression ({error})") from None
        return self


def read_map(path: Path) -> ImportMap:
    values = {column_key(str(key)): value for key, value in read_yaml(path, keep_text=True).items() if value != ""}
    named = {
        key.removesuffix(_FROM_FILE_NAME): values.pop(key) for key in list(values) if key.endswith(_FROM_FILE_NAME)
    }
    return validated(ImportMap, values | ({"from_file_name": named} if named else {}), path)


def describe_columns(table: Table) -> list[str]:
    lines = []
    for name in table.header.values():
        values = [value for value in dict.fromkeys(table.text(name, optional=True)) if value]
        examples = ", ".join(json.dumps(value[:20], ensure_ascii=False) for value in values[:3]) or "empty"
        lines.append(f"{' '.join(name.split())}: {examples}{', …' if len(values) > 3 else ''}")
    return lines


def write_starter(table: Table, path: Path) -> None:
    """The columns are listed by name only, since a mapping may be shared where the data may not."""
    if path.exists():
        raise InputError(f"{path} exists already. Edit it, and pass it with --map.")
    guesses = "".join(
        f"  {name}: {json.dumps(table.header[name])}\n"
        for name in all_fields()
        if name in table.header and name != "task"
    )
    listing = "".join(f"#   {' '.join(name.split())}\n" for name in table.header.values())
    needs = "".join(
        f"#   {name}: {', '.join(column for column in paradigm.reading.columns if column != 'response')}\n"
        for name, paradigm in paradigms().items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_STARTER.format(guesses=guesses, listing=listing, needs=needs), encoding="utf-8")


_STARTER = """\
# Ours on the left, the file's on the right. Every task needs task, participant and response, and has these:
{needs}# Optional: array, condition, visit, duration_ms or duration_s, rt_s or rt_ms, phase, valid.
# The file's other columns are kept as they are.
columns:
{guesses}  # response: its column
constants:                 # what is the same on every row
  task: number
# rows:                    # which rows are trials: a value, a list of values, or "*" for any that is not empty
#   its column: "*"
# responses:               # what each code means: a, b, a number, or none for no answer
#   left: a
#   999: none
# participant_from_file_name: "^([^_]+)_"
# condition_from_file_name: "_([a-z]+)$"
# same_person: "*"         # one ID in several files is one person
# trial: [block, trial]    # if a trial has several rows, the columns that tell trials apart
# positions: {{column: its column, unit: px, deg_per_px: 0.04}}

# The file's columns:
{listing}"""
