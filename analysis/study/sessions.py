"""Holding a session's rows against its session.json."""

from collections.abc import Callable

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.wording import counted
from dotlab.errors import InputError
from dotlab.experiments.session.records import SessionRecord
from dotlab.tables import Table, spelling_key


def own_rows(table: Table, record: SessionRecord, tell: Callable[[str], None]) -> Table:
    """The rows that this session wrote, once each and in their order."""
    reading = paradigms()[record.paradigm].reading if record.paradigm in paradigms() else None
    for side in reading.sides if reading and reading.features else ():
        table.text(f"array{side}")
    facts = {"task": record.task, "participant": record.participant, "visit": record.visit, **record.condition}
    for column, value in facts.items():
        if column not in table or not value or set(cells := table.text(column, optional=True)) <= {str(value)}:
            continue
        own = [spelling_key(cell) == spelling_key(str(value)) for cell in cells]
        if not any(own):
            table.fail(0, f"{column} is {cells[0]!r}, but {value} in session.json. Restore the one that is wrong.")
        if not all(own):
            _tell_of(table, own, f"of another {column}", tell)
            table = table.where(own)
    if "attempt" in table and len(table):
        table = _in_order(table, tell)
    _check_count(table, record)
    return table


def _tell_of(table: Table, kept: list[bool], what: str, tell: Callable[[str], None]) -> None:
    first = table.lines[kept.index(False)]
    tell(f"{table.path}: passed over {counted(kept.count(False), 'row')} {what}, from line {first}.")


def _in_order(table: Table, tell: Callable[[str], None]) -> Table:
    attempts = table.numbers("attempt", whole=True, low=1).tolist()
    if attempts == list(range(1, len(table) + 1)):
        return table
    first: dict[float, int] = {}
    for row, attempt in enumerate(attempts):
        earlier = first.setdefault(attempt, row)
        if any(
            spelling_key(cells[row]) != spelling_key(cells[earlier]) for cells in table.cells.values() if row != earlier
        ):
            table.fail(
                row, f"attempt {attempt:g} is on line {table.lines[earlier]} too. Remove the row that was pasted in."
            )
    if len(first) < len(table):
        _tell_of(table, [first[attempt] == row for row, attempt in enumerate(attempts)], "pasted twice", tell)
    if missing := int(max(first)) - len(first):
        tell(f"{table.path} lacks {missing} of the rows that the session wrote.")
    return table.taking([first[attempt] for attempt in sorted(first)])


def _check_count(table: Table, record: SessionRecord) -> None:
    names = table.text("trial" if record.format > 1 else "array")
    phases, outcomes = (table.text(name, optional=True) for name in ("phase", "outcome"))
    main, answered = set(), set()
    for row, (name, phase, outcome) in enumerate(zip(names, phases, outcomes, strict=True)):
        if phase.casefold() == "practice":
            continue
        if name in answered:
            table.fail(row, f"trial {name} was answered above already. Remove the rows that were pasted in.")
        main.add(name)
        if outcome.casefold() == "answered":
            answered.add(name)
    if len(main) > record.trials_planned:
        raise InputError(
            f"{table.path}: there are {len(main)} trials, but the session has {record.trials_planned}. Restore it."
        )
    if record.status == "complete" and len(main) < record.trials_planned:
        raise InputError(
            f"{table.path}: only {len(main)} of the session's {record.trials_planned} trials are left. Restore it."
        )
