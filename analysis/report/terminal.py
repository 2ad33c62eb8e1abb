"""The report's first screen, as plain text."""

from dotlab.analysis.report.page import Report


def terminal_text(report: Report) -> str:
    source = report.study.source
    lines = [report.quality.headline, *(f"! {threat}" for threat in report.quality.threats)]
    lines += report.study.places
    for chapter in report.chapters:
        lines += ["", chapter.title if source == "real" else f"{chapter.title} [{source} data]", chapter.headline]
        lines += [f"! {threat}" for threat in chapter.threats]
        for answer in chapter.answers:
            where = f"{answer.levels}: " if answer.levels else ""
            lines.append(f"- {where}{answer.finding.verdict.sentence}")
    return "\n".join([*lines, ""])
