"""What the experimenter is told when a session ends."""

import numpy as np

from dotlab.experiments.session.concerns import Following, following
from dotlab.experiments.session.protocol import Step
from dotlab.experiments.session.running import Session
from dotlab.experiments.session.schedule import Outcome
from dotlab.tables import read_table


def summarise(session: Session) -> str:
    record, outcomes = session.record, session.schedule.outcomes
    if session.declined:
        return f"{record.participant} has not consented, so no trial was run and none of their details were kept."
    table, run = read_table(session.place.folder / "trials.csv", session.columns), record.runs[-1]
    table = table.where(phase == "main" for phase in table.text("phase"))
    # Format 1 knew a trial by its array.
    repeats = len(table) - len(set(table.text("trial" if record.format > 1 else "array")))
    lines = [
        f"{record.participant}, {Step.of(record)}: {record.status}, {record.source} data in {session.place.folder}",
        f"Trials: {outcomes[Outcome.ANSWERED]} of {record.trials_planned} valid. "
        f"Repeats: {repeats} ({outcomes[Outcome.MISTIMED]} badly timed, "
        f"{outcomes[Outcome.UNANSWERED]} unanswered, {outcomes[Outcome.INTERRUPTED]} interrupted).",
    ]
    valid = table.where(outcome == "answered" for outcome in table.text("outcome"))
    asked, measured = valid.numbers("duration_asked_ms"), valid.numbers("duration_measured_ms")
    durations = [
        f"{ms:g} ms lasted {measured[asked == ms].min():.1f}–{measured[asked == ms].max():.1f}"
        for ms in np.unique(asked)
    ]
    pacing = "with vsync" if run.vsync else "paced by the clock, as there is no vsync"
    lines.append("; ".join([f"Timing: {run.refresh_hz:.1f} Hz {pacing}", *durations]) + ".")
    lines.append(_judge(following(session.schedule)))
    if not record.calibrated:
        lines.append("Luminance: uncalibrated (sRGB assumed).")
    return "\n".join(lines)


def _judge(follow: Following) -> str:
    if not follow.judged:
        return "Answers: too few to tell whether they follow the stimulus."
    if not follow.clear:
        return "Answers: they do NOT clearly follow the stimulus. Check that the participant understood the task."
    if follow.r < 0:
        return (
            f"Answers: they run AGAINST the stimulus (R = {follow.r:.2f}). The participant may have reversed the task."
        )
    return f"Answers: they follow the stimulus (R = {follow.r:.2f})."
