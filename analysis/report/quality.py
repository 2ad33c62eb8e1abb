"""The chapter on the sessions: their trials and timing, and everything that was left out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dotlab.analysis.figures import BLUE, COLUMN_IN, ORANGE
from dotlab.analysis.report.chapters import Chapter
from dotlab.analysis.section import Plot, Section, Table
from dotlab.analysis.study.loading import Study
from dotlab.analysis.wording import counted, listed
from dotlab.models.arrays import Floats


def assess_quality(study: Study) -> Chapter:
    used, section = study.used, Section()
    left_out = study.trials[study.trials.excluded != ""]
    headline = (
        f"{counted(len(used), 'trial')} of {counted(used.participant.nunique(), 'participant')} were analysed, from "
        f"{counted(used.session.nunique(), 'file')}. {left_out_text(left_out)}"
    )
    sessions = _sessions(study)
    unfinished = [str(row["session"]) for row in sessions if row["status"] == "unfinished" and row["used"]]
    threats = [*study.notices]
    if unfinished:
        threats.append(f"Unfinished, and used as far as they go: {listed(unfinished)}.")
    differences = [
        {"task": task, "condition": label, "setting": key, "value": value}
        for task, label, values in study.conditions
        for key, value in values.items()
    ]
    counts = left_out.groupby(["session", "participant", "excluded"]).size().reset_index(name="trials")
    counts = counts[counts.excluded != "practice"].rename(columns={"excluded": "reason"})
    each = left_out.filter(["session", "line", "participant", "task", "array", "n_dots", "response", "excluded"])
    section.add(
        Table("sessions", "Each session. Timing error is the measured exposure less the one asked for.", sessions),
        Table("conditions", "What sets the conditions apart. `analysis.pool_despite` joins them.", differences),
        Table("exclusions", "Exclusions other than practice.", counts.to_dict("records")),
        Table(
            "excluded-trials", "Each trial left out, with its line and reason.", each.to_dict("records"), shown=False
        ),
        *_timing(study),
    )
    return Chapter("Sessions, timing and exclusions", headline, threats, items=section.items)


def left_out_text(left_out: pd.DataFrame) -> str:
    reasons = left_out.excluded.str.replace(r"^copy of .*", "copy of a session", regex=True).value_counts()
    listing = "; ".join(f"{count:,} ({reason})" for reason, count in reasons.items())
    return f"Left out: {listing}." if listing else "None was left out."


def _timing(study: Study) -> Iterator[Plot]:
    trials = study.trials
    timed = trials[(trials.excluded.isin(["", "badly timed"])) & (trials.source == study.source)]
    error_ms = (timed.duration_measured_ms - timed.duration_ms).dropna()
    if len(error_ms):
        valid = timed.excluded[error_ms.index] == ""
        caption = "Measured exposure less the one asked for, between flips. Only a photodiode sees the monitor."
        errors = error_ms[valid].to_numpy(), error_ms[~valid].to_numpy()
        yield Plot("timing", caption, (COLUMN_IN, 2.2), timing, errors)


def _sessions(study: Study) -> list[dict[str, object]]:
    records, by_session = [], dict(list(study.trials.groupby("session")))
    for name, file in study.files.items():
        rows: pd.DataFrame = by_session.get(name, study.trials[:0])
        used, record = rows[rows.excluded == ""], file.record
        error_ms = used.duration_measured_ms - used.duration_ms
        row: dict[str, object] = {
            "session": name,
            "source": record.source if record else ", ".join(rows.source.unique()),
            "status": "bare file" if not record else "complete" if record.status == "complete" else "unfinished",
            "used": len(used),
        }
        if record and record.runs:
            row |= {
                "planned": record.trials_planned,
                "badly_timed": int((rows.excluded == "badly timed").sum()),
                "refresh_hz": round(record.runs[0].refresh_hz, 1),
                "vsync": all(run.vsync for run in record.runs),
                "calibrated": record.calibrated,
                "worst_timing_error_ms": error_ms.abs().max(),
            }
        records.append(row | {"median_rt_s": used.rt_s.dropna().median()})
    return records


def timing(figure: Figure, valid_ms: Floats, mistimed_ms: Floats) -> None:
    axes = figure.add_subplot(xlabel="Timing error (ms)", ylabel="Trials")
    edges = np.histogram_bin_edges(np.r_[valid_ms, mistimed_ms, -10, 10], 99).tolist()
    for values, colour, label in ((valid_ms, BLUE, "Used"), (mistimed_ms, ORANGE, "Badly timed, left out")):
        axes.hist(values, edges, color=colour, histtype="stepfilled", label=f"{label} ({len(values):,})")
    axes.legend()
