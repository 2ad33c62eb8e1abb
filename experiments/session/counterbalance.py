"""Orders and keys that are balanced over participants. Each participant has a slot, counted from 0."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from math import lcm

from dotlab.experiments.tasks.task import Condition

# IDs whose numbers are this close belong to one series, which other computers may share.
_SERIES_GAP = 8


def condition_order[Item](conditions: Sequence[Item], counterbalance: int) -> list[Item]:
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


def crossed_order[Item](items: Sequence[Item], slot: int, passes: int = 1) -> list[Item]:
    """A row of the square, which shifts after so many passes through it, so as not to go with keys or other orders."""
    rows = square_rows(len(items))
    return condition_order(items, (slot + slot // (rows * passes)) % rows)


def spread_slots(conditions: list[Condition], blocks: int) -> list[int]:
    """A full round of slots, in the order of giving them out. Any few in a row begin with different conditions."""
    n = len(conditions)
    had: Counter[object] = Counter()
    order: list[int] = []
    for start in range(0, lcm(2 * n, square_rows(blocks) ** 2 if blocks > 1 else 1), square_rows(n)):
        left = list(range(start, start + square_rows(n)))
        while left:
            facets = {
                slot: [
                    (*item, swap)
                    for item in conditions[slot % n].items()
                    for swap in (None, swaps_keys(conditions, slot))
                ]
                for slot in left
            }
            costs = {
                slot: (swaps_keys(conditions, slot) != len(order) % 2, sum(had[facet] for facet in facets[slot]))
                for slot in left
            }
            order.append(min(left, key=costs.__getitem__))
            left.remove(order[-1])
            had.update(facets[order[-1]])
    return order


def free_slot(participant: str, taken: Mapping[str, int], order: Sequence[int], damaged: Iterable[str] = ()) -> int:
    """The least used slot of the round, looking first where the number in the ID points.

    So computers that know nothing of each other fill one round between them, if IDs come from one series.
    Those whose session is `damaged` keep the slot that they would get now, which is the gap that they left.
    """
    taken = dict(taken)
    for name in sorted(set(damaged) - taken.keys(), key=lambda name: (_number(name) or 0, name)):
        taken[name] = free_slot(name, taken, order)
    if participant in taken:
        return taken[participant]
    used = Counter(slot % len(order) for slot in taken.values())
    number, numbers = _number(participant), {own: name for name in taken if (own := _number(name))}
    start = 0
    if number and (not numbers or any(abs(number - other) <= _SERIES_GAP for other in numbers)):
        start = (number - 1) % len(order)
    elif numbers:
        # IDs that form no series carry on from the slots given so far.
        start = min(order.index(taken[name] % len(order)) for name in numbers.values())
    slot = min([*order[start:], *order[:start]], key=used.__getitem__)
    return next(free for free in count(slot, len(order)) if free not in taken.values())


def _number(participant: str) -> int | None:
    digits = re.findall(r"\d+", participant)
    return int(digits[-1]) if digits else None
