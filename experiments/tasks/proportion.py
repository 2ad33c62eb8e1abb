"""Raidvee et al.: two kinds of element for 200 ms, and a key for the kind that there was more of."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Self, cast

import numpy as np
from pydantic import Field, model_validator

from dotlab.experiments.observers.proportion import ProportionObserver
from dotlab.experiments.responses.keys import Key, Keys, Verdicts, key_label
from dotlab.experiments.session.settings import fill, template
from dotlab.experiments.tasks.adaptive import Adaptable, Offer
from dotlab.experiments.tasks.task import Condition, Setup, recipe_of_kind
from dotlab.experiments.tasks.trial import STIMULUS, Screen, Trial
from dotlab.settings import Code, DotCount, Positive, in_milliseconds, without_nulls
from dotlab.stimuli.elements import Array
from dotlab.stimuli.recipes import Attribute, ProportionRecipe, Recipe


def proportion_recipe(recipes: Mapping[str, Recipe], name: str) -> ProportionRecipe:
    return cast(ProportionRecipe, recipe_of_kind(recipes, name, "proportion"))


class Proportion(Adaptable):
    stimuli: Annotated[dict[Attribute, Code[str]], without_nulls, Field(min_length=1)]
    totals: Annotated[list[DotCount], Field(min_length=1)]
    mix_totals: bool
    duration_ms: Positive
    respond_ms: Annotated[Positive, in_milliseconds]
    keys: tuple[Key, Key]
    verdicts: Verdicts = Verdicts()
    instructions: dict[Attribute, Annotated[str, template("a_key", "b_key")]]
    observer: ProportionObserver

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.keys[0] == self.keys[1]:
            raise ValueError("keys must be two different keys")
        if len(set(self.totals)) < len(self.totals):
            raise ValueError("totals holds a number twice")
        for attribute, text in self.instructions.items():
            if "{a_key}" not in text or "{b_key}" not in text:
                raise ValueError(f"instructions.{attribute} needs {{a_key}} and {{b_key}}, as the keys alternate")
        return self

    def conditions(self) -> list[Condition]:
        totals: list[str | int] = ["mixed"] if self.mix_totals else [*self.totals]
        return [{"attribute": attribute, "total": total} for attribute in self.stimuli for total in totals]

    def set_name(self, condition: Condition) -> str:
        return self.stimuli[str(condition["attribute"])]

    def check_sets(self, recipes: Mapping[str, Recipe]) -> None:
        for attribute, name in self.stimuli.items():
            recipe = proportion_recipe(recipes, name)
            if recipe.attribute != attribute:
                raise ValueError(f"stimuli.{attribute} names {name}, which is a set of another attribute")
            if missing := set(self.totals) - set(recipe.levels):
                raise ValueError(f"totals holds {min(missing)}, but stimuli.{name}.levels does not")

    def exposures_ms(self) -> list[float]:
        return [self.duration_ms]

    def totals_in(self, condition: Condition) -> list[int]:
        return self.totals if self.mix_totals else [int(condition["total"])]

    def sided_keys(self, condition: Condition) -> tuple[str, str] | None:
        return self.keys if condition["attribute"] == "orientation" else None

    def trials(self, setup: Setup) -> list[Trial]:
        attribute, totals = str(setup.condition["attribute"]), self.totals_in(setup.condition)
        a_key, b_key = self.keys[::-1] if setup.swap_keys else self.keys
        response = Keys({"a": a_key, "b": b_key}, self.respond_ms / 1000, self.verdicts)
        instructions = fill(self.instructions[attribute], a_key=key_label(a_key), b_key=key_label(b_key))

        @cache
        def p_a(n_a: int, n_b: int) -> float:
            return float(self.observer.chances(attribute, totals, n_a, n_b)[0])

        def answer(n_a: int, n_b: int, rng: np.random.Generator) -> str:
            return "a" if rng.random() < p_a(n_a, n_b) else "b"

        def trial(array: Array, practice: bool) -> Trial:
            n_a = array.n_a
            n_b = len(array) - n_a
            return Trial(
                (Screen.of(STIMULUS, array, setup.view, self.duration_ms),),
                response,
                instructions,
                columns={"array": array, "attribute": attribute, "n_a": n_a, "n_b": n_b},
                observer=partial(answer, n_a, n_b),
                practice=practice,
                truth=None if n_a == n_b else "a" if n_a > n_b else "b",
                signal=n_a / len(array),
            )

        def shuffled(arrays: Sequence[Array]) -> list[Array]:
            own = [array for array in arrays if len(array) in totals]
            return [own[index] for index in setup.rng.permutation(len(own))]

        practice = [trial(array, True) for array in shuffled(setup.stimuli.practice)]
        main = shuffled(setup.stimuli.main)
        if not self.adaptive:
            return practice + [trial(array, False) for array in main]
        offers = [Offer(trial(array, False), array.n_a, len(array) - array.n_a, curve=len(array)) for array in main]
        return practice + self.adaptive.placed(offers, "proportion", "binomial", setup.rng)
