"""Turning another program's trial files into a trials.csv and a dots.csv."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dotlab.analysis.study.mapping import ANY, FIELDS, ImportMap, Positions, read_map
from dotlab.analysis.study.reading import trials_of
from dotlab.errors import InputError
from dotlab.files import replace_text
from dotlab.models.arrays import Floats
from dotlab.settings import MAX_DOTS
from dotlab.stimuli.elements import MAX_DEG, Array, arrays_text, rows_by_array
from dotlab.tables import MAX_ROWS, MISSING, Table, read_table, records_text

_TRIALS_OF_A_COPY = 3  # fewer may open two files alike by chance


@dataclass(frozen=True)
class Imported:
    trials: int
    without_response: int
    other_rows: int
    participants: int
    arrays: int


def import_files(files: Sequence[Path | str], map_path: Path | str, out: Path | str) -> Imported:
    """Nothing is written unless every file is understood."""
    mapping, out = read_map(Path(map_path)), Path(out)
    for name in ("trials.csv", "dots.csv"):
        if (out / name).exists():
            raise InputError(f"{out / name} exists already, and is never written over. Choose another --out.")
    records: list[dict[str, object]] = []
    arrays: dict[bytes, Array] = {}
    seen: dict[str, list[tuple[Path, list[str]]]] = {}
    other_rows = 0
    for path in map(Path, files):
        whole = read_table(path, [*mapping.columns.values(), *mapping.rows])
        table = _trial_rows(whole, mapping)
        other_rows += len(whole) - len(table)
        positions: list[Floats] = []
        if mapping.positions:
            table, positions = _positions(table, mapping, mapping.positions, Path(map_path).parent)
        own = _records(table, mapping, positions)
        for record, xy in zip(own, positions, strict=False):
            key = (xy[np.lexsort(xy.T)] + 0.0).tobytes()
            record["array"] = arrays.setdefault(key, Array.of(f"a{len(arrays) + 1:03d}", xy)).name
        content = list(map(repr, own))
        alike = seen.setdefault("".join(content[:_TRIALS_OF_A_COPY]), [])
        for other, theirs in alike:
            if content[: len(theirs)] == theirs[: len(content)]:
                raise InputError(f"{path} holds the same trials as {other}, or part of them. Leave one of them out.")
        alike.append((path, content))
        records += [
            record | {"file": path.name, "file_line": line} for record, line in zip(own, table.lines, strict=True)
        ]
    if max(len(records), sum(map(len, arrays.values()))) > MAX_ROWS:
        raise InputError(f"The files together are over the limit of {MAX_ROWS:,} trials or dots. Import them in parts.")
    out.mkdir(parents=True, exist_ok=True)
    if arrays:
        replace_text(out / "dots.csv", arrays_text(arrays.values()))
    replace_text(out / "trials.csv", records_text(records))
    people = {record["participant"] for record in records}
    return Imported(
        len(records), sum(record["response"] == "" for record in records), other_rows, len(people), len(arrays)
    )


def _cells(table: Table, column: str) -> Sequence[str]:
    """A column that must exist but may have gaps."""
    return table.text(column, optional=column in table)


def _trial_rows(table: Table, mapping: ImportMap) -> Table:
    for column, wanted in mapping.rows.items():
        cells = [cell.casefold() for cell in _cells(table, column)]
        table = table.where(
            _plain(cell) in map(_plain, wanted) or (ANY in wanted and cell not in MISSING) for cell in cells
        )
    if not len(table):
        raise InputError(f"{table.path}: no row is a trial. Check `rows` in the mapping.")
    return table


def _plain(code: str) -> str:
    """1.0 is the code 1, and PsychoPy's ['left'] is the code left."""
    code = re.sub(r"^\[\s*['\"]?([^,]*?)['\"]?\s*\]$", r"\1", code.casefold()).strip()
    return re.sub(r"^([+-]?\d+)[.,]0*$", r"\1", code)


