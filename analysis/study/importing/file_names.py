"""Conditions that only the files' names tell apart, as in run_Z1_plain and run_Z1_adapted."""

import re
from collections.abc import Sequence
from pathlib import Path

from dotlab.analysis.study.importing.mapping import ImportMap

_MAX_CONDITIONS = 8
# What programs and file managers add to a name, apart from digits.
_NO_CONDITION = re.compile(
    r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|copy|kopie|copie|conflicted|backup|old|new|final|part|whole|full"
)


def conditions_in_names(paths: Sequence[Path], mapping: ImportMap) -> dict[Path, str]:
    """The words in which the names differ, if one ID has several and the mapping names no condition. Else nothing."""
    pattern = mapping.from_file_name.get("participant")
    if not pattern or len(mapping.from_file_name) > 1 or {"condition", "visit"} & set(mapping.given):
        return {}
    ids, words = {}, {}
    for path in paths:
        if (found := re.search(pattern, path.stem)) and found[1]:
            rest = f"{path.stem[: found.start(1)]} {path.stem[found.end(1) :]}".casefold()
            ids[path] = found[1]
            words[path] = [word for word in re.findall(r"[^\W\d_]{3,}", rest) if not _NO_CONDITION.fullmatch(word)]
    shared = set.intersection(*map(set, words.values())) if words else set()
    names = {path: " ".join(word for word in own if word not in shared) for path, own in words.items()}
    one_id_has_several = len({(ids[path], name) for path, name in names.items()}) > len(set(ids.values()))
    return names if one_id_has_several and all(names.values()) and len(set(names.values())) <= _MAX_CONDITIONS else {}
