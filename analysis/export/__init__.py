"""A study as a BIDS behavioural data set, which `analyze` reads back."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dotlab import __version__
from dotlab.analysis.export.anonymity import OLDEST_AGE, public_ids, public_record
from dotlab.analysis.export.settings import config_files
from dotlab.analysis.export.tables import Columns, chosen_columns, described, stored_table, trial_cells, tsv
from dotlab.analysis.report.output import STATE, publish
from dotlab.analysis.study.deposit import ARRAYS_COLUMN, Sidecar
from dotlab.analysis.study.dots import Dots
from dotlab.analysis.study.exclusions import BY_NAME
from dotlab.analysis.study.finding import DEPOSIT
from dotlab.analysis.study.loading import load_study
from dotlab.analysis.study.overlaps import REPEATED
from dotlab.analysis.study.study import Study
from dotlab.analysis.study.telling import some
from dotlab.analysis.wording import counted, listed
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.outputs import note_output
from dotlab.stimuli.elements import arrays_text

_IGNORED = "config.yaml\ndata/\n*-new*\n"
_ARRAYS = {
    "array": "The array's name, as the tables of trials give it",
    "x_deg": "An element's centre, in degrees to the right of the centre of the field",
    "y_deg": "The same, upwards",
    "size_deg": "Its diameter, or a line's length",
    "kind": "dot, ring, disc_a, disc_b, line_a or line_b; a and b are the two kinds to be compared",
    "tilt_deg": "Clockwise from vertical",
    "width_deg": "The stroke of a line or ring",
}


@dataclass(frozen=True)
class Exported:
    """`ids` has each participant's ID in the export. It is written nowhere."""

    folder: Path
    trials: int
    ids: dict[str, str]
    source: str
    notices: list[str]
    damaged: list[str]


def export(config: Config, out: Path | str, paths: Sequence[Path | str] = (), keep: Collection[str] = ()) -> Exported:
    """`keep` names further columns of the lab's own to export, and `participant` to keep the IDs whatever they are."""
    out = Path(out)
    if out.exists() and any(out.iterdir()) and not ((out / STATE).exists() and (out / DEPOSIT).exists()):
        raise InputError(f"{out} holds other files, which would be deposited too. Choose a new folder as --out.")
    study = load_study(paths or [config.data("sessions")], config.analysis)
    if study.source == "pilot":
        raise InputError("There are only pilot data, which are never exported.")
    trials = study.trials
    is_copy = trials.excluded.str.startswith("copy of") | (trials.excluded == REPEATED)
    named = trials.participant[trials.excluded == BY_NAME[0]].unique()
    own = trials[
        (trials.source == study.source) & ~is_copy & ~trials.excluded.isin(BY_NAME) & ~trials.participant.isin(named)
    ]
    ids = public_ids(sorted(own.participant.unique()), "participant" in keep)
    own, columns = (
        own.assign(participant=own.participant.map(ids)),
        chosen_columns(study, own, config.analysis.compare, keep),
    )
    labels = _labels(list(ids.values()))
    files = {
        DEPOSIT: _json(_description(study, own)),
        "README": _readme(study, own, len(named)).encode(),
        ".bidsignore": _IGNORED.encode(),
        **_participants(own, columns.of_people, labels),
        **dict(_trials(study, own, columns, labels)),
        **config_files(config, study),
    }
    notices = list(study.notices)
    if columns.left_out:
        names = some(columns.left_out, 30)
        notices.append(f"Columns that are left out, as they may identify someone: {names}. --keep NAME adds one.")
    if "age" in columns.of_people and (pd.to_numeric(own.age, errors="coerce") > OLDEST_AGE).any():
        notices.append(f"Ages over {OLDEST_AGE} are given as {OLDEST_AGE}.")
    note_output(config, out)
    return Exported(out, len(own), ids, study.source, notices + publish(out, files), study.damaged)


def _json(values: object) -> bytes:
    return json.dumps(values, indent=1, ensure_ascii=False).encode()


def _labels(ids: list[str]) -> dict[str, str]:
    """A BIDS label has only letters and digits."""
    labels = {name: re.sub(r"[^A-Za-z0-9]", "", name.removeprefix("sub-")) for name in ids}
    if len({label.casefold() for label in labels.values()} - {""}) == len(ids):
        return labels
    return {name: f"{number:0{len(str(len(ids)))}d}" for number, name in enumerate(ids, start=1)}


