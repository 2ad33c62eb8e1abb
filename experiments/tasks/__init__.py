"""Each kind of task is a module here whose `SETTINGS` class reads its config section and describes it."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny

from dotlab.experiments.tasks.task import TaskSettings
from dotlab.settings import folded


def _by_kind(values: Any) -> TaskSettings:
    kinds = [module.name for module in iter_modules(__path__) if module.name != "task"]
    kind = folded(values.get("kind")) if isinstance(values, dict) else None
    if kind not in kinds:
        raise ValueError(f"a task needs a kind ({', '.join(kinds)}), or `like:` and the name of another task")
    return import_module(f"{__name__}.{kind}").SETTINGS.model_validate(values)


AnyTask = Annotated[SerializeAsAny[TaskSettings], PlainValidator(_by_kind)]
