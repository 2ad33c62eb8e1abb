"""What the experimenter is told when a session ends."""

from collections import Counter

import numpy as np

from dotlab.experiments.session.enrolment import condition_label
from dotlab.experiments.session.running import Session
from dotlab.models.statistics.regression import correlation, correlation_p_value
from dotlab.tables import read_table

_ENOUGH_TO_JUDGE = 20


def summarise(session: Session) -> str:
    record, run = session.record, session.record.runs[-1]
    table = read_table(session.place.folder / "trials.csv", session.columns)
    table = table.where(phase == "main" for phase in table.text("phase"))
    outcomes = Counter(table.text("outcome"))
    lines = [
        f"{record.participant}, {record.task} {condition_label(record.condition)}".strip()
        + f": {record.status}, {record.source} data in {session.place.folder}",
        f"Trials: {outcomes['answered']} of {record.trials_planned} valid. "
        f"Repeats: {len(table) - len(set(table.text('array')))} ({outcomes['mistimed']} badly timed, "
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
    signal = {trial.array.name: session.task.signal(trial.array) for trial in session.task.trials}
    answers = [{"a": 1.0, "b": 0.0}.get(answer, answer) for answer in valid.text("response")]
    lines.append(_judge([signal[name] for name in valid.text("array")], list(map(float, answers))))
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
