"""The methods text, built from what the sessions recorded and from the analyses that ran."""

from collections.abc import Sequence
from dataclasses import dataclass

from dotlab.analysis.fitting import Fits
from dotlab.analysis.report.chapters import Chapter
from dotlab.experiments.analysis_settings import AnalysisSettings


@dataclass(frozen=True)
class MethodsText:
    """`parts` holds the paragraphs under each heading."""

    parts: dict[str, list[str]]
    references: list[str]


def write_methods(fits: Fits, chapters: Sequence[Chapter], settings: AnalysisSettings) -> MethodsText:
    parts = {chapter.title: [" ".join(method.text for method in chapter.methods)] for chapter in chapters}
    return MethodsText(parts, [])
