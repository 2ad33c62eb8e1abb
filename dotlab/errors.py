"""The one kind of error that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Says what is wrong, where, and how to mend it. The command line prints it without a traceback."""


def suggestion(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    close = get_close_matches(wrong, names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(names)}."
