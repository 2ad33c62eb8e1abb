"""The report as one HTML page, and its tables as CSV."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment

from dotlab.analysis.figures import Picture
from dotlab.analysis.section import Section
from dotlab.models.statistics.intervals import Interval
from dotlab.tables import records_text

_MAX_ROWS_SHOWN = 100


def report_html(sections: dict[str, Section], pictures: dict[str, Picture], source: str, damaged: list[str]) -> str:
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _shown
    return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).render(
        sections=sections,
        pictures={name: b64encode(picture.png).decode() for name, picture in pictures.items()},
        source=source,
        damaged=damaged,
        columns_of=_columns,
        max_rows=_MAX_ROWS_SHOWN,
    )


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


def _shown(value: Any, decimals: int | None, column: str) -> str:
    if isinstance(value, Interval):
        estimate, low, high = (_shown(part, decimals, column) for part in astuple(value))
        return f"{estimate} [{low}, {high}]" if low else estimate
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if column.endswith("p_value") and value < 0.001:
        return "< 0.001"
    return "" if np.isnan(value) else f"{value:.1e}" if abs(value) >= 1e5 else f"{value:z.{decimals or 0}f}"


def _columns(records: Sequence[Mapping[str, Any]]) -> dict[str, int | None]:
    """Each column that is not empty, with its decimals, or None if it holds text."""
    columns: dict[str, int | None] = {}
    for name in dict.fromkeys(name for record in records[:_MAX_ROWS_SHOWN] for name in record):
        values: list[Any] = [
            getattr(record.get(name), "estimate", record.get(name)) for record in records[:_MAX_ROWS_SHOWN]
        ]
        values = [value for value in values if _shown(value, 0, name)]
        if any(isinstance(value, str) for value in values):
            columns[name] = None
        elif values:
            typical, counts = np.median(np.abs(values)), all(isinstance(value, Integral) for value in values)
            whole = counts or (typical > 1 and all(float(value).is_integer() for value in values) and len(values) > 3)
            columns[name] = 0 if whole else 3 if typical <= 1 else 2 if typical < 100 else 1
    return columns
