"""A section that is still filled while its numbers are computed."""

from dataclasses import dataclass, field
from typing import Any

from dotlab.analysis.findings import Estimate, estimates_of
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.section import Note, Plot, Section, Table


@dataclass
class Draft:
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    items: list[Table | Plot] = field(default_factory=list)
    estimates: list[Estimate] = field(default_factory=list)

    def estimate(self, participant: str, model: str, method: str, values: Any, detail: str = "") -> None:
        self.estimates += estimates_of(participant, model, method, values, {"detail": detail} if detail else {})

    def table(self, name: str, caption: str, records: Any, shown: bool = True) -> None:
        self.items.append(Table(name, caption, records, shown=shown))

    def plot(self, name: str, caption: str, size_in: Any, draw: Any, *arguments: Any) -> None:
        self.items.append(Plot(name, caption, size_in, draw, arguments))


def describe(cell: Cell[Draft]) -> Section:
    section = Section(" ".join(cell.fit.findings))
    section.add(*map(Note, cell.fit.notes), *cell.fit.items)
    return section
