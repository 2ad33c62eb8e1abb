"""A study's stimulus sets, made with their descriptions and pictures, or verified."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.task import TaskSettings
from dotlab.stimuli.sets import obtain, verify


def _named(config: Config, names: list[str]) -> list[str]:
    """A task's name stands for its sets, and no name for those of every task."""
    sets = []
    for name in names:
        sets += [name] if name in config.stimuli or name not in config.tasks else _sets_of([config.tasks[name]])
    return list(dict.fromkeys(sets if names else _sets_of(config.tasks.values())))


def _sets_of(tasks: Iterable[TaskSettings]) -> list[str]:
    variants = [variant for task in tasks for variant in task.variants()]
    return [one.set_name(condition) for one in variants for condition in one.conditions()]


def make_sets(
    config: Config, names: list[str], seed: int | None, out: Path, picture_suffixes: list[str], groups: bool
) -> Iterator[str]:
    """Yields a line as each set is done."""
    for own in _named(config, names):
        blueprint, view, folder = config.blueprint(own, seed), config.view(own), out / own
        if "png" in picture_suffixes:
            config.require_fit(own)
        stimuli = obtain(blueprint, folder)
        # Imported only now, so that an impossible recipe is refused at once.
        from dotlab.stimuli.export import describe, export_pictures

        describe(stimuli, view, blueprint, folder, groups)
        for suffix in picture_suffixes:
            export_pictures(stimuli.arrays, view, folder, suffix)
        pairs = sum(not pair.practice for pair in stimuli.pairs)
        size = f"{pairs} pairs" if pairs else f"{len(stimuli.main)} arrays"
        yield f"{folder}: {size}, checksum {stimuli.checksum[:16]}"


def verify_sets(config: Config, names: list[str], out: Path) -> Iterator[str]:
    """Yields a line for each sound set, and then raises an InputError that names any others."""
    stored = sorted(path.parent for pattern in ("set.json", "[!.]*/set.json") for path in out.glob(pattern))
    folders = [out / own for own in _named(config, names)] if names else stored
    problems = [] if folders else [f"There is no stored set in {out}."]
    for folder in folders:
        try:
            yield f"{folder}: intact, and regenerates to checksum {verify(folder).checksum[:16]}"
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
