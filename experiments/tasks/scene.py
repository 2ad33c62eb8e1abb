"""What a timed screen shows: fields of elements at their places, and the fixation cross."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw

from dotlab.stimuli.elements import Array
from dotlab.stimuli.render import render_fields
from dotlab.stimuli.view import Offset, View


@dataclass(frozen=True)
class Placed:
    """A field, empty if it has no array. Its centre is `offset_deg` from fixation, with y upwards."""

    array: Array | None
    view: View
    offset_deg: Offset = (0.0, 0.0)

    @property
    def reach_px(self) -> tuple[float, float]:
        """The width and height of the centred box that holds it."""
        (width, height), (x, y) = self.view.field_px, self.offset_deg
        return width + 2 * abs(x) * self.view.px_per_deg, height + 2 * abs(y) * self.view.px_per_deg

    @property
    def fill(self) -> float:
        """The share of the screen's width or height that this box takes; over 1, the field does not fit."""
        return max(reach / screen for reach, screen in zip(self.reach_px, self.view.size_px, strict=True))

    @property
    def covers_fixation(self) -> bool:
        field, (x, y) = self.view.field, self.offset_deg
        return abs(x) <= field.width_deg / 2 and abs(y) <= field.height_deg / 2


@dataclass(frozen=True)
class Scene:
    """The cross is drawn if `ready`, and whenever it lies outside every field, where it can hide no element."""

    fields: tuple[Placed, ...]
    ready: bool = False

    def holding(self, array: Array | None) -> Scene:
        """The same fields, each with this array."""
        return Scene(tuple(Placed(array, placed.view, placed.offset_deg) for placed in self.fields))

    def moved(self, by_deg: Offset) -> Scene:
        places = [(one.offset_deg[0] + by_deg[0], one.offset_deg[1] + by_deg[1]) for one in self.fields]
        return Scene(tuple(replace(one, offset_deg=place) for one, place in zip(self.fields, places, strict=True)))

    def draw(self, fit: Callable[[View], View] = lambda view: view) -> Image.Image:
        """A picture to centre on the screen. `fit` turns the configured monitor's view into the window's."""
        views = [fit(placed.view) for placed in self.fields]
        picture = render_fields(
            [(one.array, view, one.offset_deg) for one, view in zip(self.fields, views, strict=True)]
        )
        colours = views[0].colours
        if self.ready or not any(placed.covers_fixation for placed in self.fields):
            arm, (x, y) = max(4, round(0.02 * (min(views[0].field_px) + 4))), (side // 2 for side in picture.size)
            for across, down in ((arm, 1), (1, arm)):
                ImageDraw.Draw(picture).rectangle([x - across, y - down, x + across - 1, y + down - 1], colours["text"])
        return picture
