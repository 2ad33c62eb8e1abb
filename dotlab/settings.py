"""Typed settings from YAML: the base of every config section, and errors that name the key."""

import json
import re
import reprlib
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from dotlab.errors import InputError, suggestion
from dotlab.files import read_text

MAX_SETTINGS_MB = 1
MAX_DOTS = 1000


def folded(value: Any) -> Any:
    """Letter case and stray spaces do not make another key or code."""
    return value.strip().casefold() if isinstance(value, str) else value


def as_list(value: Any) -> Any:
    """One value stands for a list of it, and a null for an empty one."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2},\d{3}", value.strip()):
        raise ValueError("the comma may mark decimals or thousands; write it with a point or with neither")
    return value.replace(",", ".") if isinstance(value, str) else value


def _not_seconds(value_ms: float) -> float:
    if 0 < value_ms < 10:
        raise ValueError("this is in milliseconds, and should be 10 or more")
    return value_ms


def _rising(pair: tuple[Any, Any]) -> tuple[Any, Any]:
    if pair[0] > pair[1]:
        raise ValueError("must be [lowest, highest]")
    return pair


Item = TypeVar("Item")
Code = Annotated[Item, BeforeValidator(folded)]
Number = Annotated[float, BeforeValidator(_as_number)]
Positive = Annotated[Number, Field(gt=0, le=100_000)]
NonNegative = Annotated[Number, Field(ge=0, le=100_000)]
in_milliseconds = AfterValidator(_not_seconds)
Whole = Annotated[int, BeforeValidator(_as_number), Field(ge=0)]
Count = Annotated[Whole, Field(ge=1, le=100_000)]
DotCount = Annotated[Whole, Field(ge=1, le=MAX_DOTS)]
# One value stands for a range that holds only that value.
Range = Annotated[
    tuple[Item, Item],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value)),
    AfterValidator(_rising),
]
# A null removes an entry that the shipped config has.
without_nulls = BeforeValidator(
    lambda value: {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value
)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = {folded(key): value for key, value in values.items()}
        for key in values:
            if key not in cls.model_fields:
                raise ValueError(f"there is no setting {key}. {suggestion(str(key), cls.model_fields)}")
        return values


def validated[Section: BaseModel](section: type[Section], values: Any, source: object) -> Section:
    try:
        return section.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(str(part) for part in error["loc"] if not isinstance(part, int))
        cause = error["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
        shown = "" if isinstance(error["input"], dict) else f" is {reprlib.repr(error['input'])}"
        where = f"{key}{shown}: " if key else ""
        raise InputError(f"{source}: {where}{cause}{'' if cause.endswith('?') else '.'}") from None


def read_yaml(path: Path, keep_text: bool = False) -> dict[Any, Any]:
    """With `keep_text` every value stays as it was typed, so 007 is not 7."""
    try:
        values = YAML(typ="base" if keep_text else "safe", pure=True).load(read_text(path, MAX_SETTINGS_MB))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", error)).partition(" with value")[0].partition("\n")[0]
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: {problem}. Indent with spaces, and quote text that has a colon.") from None
    if not isinstance(values, dict | None):
        raise InputError(f"{path}: this should hold lines of the form `name: value`.")
    return values or {}


def read_json[Section: BaseModel](section: type[Section], path: Path) -> Section:
    try:
        values = json.loads(read_text(path, MAX_SETTINGS_MB))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: the file is damaged ({error.msg}).") from None
    return validated(section, values, path)
