"""Who it is that withdraws: one person, as the analysis knows them, and no one else with their ID."""

from dataclasses import dataclass
from pathlib import Path

from dotlab.analysis.study.loading import load_identities
from dotlab.analysis.withdrawal.traces import given_id, their_lines
from dotlab.analysis.wording import listed
from dotlab.errors import InputError
from dotlab.experiments.config import Config


@dataclass(frozen=True)
class Person:
    """`names` are the spellings of their ID, in lower case. If others have it too, `lines` are theirs in each table."""

    names: list[str]
    sessions: Path
    lines: dict[Path, set[int]] | None = None

    def lines_in(self, file: Path) -> set[int]:
        if self.lines and file.resolve().is_relative_to(self.sessions.resolve()):
            return self.lines.get(file.resolve(), set())
        return their_lines(file, self.names)


def identify(config: Config, sessions: Path, name: str) -> Person:
    name, everyone = name.casefold(), config.analysis.exclude.model_copy(update={"participants": [], "sessions": []})
    try:
        study = load_identities(sessions, config.analysis.model_copy(update={"exclude": everyone}))
    except InputError:  # a study that cannot be analysed must not keep anyone from withdrawing
        return Person([name], sessions)
    trials, given = study.trials, study.trials.given_id.str.casefold()
    rows = trials[given == given_id(name)]
    namesakes = rows[rows.participant.str.endswith(")") & (rows.participant != rows.given_id)]
    first, own = namesakes.drop_duplicates("participant"), namesakes[namesakes.participant.str.casefold() == name]
    if len(first) < 2 and own.empty:
        spellings = given[trials.participant.isin(rows.participant)] if name == given_id(name) else []
        return Person(list(dict.fromkeys([name, *spellings])), sessions)
    if own.empty:
        places = [f"{who} in {study.files[file].path}" for who, file in first[["participant", "session"]].to_numpy()]
        raise InputError(
            f"That ID may be several people: {listed(places)}.\nName the one who withdraws, as in "
            f'"{first.participant.iloc[0]}". If they are one person, list the ID under analysis.same_person.'
        )
    rows = rows[rows.index.isin(own.index) | rows.excluded.isin({f"copy of {file}" for file in own.session})]
    lines = {study.files[file].path.resolve(): set(lines) for file, lines in rows.line.groupby(rows.session)}
    return Person([name], sessions, lines)
