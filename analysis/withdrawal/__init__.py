"""All that a study holds on one person."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dotlab.analysis.report.output import STATE, published_files
from dotlab.analysis.withdrawal.removing import (
    remove_exclusions,
    remove_lines,
    remove_results,
    remove_rows,
    remove_session,
)
from dotlab.analysis.withdrawal.traces import ID_COLUMNS as ID_COLUMNS
from dotlab.analysis.withdrawal.traces import (
    TABLES,
    files_in,
    given_id,
    ids_in,
    names_them,
    their_rows,
    token,
)
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session import participants
from dotlab.experiments.session.outputs import outputs
from dotlab.experiments.session.records import read_record
from dotlab.files import locked
from dotlab.files import read_text as read_text
from dotlab.files import replace_text as replace_text
from dotlab.tables import MAX_MB as MAX_MB
from dotlab.tables import Table as Table
from dotlab.tables import read_table as read_table

_PASSED_OVER = "passed-over.txt"
# What an analysis writes, for a folder whose own list of that is damaged.
_RESULTS = ("report.html", "estimates.csv", "findings.csv", "contrasts.csv", "figures/*", "tables/*")


@dataclass(frozen=True)
class Holding:
    path: Path
    what: str
    remove: Callable[[], None]


@dataclass(frozen=True)
class Withdrawal:
    """`left` are the lab's own files that name the person, which dotlab does not change."""

    holdings: list[Holding]
    left: list[Path]
    register: Path

    def carry_out(self) -> None:
        """If it is interrupted, running it again finds the rest."""
        for holding in self.holdings:
            holding.remove()
        participants.count_withdrawal(self.register)


def find_holdings(config: Config, participant: str, sessions: Path | None = None) -> Withdrawal:
    """Nothing is changed yet."""
    name, sessions = participant.strip(), sessions or config.data("sessions")
    if not name:
        raise InputError("Name the participant who withdraws.")
    data, register = config.data(""), participants.participants_file(sessions)
    nearby = [state.parent for state in data.parent.glob(f"*/{STATE}")]
    roots = [data, sessions, *outputs(config), *nearby]
    files = list({file.resolve(): file for root in reversed(roots) for file in files_in(root)}.values())
    by_folder: dict[Path, list[Path]] = {}
    for file in sorted(files):
        by_folder.setdefault(file.parent, []).append(file)

    results = [folder.parent for folder in by_folder if folder.name == STATE]
    made = {folder: _made_in(folder) for folder in results}
    holdings = [
        Holding(folder, "results or an export, with their cache", partial(remove_results, folder, own))
        for folder, own in made.items()
        # An export may have renumbered its participants, so any might hold them.
        if (folder / "dataset_description.json").exists() or any(names_them(file, name) for file in own)
    ]
    registers = [file.with_name(register.name) for file in files if file.name.startswith(".participants")]
    registers = list({one.resolve(): one for one in (*registers, register)}.values())
    handled = {file.resolve() for own in (*made.values(), registers) for file in own}
    left = [config.file] if config.file and names_them(config.file, name) else []
    for folder, inside in by_folder.items():
        if (folder / "session.json").exists() or (folder / "frames.csv").exists():
            holdings += _in_session(folder, name)
            continue
        for file in inside:
            if file.resolve() in handled or folder.name == STATE or file.name.startswith(".participants"):
                continue
            ours = file.name in ("trials.csv", register.name) or file.resolve().is_relative_to(sessions.resolve())
            if ours and file.suffix.lower() in TABLES:
                _require_one_person(file, name)
            if file.name == _PASSED_OVER and names_them(file, name):
                holdings.append(Holding(file, "lines on their files", partial(remove_lines, file, name)))
            elif ours and file.suffix.lower() in TABLES and (rows := sum(their_rows(file, name))):
                holdings.append(Holding(file, f"rows of this table: {rows}", partial(remove_rows, file, name)))
            elif file.name not in ("dots.csv", "set.json", "features.csv") and names_them(file, name):
                left.append(file)
    for file in registers:
        if name.casefold() in map(str.casefold, participants.read_participants(file, [name])):
            holdings.append(Holding(file, "their row", partial(participants.remove, file, name)))
    if all((one.path / "dataset_description.json").exists() for one in holdings):
        named = f" They are named only in {', '.join(map(str, left))}." if left else ""
        raise InputError(f"This study holds nothing on {name}. `dotlab status` lists its participants.{named}")
    return Withdrawal(holdings, left, register)


def _in_session(folder: Path, name: str) -> Iterator[Holding]:
    try:
        record = read_record(folder)
    except (InputError, OSError):
        owners = {one.casefold() for one in ids_in(folder / "trials.csv")}
        if owners == {name.casefold()} or (not owners and folder.name.casefold().startswith(f"{name.casefold()}_")):
            yield Holding(folder, "a damaged session", partial(remove_session, folder))
            return
    else:
        if record.participant.casefold() == name.casefold():
            with locked(folder):  # which refuses a session that is running
                pass
            yield Holding(folder, f"a session of {record.task}", partial(remove_session, folder))
            return
        excluded = record.config.get("analysis", {}).get("exclude", {})
        if token(name).search(" ".join([*excluded.get("participants", []), *excluded.get("sessions", [])])):
            yield Holding(folder / "session.json", "an old list of exclusions", partial(remove_exclusions, folder))
    for file in folder.glob("trials*.csv*"):
        if rows := sum(their_rows(file, name)):
            yield Holding(file, f"rows of this table: {rows}", partial(remove_rows, file, name))


def _made_in(folder: Path) -> list[Path]:
    listed = published_files(folder) or [file for pattern in _RESULTS for file in folder.glob(pattern)]
    earlier = [file for old in folder.glob("earlier-*") for file in files_in(old)]
    return [file for file in (*listed, *earlier, *files_in(folder / STATE)) if file.stem != "plan" and file.is_file()]


def _require_one_person(file: Path, name: str) -> None:
    if namesakes := sorted({one for one in ids_in(file) if given_id(one) == name.casefold() != one.casefold()}):
        raise InputError(f'{file} has {" and ".join(namesakes)}. Name the one who withdraws, as in "{namesakes[0]}".')
