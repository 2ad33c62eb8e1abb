"""What the search chose for each shipped recipe, so that no participant waits for it. Verifying searches anew.

`python -m tests.stimuli.known_choices` writes the table again.
"""

import json
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Known:
    """`checksum` is that of the set whose promises the search checked."""

    choices: list[int]
    checksum: str


def known_choices(fingerprint: str) -> Known | None:
    entry = json.loads(TABLE.read_text(encoding="utf-8")).get(fingerprint)
    return Known(entry["choices"], entry["checksum"]) if entry else None
