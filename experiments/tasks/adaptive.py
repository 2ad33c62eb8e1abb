"""Adaptive placement, for any task whose answer is A or B: its settings, and the chooser of its trials.

The models are imported late, so that a session with a fixed design starts without them.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler, model_validator

from dotlab.errors import InputError, suggestion
from dotlab.experiments.tasks.task import Cell, TaskSettings
from dotlab.experiments.tasks.trial import Answered, Trial
from dotlab.settings import Code, Count, NonNegative, Positive, Settings, as_list

if TYPE_CHECKING:
    from dotlab.models.choice.adaptive import Grid, Placement
    from dotlab.models.choice.model import ChoiceModel, Displays

EQUALITY = "point_of_equality"
USUAL_TRIALS = 100


@dataclass(frozen=True)
class Offer:
    """A main trial, with what a model needs to know of it.

    Each `curve`, such as a grouping or a total, has its own posterior. The `kind`s, such as congruent and
    incongruent, are shown equally often as far as that costs no information.
    """

    trial: Trial
    n_a: int
    n_b: int
    curve: Hashable = None
    kind: str = ""
    cues: Mapping[str, float] = field(default_factory=dict)


class Adaptive(Settings):
    """`trials` and `least_trials` count for each curve, at each combination of the factors' levels."""

    trials: Annotated[Count, Field(le=5000)]
    precision: Annotated[Positive, Field(lt=1)] | None = None
    least_trials: Count = 60
    model: Code[str] | None = None
    parameters: Annotated[list[Code[str]], BeforeValidator(as_list)] = []
    easy_share: Annotated[NonNegative, Field(le=0.5)] = 0.1
    showings: Annotated[Count, Field(le=20)] = 3

    def placed(self, offers: Sequence[Offer], family: str, usual_model: str, rng: np.random.Generator) -> list[Trial]:
        """The offered trials in their order, once for each showing, and each with the chooser of its curve."""
        curves: dict[Hashable, list[Offer]] = defaultdict(list)
        for offer in offers:
            curves[offer.curve].append(offer)
        choosers = {}
        for curve, own in curves.items():
            if len(own) * self.showings < self.trials:
                raise InputError(
                    f"adaptive.trials is {self.trials}, but {len(own)} displays, shown {self.showings} times each, "
                    "give too few. Lower it, or raise the set's repeats or adaptive.showings."
                )
            choosers[curve] = Quest(self, own, family, self.model or usual_model, int(rng.integers(2**48)))
        return [replace(offer.trial, chooser=choosers[offer.curve]) for _ in range(self.showings) for offer in offers]


def _switched(value: Any) -> Any:
    """`trials` is filled in here: were it a default, a session's record would not show that placement was on."""
    if isinstance(value, str):
        value = {"on": True, "yes": True, "off": False, "no": False}.get(value.strip().casefold(), value)
    if value is None or value is False:
        return None
    if value is True or isinstance(value, dict):
        return {"trials": USUAL_TRIALS} | ({} if value is True else value)
    if not isinstance(value, Adaptive):
        raise ValueError("write true, false, or its settings, such as {trials: 100}")
    return value


