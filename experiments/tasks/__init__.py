"""The kinds of task. Each is a subclass of TaskSettings, which reads its config section and makes its trials."""

from typing import Annotated, Any

from pydantic import PlainValidator, SerializeAsAny

from dotlab.experiments.tasks.comparison import Comparison
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.proportion import Proportion
from dotlab.experiments.tasks.task import TaskSettings
from dotlab.settings import folded

_KINDS: dict[str, type[TaskSettings]] = {"estimation": Estimation, "proportion": Proportion, "comparison": Comparison}


def register_task(kind: str, settings: type[TaskSettings]) -> None:
    """Let a config that is loaded from now on have tasks of this `kind`."""
    _KINDS[folded(kind)] = settings


def _by_kind(values: Any) -> TaskSettings:
    kind = folded(values.get("kind")) if isinstance(values, dict) else None
    if not isinstance(kind, str) or kind not in _KINDS:
        raise ValueError(f"a task needs a kind ({', '.join(_KINDS)}), or `like:` and the name of another task")
    return _KINDS[kind].model_validate(values)


AnyTask = Annotated[SerializeAsAny[TaskSettings], PlainValidator(_by_kind)]
