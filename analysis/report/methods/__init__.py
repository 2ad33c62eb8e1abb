"""The methods text, built from what the sessions recorded and from the analyses that ran, never from the config."""

from collections.abc import Sequence
from dataclasses import dataclass

from dotlab.analysis.fitting import Fits, TaskFits
from dotlab.analysis.references import HOLM, PSYCHOPY, QUEST_PLUS
from dotlab.analysis.report.chapters import Chapter
from dotlab.analysis.report.methods.apparatus import apparatus_text
from dotlab.analysis.report.methods.participants import participants_text, trials_text
from dotlab.analysis.report.methods.procedure import procedure_text
from dotlab.analysis.report.methods.stimuli import stimuli_text
from dotlab.analysis.section import Method
from dotlab.analysis.wording import counted
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.session.records import SessionRecord, software_versions

_UNKNOWN = "The trials came as a table, so the apparatus, the stimuli and the procedure are not known."


@dataclass(frozen=True)
class MethodsText:
    """`parts` holds the paragraphs under each heading."""

    parts: dict[str, list[str]]
    references: list[str]


def write_methods(fits: Fits, chapters: Sequence[Chapter], settings: AnalysisSettings) -> MethodsText:
    records = _records(*fits.tasks.values())
    parts = {"Participants": [participants_text(fits.study)]}
    references = set[str]()
    if records:
        parts["Apparatus"] = [apparatus_text(records)]
        parts["Stimuli"] = stimuli_text(records)
        if any(run.keyboard != "simulated" for record in records for run in record.runs):
            references.add(PSYCHOPY)
    told: dict[Method, str] = {}
    for chapter in chapters:
        methods, paragraphs = list(chapter.methods), []
        if task := fits.tasks.get(chapter.task):
            own = _records(task)
            shown = procedure_text(own, task.paradigm.instruction) if own else _UNKNOWN
            paragraphs.append(f"{shown} {trials_text(fits.study, task.task)}")
            if any(one.config["tasks"][one.task].get("adaptive") for one in own):
                references.add(QUEST_PLUS)
            if task.claims_tested > 1:
                text = f"The {counted(task.claims_tested, 'claim')} tested were corrected by Holm's (1979) method."
                methods.append(Method(text, (), (HOLM,)))
        paragraphs.append(_analysis_text(methods, chapter.title, told))
        parts[chapter.title] = list(filter(None, paragraphs))
        references.update(reference for method in methods for reference in method.references)
    versions = ", ".join(f"{name} {software_versions()[name]}" for name in ("dotlab", "python", "numpy", "scipy"))
    parts["Software"] = [f"Analysis used {versions}, with seed {settings.seed}. Intervals are 95%, and α is 0.05."]
    return MethodsText(parts, sorted(references))


def _records(*tasks: TaskFits) -> list[SessionRecord]:
    return list({one.id: one for task in tasks for cell in task.cells for one in cell.data.records}.values())


def _analysis_text(methods: list[Method], title: str, told: dict[Method, str]) -> str:
    """A task that was analysed wholly as an earlier one was, and perhaps further, refers to that one."""
    for earlier in dict.fromkeys(told.values()):
        theirs = [method for method, where in told.items() if where == earlier]
        if theirs and all(method in methods for method in theirs):
            further = [method.text for method in methods if method not in theirs]
            return " ".join([f"The analysis was as under “{earlier}”.", *further])
    told |= {method: title for method in methods if method not in told}
    return " ".join(method.text for method in methods)
