"""What stands where in the report: a chapter for each task, with its answer first and its detail folded beneath."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dotlab.analysis.contrasts import describing as contrasts
from dotlab.analysis.findings import Claim, Finding, Levels
from dotlab.analysis.fitting import Fits, TaskFits
from dotlab.analysis.paradigms.paradigm import Cell
from dotlab.analysis.section import Method, Note, Plot, Section, Shelf, Table
from dotlab.analysis.wording import levels_text

_ROWS_IN_VIEW = 8
_HEADLINES_IN_VIEW = 3
_NO_FIGURE_FOR_EACH_LEVEL = (
    "Tables cover every level. For the figures of one pooled analysis, list the factors under `analysis.pool_despite`."
)

Item = Table | Plot | Note


@dataclass(frozen=True)
class Answer:
    """A row of a chapter's table of claims. `levels` names its levels, and `where` those that its question does not."""

    where: str
    levels: str
    finding: Finding


@dataclass(frozen=True)
class Chapter:
    """`headline`, `threats`, `figure`, `summary` and `answers` are in view; `items` are folded away by shelf."""

    title: str
    headline: str
    threats: Sequence[str] = ()
    figure: Plot | None = None
    summary: Table | None = None
    answers: Sequence[Answer] = ()
    claims_tested: int = 0
    items: Sequence[Item] = ()
    methods: Sequence[Method] = ()
    task: str = ""
    set_aside: int = 0

    @property
    def everything(self) -> list[Item]:
        return [item for item in (self.figure, *self.items) if item]

    @property
    def plots(self) -> list[Plot]:
        return [item for item in self.everything if isinstance(item, Plot)]

    @property
    def answers_in_view(self) -> bool:
        return len(self.answers) <= _ROWS_IN_VIEW

    @property
    def sentences(self) -> list[str]:
        verdicts = [answer.finding.verdict.sentence for answer in self.answers]
        notes = [item.text for item in self.items if isinstance(item, Note)]
        return [self.headline, *self.threats, *verdicts, *notes]

    def shelf(self, shelf: Shelf) -> list[Item]:
        return [item for item in self.items if item.shelf == shelf]


def in_order(of_tasks: Mapping[str, Chapter], fits: Fits, order: Sequence[str]) -> list[Chapter]:
    """The report's chapters. Tasks come in this order, and any others after them."""
    taken: Counter[tuple[type, str]] = Counter()
    names = [name for name in dict.fromkeys([*order, *of_tasks]) if name in of_tasks]
    chapters = [_with_file_names(_with_contrasts(of_tasks[name], fits), name, taken) for name in names]
    if fits.relations:
        first, table = fits.relations[0], contrasts.relation_table(fits.relations)
        across = Chapter(
            "Across tasks",
            contrasts.relation_headline(first),
            figure=contrasts.relation_plot(first),
            summary=replace(table, records=_in_view(table, [one is first or one.shown for one in fits.relations])),
            items=[table],
            methods=[contrasts.RELATION_METHOD],
        )
        chapters.append(across)
    return chapters


def task_chapter(task: TaskFits) -> Chapter:
    """Without its contrasts, which `in_order` adds."""
    sections = [task.paradigm.describe(cell) for cell in task.cells]
    joined = _joined(sections, [cell.data.levels for cell in task.cells])
    overview = task.paradigm.overview(task.cells)
    title = task.paradigm.title if task.task == task.paradigm.name else f"{task.paradigm.title} ({task.task})"
    answers = [
        Answer(_where(cell, finding.claim), levels_text({**cell.data.levels, **finding.claim.levels}), finding)
        for cell in task.cells
        for finding in cell.findings
    ]
    return Chapter(
        title,
        joined.headline,
        joined.threats,
        overview,
        None,
        answers,
        task.claims_tested,
        joined.items,
        joined.methods,
        task.task,
        sum(section.set_aside for section in sections),
    )


def _where(cell: Cell[Any], claim: Claim) -> str:
    """The claim's own levels are named unless its question already tells it from the others."""
    alike = sum(finding.claim.question == claim.question for finding in cell.findings) > 1
    return levels_text({**cell.data.levels, **(claim.levels if alike else {})})