def _records(table: Table, mapping: ImportMap, positions: list[Floats]) -> list[dict[str, object]]:
    """The trials under our column names, checked as `analyze` will check them, but with the original lines."""
    cells = {name: _cells(table, column) for name, column in mapping.columns.items()}
    cells |= {name: [value] * len(table) for name, value in mapping.constants.items()}
    if mapping.participant_from_file_name:
        if not (found := re.search(mapping.participant_from_file_name, table.path.stem)):
            raise InputError(f"{table.path}: the name does not match participant_from_file_name.")
        cells["participant"] = [found[1] or ""] * len(table)
    # A column of whole numbers that has gaps is often saved as 3.0, and that is still participant 3.
    cells["participant"] = [re.sub(r"^(\d+)\.0$", r"\1", name) for name in cells["participant"]]
    ours = replace(table, header={name: name for name in cells}, cells=cells)
    meanings = {_plain(code): meaning.replace("none", "") for code, meaning in mapping.responses.items()}

    def response(cell: str) -> str:
        if meanings and _plain(cell) not in {*meanings, *MISSING}:
            raise ValueError("which is not listed under `responses` in the mapping.")
        return meanings.get(_plain(cell), "" if _plain(cell) in MISSING else _plain(cell))

    cells["response"] = ours.convert("response", response, optional=True)
    if "total" in cells and len(known := {"n_a", "n_b"} & set(cells)) == 1:
        rest = ours.numbers("total", whole=True) - ours.numbers(min(known), whole=True)
        cells[min({"n_a", "n_b"} - known)] = [f"{n:.0f}" for n in rest]
    elif {"total", "n_a", "n_b"} <= set(cells):
        for row in np.flatnonzero(ours.numbers("n_a") + ours.numbers("n_b") != ours.numbers("total")):
            table.fail(row, "n_a and n_b do not add up to total.")
    if positions:
        cells.pop("array", None)
        cells.setdefault("n_dots", [str(len(xy)) for xy in positions])
    trials = trials_of(ours, None, None)
    for row, (xy, n) in enumerate(zip(positions, trials.n_dots, strict=False)):
        if len(xy) != n:
            table.fail(row, f"the trial has {n:g} dots but {len(xy)} positions.")
    choices = trials.chose_a.map({1: "a", 0: "b"})
    trials["response"] = choices.astype(object).where(choices.notna(), trials.response).fillna("")
    kept = [name for name in FIELDS if name in cells and name != "total"]
    columns = {name: trials[name].tolist() if name in trials else cells[name] for name in kept}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _positions(table: Table, mapping: ImportMap, source: Positions, folder: Path) -> tuple[Table, list[Floats]]:
    """A row for each trial, and that trial's positions in degrees."""
    if source.column:
        found = table.convert(source.column, _pairs)
    elif source.file:
        dots = read_table(folder / source.file, [str(source.x), str(source.y), str(source.array)])
        xy, groups = _xy(dots, source), rows_by_array(dots, dots.text(str(source.array)))

        def look_up(name: str) -> Floats:
            if name not in groups:
                raise ValueError(f"which is not in {source.file}.")
            return xy[groups[name]]

        found = table.convert(mapping.columns["array"], look_up)
    else:
        starts = _trial_starts(table, mapping, str(source.trial))
        found, table = np.split(_xy(table, source), np.flatnonzero(starts)[1:]), table.where(starts)
    scale = (source.deg_per_px or 1) * np.array([1, -1 if source.y_down else 1])
    found = [((xy - source.origin) * scale).round(6) for xy in found]
    for row, xy in enumerate(found):
        if len(xy) > MAX_DOTS:
            table.fail(row, f"the array is over the limit of {MAX_DOTS:,} dots.")
        if np.abs(xy).max() > MAX_DEG:
            table.fail(row, f"a dot lies {np.abs(xy).max():.0f}° from the centre. Are the positions in pixels?")
    return table, found


def _trial_starts(table: Table, mapping: ImportMap, trial: str) -> list[bool]:
    """A trial is a run of rows, since trial numbers start again with each participant or block."""
    who = _cells(table, mapping.columns.get("participant", trial))
    keys = list(zip(table.text(trial), who, strict=True))
    starts = [row == 0 or key != keys[row - 1] for row, key in enumerate(keys)]
    for column in mapping.columns.values():
        first = ""
        for row, cell in enumerate(_cells(table, column)):
            first = cell if starts[row] else first
            if cell not in ("", first):
                table.fail(row, f"{column} changes within one trial. It belongs on the trial's first row, or on all.")
    return starts


def _xy(table: Table, source: Positions) -> Floats:
    return np.column_stack([table.numbers(str(source.x)), table.numbers(str(source.y))])


def _pairs(cell: str) -> Floats:
    try:
        xy = np.array(json.loads(cell.replace("(", "[").replace(")", "]")), dtype=float)
    except (ValueError, TypeError, RecursionError):
        xy = np.empty(0)
    if xy.ndim != 2 or xy.shape[1] != 2 or not np.isfinite(xy).all():
        raise ValueError("which is not a list such as [(x, y), (x, y)].")
    return xy
