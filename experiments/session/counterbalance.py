"""Orders and keys that are balanced over participants. Each participant has a slot, counted from 0."""

from collections.abc import Sequence
from typing import TypeVar

from dotlab.experiments.tasks.task import Condition

Item = TypeVar("Item")


def condition_order(conditions: Sequence[Item], counterbalance: int) -> list[Item]:
    """A row of a Williams square: over participants, each condition takes each place and follows each other."""
    n = len(conditions)
    row = [(counterbalance + (step + 1) // 2 * (1 if step % 2 else -1)) % n for step in range(n)]
    # With an odd number of conditions, the mirrored rows complete the balance.
    return [conditions[index] for index in (row[::-1] if n % 2 and counterbalance // n % 2 else row)]


def swaps_keys(conditions: list[Condition], counterbalance: int) -> bool:
    """Every second participant, shifted in each pass through the square so that keys and orders are crossed."""
    n = len(conditions)
    return bool((counterbalance + (0 if n % 2 else counterbalance // n)) % 2)


def square_rows(n: int) -> int:
    return 2 * n if n % 2 else n


def crossed_order(items: Sequence[Item], slot: int, passes: int = 1) -> list[Item]:
    """A row of the square, which shifts after so many passes through it, so as not to go with keys or other orders."""
    rows = square_rows(len(items))
    return condition_order(items, (slot + slot // (rows * passes)) % rows)
