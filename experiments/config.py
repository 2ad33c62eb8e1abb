"""Loading the config: the shipped file, a lab's changes to it, and a preset on top."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from dotlab.errors import InputError, suggestion
from dotlab.experiments.analysis_settings import AnalysisSettings
from dotlab.experiments.changes import changed, flattened
from dotlab.experiments.finding import config_in, find_config
from dotlab.experiments.rig.monitor import Monitor
from dotlab.experiments.session.settings import SessionSettings
from dotlab.experiments.study_settings import Participants, Protocol
from dotlab.experiments.tasks import AnyTask
from dotlab.experiments.tasks.scene import Placed
from dotlab.experiments.tasks.task import TaskSettings
from dotlab.files import plain_name
from dotlab.settings import Settings, folded, read_yaml, validated
from dotlab.stimuli.light import read_readings
from dotlab.stimuli.recipes import Recipe
from dotlab.stimuli.sets import Blueprint, StimulusSet, obtain
from dotlab.stimuli.view import Appearance, View, px_per_deg

SHIPPED = Path(__file__).parent.parent / "config.yaml"
_MAX_DEPTH = 12
_OF_ONE_TASK = ("factors", "blocked", "each_array", "population")


class Appearances(Settings):
    dots: Appearance
    proportion: Appearance


class Config(Settings):
    monitor: Monitor
    appearance: Appearances
    stimuli: dict[str, Recipe]
    tasks: dict[str, AnyTask]
    session: SessionSettings
    analysis: AnalysisSettings
    participants: Participants = Participants()
    protocol: Protocol = Protocol()
    _folder: Path = Path()
    _file: Path | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for name in [*self.stimuli, *self.tasks]:
            plain_name(name, "the name")
        for name, task in self.tasks.items():
            try:
                self._check_people(task)
                for variant in task.variants():
                    if variant.conditions() != task.conditions():
                        raise ValueError("a level cannot change which sessions the task has, only what they show")
                    variant.check_sets(self.stimuli)
                    for condition in task.conditions() if variant.appearance else ():
                        self.looks(variant.set_name(condition), variant.appearance)
            except ValueError as error:
                raise ValueError(f"tasks.{name}: {error}") from None
        for name in self.protocol.all_tasks:
            if name not in self.tasks:
                raise ValueError(f"protocol: there is no task {name}. {suggestion(name, self.tasks)}")
        return self

    def _check_people(self, task: TaskSettings) -> None:
        task.check_population()
        people = self.participants
        if both := task.factors.keys() & people.fields.keys():
            raise ValueError(f"{min(both)} is one of participants.fields, so give the factor another name")
        traits = list(dict.fromkeys([*people.fields, *people.simulated, "visit"]))
        for trait in [*task.population.levels, *task.population.slopes]:
            if trait not in traits:
                raise ValueError(f"population: participants have no {trait}. {suggestion(trait, traits)}")
        dealt = people.simulated | {"visit": list(self.protocol.visits)}
        for trait, levels in task.population.levels.items():
            known = [str(value).casefold() for value in dealt.get(trait, [])]
            if known and (unknown := sorted(levels.keys() - set(known))):
                raise ValueError(f"population: no one's {trait} is {unknown[0]}. {suggestion(unknown[0], known)}")

    @property
    def file(self) -> Path | None:
        """The lab's config file that is in use, or None for the shipped settings alone."""
        return self._file

    def data(self, part: str) -> Path:
        return self._folder / "data" / part

    def in_folder(self, folder: Path) -> Self:
        """The same settings for the study whose data/ is in this folder."""
        moved = self.model_copy()
        moved._folder = folder
        return moved

    def task(self, name: str) -> TaskSettings:
        if name not in self.tasks:
            raise InputError(f"There is no task {name}. {suggestion(name, self.tasks)}")
        return self.tasks[name]

    def blueprint(self, name: str, seed: int | None = None) -> Blueprint:
        if name not in self.stimuli:
            raise InputError(f"There is no stimulus set {name}. {suggestion(name, self.stimuli)}")
        recipe = self.stimuli[name].model_copy(update={} if seed is None else {"seed": seed})
        return Blueprint(
            recipe=recipe, window_deg=self.analysis.window_deg, occupancy_radius_deg=self.analysis.occupancy_radius_deg
        )

    def stimulus_set(self, name: str) -> StimulusSet:
        """The study's stored copy, which is made first if it is missing."""
        return obtain(self.blueprint(name), self.data("stimuli") / name)

    def looks(self, set_name: str, changes: dict[str, Any] | None = None) -> Appearance:
        """`changes` is a task's own `appearance`."""
        looks: Appearance = getattr(self.appearance, self.stimuli[set_name].looks)
        return validated(Appearance, changed(looks.model_dump(), changes), "appearance") if changes else looks

    def view(self, set_name: str, changes: dict[str, Any] | None = None) -> View:
        """How the configured monitor shows this set."""
        recipe, looks, monitor = self.stimuli[set_name], self.looks(set_name, changes), self.monitor
        try:
            colours = looks.colours(monitor.light)
        except InputError as error:
            raise InputError(f"appearance.{recipe.looks}, {error}") from None
        scale = px_per_deg(monitor.resolution_px[0], monitor.width_cm, looks.distance_cm)
        return View(monitor.resolution_px, scale, recipe.field, monitor.light, colours)

    def fields(self, task: str) -> list[tuple[str, Placed]]:
        """Every field that the task can show, at any level, with the name of its set. No set is made for this."""
        return [
            (name, Placed(None, self.view(name, variant.appearance), (x + right, y + up)))
            for variant in self.task(task).variants()
            for name in dict.fromkeys(map(variant.set_name, variant.conditions()))
            for x, y in variant.places_deg()
            for right, up in [variant.offset_deg]
        ]

    def exposures_ms(self, task: str) -> list[float]:
        """Every duration that must be exact, at any level."""
        return sorted({ms for one in self.task(task).variants() for ms in (*one.exposures_ms(), one.mask_ms) if ms})

    def require_fit(self, set_name: str, placed: Placed | None = None) -> None:
        placed = placed or Placed(None, self.view(set_name))
        if placed.fill > 1:
            view, monitor = placed.view, self.monitor
            width, height = (side / view.px_per_deg for side in view.size_px)
            distance_cm = view.px_per_deg / px_per_deg(monitor.resolution_px[0], monitor.width_cm, 1)
            moved = ", moved by {:g}° and {:g}°,".format(*placed.offset_deg) if any(placed.offset_deg) else ""
            raise InputError(
                f"The field of {view.field.width_deg:g}° × {view.field.height_deg:g}°{moved} does not fit the screen "
                f"of {width:.1f}° × {height:.1f}°. Seat the participant nearer, and set "
                f"appearance.{self.stimuli[set_name].looks}.distance_cm to {int(distance_cm / placed.fill)} or less."
            )


