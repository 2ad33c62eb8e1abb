"""The participants and protocol sections of config.yaml."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dotlab.errors import InputError
from dotlab.experiments.tasks.factors import column_name
from dotlab.files import plain_name
from dotlab.settings import Code, Settings, as_list, folded, without_nulls

MAX_VALUE_LENGTH = 200
_ANY_OTHER = "other"


def _kind(given: Any) -> Any:
    if isinstance(given, list) and given:
        return [str(choice).strip() for choice in given]
    if folded(given) not in ("number", "text"):
        raise ValueError("a field is `number`, `text`, or a list of choices such as [patient, control]")
    return folded(given)


def _field_name(name: str) -> str:
    if name == "consent":
        raise ValueError("dotlab fills the column consent itself")
    return column_name(name, "field")


FieldName = Annotated[str, AfterValidator(_field_name)]
FieldKind = Annotated[str | list[str], BeforeValidator(_kind)]


class Participants(Settings):
    """`simulated` gives simulated people their fields: two numbers are a range, and any other list is dealt evenly."""

    fields: Annotated[dict[FieldName, FieldKind], without_nulls] = {
        "age": "number",
        "sex": ["female", "male", "other"],
        "handedness": ["right", "left", "both", "other"],
        "vision": ["normal", "corrected", "other"],
        "group": "text",
    }
    consent: Annotated[list[str], BeforeValidator(as_list)] = []
    consent_question: str = "Do you agree to take part?\n\nPress Y for yes, or N for no."
    simulated: Annotated[
        dict[FieldName, Annotated[list[int | float | str], BeforeValidator(as_list), Field(min_length=1)]],
        without_nulls,
    ] = {}

    def checked(self, name: str, given: str) -> str:
        """A value as it is stored. A choice may be cut short, and choices that include `other` take any word."""
        kind, value = self.fields[name], " ".join(given.split())
        if len(value) > MAX_VALUE_LENGTH:
            raise InputError(f"{name} is over the limit of {MAX_VALUE_LENGTH} characters.")
        if not value or kind == "text":
            return value
        if kind == "number":
            try:
                number = float(value.replace(",", ".").replace("_", " "))
            except ValueError:
                number = math.nan
            if not math.isfinite(number) or (name == "age" and number < 0):
                raise InputError(f"{name} is {value!r}. Give it as a number, such as 24, or leave it empty.")
            return f"{number:.10g}"
        same = [choice for choice in kind if choice.casefold() == value.casefold()]
        begun = same or [choice for choice in kind if choice.casefold().startswith(value.casefold())]
        if len(begun) != 1 and _ANY_OTHER not in kind:
            raise InputError(f"{name} is {value!r}. Choose from {', '.join(kind)}, or leave it empty.")
        return begun[0] if len(begun) == 1 else value


def visit_name(given: object) -> str:
    return plain_name(str(given).strip().casefold(), "The visit")


TaskNames = Annotated[list[Code[str]], BeforeValidator(as_list)]


class Protocol(Settings):
    """A visit that lists no tasks of its own has `tasks`. A bare list stands for those."""

    tasks: TaskNames = []
    order: Code[Literal["fixed", "counterbalanced"]] = "fixed"
    visits: dict[Annotated[str, BeforeValidator(visit_name)], TaskNames] = {}

    @model_validator(mode="wrap")
    @classmethod
    def _short_forms(cls, values: Any, handler: Any) -> Any:
        if not isinstance(values, dict | Protocol):
            values = {"tasks": values}
        if isinstance(values, dict) and not isinstance(values.get("visits", {}), dict):
            names = [str(name) for name in as_list(values["visits"])]
            if len(set(map(visit_name, names))) < len(names):
                raise ValueError("visits holds a name twice")
            values = values | {"visits": dict.fromkeys(names)}
        protocol = handler(values)
        for visit, tasks in protocol.by_visit.items():
            if len(set(tasks)) < len(tasks):
                raise ValueError("a task is listed twice. To repeat one, add visits, such as `visits: [pre, post]`")
            if visit and not tasks:
                raise ValueError(f"the visit {visit} has no tasks. List them under `tasks`")
        return protocol

    @property
    def by_visit(self) -> dict[str, list[str]]:
        return {visit: own or self.tasks for visit, own in self.visits.items()} or {"": self.tasks}

    @property
    def all_tasks(self) -> list[str]:
        return list(dict.fromkeys(task for tasks in self.by_visit.values() for task in tasks))
