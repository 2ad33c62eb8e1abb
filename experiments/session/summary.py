"""What the experimenter is told when a session ends."""

from collections import Counter

import numpy as np

from dotlab.experiments.session.enrolment import condition_label
from dotlab.experiments.session.rows import planned_cells
from dotlab.experiments.session.running import Session
from dotlab.models.statistics.regression import correlation, correlation_p_value
from dotlab.tables import read_table

_ENOUGH_TO_JUDGE = 20


def summarise(session: Session) -> str:
    record, run = session.record, session.record.runs[-1]
    table = read_table(session.place.folder / "trials.csv", session.columns)
    table = table.where(phase == "main" for phase in table.text("phase"))
    # Format 1 knew a trial by its array.
    key = "trial" if record.format > 1 else "array"
    names, outcomes = table.text(key), Counter(table.text("outcome"))
    lines = [
        f"{record.participant}, {record.task} {condition_label(record.condition)}".strip()
        + f": {record.status}, {record.source} data in {session.place.folder}",
        f"Trials: {outcomes['answered']} of {record.trials_planned} valid. "
        f"Repeats: {len(table) - len(set(names))} ({outcomes['mistimed']} badly timed, "
        f"{outcomes['unanswered']} unanswered, {outcomes['interrupted']} interrupted).",
    ]
    valid = table.where(outcome == "answered" for outcome in table.text("outcome"))
    asked, measured = valid.numbers("duration_asked_ms"), valid.numbers("duration_measured_ms")
    durations = [
        f"{ms:g} ms lasted {measured[asked == ms].min():.1f}–{measured[asked == ms].max():.1f}"
        for ms in np.unique(asked)
    ]
    pacing = "with vsync" if run.vsync else "paced by the clock, as there is no vsync"
    lines.append("; ".join([f"Timing: {run.refresh_hz:.1f} Hz {pacing}", *durations]) + ".")
    trials = {planned_cells(trial, session.design)[key]: trial for trial in session.design.trials}
    expected, scores = [], []
    for name, cell in zip(valid.text(key), valid.text("response"), strict=True):
        if (score := trials[name].expected_score) is not None:
            expected.append(score)
            scores.append(trials[name].response.score(trials[name].response.parse(cell)))
    lines.append(_judge(expected, scores))
    if not record.calibrated:
        lines.append("Luminance: uncalibrated (sRGB assumed).")
    if record.status != "complete":
        lines.append("To go on, run the same command with --resume.")
    return "\n".join(lines)


def _judge(signal: list[float], answers: list[float]) -> str:
    if len(answers) < _ENOUGH_TO_JUDGE:
        return "Answers: too few to tell whether they follow the stimulus."
    r = correlation(signal, answers)
    if not correlation_p_value(r, len(answers)) < 0.01:
        return "Answers: they do NOT clearly follow the stimulus. Check that the participant understood the task."
    if r < 0:
        return f"Answers: they run AGAINST the stimulus (R = {r:.2f}). The participant may have reversed the task."
    return f"Answers: they follow the stimulus (R = {r:.2f})."