class Adaptable(TaskSettings):
    """A kind of task that passes its main trials through `adaptive.placed`, if that is on."""

    adaptive: Annotated[Adaptive | None, BeforeValidator(_switched)] = None

    @model_validator(mode="wrap")
    @classmethod
    def _every_level_has_every_display(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        task = validate(values)
        bundles = [bundle for levels in task.factors.values() for bundle in levels.values()]
        if not bundles or not (task.adaptive or any(_switched(bundle.get("adaptive")) for bundle in bundles)):
            return task
        if task.each_array == "one-level" and "each_array" in task.model_fields_set:
            raise ValueError("adaptive placement chooses among all displays at every level, so remove each_array")
        return task.model_copy(update={"each_array": "every-level"})

    def cells(self) -> list[Cell[Self]]:
        """Practice is never placed, so a set that serves only for practice may be small."""
        return [
            replace(cell, practice=cell.practice.model_copy(update={"adaptive": None}))
            if cell.practice is not cell.main
            else cell
            for cell in super().cells()
        ]


class Quest:
    """The chooser of one curve in one schedule. Its table is worked out here, before any window opens."""

    def __init__(self, settings: Adaptive, offers: Sequence[Offer], family: str, model: str, seed: int) -> None:
        self.most_trials, self._settings = settings.trials, settings
        # In an order that is the same for every participant, so that they share one table.
        rows = [(offer.n_a, offer.n_b, *offer.cues.values()) for offer in offers]
        order = sorted(range(len(offers)), key=rows.__getitem__)
        self._index = {offers[at].trial.arrays: display for display, at in enumerate(order)}
        self._kinds = np.unique([offers[at].kind for at in order], return_inverse=True)[1]
        self.model = _named(family, model)
        interest = tuple(dict.fromkeys(settings.parameters))
        self.displays, self.grid = _tabled(self.model, interest, tuple(offers[0].cues), tuple(sorted(rows)))
        self.restart(seed)

    def restart(self, seed: int) -> None:
        """Forget every answer, to serve a new schedule."""
        self._seed = seed
        self._copies: list[list[Trial]] = [[] for _ in self._kinds]
        self._placement: Placement | None = None
        self._heard = 0

    def choose(self, unused: Sequence[Trial], answered: Sequence[Answered]) -> Trial | None:
        placement, settings = self._placement or self._begin(unused), self._settings
        for one in answered[self._heard :]:
            placement.posterior.update(self._index[one.trial.arrays], one.answer == "a")
        self._heard = len(answered)
        may_stop = len(answered) >= settings.least_trials
        if settings.precision and may_stop and placement.posterior.precision() <= settings.precision:
            return None
        return self._copies[placement.choose()].pop()

    def _begin(self, pool: Sequence[Trial]) -> Placement:
        """Only now are the trials at hand as the design completed them."""
        from dotlab.models.choice.adaptive import Placement

        for trial in reversed(pool):
            self._copies[self._index[trial.arrays]].append(trial)
        # All levels of a factor are made from one seed. The ID keeps them from sharing a sequence of sides.
        rng = np.random.default_rng([self._seed, *pool[0].id.encode()])
        stock, trials = np.array([len(own) for own in self._copies]), min(self.most_trials, len(pool))
        self._placement = Placement(
            self.grid, self.displays, stock, self._kinds, trials, self._settings.easy_share, rng
        )
        return self._placement


def _named(family: str, name: str) -> ChoiceModel:
    from dotlab.models.choice.ratio import POINT_OF_EQUALITY
    from dotlab.models.choice.registry import choice_models

    models = {EQUALITY: POINT_OF_EQUALITY} | choice_models(family)
    if name not in models:
        raise InputError(f"adaptive.model: there is no model {name}. {suggestion(name, models)}")
    return models[name]


@lru_cache(maxsize=8)
def _tabled(
    model: ChoiceModel, interest: tuple[str, ...], cues: tuple[str, ...], rows: tuple[tuple[float, ...], ...]
) -> tuple[Displays, Grid]:
    from dotlab.models.choice.adaptive import Grid, on_either_side, usual_axes
    from dotlab.models.choice.model import Displays

    n_a, n_b, *others = np.array(rows).T
    displays = Displays.of(n_a, n_b, **dict(zip(cues, others, strict=True)))
    if model.name != EQUALITY:
        model = model.with_bias()
    elif "probe_side" in cues:  # with the probe always as A, a bias would be the point of equality over again
        model = on_either_side(model).with_bias()
    model = model.with_lapse()
    # A cue's weight is wanted as much as number's is.
    interest = interest or tuple(name for name in model.names if name == model.names[0] or name in cues)
    for name in interest:
        if name not in model.names:
            raise InputError(f"adaptive.parameters: {model.name} has no {name}. It has {', '.join(model.names)}.")
    try:
        return displays, Grid.of(model, displays, interest, usual_axes(model, interest))
    except ValueError as error:
        raise InputError(f"adaptive: {error}. Use another model, or a smaller set.") from None
