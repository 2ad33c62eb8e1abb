"""Lists in notices, which must stay a line or two however large the study."""

from collections.abc import Sequence

from dotlab.analysis.wording import listed


def some(names: Sequence[str], most: int = 12) -> str:
    return listed(names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"])
