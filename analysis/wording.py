"""Numbers and levels as the report and the tables spell them."""

from collections.abc import Collection, Iterable

from dotlab.analysis.findings import Levels

_NAMES = ("Weber", "DeWind", "Gauss")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """a, b and c."""
    *first, last = [*words] or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def level_text(factor: str, level: str | float) -> str:
    """A number is given with the unit that its factor's name ends in."""
    if isinstance(level, str):
        return level
    return f"{level:g} ms" if factor.endswith("_ms") else f"{level:g}"


def levels_text(levels: Levels, separator: str = ", ") -> str:
    """A level that is not known is passed over."""
    return separator.join(level_text(factor, level) for factor, level in levels.items() if level != "")


def factor_text(factor: str) -> str:
    """Its levels carry the unit."""
    return factor.replace("_ms", "").replace("_", " ")


def in_sentence(label: str) -> str:
    """An axis's label without its unit or its capital, unless that belongs to a name such as Weber."""
    words = label.partition(" (")[0]
    return words if words.startswith(_NAMES) or words[:2].isupper() else words[:1].lower() + words[1:]


def either(values: Iterable[object]) -> str:
    return listed(dict.fromkeys(map(str, values)), "or")


def span(values: Collection[float], spec: str = "g") -> str:
    """5–35, or one value where the ends are alike."""
    return "–".join(dict.fromkeys(format(value, spec) for value in (min(values), max(values))))
