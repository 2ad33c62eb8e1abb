"""The report as one HTML page."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from dotlab.analysis.report.chapters import Chapter
from dotlab.analysis.report.methods import MethodsText
from dotlab.analysis.report.pictures import Picture
from dotlab.analysis.section import Note, Plot, Shelf, Table
from dotlab.analysis.study.study import Study
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import p_text

_MAX_ROWS_SHOWN = 250


@dataclass(frozen=True)
class Report:
    """`settings` says which config was used, and `quality` is the chapter on the sessions."""

    study: Study
    settings: str
    chapters: list[Chapter]
    quality: Chapter
    methods: MethodsText


@dataclass(frozen=True)
class Page:
    """The page before its figures are drawn: its text, with the name of a figure between each part and the next."""

    parts: list[str]

    def with_pictures(self, pictures: Mapping[str, Picture]) -> bytes:
        parts = enumerate(self.parts)
        return b"".join(b64encode(pictures[part].png) if place % 2 else part.encode() for place, part in parts)


def write_page(report: Report) -> Page:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.filters |= {"cell": _shown, "columns": _columns, "heading": _heading, "p_text": p_text}
    environment.filters["prose"] = _prose
    environment.tests |= {kind.__name__: lambda item, kind=kind: isinstance(item, kind) for kind in (Note, Plot, Table)}
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    text = template.render(**vars(report), Shelf=Shelf, max_rows=_MAX_ROWS_SHOWN)
    # A user's text cannot hold this mark, since its < is escaped.
    return Page(re.split(r"<figure-named ([\w-]+)>", text))


def _prose(text: str) -> Markup:
    """A command or a setting stands between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _heading(column: str) -> str:
    """A unit at the end of a column's name goes in brackets."""
    *words, last = column.split("_")
    units = {"ms": "(ms)", "s": "(s)", "hz": "(Hz)", "deg": "(°)"}
    return " ".join([*words, units.get(last, last) if words else last]).replace("p value", "p")


def _shown(value: Any, decimals: int | None, column: str) -> str:
    if isinstance(value, Interval):
        if 0 < (width := value.high - value.low) < np.inf:  # a narrow interval needs more decimals than its column
            decimals = max(decimals or 0, min(int(np.ceil(-np.log10(width))) + 1, 6))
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
