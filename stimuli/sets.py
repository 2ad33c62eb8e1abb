"""A stimulus set: its recipe, its elements and their checksum, and the folder that keeps them."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import BaseModel

from dotlab.errors import InputError
from dotlab.files import new_folder, replace_text
from dotlab.settings import read_json
from dotlab.stimuli.dots import make_dots
from dotlab.stimuli.elements import Array, arrays_text, checksum, read_arrays
from dotlab.stimuli.proportions import make_proportions
from dotlab.stimuli.recipes import DotsRecipe, Recipe


class Blueprint(BaseModel, frozen=True):
    """All that decides a set's elements. The two lengths matter only to a controlled set."""

    recipe: Recipe
    window_deg: float
    occupancy_radius_deg: float

    @property
    def essentials(self) -> dict[str, Any]:
        """A file of positions may move; it is judged by what it holds."""
        essentials = self.recipe.model_dump(mode="json")
        if isinstance(self.recipe, DotsRecipe):
            essentials["positions"] = bool(self.recipe.positions)
            if self.recipe.control.features:
                essentials |= self.model_dump(exclude={"recipe"})
        return essentials


class _Stored(BaseModel):
    format: Literal[1]
    blueprint: Blueprint
    checksum: str


@dataclass(frozen=True)
class StimulusSet:
    """An array's name says its role: it starts with `practice` or `mask`, or it is a main array."""

    blueprint: Blueprint
    arrays: list[Array]

    @cached_property
    def checksum(self) -> str:
        return checksum(self.arrays)

    @cached_property
    def main(self) -> list[Array]:
        return [array for array in self.arrays if not array.name.startswith(("practice", "mask"))]

    @property
    def practice(self) -> list[Array]:
        return [array for array in self.arrays if array.name.startswith("practice")]

    @property
    def masks(self) -> list[Array]:
        return [array for array in self.arrays if array.name.startswith("mask")]


def generate(blueprint: Blueprint) -> StimulusSet:
    recipe = blueprint.recipe
    if isinstance(recipe, DotsRecipe):
        return StimulusSet(blueprint, make_dots(recipe, blueprint.window_deg, blueprint.occupancy_radius_deg))
    return StimulusSet(blueprint, make_proportions(recipe))


def load(folder: Path) -> StimulusSet:
    stored = read_json(_Stored, folder / "set.json")
    found = StimulusSet(stored.blueprint, list(read_arrays(folder / "dots.csv").values()))
    if found.checksum != stored.checksum:
        raise InputError(f"{folder / 'dots.csv'} is not intact: it no longer matches its checksum. Restore it.")
    return found


def obtain(blueprint: Blueprint, folder: Path) -> StimulusSet:
    """The set in `folder`, which is made first if it is missing. A different set is never written over."""
    if not folder.exists():
        made = generate(blueprint)
        with new_folder(folder) as draft:
            replace_text(draft / "dots.csv", arrays_text(made.arrays))
            if positions := getattr(blueprint.recipe, "positions", None):
                (draft / "source").mkdir()
                shutil.copyfile(positions, draft / "source" / Path(positions).name)
            stored = _Stored(format=1, blueprint=blueprint, checksum=made.checksum)
            replace_text(draft / "set.json", stored.model_dump_json(indent=1))
        return made
    found = load(folder)
    old, new = found.blueprint.essentials, blueprint.essentials
    changed = [key for key in new if new[key] != old.get(key)]
    if not changed and new.get("positions") and generate(blueprint).checksum != found.checksum:
        changed = ["positions"]
    if changed:
        raise InputError(
            f"{folder} holds a set that differs in {', '.join(changed)}, and a stored set is never written over. "
            "Give the new set another name in the config, or move that folder away."
        )
    return found


def verify(folder: Path) -> StimulusSet:
    """The stored set, if it is intact and its own recipe still gives it."""
    found = load(folder)
    blueprint = found.blueprint
    if positions := getattr(blueprint.recipe, "positions", None):
        copy = {"positions": str(folder / "source" / PureWindowsPath(positions).name)}  # which splits at / and \\
        blueprint = blueprint.model_copy(update={"recipe": blueprint.recipe.model_copy(update=copy)})
    try:
        again = generate(blueprint).checksum
    except InputError as error:
        raise InputError(f"{folder} is intact, but does not regenerate: {error}") from None
    if again != found.checksum:
        raise InputError(f"{folder} is intact, but its recipe now gives other elements. Keep the stored ones.")
    return found
