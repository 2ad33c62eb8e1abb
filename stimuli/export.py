"""What a person looks at to know a set: its features, a contact sheet, and a picture of each array."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from dotlab.files import file_stem, replace_text
from dotlab.stimuli.elements import Array
from dotlab.stimuli.features import FEATURES, WITHOUT_GROUPS, Features, measure
from dotlab.stimuli.recipes import ProportionRecipe
from dotlab.stimuli.render import render, render_screen, render_svg
from dotlab.stimuli.sets import Blueprint, StimulusSet
from dotlab.stimuli.view import View
from dotlab.tables import records_text
from dotlab.workers import run_all

_SHEET_COLUMNS, _SHEET_ROWS, _THUMBNAIL_PX = 8, 6, 220
# Run-length coding suits flat colours, and is several times faster than the default search.
_QUICK_PNG: dict[str, Any] = {"compress_level": 1, "compress_type": zlib.Z_RLE}
_PLOTTED = [name for name in FEATURES if name == "n_groups" or not name.startswith(("n_", "exact"))]


def describe(stimuli: StimulusSet, view: View, blueprint: Blueprint, folder: Path, groups: bool) -> None:
    """Write features.csv, features.png and contact-sheet.png.

    Proportion displays get the window model only if `groups` asks: it takes minutes, and no analysis of them uses it.
    """
    arrays = stimuli.main + stimuli.practice
    names = WITHOUT_GROUPS if isinstance(blueprint.recipe, ProportionRecipe) and not groups else tuple(FEATURES)
    jobs = [(array, blueprint.window_deg, blueprint.occupancy_radius_deg, names) for array in arrays]
    features = run_all(measure, jobs, "Measuring arrays")
    rows = [{"array": array.name, **own} for array, own in zip(arrays, features, strict=True)]
    replace_text(folder / "features.csv", records_text(rows))
    _feature_plot(features[: len(stimuli.main)], names).savefig(folder / "features.png", dpi=110, pil_kwargs=_QUICK_PNG)
    _contact_sheet(stimuli, view).save(folder / "contact-sheet.png", **_QUICK_PNG)


def export_pictures(arrays: list[Array], view: View, folder: Path, suffix: str) -> None:
    """`suffix` is png or svg."""
    (folder / suffix).mkdir(exist_ok=True)
    named = list(zip(arrays, file_stems([array.name for array in arrays]), strict=True))
    jobs = [(named[start : start + 20], view, folder.resolve() / suffix, suffix) for start in range(0, len(named), 20)]
    run_all(_write_pictures, jobs, f"Writing {suffix.upper()} files")


def file_stems(names: list[str]) -> list[str]:
    """The same on every system. A name that Windows could not keep, or tell from another, ends in _."""
    taken, stems = set(), []
    own = {name.casefold() for name in names}
    for name in names:
        stem = file_stem(name)
        while stem.casefold() in taken or (stem != name and stem.casefold() in own):
            stem += "_"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def save_png(array: Array, view: View, path: Path) -> None:
    render_screen(array, view).save(path, **_QUICK_PNG)


def _write_pictures(named: list[tuple[Array, str]], view: View, folder: Path, suffix: str) -> None:
    for array, stem in named:
        if suffix == "png":
            save_png(array, view, folder / f"{stem}.png")
        else:
            (folder / f"{stem}.svg").write_text(render_svg(array, view), encoding="utf-8")


def _contact_sheet(stimuli: StimulusSet, view: View) -> Image.Image:
    """An even sample of the main arrays, each pair side by side, and a mask."""
    masks = stimuli.masks[:1]
    trials = [[pair.a, pair.b] for pair in stimuli.pairs if not pair.practice] or [[one] for one in stimuli.main]
    room = (_SHEET_COLUMNS * _SHEET_ROWS - len(masks)) // len(trials[0]) if trials else 0
    picks = np.linspace(0, len(trials) - 1, min(len(trials), room))
    shown = [array for pick in picks for array in trials[round(pick)]] + masks
    small = replace(view, px_per_deg=_THUMBNAIL_PX / max(view.field.width_deg, view.field.height_deg))
    width, height = (side + margin for side, margin in zip(render(None, small).size, (6, 20), strict=True))
    sheet = Image.new("RGB", (_SHEET_COLUMNS * width, -(-len(shown) // _SHEET_COLUMNS) * height), "white")
    for index, array in enumerate(shown):
        left, top = index % _SHEET_COLUMNS * width + 3, index // _SHEET_COLUMNS * height
        sheet.paste(render(array, small), (left, top + 17))
        ImageDraw.Draw(sheet).text((left, top + 3), f"{array.name} ({len(array)})", fill="black", font_size=12)
    return sheet


def _feature_plot(features: list[Features], names: tuple[str, ...]) -> Figure:
    figure = Figure(figsize=(12, 8))
    # Fixed margins, as an automatic layout draws the whole figure twice more.
    figure.subplots_adjust(left=0.065, right=0.99, bottom=0.065, top=0.96, wspace=0.36, hspace=0.42)
    for index, name in enumerate((name for name in _PLOTTED if name in names), start=1):
        points = np.array([(own["n_dots"], own[name]) for own in features], dtype=float).reshape(-1, 2)
        points = points[np.isfinite(points[:, 1])]
        axes = figure.add_subplot(3, 4, index, xlabel="Number of elements", ylabel=name)
        axes.plot(*points.T, ".", color="#0072b2", alpha=0.5)
        axes.locator_params(nbins=4)
        varies = len(points) > 2 and np.ptp(points, axis=0).min() > 1e-9
        # Places that are given spare matplotlib from measuring every tick label, three times over.
        axes.set_title(f"R = {np.corrcoef(points.T)[0, 1]:.2f}" if varies else "no spread", fontsize=10, y=1.0)
        axes.xaxis.set_label_coords(0.5, -0.15)
        axes.yaxis.set_label_coords(-0.2, 0.5)
    return figure
