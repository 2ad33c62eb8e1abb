"""Text as pictures: wrapped, shaped and cut into pages, in the same way on every system."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from matplotlib.font_manager import get_font
from matplotlib.ft2font import FT2Font
from PIL import Image

from dotlab.errors import InputError
from dotlab.fonts import covering, font_file
from dotlab.stimuli.light import Rgb

# Letters are 3% of the screen's shorter side, and text fills at most this share of its width and height.
_LETTERS_PER_SCREEN = 33
_FILLED = 0.86
_LINE_PITCH = 1.3
_LONGEST_LINE = 42  # letter heights, since longer lines are hard to read
_RIGHT_TO_LEFT_MARK = "\u200f"


def require_fonts(texts: Iterable[str], font: str) -> None:
    if missing := covering("".join(texts), font).missing:
        shown = " ".join(f"{one} (U+{ord(one):04X})" for one in missing[:3]) + " " + " ".join(missing[3:40])
        raise InputError(
            f"No installed font has {len(missing)} of the characters in the config's texts: {shown.strip()}. "
            "Install a font for that script, such as its Noto Sans, or change the text."
        )


@dataclass(frozen=True)
class Typesetter:
    screen_px: tuple[int, int]
    font: str
    right_to_left: bool
    scale: float = 1.0

    @property
    def _letter_px(self) -> float:
        return self.scale * max(min(self.screen_px) / _LETTERS_PER_SCREEN, 12)

    @property
    def _lines_per_page(self) -> int:
        return int(_FILLED * self.screen_px[1] / (_LINE_PITCH * self._letter_px))

    def pages(self, text: str, footer: str) -> list[str]:
        """Pages that each leave room for the footer and a page number. They end with a paragraph where they can."""
        lines, footer_lines = self._lines(text), len(self._lines(footer))
        if len(lines) + 1 + footer_lines <= self._lines_per_page:
            return [text]
        room = max(self._lines_per_page - footer_lines - 2, self._lines_per_page // 2)
        pages = []
        while lines:
            gaps = [index for index, line in enumerate(lines[: room + 1]) if not line and index > room // 2]
            end = gaps[-1] if gaps and len(lines) > room else room
            pages.append("\n".join(lines[:end]).strip())
            lines = lines[end:]
        return [page for page in pages if page]

    def draw(self, text: str, colour: Rgb) -> Image.Image:
        """Centred lines on a clear ground. A text that cannot have pages, such as a question, shrinks to fit."""
        lines = self._lines(text)
        if len(lines) > self._lines_per_page and self._letter_px > 4:
            return replace(self, scale=0.85 * self.scale).draw(text, colour)
        font, pitch_px = self._font(text), _LINE_PITCH * self._letter_px
        inked = []
        for row, line in enumerate(lines):
            if line:
                # Without the mark, a line that begins with a key's name would run from the left.
                font.set_text(_RIGHT_TO_LEFT_MARK + line if self.right_to_left else line)
                font.draw_glyphs_to_bitmap(antialiased=True)
                ascent_px = (font.get_width_height()[1] - font.get_descent()) / 64
                inked.append((Image.fromarray(font.get_image().copy()), round((row + 1) * pitch_px - ascent_px)))
        sides = max((ink.width for ink, _ in inked), default=1), math.ceil((len(lines) + 0.5) * pitch_px)
        # Sides that are odd or even as the screen's are put each pixel on one of its pixels.
        width, height = (side + (side + screen) % 2 for side, screen in zip(sides, self.screen_px, strict=True))
        opacity = Image.new("L", (width, height))
        for ink, top in inked:
            opacity.paste(255, ((width - ink.width) // 2, top), ink)
        picture = Image.new("RGB", opacity.size, colour)
        picture.putalpha(opacity)
        return picture

    def _font(self, text: str) -> FT2Font:
        font = get_font([font_file(family) for family in covering(text, self.font).families])
        font.set_size(self._letter_px, 72)
        return font

    def _lines(self, text: str) -> list[str]:
        font = self._font(text)
        widest_px = min(_FILLED * self.screen_px[0], _LONGEST_LINE * self._letter_px / self.scale)

        def fits(line: str) -> bool:
            font.set_text(line.rstrip())
            return font.get_width_height()[0] / 64 <= widest_px

        lines = []
        for paragraph in text.strip().expandtabs(4).splitlines():
            line = ""
            for word in _words(paragraph):
                for piece in [word] if fits(word) else _letters(word):
                    if line and not fits(line + piece):
                        lines.append(line.strip())
                        line = ""
                    line += piece
            lines.append(line.strip())
        return lines


def _words(paragraph: str) -> Iterator[str]:
    """A line may end after a space, and between the wide letters of Chinese and Japanese, which have none."""
    word = paragraph[:1]
    for before, letter in pairwise(paragraph):
        wide = unicodedata.east_asian_width(before) in "WF" and unicodedata.category(letter)[0] == "L"
        if letter != " " and (before in " \u200b" or (wide and unicodedata.category(before) != "Ps")):
            yield word
            word = ""
        word += letter
    yield word


def _letters(word: str) -> list[str]:
    """Each with its accents and vowel signs."""
    starts = [index for index, one in enumerate(word) if not index or unicodedata.category(one)[0] != "M"]
    return [word[start:end] for start, end in pairwise([*starts, len(word)])]
