"""Telling the person who withdraws from others who have their ID, as the analysis does."""

from pathlib import Path

from dotlab.analysis.study.loading import load_study
from dotlab.analysis.withdrawal.traces import given_id
from dotlab.analysis.wording import listed
from dotlab.errors import InputError
from dotlab.experiments.config import Config


def lines_among_namesakes(config: Config, sessions: Path, name: str) -> dict[Path, set[int]] | None:
    """The lines of each table that are theirs, if the analysis calls them `7 (2)`. None if the ID is theirs alone."""
    everyone = config.analysis.exclude.model_copy(update={"participants": [], "sessions": []})
    try:
        study = load_study(sessions, config.analysis.model_copy(update={"compare": [], "exclude": everyone}))
    except InputError:  # a study that cannot be analysed must not keep anyone from withdrawing
        return None
    rows = study.trials[study.trials.given_id.str.casefold() == given_id(name)]
    first = rows[rows.participant != rows.given_id].drop_duplicates("participant")
    if len(first) < 2:
        return None
    own = rows[rows.participant.str.casefold() == name.casefold()]
    if own.empty or name.casefold() == given_id(name):
        places = [f"{who} in {study.files[file].path}" for who, file in first[["participant", "session"]].to_numpy()]
        raise InputError(
            f"That ID may be several people: {listed(places)}.\nName the one who withdraws, as in "
            f'"{first.participant.iloc[0]}". If they are one person, list the ID under analysis.same_person.'
        )
    rows = rows[rows.index.isin(own.index) | rows.excluded.isin({f"copy of {file}" for file in own.session})]
    return {study.files[file].path.resolve(): set(lines) for file, lines in rows.line.groupby(rows.session)}
