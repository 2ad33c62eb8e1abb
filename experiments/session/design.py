"""A session's trials: those of its kind of task, crossed with its factors, dealt, blocked and numbered."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.session.counterbalance import crossed_order
from dotlab.experiments.tasks.masks import with_masks
from dotlab.experiments.tasks.population import Person
from dotlab.experiments.tasks.task import Condition, Setup, TaskSettings
from dotlab.experiments.tasks.trial import MASK, Screen, Trial
from dotlab.stimuli.elements import Array
from dotlab.stimuli.sets import StimulusSet

Sets = Callable[[str], StimulusSet]


@dataclass(frozen=True)
class Design:
    """`trials` are in their planned order, each block's practice before its main trials."""

    trials: list[Trial]
    checksums: dict[str, str]
    sets: dict[str, StimulusSet]

    @cached_property
    def names(self) -> dict[Array, str]:
        """Each array's name in the session's files. Among several sets it starts with its set's, to be unique."""
        fields = [placed for trial in self.trials for screen in trial.screens for placed in screen.scene.fields]
        names = {placed.array: placed.array.name for placed in fields if placed.array is not None}
        if len(self.sets) > 1:
            for set_name, stimuli in self.sets.items():
                own = [array for array in stimuli.arrays if array in names]
                names |= {array: f"{set_name}.{array.name}" for array in own}
        return names


def design(
    config: Config, settings: TaskSettings, condition: Condition, seed: int = 0, slot: int = 0,
    swap_keys: bool = False, stored: Sets | None = None, person: Person | None = None,
) -> Design:  # fmt: skip
    """`stored` gives a set by its name; by default it is the study's stored copy. `person` is a simulated one."""
    sets: dict[str, StimulusSet] = {}
    checksums: dict[str, str] = {}
    rng = np.random.default_rng([seed, *b"design"])

    def made_by(variant: TaskSettings, cell: int) -> list[Trial]:
        """Every cell starts from the same seed, so an array differs between levels only in what they change."""
        name = variant.set_name(condition)
        if name not in sets:
            sets[name] = (stored or config.stimulus_set)(name)
            checksums[name] = sets[name].checksum
        if variant.mask_ms:
            sets[name] = with_masks(sets[name])
        view = config.view(name, variant.appearance)
        try:
            variant = variant.answered_by(person, settings, [seed, cell]) if person else variant
        except ValueError as error:
            raise InputError(f"A simulated observer is impossible. {error}.") from None
        own_rng, person_seed = np.random.default_rng(seed), person.seed if person else 0
        trials = variant.trials(Setup(sets[name], view, condition, swap_keys, own_rng, person_seed))
        masks = sets[name].masks
        return [_completed(trial, variant, masks, rng) for trial in trials]

    cells = settings.cells()
    practice, main = [], []
    for index, cell in enumerate(cells):
        trials = made_by(cell.main, index)
        main.append([trial for trial in trials if not trial.practice])
        practice.append(
            [one for one in (trials if cell.practice is cell.main else made_by(cell.practice, index)) if one.practice]
        )
    levels = [cell.levels for cell in cells]
    practice = _dealt(practice, levels, rng)
    if settings.each_array == "one-level":
        main = _dealt(main, levels, rng)
    blocks = [tuple(own[name] for name in settings.blocked) for own in levels]
    ordered: list[Trial] = []
    numbers: Counter[str] = Counter()
    for number, block in enumerate(crossed_order(list(dict.fromkeys(blocks)), slot), start=1):
        for prefix, phase in (("p", practice), ("t", main)):
            inside = [
                (own, trial)
                for own, one, all_ in zip(levels, blocks, phase, strict=True)
                if one == block
                for trial in all_
            ]
            for index in rng.permutation(len(inside)) if len(cells) > 1 else range(len(inside)):
                numbers[prefix] += 1
                own, trial = inside[index]
                ordered.append(replace(trial, id=f"{prefix}{numbers[prefix]}", levels=own, block=number))
    return Design(ordered, checksums, sets)


def _completed(trial: Trial, settings: TaskSettings, masks: list[Array], rng: np.random.Generator) -> Trial:
    """With what every task can have."""
    screens, (least_ms, most_ms) = trial.screens, settings.ready_ms
    if settings.mask_ms and not any(screen.name == MASK for screen in screens):
        screens += (Screen(MASK, screens[-1].scene.holding(masks[rng.integers(len(masks))]), settings.mask_ms),)
    if any(settings.offset_deg):
        screens = tuple(replace(screen, scene=screen.scene.moved(settings.offset_deg)) for screen in screens)
    ready_ms = least_ms if least_ms == most_ms else round(rng.uniform(least_ms, most_ms))
    return replace(trial, screens=screens, ready_ms=ready_ms, feedback_ms=settings.feedback_ms)


def _dealt(cells: list[list[Trial]], levels: list[dict[str, str]], rng: np.random.Generator) -> list[list[Trial]]:
    """Each display goes to one of the cells that have it: evenly in all, for each right key, number and duration."""
    if len(cells) == 1:
        return cells
    offers: dict[Hashable, dict[int, Trial]] = defaultdict(dict)
    for cell, trials in enumerate(cells):
        showings: Counter[tuple[Array, ...]] = Counter()
        for trial in trials:
            showings[trial.arrays] += 1
            offers[trial.arrays, showings[trial.arrays]][cell] = trial

    def number_of(offer: dict[int, Trial]) -> tuple[float, ...]:
        trial = next(iter(offer.values()))
        return (*map(len, trial.arrays), trial.expected_score or 0)

    def right_key(offer: dict[int, Trial]) -> str:
        truth = next(iter(offer.values())).truth
        return truth if isinstance(truth, str) else ""

    kept: list[list[Trial]] = [[] for _ in cells]
    had: Counter[Hashable] = Counter()
    for offer in sorted(offers.values(), key=lambda offer: (right_key(offer), number_of(offer), rng.random())):
        number, needs = number_of(offer), {}
        for cell, trial in offer.items():
            at_levels = sum(had[level, number] for level in levels[cell].items())
            needs[cell] = (
                len(kept[cell]),
                had[cell, number],
                at_levels,
                had[cell, trial.screens[0].duration_ms],
                rng.random(),
            )
        cell = min(needs, key=needs.__getitem__)
        kept[cell].append(offer[cell])
        had.update([(cell, number), (cell, offer[cell].screens[0].duration_ms)])
        had.update((level, number) for level in levels[cell].items())
    return kept
