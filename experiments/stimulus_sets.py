"""A study's stimulus sets, made with their descriptions and pictures, or verified."""

from collections.abc import Iterator
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.stimuli.sets import obtain, verify


def _named(config: Config, name: str | None) -> list[str]:
    """A task's name stands for its sets."""
    if name is not None and (name in config.stimuli or name not in config.tasks):
        return [name]
    tasks = [config.tasks[name]] if name else config.tasks.values()
    variants = [variant for task in tasks for variant in task.variants()]
    return list(dict.fromkeys(one.set_name(condition) for one in variants for condition in one.conditions()))


def make_sets(
    config: Config, name: str | None, seed: int | None, out: Path, picture_suffixes: list[str]
) -> Iterator[str]:
    """Yields a line as each set is done."""
    for own in _named(config, name):
        blueprint, view, folder = config.blueprint(own, seed), config.view(own), out / own
        if "png" in picture_suffixes:
            config.require_fit(own)
        stimuli = obtain(blueprint, folder)
        # Imported only now, so that an impossible recipe is refused at once.
        from dotlab.stimuli.export import describe, export_pictures

        describe(stimuli, view, blueprint.window_deg, blueprint.occupancy_radius_deg, folder)
        for suffix in picture_suffixes:
            export_pictures(stimuli.arrays, view, folder, suffix)
        yield f"{folder}: {len(stimuli.main)} arrays, checksum {stimuli.checksum[:16]}"


def verify_sets(config: Config, name: str | None, out: Path) -> Iterator[str]:
    """Yields a line for each sound set, and then raises an InputError that names any others."""
    stored = sorted(path.parent for pattern in ("set.json", "[!.]*/set.json") for path in out.glob(pattern))
    folders = [out / own for own in _named(config, name)] if name else stored
    problems = [] if folders else [f"There is no stored set in {out}."]
    for folder in folders:
        try:
            yield f"{folder}: intact, and regenerates to checksum {verify(folder).checksum[:16]}"
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
