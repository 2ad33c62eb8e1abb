"""What a paradigm hands to the report: words, tables and figures, all made from its finished fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Shelf(StrEnum):
    """The folds of the report, beneath its first screen."""

    RESULTS = "More results"
    MODELS = "Rival models"
    PARTICIPANTS = "Each participant"
    PAPER = "The published procedures"


@dataclass(frozen=True)
class Table:
    """A record for each row, whose values are text, numbers or Intervals. The keys are the CSV file's columns.

    `headings` gives the page's words for those keys that are not plain words already. A table that is not `shown`
    is saved, and only named in the report.
    """

    name: str
    caption: str
    records: Sequence[Mapping[str, Any]]
    shelf: Shelf = Shelf.RESULTS
    headings: Mapping[str, str] = field(default_factory=dict)
    shown: bool = True


@dataclass(frozen=True)
class Plot:
    """`draw(figure, *arguments)` runs later, in any process, and only if the arguments changed."""

    name: str
    caption: str
    size_in: tuple[float, float]
    draw: Callable[..., None]
    arguments: tuple[Any, ...]
    shelf: Shelf = Shelf.RESULTS


@dataclass(frozen=True)
class Note:
    """A remark beside the tables and figures of a shelf, such as what could not be done and why."""

    text: str
    shelf: Shelf = Shelf.RESULTS


@dataclass(frozen=True)
class Method:
    """Sentences of the methods text about an analysis that really ran, and the works that they cite.

    `models` are the names in estimates.csv that they account for.
    """

    text: str
    models: tuple[str, ...]
    references: tuple[str, ...] = ()


@dataclass
class Section:
    """`headline` is the one plain sentence that opens it, and `threats` whatever puts its conclusions in doubt.

    `set_aside` counts the answers that its default fits did without, which the report's head tells.
    """

    headline: str = ""
    threats: list[str] = field(default_factory=list)
    items: list[Table | Plot | Note] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    set_aside: int = 0

    def add(self, *items: Table | Plot | Note) -> None:
        """A table with no rows is dropped."""
        self.items += [item for item in items if not isinstance(item, Table) or item.records]
