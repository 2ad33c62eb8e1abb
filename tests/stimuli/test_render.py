from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dotlab.errors import InputError
from dotlab.stimuli.elements import Array
from dotlab.stimuli.light import Light, Luminance
from dotlab.stimuli.render import render_screen, render_svg

offsets = st.floats(-1, 1)


def coverage(array, view, gun):
    """How much of each pixel the element covers, from the light that the pixel gives."""
    light = view.light.gain[gun][np.asarray(render_screen(array, view))[284:484, 412:612, gun]]
    field, ink = (view.light.gain[gun][view.colours[name][gun]] for name in ("field", array.kind[0]))
    return (light - field) / (ink - field)


@given(offsets, offsets, st.sampled_from([-20, 20]))
def test_a_two_arcmin_line_keeps_its_area_place_and_tilt_at_any_subpixel_position(shipped, x, y, tilt):
    view = shipped.view("orientation")
    cover = coverage(Array.of("", [[x, y]], 19 / 60, "line_a", tilt, 2 / 60), view, 1)
    points = np.stack(np.meshgrid(np.arange(200) - 99.5, 99.5 - np.arange(200))).reshape(2, -1)
    spread = np.cov(points, aweights=cover.ravel())
    assert cover.sum() == pytest.approx(19 * 2 * (view.px_per_deg / 60) ** 2, rel=0.02)
    assert np.average(points, axis=1, weights=cover.ravel()) == pytest.approx(
        np.array([x, y]) * view.px_per_deg, abs=0.05
    )
    assert np.degrees(np.arctan2(2 * spread[0, 1], spread[1, 1] - spread[0, 0]) / 2) == pytest.approx(tilt, abs=0.5)


@given(offsets, offsets, st.floats(11 / 60, 22 / 60))
def test_a_disc_keeps_its_area(shipped, x, y, size):
    view = shipped.view("color")
    cover = coverage(Array.of("", [[x, y]], size, "disc_a"), view, 1)
    assert cover.sum() == pytest.approx(np.pi / 4 * (size * view.px_per_deg) ** 2, rel=0.005)


def test_the_default_screen_is_the_papers(shipped):
    view = shipped.view("color")
    assert np.array(view.size_px) / view.px_per_deg == pytest.approx([12.9, 9.8], rel=0.01)
    found = [view.light.cd_m2(view.colours[name]) for name in ("disc_a", "disc_b", "field", "surround", "line_a")]
    assert found == pytest.approx([23.5, 23.5, 54, 64, 0.3], rel=0.03)
    assert view.colours["disc_a"][1:] == (0, 0) == view.colours["disc_b"][::2]


def test_the_svg_has_each_element_with_y_upwards(shipped):
    svg = render_svg(
        Array.of("", [[1, 2], [-1, 0]], 0.3, ["line_a", "line_b"], [-20, 20], 0.03), shipped.view("orientation")
    )
    lines = ElementTree.fromstring(svg).findall("{*}line")
    assert [line.get("transform") for line in lines] == [
        "translate(1.0 -2.0) rotate(-20.0)",
        "translate(-1.0 -0.0) rotate(20.0)",
    ]


def test_photometer_readings_give_the_luminance_asked_for_on_the_monitor_they_came_from(small):
    def monitor(rgb):
        return 0.1 + np.dot([30, 85, 10], (np.array(rgb) / 255) ** [2.6, 2.2, 1.9])

    rows = [
        ";".join(f"{v:g}" for v in [level, *(monitor(level * gun) for gun in np.eye(3))])
        for level in (0, 64, 128, 192, 255)
    ]
    Path("light.csv").write_text("\n".join(["Level;Red;Green;Blue", *rows]).replace(".", ","))
    colours = small(monitor={"photometer": "light.csv"}).view("color").colours
    found = [monitor(colours[name]) for name in ("disc_a", "disc_b", "field", "surround", "line_a")]
    assert found == pytest.approx([23.5, 23.5, 54, 64, 0.3], rel=0.012, abs=0.02)


@pytest.mark.parametrize(
    ("light", "gun", "cd_m2"), [(Light.srgb(100), "red", 23.5), (Light(0.5, Light.srgb(120).gain), "grey", 0.3)]
)
def test_a_luminance_that_the_monitor_cannot_reach_is_an_error(light, gun, cd_m2):
    with pytest.raises(InputError, match=f"cannot show {gun} at {cd_m2}"):
        light.rgb(Luminance(gun=gun, cd_m2=cd_m2))
