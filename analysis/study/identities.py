"""Who is who. One ID is one person only within one table, or where dotlab or the lab has said so."""

from collections.abc import Callable, Collection, Hashable, Mapping

import pandas as pd

from dotlab.analysis.study.reading import TrialFile
from dotlab.analysis.study.telling import some
from dotlab.tables import MISSING, spelling_key

EVERYONE = "*"
_YEARS_WITHIN_A_VISIT = 2


def distinct_ids(
    trials: pd.DataFrame,
    files: Mapping[str, TrialFile],
    same_person: Collection[str],
    tell: Callable[[str], None],
    remedy: str,
) -> dict[tuple[str, str], str]:
    """The name under which each (session, participant) is analysed. `remedy` says how to join those kept apart."""
    entries = trials[["session", "participant", "given_id"]].drop_duplicates().to_numpy().tolist()
    origins, said = _origins({name: files[name] for name, *_ in entries}), set(map(spelling_key, same_person))
    people: dict[str, dict[Hashable, list[tuple[str, str, str]]]] = {}
    for session, participant, given in entries:
        key = spelling_key(given)
        # An import has numbered the people whom it kept apart.
        origin = None if {key, EVERYONE} & said else (origins[session], participant if participant != given else "")
        people.setdefault(key, {}).setdefault(origin, []).append((session, participant, given))
    names, apart = dict[tuple[str, str], str](), []
    for namesakes in people.values():
        described, several_files = [], len({own[0][0] for own in namesakes.values()}) > 1
        for number, own in enumerate(namesakes.values(), start=1):
            given = own[0][2]
            name = f"{given} ({number})" if len(namesakes) > 1 else given
            names |= {(session, participant): name for session, participant, _ in own}
            described.append(f"{name} in {own[0][0]}" if several_files else name)
        if len(namesakes) > 1:
            apart.append(some(described, 4))
    if apart:
        listing = "; ".join([*apart[:3], *([f"and {len(apart) - 3:,} more IDs"] if len(apart) > 3 else [])])
        tell(f"One ID may be two people, so these are kept apart: {listing}. {remedy}")
    return names


def told_apart_by_traits(trials: pd.DataFrame) -> pd.Series:
    """The participants, with sex or age added where one ID in one table has two that cannot both be true."""
    names = trials.participant
    person = [trials.session, trials.participant, trials.visit]
    for trait in [name for name in ("sex", "gender", "age") if name in trials]:
        values = trials[trait].astype(object)
        if trait == "age":
            ages = pd.to_numeric(values, errors="coerce").groupby(person)
            differs = ages.transform("max") - ages.transform("min") > _YEARS_WITHIN_A_VISIT
        else:
            values = values.map(
                {cell: cell[:1].casefold() if cell.casefold() not in MISSING else None for cell in values.unique()}
            )
            differs = values.groupby(person).transform("nunique") > 1
        if differs.any():
            names = names.mask(differs, names + " " + values.replace("", None).ffill().astype(str))
    return names


def _origins(files: Mapping[str, TrialFile]) -> dict[str, Hashable]:
    """Files share an origin if dotlab itself took them to be of one person."""
    sessions = {name: file.record for name, file in files.items() if file.record and file.found.is_session}
    origins: dict[str, Hashable] = {name: file.found.deposit or name for name, file in files.items()}
    first: dict[str, list[str]] = {}
    for name, record in sessions.items():
        first.setdefault(record.id, []).append(name)
        folder = files[name].path.absolute().parent
        if record.format == 1 and record.id == record.id_in(folder.name):
            # It has no links, but within one folder on one computer dotlab asked before it used an ID again.
            check = record.runs[0].check if record.runs else None
            origins[name] = (folder.parent, (check or {}).get("rig", {}).get("computer"))
        elif record.source == "simulated" and record.observer_seed:
            origins[name] = (folder.parent, record.observer_seed)
    for name, record in sessions.items():
        if record.follows:
            earlier = sorted(first.get(record.follows, []), key=lambda one: sessions[one].computer != record.computer)
            origins[name] = origins[earlier[0]] if earlier else record.follows
    return origins
