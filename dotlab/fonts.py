"""Which installed fonts can draw a text, for the participant's screen and for figures."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontPath
from matplotlib.ft2font import FT2Font

# It comes with matplotlib, so every computer has it.
DEFAULT_FAMILY = "DejaVu Sans"
_REGULAR = 400


@dataclass(frozen=True)
class Coverage:
    """The families to try for each character, in order, and the characters that no installed font has."""

    families: tuple[str, ...]
    missing: str


def covering(text: str, preferred: str = DEFAULT_FAMILY) -> Coverage:
    """The preferred family if it is installed, the default one, and as few others as the text needs."""
    families = list(dict.fromkeys([name for name in (_installed(preferred), DEFAULT_FAMILY) if name]))
    # Line breaks and direction marks have no shape.
    lacking = {one for one in text if unicodedata.category(one) not in ("Cc", "Cf", "Zl", "Zp")}
    for family in families:
        lacking -= _drawn_by(family, lacking)
    if lacking:
        _add_new_fonts()
        drawn = {family: _drawn_by(family, lacking) for family in _families()}
        while lacking & drawn[best := max(drawn, key=lambda family: len(lacking & drawn[family]))]:
            families.append(best)
            lacking -= drawn[best]
    return Coverage(tuple(families), "".join(one for one in dict.fromkeys(text) if one in lacking))


def is_installed(family: str) -> bool:
    return _installed(family) is not None


def font_file(family: str) -> FontPath:
    """The most ordinary face of a family that `covering` named."""
    face = min(
        (face for face in _faces() if face.name == family),
        key=lambda face: (face.style != "normal", face.stretch != "normal", abs(_weight(face) - _REGULAR)),
    )
    return FontPath(face.fname, face.index)


def _installed(wanted: str) -> str | None:
    if wanted not in _families():
        _add_new_fonts()
    return next((family for family in _families() if family.casefold() == wanted.strip().casefold()), None)


def _families() -> list[str]:
    """Those with a regular weight first, and of those the sans-serif ones."""
    ranked = sorted(_faces(), key=lambda face: (_weight(face) != _REGULAR, "Sans" not in face.name, face.name))
    return list(dict.fromkeys(face.name for face in ranked))


def _weight(face: FontEntry) -> int:
    return font_manager.weight_dict[face.weight] if isinstance(face.weight, str) else face.weight


def _drawn_by(family: str, characters: set[str]) -> set[str]:
    file = font_file(family)
    font = FT2Font(file.path, face_index=file.face_index)
    return {one for one in characters if font.get_char_index(ord(one))}


@cache
def _faces() -> list[FontEntry]:
    """A "last resort" font claims every character, and draws a box for each."""
    listed = font_manager.fontManager.ttflist
    return [
        face for face in listed if "lastresort" not in face.name.replace(" ", "").lower() and Path(face.fname).exists()
    ]


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the fonts once and for all, so it misses one that was installed to mend a refusal."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError):  # damaged, or made of bitmaps
            font_manager.fontManager.addfont(path)
    _faces.cache_clear()
