"""How a task's simulated observer differs between people, groups, visits and levels. All the differences add up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from dotlab.experiments.changes import changed
from dotlab.experiments.tasks.factors import level_name
from dotlab.settings import Settings

Values = dict[Any, Any]


@dataclass(frozen=True)
class Person:
    """A simulated participant at one visit. `traits` holds their fields and `visit`; `seed` never changes."""

    seed: int
    traits: Mapping[str, str] = field(default_factory=dict)
    # The middle of each trait that is drawn from a range, from where its slopes count.
    centres: Mapping[str, float] = field(default_factory=dict)


class Population(Settings):
    """Each innermost part has the shape of `observer`.

    `sd` is between people, and `sd_within` between one person's levels and sessions.
    """

    sd: Values = {}
    sd_within: Values = {}
    levels: dict[str, dict[Annotated[str, BeforeValidator(level_name)], Values]] = {}
    slopes: dict[str, Values] = {}

    @property
    def amounts(self) -> list[Values]:
        return [self.sd, self.sd_within, *self.slopes.values()]

    def expected(self, observer: Values, base: Values, person: Person) -> Values:
        """For people with these traits. `base` is the task's own observer, from which a level's values differ."""
        for trait, levels in self.levels.items():
            observer = shifted(observer, base, levels.get(person.traits.get(trait, "").casefold(), {}))
        for trait, slopes in self.slopes.items():
            if value := person.traits.get(trait):
                observer = added(observer, slopes, float(value.replace(",", ".")) - person.centres.get(trait, 0))
        return observer

    def scattered(self, observer: Values, person: Person, occasion: list[int], share: float) -> Values:
        """With this share of the person's own departure from what is expected."""
        for sds, seed in ((self.sd, [person.seed]), (self.sd_within, [person.seed, *occasion])):
            for name, sd in sds.items():
                # By name, so that a person's window is the same in every task that has one.
                draw = np.random.default_rng([*seed, *str(name).encode()]).standard_normal()
                observer = added(observer, {name: sd}, share * draw)
        return observer


def added(values: Any, amounts: Any, times: float) -> Any:
    """One amount may stand for a whole section or list of numbers."""
    if isinstance(values, dict):
        by_key = amounts if isinstance(amounts, dict) else dict.fromkeys(values, amounts)
        if unknown := by_key.keys() - values.keys():
            raise ValueError(f"the observer has no setting {min(map(str, unknown))}")
        return values | {key: added(values[key], amount, times) for key, amount in by_key.items()}
    if not (_numeric(values) and _numeric(amounts)):
        raise ValueError(f"{amounts} cannot be added to the observer's {values}, as both must be numbers")
    return (np.asarray(values, float) + times * np.asarray(amounts, float)).tolist()


def shifted(values: Values, base: Values, changes: Values) -> Values:
    """Each number moves as far as `changes` would move it from `base`; anything else is replaced."""
    moved = {}
    for key, new in changes.items():
        now: Any = values.get(key)
        old: Any = base.get(key)
        if all(isinstance(one, dict) for one in (now, old, new)):
            moved[key] = shifted(values[key], base[key], new)
        elif now != old and all(map(_numeric, (now, old, new))) and np.shape(now) == np.shape(old) == np.shape(new):
            moved[key] = added(added(now, old, -1), new, 1)
        else:
            moved[key] = new
    return changed(values, moved)


def _numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_numeric, value))
    return isinstance(value, int | float) and not isinstance(value, bool)
