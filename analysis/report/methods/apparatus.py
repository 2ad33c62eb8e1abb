"""The screen and the software that ran the sessions."""

from collections.abc import Sequence

from dotlab.analysis.wording import either, span
from dotlab.experiments.session.records import SessionRecord


def apparatus_text(records: Sequence[SessionRecord]) -> str:
    runs = [run for record in records for run in record.runs]
    monitors = [record.config["monitor"] for record in records]
    in_a_window = [run for run in runs if run.keyboard != "simulated"]
    software = f"dotlab {either(run.versions['dotlab'] for run in runs)}"
    if in_a_window:
        version = either(run.versions.get("psychopy-lib", "of unrecorded version") for run in in_a_window)
        software += f" on PsychoPy {version} (Peirce et al., 2019)"
    sentences = [
        f"Sessions ran in {software}, on a {'screen' if in_a_window else 'simulated screen'} of "
        f"{either('{} × {}'.format(*run.size_px) for run in runs)} pixels that was "
        f"{either(format(monitor['width_cm'], 'g') for monitor in monitors)} cm wide and refreshed at "
        f"{span([run.refresh_hz for run in runs], '.1f')} Hz."
    ]
    if not all(run.vsync for run in runs):
        sentences.append("For want of vsync, some or all sessions were paced by the clock.")
    assumed = "not calibrated (sRGB with a white of {assumed_white_cd_m2:g} cd/m² was assumed)"
    light = either("calibrated with a photometer" if one["photometer"] else assumed.format(**one) for one in monitors)
    sentences.append(f"Luminance was {light}.")
    if any(monitor.get("triggers", {}).get("port") for monitor in monitors):
        sentences.append("Event codes were sent to a serial port.")
    return " ".join(sentences)
