"""A participant's steps through the protocol, and which comes next."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import lcm
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.counterbalance import (
    condition_order,
    crossed_order,
    free_slot,
    spread_slots,
    square_rows,
)  # fmt: skip
from dotlab.experiments.session.records import SessionRecord, Source
from dotlab.experiments.session.stored import Stored, read_stored
from dotlab.experiments.tasks.task import Condition, condition_label

# The order of tasks shifts after two passes through its square, and that of blocks after one, so the two cross.
_PASSES = 2


@dataclass(frozen=True)
class Step:
    task: str
    visit: str
    condition: Condition

    @classmethod
    def of(cls, record: SessionRecord) -> Step:
        return cls(record.task, record.visit, record.condition)

    def __str__(self) -> str:
        return " ".join(filter(None, [self.task, condition_label(self.condition), self.visit and f"({self.visit})"]))


def task_slot(config: Config, stored: Stored, participant: str, source: Source, task: str) -> int:
    for record in stored.of(participant, source).values():
        if record.task == task:
            return record.counterbalance
    settings = config.task(task)
    taken = {
        one.participant: one.counterbalance
        for one in stored.sessions.values()
        if (one.task, one.source) == (task, source)
    }
    order = spread_slots(settings.conditions(), settings.blocks)
    return free_slot(participant, taken, order, stored.damaged_of([task], source).values())


def protocol_slot(config: Config, stored: Stored, participant: str, source: Source) -> int | None:
    """None unless the order of tasks is counterbalanced."""
    protocol = config.protocol
    if protocol.order == "fixed":
        return None
    for record in stored.of(participant, source).values():
        if record.protocol_slot is not None:
            return record.protocol_slot
    records = [record for record in stored.sessions.values() if record.source == source]
    taken = {one.participant: one.protocol_slot for one in records if one.protocol_slot is not None}
    period = lcm(*(_PASSES * square_rows(len(tasks)) ** 2 for tasks in protocol.by_visit.values() if tasks))
    return free_slot(participant, taken, range(period), stored.damaged_of(protocol.all_tasks, source).values())


def task_order(config: Config, slot: int | None) -> list[tuple[str, str]]:
    """Each visit's tasks, as (visit, task)."""
    return [
        (visit, task)
        for visit, tasks in config.protocol.by_visit.items()
        for task in (crossed_order(tasks, slot, _PASSES) if tasks and slot is not None else tasks)
    ]


def steps_left(config: Config, stored: Stored, participant: str, source: Source) -> Iterable[Step]:
    own = stored.of(participant, source).values()
    done = [Step.of(record) for record in own if record.status == "complete"]
    # Sessions from before the protocol had visits belong to its first.
    first = next(iter(config.protocol.by_visit))
    done += [Step(step.task, first, step.condition) for step in done if not step.visit]
    for visit, task in task_order(config, protocol_slot(config, stored, participant, source)):
        conditions = config.task(task).conditions()
        slot = task_slot(config, stored, participant, source, task) if len(conditions) > 1 else 0
        steps = (Step(task, visit, condition) for condition in condition_order(conditions, slot))
        yield from (step for step in steps if step not in done)


def require_protocol(config: Config) -> None:
    if not config.protocol.all_tasks:
        raise InputError(
            f"Name a task ({', '.join(config.tasks)}), or list the study's tasks in the config, "
            "as in `protocol: [groups, number]`."
        )


def next_step(config: Config, participant: str, source: Source, out: Path) -> Step:
    require_protocol(config)
    for step in steps_left(config, read_stored(out), participant, source):
        return step
    raise InputError(f"{participant} has finished the whole protocol. To run a task again, name it.")
