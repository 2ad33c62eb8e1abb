"""Data quality: each session's trials and timing, and everything that was left out."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dotlab.analysis.figures import BLUE, ORANGE
from dotlab.analysis.paradigms.draft import Draft
from dotlab.analysis.study.loading import Study
from dotlab.analysis.wording import counted
from dotlab.models.arrays import Floats


def assess_quality(study: Study) -> Draft:
    section = Draft(notes=list(study.notices))
    trials, used = study.trials, study.used
    left_out = trials[trials.excluded != ""]
    reasons = left_out.excluded.str.replace(r"^copy of .*", "in a copy of a session", regex=True).value_counts()
    listing = "; ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    section.findings.append(
        f"{counted(len(used), 'trial')} from {counted(used.session.nunique(), 'file')} were analysed. "
        + (f"Left out: {listing}." if listing else "None was left out.")
    )
    records = _sessions(study)
    if unfinished := [row["session"] for row in records if row["status"] == "unfinished" and row["used"]]:
        section.findings.append(f"Unfinished, and used as far as they go: {', '.join(map(str, unfinished))}.")
    if study.conditions:
        section.findings.append("Sessions with different settings are analysed apart, as conditions.")
    section.table(
        "sessions",
        "Each session. Timing error is the measured exposure less the one asked for, over the trials in use.",
        records,
    )
    differences = [
        {"task": task, "condition": label, "setting": key, "value": value}
        for task, label, values in study.conditions
        for key, value in values.items()
    ]
    section.table(
        "conditions", "What sets the conditions apart. `analysis.pool_despite` in the config joins them.", differences
    )
    counts = left_out.groupby(["session", "participant", "excluded"]).size().reset_index(name="trials")
    counts = counts.rename(columns={"excluded": "reason"})
    section.table(
        "exclusions", "Exclusions other than practice.", counts[counts.reason != "practice"].to_dict("records")
    )
    each = left_out[["session", "line", "participant", "task", "array", "n_dots", "response", "excluded"]]
    section.table(
        "excluded-trials",
        "Every trial that was left out, with its line and reason.",
        each.to_dict("records"),
        shown=False,
    )
    timed = trials[(trials.excluded.isin(["", "badly timed"])) & (trials.source == study.source)]
    error_ms = (timed.duration_measured_ms - timed.duration_ms).dropna()
    if len(error_ms):
        valid = timed.excluded[error_ms.index] == ""
        caption = (
            "Measured exposure less the one asked for. These are the times of flips; only a photodiode sees the "
            "monitor."
        )
        section.plot("timing", caption, (6, 2.4), timing, error_ms[valid].to_numpy(), error_ms[~valid].to_numpy())
    return section


def _sessions(study: Study) -> list[dict[str, object]]:
    records, by_session = [], dict(list(study.trials.groupby("session")))
    for name, file in study.files.items():
        rows: pd.DataFrame = by_session.get(name, file.trials)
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
