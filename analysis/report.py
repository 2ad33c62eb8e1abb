"""The report as one HTML page, and its tables as CSV."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment

from analysis.figures import Picture
from analysis.section import Section
from models.intervals import Interval
from stimuli.tables import records_text

_MAX_ROWS_SHOWN = 100


def report_html(
    sections: list[Section], pictures: dict[str, Picture], methods: list[str], source: str, damaged: list[str]
) -> str:
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["cell"] = cell_text
    return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).render(
        sections=sections,
        pictures={name: b64encode(picture.png).decode() for name, picture in pictures.items()},
        methods=methods,
        source=source,
        damaged=damaged,
        columns_of=_columns,
        max_rows=_MAX_ROWS_SHOWN,
    )


def table_csv(records: Sequence[Mapping[str, Any]], source: str) -> str:
    """An interval becomes three columns. A table of data that are not real says so in every row."""
    flat = []
    for record in records:
        row = {}
        for name, value in record.items():
            is_interval = isinstance(value, Interval)
            row |= (
                {name: value.estimate, f"{name}_low": value.low, f"{name}_high": value.high}
                if is_interval
                else {name: value}
            )
        flat.append(row if source == "real" or "source" in row else row | {"source": source})
    return records_text(flat)


def cell_text(value: Any) -> str:
    if isinstance(value, Interval):
        bounds = "" if np.isnan(value.low) else f" [{cell_text(value.low)}, {cell_text(value.high)}]"
        return cell_text(value.estimate) + bounds
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if np.isnan(value):
        return ""
    if abs(value) >= 1e5:
        return f"{value:.1e}"
    return f"{value:.{0 if value.is_integer() else 3 if abs(value) < 1 else 2 if abs(value) < 100 else 1}f}"


def _columns(records: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    """Each column that is not empty, and whether it holds numbers."""
    shown = records[:_MAX_ROWS_SHOWN]
    names = dict.fromkeys(name for record in shown for name in record)
    return {
        name: not any(isinstance(record.get(name), str) for record in shown)
        for name in names
        if any(cell_text(record.get(name)) for record in shown)
    }