def _description(study: Study, trials: pd.DataFrame) -> dict[str, object]:
    name = f"Dot-array experiments: {listed(sorted(trials.task.unique()))}"
    return {
        "Name": name if study.source == "real" else f"SIMULATED DATA. {name}",
        "BIDSVersion": "1.10.0",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "dotlab", "Version": __version__}],
    }


def _readme(study: Study, trials: pd.DataFrame, excluded_people: int) -> str:
    parts = [] if study.source == "real" else ["SIMULATED DATA. No person took part; a model gave every answer."]
    tasks = [
        f"- {task}: {counted(len(rows), 'trial')} of {counted(rows.participant.nunique(), 'participant')}"
        for task, rows in trials.groupby("task")
    ]
    arrays = [f"- {name}: {text}" for name, text in _ARRAYS.items()]
    parts += [
        "\n".join([f"Behavioural data on how people see number, exported by dotlab {__version__}.", *tasks]),
        "Each table in sub-*/beh/ has a row for each trial, with practice, badly timed and unanswered ones marked. "
        "The JSON file beside it explains its columns, and holds the settings that the session ran with.",
        "\n".join(["The tables in stimuli/, if the positions are known, have a row for each element:", *arrays]),
        "In this folder, `dotlab analyze .` repeats the analysis, with the rules for leaving out trials that are in "
        "config.yaml. `dotlab stimuli` makes the stimulus sets of dotlab's own sessions again.",
    ]
    if excluded_people:
        parts.append(f"The lab excluded {counted(excluded_people, 'further participant')}, whose data are not here.")
    return "\n\n".join(parts) + "\n"


def _participants(trials: pd.DataFrame, fields: list[str], labels: dict[str, str]) -> dict[str, bytes]:
    people = trials.drop_duplicates("participant")[["participant", *fields, "source"]]
    if "age" in fields:
        people = people.assign(age=people.age.mask(pd.to_numeric(people.age, errors="coerce") > OLDEST_AGE, OLDEST_AGE))
    cells = {"participant_id": [f"sub-{labels[name]}" for name in people.participant], **people.to_dict("list")}
    return {"participants.tsv": tsv(cells), "participants.json": _json(described(list(people), None))}


def _trials(
    study: Study, trials: pd.DataFrame, columns: Columns, labels: dict[str, str]
) -> Iterator[tuple[str, bytes]]:
    """A table and its sidecar for each session, or for each person and task of a bare table."""
    values, runs = {name: trials[name].to_numpy(object) for name in trials}, Counter[str]()
    written: dict[Dots, str] = {}
    parts: dict[str, list[tuple[str, str, str]]] = {}
    groups = trials.groupby(["session", "participant", "task"], sort=False).indices
    names = {}
    for key in sorted(groups, key=lambda key: groups[key][0]):
        stem = f"sub-{labels[key[1]]}_task-{re.sub(r'[^A-Za-z0-9]', '', key[2]) or 'own'}"
        runs[stem] += 1
        names[key] = f"{stem}_run-{runs[stem]:02d}"
        parts.setdefault(key[0], []).append(key)
    for session, keys in parts.items():
        file = study.files[session]
        stored = stored_table(file)
        places = {line: row for row, line in enumerate(stored.lines)}
        if file.dots and file.dots not in written:
            written[file.dots] = f"arrays-{len(written) + 1}.csv"
            arrays = [study.arrays[key] for key in file.dots.keys.values()]
            yield f"stimuli/{written[file.dots]}", arrays_text(arrays, file.dots.keys).encode()
        for key in keys:
            rows = {name: column[groups[key]].tolist() for name, column in values.items()}
            cells = trial_cells(rows, stored, places, columns.of_trials)
            entries = described(cells, rows["paradigm"][0])
            if file.dots:
                cells[ARRAYS_COLUMN] = [written[file.dots]] * len(rows["line"])
            sidecar = Sidecar(
                session=file.record and public_record(file.record, key[1], names[key]),
                arrays=f"stimuli/{written[file.dots]}" if file.dots else None,
                levels={factor: study.levels[factor] for factor in study.factors.get(key[2], ())},
            )
            path = f"sub-{labels[key[1]]}/beh/{names[key]}_beh"
            yield f"{path}.tsv", tsv(cells)
            yield f"{path}.json", _json({"TaskName": key[2], **entries, "Dotlab": sidecar.model_dump(mode="json")})
