"""The report's tables as CSV."""

from collections.abc import Mapping, Sequence
from typing import Any

from dotlab.models.statistics.intervals import Interval
from dotlab.tables import records_text


def table_csv(records: Sequence[Mapping[str, Any]], source: str) -> str:
    """An interval becomes three columns. A table of data that are not real says so in every row."""
    flat = []
    for record in records:
        row: dict[str, Any] = {}
        for name, value in record.items():
            is_interval = isinstance(value, Interval)
            row |= (
                {name: value.estimate, f"{name}_low": value.low, f"{name}_high": value.high}
                if is_interval
                else {name: value}
            )
        flat.append(row if source == "real" or "source" in row else row | {"source": source})
    return records_text(flat)
