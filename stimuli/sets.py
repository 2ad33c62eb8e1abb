"""A stimulus set: its recipe, its elements and their checksum, and the folder that keeps them."""

import hashlib
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import BaseModel

from dotlab.errors import InputError
from dotlab.files import new_folder, replace_text
from dotlab.settings import read_json
from dotlab.stimuli.dots import choose_dots, make_dots, make_masks, make_practice
from dotlab.stimuli.elements import Array, arrays_text, checksum, read_arrays
from dotlab.stimuli.known_choices import known_choices
from dotlab.stimuli.own_arrays import own_arrays
from dotlab.stimuli.pairs.designs import make_pairs, own_pairs
from dotlab.stimuli.pairs.pair import Pair, pairs_text, read_pairs
from dotlab.stimuli.pairs.twins import choose_twins
from dotlab.stimuli.proportions import make_proportions
from dotlab.stimuli.recipes import DotArrays, PairsRecipe, ProportionRecipe, Recipe

FORMAT: Literal[2] = 2


class Blueprint(BaseModel, frozen=True):
    """All that decides a set's elements. The two lengths matter only to a controlled set."""

    recipe: Recipe
    window_deg: float
    occupancy_radius_deg: float

    @property
    def positions(self) -> str | None:
        return self.recipe.positions if isinstance(self.recipe, DotArrays) else None

    @property
    def essentials(self) -> dict[str, Any]:
        """A file of positions may move; it is judged by what it holds."""
        essentials = self.recipe.model_dump(mode="json")
        if isinstance(self.recipe, DotArrays):
            essentials["positions"] = bool(self.positions)
            if self.recipe.chooses:
                essentials |= self.model_dump(exclude={"recipe"})
        return essentials

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]

    def with_positions_in(self, folder: Path) -> Blueprint:
        if not self.positions:
            return self
        moved = {"positions": str(folder / PureWindowsPath(self.positions).name)}  # which splits at / and \\
        return self.model_copy(update={"recipe": self.recipe.model_copy(update=moved)})


class _Stored(BaseModel):
    format: Literal[1, 2]
    blueprint: Blueprint
    checksum: str


@dataclass(frozen=True)
class StimulusSet:
    """An array's name says its role: it starts with `practice` or `mask`, or it is a main array."""

    blueprint: Blueprint
    arrays: list[Array]
    pairs: list[Pair] = field(default_factory=list)
    format: int = FORMAT

    @cached_property
    def checksum(self) -> str:
        if not self.pairs:
            return checksum(self.arrays)
        return hashlib.sha256((checksum(self.arrays) + pairs_text(self.pairs)).encode()).hexdigest()

    @cached_property
    def main(self) -> list[Array]:
        return [array for array in self.arrays if not array.name.startswith(("practice", "mask"))]

    @cached_property
    def by_number(self) -> dict[int, list[Array]]:
        """The main arrays."""
        return {number: list(own) for number, own in groupby(sorted(self.main, key=len), len)}

    @cached_property
    def practice(self) -> list[Array]:
        return [array for array in self.arrays if array.name.startswith("practice")]

    @cached_property
    def masks(self) -> list[Array]:
        return [array for array in self.arrays if array.name.startswith("mask")]


def generate(blueprint: Blueprint) -> StimulusSet:
    known = known_choices(blueprint.fingerprint)
    if known and (made := assemble(blueprint, known.choices)).checksum == known.checksum:
        return made
    return assemble(blueprint, search(blueprint))


def assemble(blueprint: Blueprint, choices: list[int] | None, format: int = FORMAT) -> StimulusSet:
    recipe, pairs = blueprint.recipe, []
    if isinstance(recipe, ProportionRecipe):
        return StimulusSet(blueprint, make_proportions(recipe))
    own = own_arrays(recipe, Path(recipe.positions), plain=format == 1) if recipe.positions else []
    if isinstance(recipe, PairsRecipe):
        pairs = own_pairs(own, str(recipe.positions)) if own else make_pairs(recipe, choices)
        arrays = own or [array for pair in pairs for array in (pair.a, pair.b)]
    else:
        arrays = own or make_dots(recipe, choices)
        if not any(array.name.startswith("practice") for array in arrays):
            arrays += make_practice(recipe)
    return StimulusSet(blueprint, arrays + make_masks(recipe), pairs)


def search(blueprint: Blueprint) -> list[int] | None:
    """The candidates that keep a recipe's promises, if it chooses among any."""
    recipe = blueprint.recipe
    if isinstance(recipe, ProportionRecipe) or not recipe.chooses:
        return None
    if isinstance(recipe, PairsRecipe):
        return choose_twins(recipe, blueprint.window_deg)
    return choose_dots(recipe, blueprint.window_deg, blueprint.occupancy_radius_deg)


def load(folder: Path) -> StimulusSet:
    stored = read_json(_Stored, folder / "set.json")
    arrays = read_arrays(folder / "dots.csv")
    pairs = read_pairs(folder / "pairs.csv", arrays) if isinstance(stored.blueprint.recipe, PairsRecipe) else []
    found = StimulusSet(stored.blueprint, list(arrays.values()), pairs, stored.format)
    if found.checksum != stored.checksum:
        tables = "dots.csv or pairs.csv" if pairs else "dots.csv"
        raise InputError(f"{folder / tables} is not intact: it no longer matches its checksum. Restore it.")
    return found


def obtain(blueprint: Blueprint, folder: Path) -> StimulusSet:
    """The set in `folder`, which is made first if it is missing. A different set is never written over."""
    if not folder.exists():
        made = generate(blueprint)
        _store(made, folder)
        return made
    found = load(folder)
    old, new = found.blueprint.essentials, blueprint.essentials
    changed = [key for key in new if new[key] != old.get(key)]
    if not changed and blueprint.positions and assemble(blueprint, None, found.format).checksum != found.checksum:
        changed = ["positions"]
    if changed:
        raise InputError(
            f"{folder} holds a set that differs in {', '.join(changed)}, and a stored set is never written over. "
            "Give the new set another name in the config, or move that folder away."
        )
    return found


def _store(made: StimulusSet, folder: Path) -> None:
    with new_folder(folder) as draft:
        replace_text(draft / "dots.csv", arrays_text(made.arrays))
        if made.pairs:
            replace_text(draft / "pairs.csv", pairs_text(made.pairs))
        if positions := made.blueprint.positions:
            (draft / "source").mkdir()
            shutil.copyfile(positions, draft / "source" / Path(positions).name)
        # Labs publish this file, so it names the table and none of their folders.
        stored = _Stored(format=FORMAT, blueprint=made.blueprint.with_positions_in(Path()), checksum=made.checksum)
        replace_text(draft / "set.json", stored.model_dump_json(indent=1))


def verify(folder: Path) -> StimulusSet:
    """The stored set, if it is intact and its own recipe still gives it."""
    found = load(folder)
    try:
        blueprint = found.blueprint.with_positions_in(folder / "source")
        again = assemble(blueprint, search(blueprint), found.format).checksum
    except InputError as error:
        raise InputError(f"{folder} is intact, but does not regenerate: {error}") from None
    if again != found.checksum:
        raise InputError(f"{folder} is intact, but its recipe now gives other elements. Keep the stored ones.")
    return found
