"""Trials grouped by a unit that is numbered from 0, such as their participant or their array."""

import numpy as np

from dotlab.models.arrays import Floats, Ints


def rows_of_each(unit: Ints, count: int | None = None) -> list[Ints]:
    """Of the units that have any or, with a `count`, of every one below it."""
    order, ends = np.argsort(unit, kind="stable"), np.cumsum(np.bincount(unit, minlength=count or 0)).tolist()
    rows = [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return [own for own in rows if len(own)] if count is None else rows


def centred(values: Floats, unit: Ints) -> Floats:
    """Less their mean in each unit."""
    return values - (np.bincount(unit, values) / np.maximum(np.bincount(unit), 1))[unit]


def joint(first: Ints, second: Ints) -> Ints:
    """A number for each pair of units that occurs, in their order."""
    pair = first * (second.max() + 1) + second
    if pair.max() < 16 * len(pair):  # counting is then quicker than sorting
        return (np.cumsum(np.bincount(pair) > 0) - 1)[pair]
    return np.unique(pair, return_inverse=True)[1]
