"""A methods text, written from what the sessions recorded and not from the present config."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from dotlab.analysis.section import counted
from dotlab.analysis.study.loading import Study
from dotlab.analysis.study.reading import NUMBER_TASKS
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.session.records import SessionRecord, software_versions


def write_methods(study: Study, settings: AnalysisSettings) -> list[str]:
    paragraphs = []
    for (task, condition), used in study.used.groupby(["task", "condition"]):
        names = list(used.session.unique())
        records = [record for name in names if (record := study.files[name].record)]
        trials = study.trials[study.trials.session.isin(names) & (study.trials.task == task)]
        left_out = trials.excluded[~trials.excluded.isin(["", "practice"])].value_counts()
        who = {"real": "participant", "pilot": "pilot participant", "simulated": "simulated observer"}[study.source]
        sentences = [
            f"Task {task}{f' ({condition})' * bool(condition)}: {counted(used.participant.nunique(), who)} gave "
            f"{counted(len(used), 'usable trial')}, with {_span(used.n_dots)} elements.",
            *(
                _apparatus(records, used)
                if records
                else ["These trials came as a bare table, so the apparatus is not known."]
            ),
        ]
        if len(left_out):
            sentences.append(
                f"Left out of these files were {'; '.join(f'{n:,} ({why})' for why, n in left_out.items())}."
            )
        paragraphs.append(" ".join(sentences))
    return [*paragraphs, _analysis(set(study.used.paradigm), settings)]


def _span(values: pd.Series, spec: str = "g") -> str:
    return _either(format(value, spec) for value in (values.min(), values.max())).replace(" or ", "–")


def _either(values: Iterable[Any]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def _apparatus(records: list[SessionRecord], used: pd.DataFrame) -> list[str]:
    runs = [run for record in records for run in record.runs]

    def setting(key: str) -> str:
        return _either(format(record.settings[key], "g") for record in records if key in record.settings)

    recipes = [record.config["stimuli"][record.stimulus_set] for record in records]
    fields = _either("{width_deg:g}° × {height_deg:g}° {shape}".format(**recipe["field"]) for recipe in recipes)
    sets = _either(f"{record.stimulus_set}, checksum {record.stimulus_checksum[:8]}" for record in records)
    screen = "simulated screen" if all(run.keyboard == "simulated" for run in runs) else "screen"
    pacing = (
        "" if all(run.vsync for run in runs) else " (paced by the clock in some or all sessions, for want of vsync)"
    )
    light = _either(
        "calibrated with a photometer" if record.calibrated else "not calibrated (sRGB was assumed)"
        for record in records
    )
    exposures = [
        f"{ms:g} ms (measured mean {own.mean():.1f}, range {_span(own, '.1f')})"
        for ms, own in used.groupby("duration_ms").duration_measured_ms
    ]
    mask = setting("task.mask_ms")
    return [
        f"Stimuli (set {sets}) filled a {fields} on a {screen} of "
        f"{_either('{} × {}'.format(*run.size_px) for run in runs)} pixels, {setting('monitor.width_cm')} cm wide "
        f"and {setting('appearance.distance_cm')} cm away, at "
        f"{_span(pd.Series([run.refresh_hz for run in runs]), '.1f')} Hz{pacing}. Luminance was {light}.",
        "They were shown for "
        f"{', '.join(exposures)}{f', and followed at once by a mask of {mask} ms' * (mask not in ('', '0'))}.",
        f"The sessions ran in dotlab {_either(run.versions['dotlab'] for run in runs)} with PsychoPy "
        f"{_either(run.versions['psychopy-lib'] for run in runs)}.",
    ]


def _analysis(tasks: set[str], settings: AnalysisSettings) -> str:
    versions = ", ".join(f"{name} {software_versions()[name]}" for name in ("dotlab", "python", "numpy", "scipy"))
    sentences = [f"Analysis used {versions}, with seed {settings.seed}. All intervals are 95%."]
    if "groups" in tasks:
        sentences.append(
            "The window model (Im, Zhong & Halberda, 2016) gave the fewest groups that meet its three conditions, "
            f"and was fitted by least absolute error. Intervals came from {settings.bootstraps:,} resamples of "
            f"arrays and participants, and models were compared over {settings.folds} folds of held-out arrays. "
            "Any effect of duration was tested by a repeated-measures ANOVA of log windows."
        )
    if tasks & set(NUMBER_TASKS):
        sentences.append(
            f"The clustering index was dots per group at a {settings.window_deg:g}° window. Its effect was the slope "
            "of log response on log index within each participant and number, with arrays and participants as "
            f"random factors and a p-value from {settings.permutations:,} permutations among arrays of equal number. "
            f"Estimates more than {settings.exclude.slip_factor:g} times off a participant's own trend were set "
            "aside as slips."
        )
    if "proportion" in tasks:
        sentences.append(
            "The binomial and Gaussian models (Raidvee, Lember & Allik, 2017) were fitted by trial likelihood, with "
            "a Beta(1, 20) prior on the lapse rate. Each interval spans both a parametric bootstrap of "
            f"{settings.bootstraps:,} samples and the likelihood profile. Model recovery came from "
            f"{settings.recovery_runs:,} simulations of each model in the design that was run."
        )
    return " ".join(sentences)