def _with_contrasts(chapter: Chapter, fits: Fits) -> Chapter:
    """Where the lab set up the comparison, that is the study's question, and it leads."""
    task = fits.tasks[chapter.task]
    values, reliability = contrasts.measure_tables(task.measures)
    chapter = replace(
        chapter,
        items=[*chapter.items, *(table for table in (values, reliability) if table.records)],
        methods=[*chapter.methods, *([contrasts.RELIABILITY_METHOD] if reliability.records else [])],
    )
    if not task.contrasts:
        return chapter
    table, methods = contrasts.contrast_table(task.contrasts), [*chapter.methods]
    plot = contrasts.contrast_plot([one.scores for one in task.measures], fits.covariates)
    if tested := any(one.test for one in task.contrasts):
        methods.append(contrasts.contrast_method(task.contrasts))
    if not tested or (len(task.cells) == 1 and not any(one.term.covariate for one in task.contrasts)):
        return replace(chapter, items=[*chapter.items, *filter(None, [plot]), table], methods=methods)
    main = task.contrasts[0].term.scores
    return replace(
        chapter,
        headline=contrasts.contrast_headline(task.contrasts),
        figure=plot,
        summary=replace(
            table, records=_in_view(table, [one.shown or one.term.scores is main for one in task.contrasts])
        ),
        items=[*filter(None, [chapter.figure]), table, *chapter.items],
        methods=methods,
    )


def _in_view(table: Table, wanted: list[bool]) -> list[Mapping[str, Any]]:
    """Of too many rows, the most significant stay."""
    rows = [row for row, kept in zip(table.records, wanted, strict=True) if kept]
    strongest = sorted(rows, key=lambda row: row["corrected_p_value"] if row["test"] else 2)[:_ROWS_IN_VIEW]
    return [row for row in rows if any(row is one for one in strongest)]


def _joined(sections: list[Section], levels: list[Levels]) -> Section:
    """One section for all the levels of a task: its tables are stacked, and no figure is repeated."""
    if len(sections) == 1:
        return sections[0]
    names = [levels_text(own) or "not given" for own in levels]
    headlines = [f"{name}: {section.headline}" for name, section in zip(names, sections, strict=True)]
    few = len(sections) <= _HEADLINES_IN_VIEW
    joined, tables = Section(" ".join(headlines) if few else "Each level is fitted apart."), dict[str, Table]()
    for section, own in zip(sections, levels, strict=True):
        for table in (item for item in section.items if isinstance(item, Table)):
            earlier = tables[table.name].records if table.name in tables else []
            tables[table.name] = replace(table, records=[*earlier, *({**own, **row} for row in table.records)])
    joined.threats = list(_by_level([section.threats for section in sections], names))
    joined.add(*map(Note, headlines))
    for shelf in Shelf:
        notes = [[one.text for one in own.items if isinstance(one, Note) and one.shelf == shelf] for own in sections]
        joined.add(*(Note(text, shelf) for text in _by_level(notes, names)))
    joined.add(*tables.values(), Note(_NO_FIGURE_FOR_EACH_LEVEL, Shelf.PAPER))
    joined.methods = list(dict.fromkeys(method for section in sections for method in section.methods))
    return joined


def _by_level(texts: list[list[str]], names: list[str]) -> Iterator[str]:
    """What holds at every level is said once."""
    places: dict[str, list[str]] = {}
    for own, name in zip(texts, names, strict=True):
        for text in own:
            places.setdefault(text, []).append(name)
    for text, where in places.items():
        yield text if len(where) == len(names) else f"{'; '.join(where)}: {text}"


def _with_file_names(chapter: Chapter, task: str, taken: Counter[tuple[type, str]]) -> Chapter:
    """A number tells apart names that differ only in what a file name cannot hold."""

    def name(item: Table | Plot) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", f"{task} {item.name}".lower()).strip("-")
        taken[type(item), stem] += 1
        return stem if (count := taken[type(item), stem]) == 1 else f"{stem}_{count}"

    figure = chapter.figure and replace(chapter.figure, name=name(chapter.figure))
    items = [item if isinstance(item, Note) else replace(item, name=name(item)) for item in chapter.items]
    return replace(chapter, figure=figure, items=items)
