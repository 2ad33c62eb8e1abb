"""Colours and lines. Their geometry is checked with shapely, which did not place them."""

import csv
import io
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

from dotlab.errors import InputError
from dotlab.stimuli.elements import Array, Line, read_arrays
from dotlab.stimuli.features import measure
from dotlab.stimuli.render import render, render_fields, render_svg
from dotlab.stimuli.sets import generate, verify

OWN = "array,x_deg,y_deg,Colour,link\none,-2,0,red,1\none,2,0,Dark Green,1.0\none,0,3,,\n"


def joined_and_ink(array, field):
    """How many lines join two dots, and the length of line that shows, once nothing is found to cross."""
    dots = shapely.buffer(shapely.points(array.xy), array.size_deg / 2, quad_segs=16)
    lines = [shapely.LineString(line.ends) for line in array.lines]
    strokes = shapely.buffer(lines, [line.width_deg / 2 for line in array.lines])
    touched = [np.flatnonzero(shapely.intersects(stroke, dots)) for stroke in strokes]
    assert not any(a.intersects(b) for a, b in combinations(strokes, 2))
    assert (
        all(field.contains(line) for line in lines) and max(Counter(np.concatenate(touched)).values(), default=1) == 1
    )
    for line, own in zip(array.lines, touched, strict=True):
        assert not len(own) or sorted(array.xy[own].tolist()) == sorted(line.ends.tolist())
    return sum(len(own) == 2 for own in touched), sum(line.difference(shapely.union_all(dots)).length for line in lines)


@pytest.mark.parametrize(("seed", "numbers", "most"), [(1, [8, 13], 2), (2, [30, 35], 3), (3, [12, 12], 4)])
def test_lines_cross_nothing_and_only_the_joins_change_with_their_number(small, seed, numbers, most):
    def made(joined):
        recipe = {"seed": seed, "numbers": numbers, "lines": {"total": 5, "joined": joined, "length_deg": [1, 4]}}
        return generate(small(stimuli={"dots": recipe}).blueprint("dots")).main

    field = shapely.box(-10, -8, 10, 8)
    for index, (mixed, all_joined) in enumerate(zip(made([0, most]), made([most]), strict=True)):
        (joined, ink), (every, same_ink) = joined_and_ink(mixed, field), joined_and_ink(all_joined, field)
        assert (joined, every, len(mixed.lines), len(all_joined.lines)) == (index % 2 * most, most, 5, 5)
        assert np.array_equal(mixed.xy, all_joined.xy) and ink == pytest.approx(same_ink, abs=0.02)


@pytest.mark.parametrize("by", ["random", "region"])
def test_colours_take_equal_shares_and_move_no_dot(small, by):
    plain = generate(small().blueprint("dots")).main
    config = small(stimuli={"dots": {"colors": ["Red", "#00aa00"], "color_by": by}})
    config.stimulus_set("dots")
    apart = []
    for array, before in zip(config.stimulus_set("dots").main, plain, strict=True):
        red = np.array(array.color) == "red"
        assert np.array_equal(array.xy, before.xy) and abs(red.sum() - array.color.count("#00aa00")) <= 1
        apart.append(
            shapely.MultiPoint(array.xy[red]).convex_hull.disjoint(shapely.MultiPoint(array.xy[~red]).convex_hull)
        )
    assert np.mean(apart) == 1 if by == "region" else np.mean(apart) < 0.3


def test_a_labs_table_gives_colours_and_links_and_lines_are_not_dots(small, dotlab):
    Path("own.csv").write_text(OWN)
    config = small(stimuli={"dots": {"positions": "own.csv", "lines": {"total": 3}}})
    config.stimulus_set("dots")
    (array,) = verify(config.data("stimuli") / "dots").main
    assert array.color == ("red", "darkgreen", "") and array.lines[0] == Line(-2, 0, 2, 0, 0.1)
    assert len(array.lines) == 3 and joined_and_ink(array, shapely.box(-10, -8, 10, 8))[0] == 1
    row = next(csv.DictReader(io.StringIO(dotlab("measure", "data/stimuli/dots/dots.csv").out)))
    assert [row[name] for name in ("n_dots", "n_lines", "n_joined_pairs", "n_colors")] == ["3", "3", "1", "2"]
    assert float(row["hull_area_deg2"]) == 6
    assert measure(array, 4, 1)["total_area_deg2"] == pytest.approx(3 * np.pi * 0.48**2)
    assert read_arrays("own.csv")["one"].n_joined_pairs == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,-2,0,,1\na,2,0,,1\na,0,0.3,,", "crosses a dot"),
        ("a,-2,0,,1\na,2,0,,1\na,0,2,,2\na,0,-2,,2", "crosses another line"),
        ("a,-2,0,,1\na,2,0,,2", "a link joins two dots, but 1"),
        ("a,0,0,reed,", "'reed' is no colour"),
        ("ring,0,0,,\nring.,2,2,,", "Spell them alike"),
        ("ring,0,0,,\nｒｉｎｇ,2,2,,", "Spell them alike"),
        ("Mask01,0,0,,", "Rename the array"),
    ],
)
def test_a_table_that_cannot_be_shown_is_refused(small, rows, message):
    Path("own.csv").write_text(f"array,x_deg,y_deg,color,link\n{rows}\n", encoding="utf-8")
    with pytest.raises(InputError, match=message):
        small(stimuli={"dots": {"positions": "own.csv"}}).stimulus_set("dots")


