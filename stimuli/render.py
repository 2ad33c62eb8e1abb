"""The one renderer. The window shows its pixels one to one, and a PNG holds the same pixels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dotlab.models.arrays import Floats, Ints
from dotlab.stimuli.elements import Array, Line
from dotlab.stimuli.view import Offset, View

Pixels = NDArray[np.uint8]
# Places in the flattened picture, and the share of each that a shape covers.
Cover = tuple[Ints, Floats]


def render(array: Array | None, view: View) -> Image.Image:
    """The field with its elements, to be centred on a screen of the surround's colour."""
    pixels = _empty_field(view).copy()
    if array is not None:
        flat = pixels.reshape(-1, 3)
        for paint, (places, shares) in _covers_by_paint(array, view):
            place, which = np.unique(places, return_inverse=True)
            flat[place] = view.light.mix(flat[place], view.rgb(paint), np.minimum(np.bincount(which, shares), 1))
    return Image.fromarray(pixels)


def render_fields(fields: Sequence[tuple[Array | None, View, Offset]]) -> Image.Image:
    """The same for fields at offsets from fixation. They move by whole pixels, and so keep the same ones."""
    parts = [(render(array, view), [round(deg * view.px_per_deg) for deg in offset]) for array, view, offset in fields]
    if [shift for _, shift in parts] == [[0, 0]]:
        return parts[0][0]
    width, height = (max(part.size[axis] + 2 * abs(shift[axis]) for part, shift in parts) for axis in (0, 1))
    picture = Image.new("RGB", (width, height), fields[0][1].colours["surround"])
    for part, (right, up) in parts:
        picture.paste(part, ((width - part.width) // 2 + right, (height - part.height) // 2 - up))
    return picture


def render_screen(array: Array, view: View) -> Image.Image:
    screen, field = Image.new("RGB", view.size_px, view.colours["surround"]), render(array, view)
    screen.paste(field, ((screen.width - field.width) // 2, (screen.height - field.height) // 2))
    return screen


def _band(offset: Floats, width: Floats | float) -> Floats:
    """The share of a pixel at `offset` from the middle of a band that lies inside it."""
    return np.clip(offset + width / 2 + 0.5, 0, 1) - np.clip(offset - width / 2 + 0.5, 0, 1)


@lru_cache(maxsize=8)
def _empty_field(view: View) -> Pixels:
    # Even or odd like the screen, so that centring the picture puts pixel on pixel.
    width, height = (
        int(field) + 4 + (int(field) + screen) % 2 for field, screen in zip(view.field_px, view.size_px, strict=True)
    )
    x, y = np.arange(width) - (width - 1) / 2, np.arange(height)[:, None] - (height - 1) / 2
    a, b = (side / 2 for side in view.field_px)
    if view.field.shape == "ellipse":
        reach = np.hypot(x / a, y / b) + 1e-12
        cover = np.clip(0.5 + (1 - reach) * reach / (np.hypot(x / a**2, y / b**2) + 1e-15), 0, 1)
    else:
        cover = _band(x, 2 * a) * _band(y, 2 * b)
    pixels = np.array([view.colours["surround"], view.colours["field"]], np.uint8)[(cover == 1).astype(int)]
    edge = (cover > 0) & (cover < 1)
    pixels[edge] = view.light.mix(pixels[edge], view.colours["field"], cover[edge])
    return pixels


def _covers_by_paint(array: Array, view: View) -> list[tuple[str, Cover]]:
    """In the order of painting: lines lie beneath the elements."""
    covers = [(line.color or "line", _cover(_as_element(line), "line", view)) for line in array.lines]
    paints = np.array(array.paints)
    for paint, kind in sorted(set(zip(paints.tolist(), array.kind.tolist(), strict=True))):
        covers.append((paint, _cover(array.part((paints == paint) & (array.kind == kind)), kind, view)))
    return covers


def _cover(elements: Array, kind: str, view: View) -> Cover:
    height, width, _ = _empty_field(view).shape
    x, y, size, stroke = (
        values[:, None, None] * view.px_per_deg for values in (*elements.xy.T, elements.size_deg, elements.width_deg)
    )
    centre_column, centre_row = (width - 1) / 2 + x, (height - 1) / 2 - y
    reach = int(np.hypot(size, stroke).max() / 2) + 2
    steps = np.arange(-reach, reach + 1)
    column, row = np.rint(centre_column).astype(int) + steps, np.rint(centre_row).astype(int) + steps[:, None]
    right, up = column - centre_column, centre_row - row
    if kind.startswith("line"):
        tilt = np.radians(elements.tilt_deg)[:, None, None]
        along, across = right * np.sin(tilt) + up * np.cos(tilt), right * np.cos(tilt) - up * np.sin(tilt)
        cover = _band(along, size) * _band(across, stroke)
    elif kind == "ring":
        cover = _band(np.sqrt(right**2 + up**2) - (size - stroke) / 2, stroke)
    else:
        # A soft edge adds π/12 of a pixel to a disc, which the radius gives back.
        radius = np.sqrt(np.maximum(size**2 / 4 - 1 / 12, 0))
        cover = np.clip(radius + 0.5 - np.sqrt(right**2 + up**2), 0, 1)
    touched = (cover > 0) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return (row * width + column)[touched], cover[touched]


def _as_element(line: Line) -> Array:
    right, up = line.ends[1] - line.ends[0]
    tilt_deg = np.degrees(np.arctan2(right, up))
    return Array.of("", [line.ends.mean(axis=0)], np.hypot(right, up), "line", tilt_deg, line.width_deg)


def render_svg(array: Array, view: View) -> str:
    """The field as a vector drawing whose units are degrees."""

    def ink(paint: str) -> str:
        return "#{:02x}{:02x}{:02x}".format(*view.rgb(paint))

    width, height = view.field.width_deg, view.field.height_deg
    box = f'x="{-width / 2}" y="{-height / 2}" width="{width}" height="{height}"'
    corners = f' rx="{width / 2}" ry="{height / 2}"' if view.field.shape == "ellipse" else ""
    shapes = [f'<rect {box} fill="{ink("surround")}"/>', f'<rect {box}{corners} fill="{ink("field")}"/>']
    for x, y, x2, y2, stroke, color in array.lines:
        pen = f'stroke="{ink(color or "line")}" stroke-width="{stroke}"'
        shapes.append(f'<line x1="{x}" y1="{-y}" x2="{x2}" y2="{-y2}" {pen}/>')
    inks = {paint: ink(paint) for paint in set(array.paints)}
    for (x, y, size, tilt, stroke), kind, paint in zip(array.values.tolist(), array.kind, array.paints, strict=True):
        place = f'transform="translate({x} {-y}) rotate({tilt})"'
        pen = f'stroke="{inks[paint]}" stroke-width="{stroke}"'
        if kind.startswith("line"):
            shapes.append(f'<line y1="{-size / 2}" y2="{size / 2}" {place} {pen}/>')
        elif kind == "ring":
            shapes.append(f'<circle r="{(size - stroke) / 2:g}" {place} fill="none" {pen}/>')
        else:
            shapes.append(f'<circle r="{size / 2}" {place} fill="{inks[paint]}"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{view.field_px[0]:.2f}" height="{view.field_px[1]:.2f}" '
        f'viewBox="{-width / 2} {-height / 2} {width} {height}">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
