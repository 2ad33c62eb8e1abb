"""Two arrays, side by side or one after the other, and a key for the one that had more dots."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from dotlab.experiments.observers.comparison import ComparisonObserver
from dotlab.experiments.responses.keys import Key, Keys, Verdicts, key_label
from dotlab.experiments.session.settings import fill, template
from dotlab.experiments.tasks.adaptive import EQUALITY, Adaptable, Offer
from dotlab.experiments.tasks.scene import Placed, Scene
from dotlab.experiments.tasks.task import Condition, Setup, recipe_of_kind
from dotlab.experiments.tasks.trial import MASK, STIMULUS, Screen, Trial
from dotlab.settings import Code, Positive, in_milliseconds
from dotlab.stimuli.pairs.pair import Pair, cue_ratios
from dotlab.stimuli.recipes import Recipe
from dotlab.stimuli.view import Offset

SIDE_BY_SIDE, SEQUENTIAL = "side-by-side", "sequential"
Arrangement = Code[Literal["side-by-side", "sequential"]]
_MODEL_OF_DESIGN = {"dewind": "cues", "standard": EQUALITY}


def _for_both(text: Any) -> Any:
    return dict.fromkeys((SIDE_BY_SIDE, SEQUENTIAL), text) if isinstance(text, str) else text


def _offers(pairs: Sequence[Pair], trials: Sequence[Trial]) -> list[Offer]:
    ratios, offers = cue_ratios(pairs), []
    for index, (pair, trial) in enumerate(zip(pairs, trials, strict=True)):
        cues = {name: float(values[index]) for name, values in ratios.items()}
        if "standard" in pair.facts:
            cues["probe_side"] = 1.0 if pair.facts["standard"] == "b" else -1.0
        grouping, kind = pair.facts.get("grouping"), pair.facts.get("congruency") or pair.facts.get("standard", "")
        offers.append(Offer(trial, len(pair.a), len(pair.b), grouping, kind, cues))
    return offers


class Comparison(Adaptable):
    stimuli: Code[str]
    arrangement: Arrangement = "side-by-side"
    separation_deg: Positive = 15.0
    duration_ms: Positive
    gap_ms: Annotated[Positive, in_milliseconds] = 600.0
    respond_ms: Annotated[Positive, in_milliseconds]
    keys: tuple[Key, Key]
    verdicts: Verdicts = Verdicts()
    instructions: Annotated[dict[Arrangement, Annotated[str, template("a_key", "b_key")]], BeforeValidator(_for_both)]
    observer: ComparisonObserver = ComparisonObserver()

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.keys[0] == self.keys[1]:
            raise ValueError("keys must be two different keys")
        text = self.instructions.get(self.arrangement, "")
        if "{a_key}" not in text or "{b_key}" not in text:
            raise ValueError(f"instructions.{self.arrangement} needs {{a_key}} and {{b_key}}")
        return self

    def set_name(self, condition: Condition) -> str:
        return self.stimuli

    def check_sets(self, recipes: Mapping[str, Recipe]) -> None:
        width_deg = recipe_of_kind(recipes, self.stimuli, "pairs").field.width_deg
        if self.arrangement == SIDE_BY_SIDE and self.separation_deg < width_deg + 1:
            raise ValueError(f"separation_deg must be {width_deg + 1:g} or more, to leave room for the cross")

    def exposures_ms(self) -> list[float]:
        return [self.duration_ms] if self.arrangement == SIDE_BY_SIDE else [self.duration_ms, self.gap_ms]

    def places_deg(self) -> list[Offset]:
        half = self.separation_deg / 2
        return [(-half, 0.0), (half, 0.0)] if self.arrangement == SIDE_BY_SIDE else [(0.0, 0.0)]

    def sided_keys(self, condition: Condition) -> tuple[str, str] | None:
        return self.keys if any(one.arrangement == SIDE_BY_SIDE for one in self.variants()) else None

    def trials(self, setup: Setup) -> list[Trial]:
        a_key, b_key = self.keys[::-1] if setup.swap_keys else self.keys
        response = Keys({"a": a_key, "b": b_key}, self.respond_ms / 1000, self.verdicts)
        instructions = fill(self.instructions[self.arrangement], a_key=key_label(a_key), b_key=key_label(b_key))
        pairs, observer = setup.stimuli.pairs, self.observer.watching(setup.stimuli.pairs)
        order = sorted(setup.rng.permutation(len(pairs)).tolist(), key=lambda index: not pairs[index].practice)
        trials = []
        for index in order:
            pair = pairs[index]
            n_a, n_b = len(pair.a), len(pair.b)
            trials.append(
                Trial(
                    self._screens(pair, index, setup),
                    response,
                    instructions,
                    columns={"pair": pair.name, "array_a": pair.a, "array_b": pair.b, "n_a": n_a, "n_b": n_b,
                             "shown": self.arrangement, **pair.facts},
                    observer=partial(observer, index),
                    practice=pair.practice,
                    truth=None if n_a == n_b else "a" if n_a > n_b else "b",
                    signal=n_a / (n_a + n_b),
                )
            )  # fmt: skip
        main = [pairs[index] for index in order if not pairs[index].practice]
        if not self.adaptive or not main:
            return trials
        offers = _offers(main, [trial for trial in trials if not trial.practice])
        model = _MODEL_OF_DESIGN.get(main[0].facts["design"], "weber")
        practice = [trial for trial in trials if trial.practice]
        return practice + self.adaptive.placed(offers, "comparison", model, setup.rng)

    def _screens(self, pair: Pair, index: int, setup: Setup) -> tuple[Screen, ...]:
        view, masks = setup.view, setup.stimuli.masks
        if self.arrangement == SIDE_BY_SIDE:
            left, right = self.places_deg()
            scene = Scene((Placed(pair.a, view, left), Placed(pair.b, view, right)))
            return (Screen(STIMULUS, scene, self.duration_ms),)
        screens = [Screen.of(STIMULUS, pair.a, view, self.duration_ms)]
        if self.mask_ms:  # the design masks the last screen, and the first array must fare no better
            screens.append(Screen.of(f"{MASK}_a", masks[index % len(masks)], view, self.mask_ms))
        gap = Screen.of("gap", None, view, self.gap_ms)
        return (*screens, gap, Screen.of(f"{STIMULUS}_b", pair.b, view, self.duration_ms))
