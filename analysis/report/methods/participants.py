"""Who took part, and which of their trials were used."""

import pandas as pd

from dotlab.analysis.report.quality import left_out_text
from dotlab.analysis.study.study import Study
from dotlab.analysis.wording import counted, factor_text, listed, span

_WHO = {"real": "participant", "pilot": "pilot participant", "simulated": "simulated observer"}
_MOST_CATEGORIES = 6


def participants_text(study: Study) -> str:
    names = study.used_of("participant").participant.unique()
    sentences = [f"We analysed the data of {counted(len(names), _WHO[study.source])}."]
    if left_out := study.trials.participant[study.trials.source == study.source].nunique() - len(names):
        sentences.append(f"No trial was usable for {left_out} more.")
    people = study.people.reindex(names)
    return " ".join([*sentences, *filter(None, (_described(people[field]) for field in people))])


def _described(field: pd.Series) -> str:
    """A field of free text, such as a note, is passed over."""
    known = field.dropna()
    known = known[known != ""]
    numbers = pd.to_numeric(known, errors="coerce")
    if known.empty or (numbers.isna().any() and known.nunique() > _MOST_CATEGORIES):
        return ""
    if numbers.isna().any():
        summary = listed(f"{count} {value}" for value, count in known.value_counts().items())
    elif len(numbers) > 1:
        summary = f"mean {numbers.mean():.1f}, SD {numbers.std():.1f}, range {span(numbers)}"
    else:
        summary = span(numbers)
    unknown = f" (not given for {len(field) - len(known)})" if len(known) < len(field) else ""
    return f"{factor_text(str(field.name)).capitalize()}: {summary}{unknown}."


def trials_text(study: Study, task: str) -> str:
    trials = study.trials[["participant", "excluded", "duration_ms", "duration_measured_ms"]]
    trials = trials[(study.trials.task == task) & (study.trials.source == study.source)]
    used = trials[trials.excluded == ""]
    who = counted(used.participant.nunique(), _WHO[study.source])
    sentences = [f"In all, {who} gave {counted(len(used), 'usable trial')}."]
    timed = used.dropna(subset=["duration_ms", "duration_measured_ms"]).groupby("duration_ms").duration_measured_ms
    if lasted := [f"{own.mean():.1f} ms for {ms:g} (range {span(own, '.1f')})" for ms, own in timed]:
        sentences.append(f"Measured between flips, exposures lasted {listed(lasted)}.")
    return " ".join([*sentences, left_out_text(trials[~trials.excluded.isin(["", "practice"])])])
