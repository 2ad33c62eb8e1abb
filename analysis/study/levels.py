"""The levels of a factor: one spelling for each, and their natural order."""

import json
import re
from collections.abc import Iterable, Sequence

import pandas as pd

from dotlab.analysis.study.study import Study
from dotlab.analysis.wording import listed
from dotlab.tables import NUMBER, spelling_key

Level = str | float
_UNKNOWN = {"na", "n/a", "#n/a", "nan"}
# A contrast reads `later - earlier`, so what is compared against comes first.
_EARLY = re.compile(r"(baseline|pre|before|first|control|ctrl|healthy|sham|placebo)([\W_]?test|s)?([\W_].*)?")
_LATE = re.compile(r"follow.*|retention|delayed.*")


def respell(study: Study, column: str) -> None:
    """Levels that differ only in spelling take the commonest one."""
    spellings: dict[str, list[str]] = {}
    for level in study.trials[column].value_counts().index:
        spellings.setdefault("" if level.casefold() in _UNKNOWN else spelling_key(level), []).append(level)
    changes = {level: key and own[0] for key, own in spellings.items() for level in own}
    if any(level != new for level, new in changes.items()):
        study.trials[column] = study.trials[column].map(changes).astype(study.trials[column].dtype)
    for key, own in spellings.items():
        if key and len(own) > 1 and not NUMBER.fullmatch(key):
            study.notices.append(f"In {column}, {listed(map(repr, own))} are taken as one level.")


def ordered_levels(study: Study, factor: str, values: pd.Series) -> list[Level]:
    """The config's order; else pre before post and numbers rising; else as they first appear. Unknown comes last."""
    levels = values.dropna().unique().tolist()
    unknown = [""] if "" in levels or values.isna().any() else []
    levels = [level for level in levels if level != ""]
    if not all(isinstance(level, str) for level in levels):
        return [*sorted(levels), *unknown]
    configured = dict.fromkeys(level for order in _configured(study, factor, levels) for level in order)
    rest = [level for level in levels if level not in configured]
    if len({re.sub(r"-?\d+\.?\d*", "", level) for level in rest}) == 1:
        rest.sort(key=lambda level: [float(number) for number in re.findall(r"(?:(?<!\w)-)?\d+\.?\d*", level)])
    rest.sort(key=lambda level: bool(_LATE.fullmatch(level.casefold())) - bool(_EARLY.fullmatch(level.casefold())))
    return [*(level for level in configured if level in levels), *rest, *unknown]


def _configured(study: Study, factor: str, levels: list[str]) -> Iterable[Sequence[Level]]:
    seen = []
    for file in study.files.values():
        if file.sidecar:
            yield file.sidecar.levels.get(factor, [])
        if record := file.record:
            yield record.factors.get(factor, [])
            section = record.config.get("protocol") if factor == "visit" else _field(record.config, factor)
            if section and section not in seen:
                seen.append(section)
                text = json.dumps(section, ensure_ascii=False).casefold()
                places = {level: text.find(f'"{level.casefold()}"') for level in levels}
                yield sorted((level for level in levels if places[level] >= 0), key=places.__getitem__)


def _field(config: dict[str, object], name: str) -> object:
    """What the config says of one of the participants' fields, such as the groups to choose from."""
    section = config.get("participants")
    fields = section.get("fields", section) if isinstance(section, dict) else {}
    return fields.get(name) if isinstance(fields, dict) else None
