"""Pages, wrapping and fonts."""

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager

from dotlab import fonts
from dotlab.errors import InputError
from dotlab.experiments.rig.text import Typesetter
from tests.studies import run_watched

# Code points that Unicode keeps for private use, and that no installed font is likely to have.
RARE, RARER = "\U0010fa01", "\U0010fa02"
PLAIN = Typesetter((1024, 768), "DejaVu Sans", right_to_left=False)


def ink(text, typesetter=PLAIN):
    return np.asarray(typesetter.draw(text, (0, 0, 0)))[..., 3] > 127


@pytest.fixture
def block_font(tmp_path, monkeypatch):
    """A newly installed font, whose only character is a solid square."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (800, 800), (800, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "block"])
    builder.setupCharacterMap({ord(RARE): "block"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "block": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Block", "styleName": "Regular", "psName": "Block"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "block.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "block.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    fonts._add_new_fonts.cache_clear()
    yield
    fonts._add_new_fonts.cache_clear()
    fonts._faces.cache_clear()


def test_a_character_that_the_font_lacks_comes_from_one_that_has_it(block_font):
    assert fonts.covering(f"a{RARE}\n{RARER}\u200f") == fonts.Coverage(("DejaVu Sans", "Block"), RARER)
    assert ink(RARE).sum() == pytest.approx((0.8 * 768 / 33) ** 2, rel=0.15)


@pytest.mark.parametrize(
    "changes",
    [
        {"tasks": {"number": {"instructions": RARER}}},
        {"tasks": {"number": {"question": RARER}}},
        {"tasks": {"number": {"factors": {"told": {"no": {}, "yes": {"instructions": RARER}}}}}},
        {"session": {"texts": {"closing": RARER}}},
    ],
)
def test_text_that_no_font_has_is_refused_by_its_characters_before_the_session_begins(small, changes):
    config = small(**changes)
    with pytest.raises(InputError, match=r"No installed font.*U\+10FA02"):
        run_watched(config, "number")
    assert not config.data("sessions").exists()


def test_a_font_that_is_not_installed_is_named(small, capsys):
    run_watched(small(session={"font": "No Such Sans"}), trial_limit=1)
    assert "No Such Sans is not installed" in capsys.readouterr().err


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from(["a ", "dots ", "\n", "\n\n", "W" * 90, "many words " * 30]), min_size=1, max_size=40),
    st.sampled_from([(640, 480), (1023, 767), (2880, 1800), (1080, 1920)]),
)
def test_pages_hold_the_whole_text_and_fit_the_screen_at_full_size(parts, size_px):
    typesetter, text = Typesetter(size_px, "DejaVu Sans", False), "".join(parts)
    pages = typesetter.pages(text, "Go on.")
    assert "".join("".join(pages).split()) == "".join(text.split())
    for page in pages:
        footer = "\n\nGo on.\n1 / 2" if len(pages) > 1 else "\n\nGo on."
        shown = ink(page.strip() + footer, typesetter)
        assert all(
            side < 0.9 * screen and side % 2 == screen % 2
            for side, screen in zip(shown.shape[::-1], size_px, strict=True)
        )
        prompt = ink(footer, typesetter)
        assert shown[-len(prompt) :].sum() == pytest.approx(prompt.sum(), rel=0.02)


def test_a_question_that_is_too_long_for_the_screen_shrinks():
    assert len(ink("How many?\n" * 60)) < 768


def test_arabic_letters_join_and_a_right_to_left_line_may_begin_with_a_key():
    assert ink("سس").shape[1] < 0.9 * 2 * ink("س").shape[1]
    leftwards = Typesetter((1024, 768), "DejaVu Sans", right_to_left=True)
    heavy_side = [np.nonzero(shown)[1].mean() / shown.shape[1] for shown in (ink("MMM ייי"), ink("MMM ייי", leftwards))]
    assert heavy_side[0] < 0.48 and heavy_side[1] > 0.52
