"""The chapter on the sessions: their trials and timing, and everything that was left out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dotlab.analysis.figures import BLUE, COLUMN_IN, ORANGE
from dotlab.analysis.report.chapters import Chapter
from dotlab.analysis.section import Plot, Section, Table
from dotlab.analysis.study.study import Study
from dotlab.analysis.wording import counted, listed
from dotlab.models.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def assess_quality(study: Study) -> Chapter:
    used, section = study.used_of("participant", "session"), Section()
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


def with_set_aside(quality: Chapter, chapters: list[Chapter]) -> Chapter:
    """Once the tasks are fitted, the head also counts the answers that their fits did without."""
    counts = [f"{counted(one.set_aside, 'stray answer')} in {one.task}" for one in chapters if one.set_aside]
    more = f" The default fits set aside {listed(counts)}." if counts else ""
    return replace(quality, headline=quality.headline + more)


def left_out_text(left_out: pd.DataFrame) -> str:
    reasons = left_out.excluded.str.replace(r"^copy of .*", "copy of a session", regex=True).value_counts()
    listing = "; ".join(f"{count:,} ({reason})" for reason, count in reasons.items())
    return f"Left out: {listing}." if listing else "None was excluded before fitting."


def _timing(study: Study) -> Iterator[Plot]:
    trials = study.trials[["excluded", "source", "duration_ms", "duration_measured_ms"]]
    timed = trials[(trials.excluded.isin(["", "badly timed"])) & (trials.source == study.source)]
    error_ms = (timed.duration_measured_ms - timed.duration_ms).dropna()
    if len(error_ms):
        valid = timed.excluded[error_ms.index] == ""
        caption = "Measured exposure less the one asked for, between flips. Only a photodiode sees the monitor."
        errors = error_ms[valid].to_numpy(), error_ms[~valid].to_numpy()
        yield Plot("timing", caption, (COLUMN_IN, 2.2), timing, errors)


def _sessions(study: Study) -> list[dict[str, object]]:
    trials, records = study.trials, []
    rows_of, source = trials.groupby("session").indices, trials.source.to_numpy()
    excluded, rt_s = trials.excluded.to_numpy(), trials.rt_s.to_numpy(float)
    error_ms = (trials.duration_measured_ms - trials.duration_ms).abs().to_numpy(float)
    for name, file in study.files.items():
        rows, record = rows_of.get(name, np.empty(0, int)), file.record
        used = rows[excluded[rows] == ""]
        row: dict[str, object] = {
            "session": name,
            "source": record.source if record else ", ".join(dict.fromkeys(source[rows])),
            "status": "bare file" if not record else "complete" if record.status == "complete" else "unfinished",
            "used": len(used),
        }
        if record and record.runs:
            row |= {
                "planned": record.trials_planned,
                "badly_timed": int((excluded[rows] == "badly timed").sum()),
                "refresh_hz": round(record.runs[0].refresh_hz, 1),
                "vsync": all(run.vsync for run in record.runs),
                "calibrated": record.calibrated,
                "worst_timing_error_ms": _of_known(np.max, error_ms[used]),
            }
        records.append(row | {"median_rt_s": _of_known(np.median, rt_s[used])})
    return records


def _of_known(summary: Callable[[Floats], float], values: Floats) -> float:
    return float(summary(known)) if len(known := values[~np.isnan(values)]) else np.nan


def timing(figure: Figure, valid_ms: Floats, mistimed_ms: Floats) -> None:
    axes = figure.add_subplot(xlabel="Timing error (ms)", ylabel="Trials")
    edges = np.histogram_bin_edges(np.r_[valid_ms, mistimed_ms, -10, 10], 99).tolist()
    for values, colour, label in ((valid_ms, BLUE, "Used"), (mistimed_ms, ORANGE, "Badly timed, left out")):
        axes.stairs(np.histogram(values, edges)[0], edges, color=colour, fill=True, label=f"{label} ({len(values):,})")
    figure.legend(loc="outside lower center")