def test_a_column_that_shapes_nothing_is_named(small, caplog):
    Path("own.csv").write_text("array,x_deg,y_deg,Radius\na,0,0,2\n")
    small(stimuli={"dots": {"positions": "own.csv"}}).stimulus_set("dots")
    assert "own.csv" in caplog.text and "Radius" in caplog.text


def test_a_set_of_format_1_whose_table_had_colours_stays_as_it_was_shown(small, caplog):
    Path("own.csv").write_text("array,x_deg,y_deg\none,-2,0\none,2,0\none,0,3\n")
    config = small(stimuli={"dots": {"positions": "own.csv"}})
    checksum, folder = config.stimulus_set("dots").checksum, config.data("stimuli") / "dots"
    for table in (Path("own.csv"), folder / "source" / "own.csv"):
        table.write_text(OWN)
    with pytest.raises(InputError, match="differs in positions"):
        config.stimulus_set("dots")
    (folder / "set.json").write_text((folder / "set.json").read_text().replace('"format": 2', '"format": 1'))
    assert config.stimulus_set("dots").checksum == verify(folder).checksum == checksum
    assert "Colour, link" in caplog.text


def test_the_picture_and_the_drawing_hold_each_colour_and_line(small):
    view = small(appearance={"dots": {"elements": {"line": "white", "red": [200, 0, 0]}}}).view("dots")
    plain = Array.of("", [[-2, 1], [2, 1], [0, -3]], 1.0)
    lines = (Line(-2, 1, 2, 1, 0.2), Line(4, -2, 7, 2, 0.2, "black"))
    array = replace(plain, color=("red", "yellow", ""), lines=lines)
    pixels = np.asarray(render(array, view))

    def at(x, y):
        return tuple(
            pixels[len(pixels) // 2 - round(y * view.px_per_deg), pixels.shape[1] // 2 + round(x * view.px_per_deg)]
        )

    assert [at(*xy) for xy in (*array.xy, (0, 1), (5.5, 0))] == [
        (200, 0, 0),
        (255, 255, 0),
        (0, 0, 255),
        (255,) * 3,
        (0,) * 3,
    ]
    light = view.light.gain[1][pixels[:, pixels.shape[1] // 2 + 70 :, 1]] / view.light.gain[1][128]
    assert (1 - light).sum() == pytest.approx(5 * 0.2 * view.px_per_deg**2, rel=0.02)
    svg = ElementTree.fromstring(render_svg(array, view))
    assert [dot.get("fill") for dot in svg.findall("{*}circle")] == ["#c80000", "#ffff00", "#0000ff"]
    assert [float(svg.findall("{*}line")[1].get(end)) for end in ("x1", "y1", "x2", "y2")] == [4, 2, 7, -2]


def test_a_field_keeps_its_pixels_at_any_offset(shipped):
    view, array = shipped.view("pairs-ratios"), Array.of("", [[1.23, -0.4]], 0.5)
    alone = np.asarray(render(array, view))
    both = np.asarray(render_fields([(array, view, (-8, 2)), (None, view, (8, 0))]))
    left = (both.shape[1] - alone.shape[1]) // 2 - round(8 * view.px_per_deg)
    top = (len(both) - len(alone)) // 2 - round(2 * view.px_per_deg)
    assert np.array_equal(both[top : top + len(alone), left : left + alone.shape[1]], alone)
    assert (both[..., 2] > 128).sum() == (alone[..., 2] > 128).sum()
