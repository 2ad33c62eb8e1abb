"""All that a study holds on one person."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from dotlab.analysis.report.output import STATE, published_files
from dotlab.analysis.study.finding import DEPOSIT
from dotlab.analysis.study.reading import IMPORT_NOTES
from dotlab.analysis.withdrawal.person import Person, identify
from dotlab.analysis.withdrawal.removing import (
    remove_id_lists,
    remove_lines,
    remove_results,
    remove_rows,
    remove_session,
    rename_folder,
)
from dotlab.analysis.withdrawal.traces import (
    TABLES,
    files_in,
    given_id,
    ids_in,
    is_of_an_export,
    lines_naming,
    names_them,
    token,
    written_files,
)
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session import participants
from dotlab.experiments.session.outputs import outputs
from dotlab.experiments.session.records import read_record
from dotlab.files import locked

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
    register = participants.participants_file(sessions)
    by_folder = _files_by_folder(config, sessions)
    made = {folder.parent: _made_in(folder.parent) for folder in by_folder if folder.name == STATE}
    registers = [
        folder / register.name
        for folder, inside in by_folder.items()
        if any(file.name.startswith(".participants") for file in inside)
    ]
    registers = list({one.resolve(): one for one in (*registers, register)}.values())
    handled = {file.resolve() for own in (*made.values(), registers) for file in own}
    person = identify(config, sessions, name)
    holdings, left = list[Holding](), [config.file] if config.file and _names(config.file, person) else []
    # A folder comes after those within it, as it may be removed or renamed.
    for folder in sorted(by_folder, key=lambda folder: -len(folder.parts)):
        files = [file for file in by_folder[folder] if file.resolve() not in handled and file.name[0] != "."]
        if (folder / "session.json").exists() or (folder / "frames.csv").exists():
            holdings += _in_session(folder, person, config.tasks, left)
        elif folder.name != STATE:
            holdings += _in_tables(folder, files, person, left)
    for file, spelling in product(registers, person.names):
        if spelling in map(str.casefold, participants.read_participants(file, [spelling])):
            holdings.append(Holding(file, "their row", partial(participants.remove, file, spelling)))
        elif person.lines and names_them(file, given_id(spelling)):
            left.append(file)
    naming = [folder for folder, own in made.items() if any(_names(file, person) for file in own)]
    # An export may have renumbered its participants, so only the study's own files tell who is in it.
    exported = [folder for folder in made if is_of_an_export(folder)]
    if not holdings and not set(naming) - set(exported):
        named = f" They are named only in {', '.join(map(str, left))}." if left else ""
        raise InputError(f"This study holds nothing on {name}. `dotlab status` lists its participants.{named}")
    results = [
        Holding(folder, "results or an export, with their cache", partial(remove_results, folder, made[folder]))
        for folder in dict.fromkeys([*naming, *exported])
    ]
    return Withdrawal([*results, *holdings], left, register)


def _files_by_folder(config: Config, sessions: Path) -> dict[Path, list[Path]]:
    data = config.data("")
    elsewhere = [*outputs(config), *(state.parent for state in data.parent.glob(f"*/{STATE}"))]
    files = [file for out in elsewhere for file in (files_in if (out / DEPOSIT).exists() else written_files)(out)]
    by_folder: dict[Path, list[Path]] = {}
    for file in sorted({file.resolve(): file for file in (*files, *files_in(sessions), *files_in(data))}.values()):
        by_folder.setdefault(file.parent, []).append(file)
    return by_folder


def _names(file: Path, person: Person) -> bool:
    return any(names_them(file, name) for name in person.names)


def _in_tables(folder: Path, files: list[Path], person: Person, left: list[Path]) -> Iterator[Holding]:
    is_read = folder.resolve().is_relative_to(person.sessions.resolve())
    for file in files:
        is_ours = file.suffix.lower() in TABLES and (is_read or file.name in ("trials.csv", "participants.csv"))
        if is_ours and not person.lines:
            _require_one_person(file, person.names[0])
        if file.name == IMPORT_NOTES and (notes := [one for name in person.names for one in lines_naming(file, name)]):
            yield Holding(file, "lines on their files", partial(remove_lines, file, notes))
        elif is_ours and (lines := person.lines_in(file)):
            yield Holding(file, f"rows of this table: {len(lines)}", partial(remove_rows, file, lines))
        elif file.name not in ("dots.csv", "set.json", "features.csv") and _names(file, person):
            left.append(file)
    # An import's folder takes the name of its first file.
    is_import = folder.resolve().parent == person.sessions.resolve() and person.lines_in(folder / "trials.csv")
    if is_import and any(token(name).search(folder.name) for name in person.names):
        yield Holding(folder, "their ID in the folder's name", partial(rename_folder, folder))


def _in_session(folder: Path, person: Person, tasks: Collection[str], left: list[Path]) -> Iterator[Holding]:
    tables, tokens = list(folder.glob("trials*.csv*")), list(map(token, person.names))
    try:
        record = read_record(folder)
    except InputError, OSError:
        owners = {one.casefold() for one in ids_in(folder / "trials.csv")}
        starts = tuple(f"{name}_{task.casefold()}_" for name, task in product(person.names, tasks))
        if owners <= set(person.names) and (owners or folder.name.casefold().startswith(starts)):
            yield Holding(folder, "a damaged session", partial(remove_session, folder))
            return
    else:
        if record.participant.casefold() in person.names or (person.lines and any(map(person.lines_in, tables))):
            with locked(folder):  # which refuses a session that is running
                pass
            yield Holding(folder, f"a session of {record.task}", partial(remove_session, folder))
            return
        analysis = record.config.get("analysis", {})
        excluded = analysis.get("exclude", {})
        listing = [*analysis.get("same_person", []), *excluded.get("participants", []), *excluded.get("sessions", [])]
        if any(one.search(" ".join(listing)) for one in tokens):
            yield Holding(folder / "session.json", "an old list of IDs", partial(remove_id_lists, folder))
        if any(one.search(record.note) for one in tokens):
            left.append(folder / "session.json")
    for file in tables:
        if lines := person.lines_in(file):
            yield Holding(file, f"rows of this table: {len(lines)}", partial(remove_rows, file, lines))


def _made_in(folder: Path) -> list[Path]:
    listed = published_files(folder) or [file for pattern in _RESULTS for file in folder.glob(pattern)]
    earlier = [file for old in folder.glob("earlier-*") for file in files_in(old)]
    return [file for file in (*listed, *earlier, *files_in(folder / STATE)) if file.stem != "plan" and file.is_file()]


def _require_one_person(file: Path, name: str) -> None:
    if namesakes := sorted({one for one in ids_in(file) if given_id(one) == name.casefold() != one.casefold()}):
        raise InputError(f'{file} has {" and ".join(namesakes)}. Name the one who withdraws, as in "{namesakes[0]}".')