def load_config(path: Path | str | None = None, preset: str | None = None, near: Sequence[Path | str] = ()) -> Config:
    """With no path, it is the config of the study that holds the data `near`, or else the one here, if any."""
    if path is None:
        path = find_config([Path(one) for one in near])
    elif Path(path).is_dir():
        path = config_in(Path(path)) or Path(path) / "config.yaml"
    source, folder = (SHIPPED, Path()) if path is None else (Path(path), Path(path).parent)
    values = shipped = _merged({"participants": Participants().model_dump()}, read_yaml(SHIPPED), source)
    if source.resolve() != SHIPPED.resolve():
        values = _merged(values, read_yaml(source), source)
    presets = _section(values, "presets", source)
    if preset is not None:
        if preset not in presets:
            raise InputError(f"There is no preset {preset}. {suggestion(preset, presets)}")
        values = _merged(values, _section(presets, preset, source), source)
    del values["presets"]
    for name in ("stimuli", "tasks"):
        kept = {key: entry for key, entry in _section(values, name, source).items() if entry is not None}
        # A shipped entry that was removed can still be the one that another is like.
        values[name] = {key: _inherited(shipped[name] | kept, key, source, shipped[name]) for key in kept}
    for recipe in values["stimuli"].values():
        if isinstance(recipe.get("positions"), str):
            recipe["positions"] = str((folder / recipe["positions"]).resolve())
    if isinstance(readings := _section(values, "monitor", source)["photometer"], str):
        values["monitor"]["photometer"] = read_readings(folder / readings)
    config = validated(Config, values, source).in_folder(folder)
    config._file = None if source.resolve() == SHIPPED.resolve() else source
    return config


def start_study(folder: Path, source: Path | None = None) -> Path:
    """Copy a config, by default the shipped one, into a study folder, with the tables that it names."""
    target = config_in(folder) or folder / "config.yaml"
    if target.exists():
        raise InputError(f"{target} exists already, and is never written over. Choose another folder.")
    load_config(source := source or SHIPPED)
    folder.mkdir(parents=True, exist_ok=True)
    for key, name in flattened(read_yaml(source)).items():
        is_table = key.endswith((".photometer", ".positions")) and isinstance(name, str)
        if is_table and (folder / name).resolve().is_relative_to(folder.resolve()) and not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.parent / name, folder / name)
    return shutil.copyfile(source, target)


def _section(values: dict[Any, Any], name: str, source: Path) -> dict[Any, Any]:
    if not isinstance(values[name], dict):
        raise InputError(f"{source}: {name} should hold indented lines of the form `name: value`.")
    return values[name]


def _merged(base: dict[Any, Any], changes: dict[Any, Any], source: Path, depth: int = 0) -> dict[Any, Any]:
    """Sections merge key by key; a list or a single value replaces the old one."""
    if depth > _MAX_DEPTH:
        raise InputError(f"{source}: settings are nested more than {_MAX_DEPTH} deep.")
    merged, seen = dict(base), set()
    for given, value in changes.items():
        key = folded(given)
        key = int(key) if isinstance(key, str) and key.isdecimal() else key
        if key in seen:
            raise InputError(f"{source}: {key} is set twice in one section.")
        seen.add(key)
        old = base.get(key)
        if isinstance(value, dict):
            merged[key] = _merged(old if isinstance(old, dict) else {}, value, source, depth + 1)
        elif value is not None or depth or not isinstance(old, dict):  # a bare heading changes nothing
            merged[key] = value
    return merged


def _inherited(
    entries: dict[Any, Any], name: str, source: Path, shipped: dict[Any, Any], heirs: tuple[str, ...] = ()
) -> dict[Any, Any]:
    entry = dict(_section(entries, name, source))
    if (parent := folded(entry.pop("like", None))) is None:
        return entry
    if not isinstance(parent, str) or parent not in entries or parent in (*heirs, name):
        raise InputError(f"{source}: {name} cannot be like {parent}. Name another entry of the same section.")
    inherited = _inherited(entries, parent, source, shipped, (*heirs, name))
    # A lab that gives `groups` a factor does not mean the shipped `number` to have it too.
    inherited = {key: value for key, value in inherited.items() if not (name in shipped and key in _OF_ONE_TASK)}
    return _merged(inherited, entry, source, 1)
