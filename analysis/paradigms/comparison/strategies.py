"""What each observer's choices follow: DeWind et al.'s weights, and the single cue that lies nearest to them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, xlogy

from dotlab.analysis.paradigms.comparison.fitting import among, fit_people, lapsing
from dotlab.analysis.paradigms.comparison.trials import Trials
from dotlab.models.arrays import Floats
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_each
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.ratio import CUES
from dotlab.models.choice.search import standardised
from dotlab.models.statistics.intervals import Interval

NUMBER = "number"
WEIGHTS = (NUMBER, "size", "spacing")
# Why someone's choices give no Weber fraction, if no other cue is the reason.
CONSTANT, REVERSED, GUESSING, CHANCE, ONE_RATIO = "one key", "reversed keys", "guessing", "chance", "one ratio"
# The least that a cue must vary by itself: in log₂ units, and as a share of all its variation.
_LEAST_SD, _LEAST_SHARE = 0.01, 0.1
SURE_Z, SURE_LEAD, FAR_DEG = 2.33, 6.0, 30.0
# Number alone is good enough unless it misses this share of the deviance that all the weights explain.
MISSED_SHARE = 0.1


@dataclass(frozen=True)
class Cue:
    """`axis` gives its log in terms of log number, Size and Spacing. `opposite` names the other way along it."""

    name: str
    opposite: str
    axis: tuple[float, float, float]


SINGLE_CUES = (
    Cue(NUMBER, "fewer dots", (1, 0, 0)),
    Cue("total area", "less total area", (0.5, 0.5, 0)),
    Cue("field area", "less field area", (0.5, 0, 0.5)),
    Cue("density", "sparsity", (0.5, 0, -0.5)),
    Cue("dot size", "smaller dots", (-0.5, 0.5, 0)),
    Cue("total perimeter", "less total perimeter", (0.75, 0.25, 0)),
    Cue("coverage", "less coverage", (0, 0.5, -0.5)),
    Cue("apparent closeness", "apparent distance", (0, 0.5, 0.5)),
    Cue("Size", "less Size", (0, 1, 0)),
    Cue("Spacing", "less Spacing", (0, 0, 1)),
)


@dataclass(frozen=True)
class Layout:
    """The weights that are `fitted`, and those that the design sets `apart` from all others. Only those are given.

    `varied` are the cues that differ at all between the two arrays.
    """

    varied: tuple[str, ...]
    fitted: tuple[str, ...]
    apart: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Strategy:
    """`rival` is the cue that the choices follow in place of number, if there is one.

    `nearest` is the cue at the smallest angle from the weights, and `angle_deg` is their angle from number.
    """

    choices: Choices
    layout: Layout
    fit: ChoiceFit
    covariance: Floats
    rival: str
    nearest: str
    angle_deg: float

    @property
    def given(self) -> dict[str, Interval]:
        """Nothing, if the design sets no cue apart from number."""
        names = (*self.layout.apart, "bias", "lapse") if set(self.layout.apart) - {NUMBER} else ()
        return {name: self.fit.parameters[name] for name in names}

    @property
    def weber_fraction(self) -> float | None:
        """DeWind et al.'s, times ln 2 so that it is on the scale of Weber's law."""
        number = self.given.get(NUMBER)
        return float(np.log(2) / (np.sqrt(2) * number.estimate)) if number and number.estimate > 0 else None

    def contrast(self, weights: Mapping[str, float]) -> tuple[float, float]:
        """A weighted sum of the parameters, and its standard error. One that was not fitted is 0."""
        vector = np.array([weights.get(name, 0.0) for name in self.fit.parameters])
        return float(vector @ self.fit.values), float(np.sqrt(vector @ self.covariance @ vector))


def unfit(choices: Choices) -> str:
    """Why the answers do not measure the sense of number, as far as the numbers alone show it."""
    if choices.chose_a.sum() in (0, choices.trials.sum()):
        return CONSTANT
    if np.ptp(choices.n_a / choices.n_b) == 0:
        return ONE_RATIO
    z = choices.trend_z()
    return REVERSED if z <= -SURE_Z else CHANCE if z < SURE_Z else ""


def layout_of(choices: Choices) -> Layout:
    x = _log_ratios(choices)
    x = (x - np.average(x, axis=0, weights=choices.trials)) * np.sqrt(choices.trials / choices.trials.sum())[:, None]
    spread = np.linalg.norm(x, axis=0)

    def is_apart(index: int, others: list[int]) -> bool:
        rest = x[:, index] - x[:, others] @ np.linalg.lstsq(x[:, others], x[:, index])[0]
        return bool(np.linalg.norm(rest) > max(_LEAST_SD, _LEAST_SHARE * spread[index]))

    varied, fitted = [index for index in range(3) if is_apart(index, [])], list[int]()
    for index in varied:
        if is_apart(index, fitted):
            fitted.append(index)
    apart = [index for index in fitted if is_apart(index, [other for other in varied if other != index])]
    return Layout(*(tuple(WEIGHTS[index] for index in own) for own in (varied, fitted, apart)))


def cue_model(trials: Trials, fitted: Sequence[str]) -> ChoiceModel:
    held = {name: 0.0 for name in WEIGHTS if name not in fitted}
    return lapsing(trials.shifted(CUES.tied(CUES.name, **held) if held else CUES))


def strategies(trials: Trials, people: Mapping[str, Choices], profiled: Collection[str] | None) -> dict[str, Strategy]:
    alike: dict[Layout, list[str]] = {}
    for name, choices in people.items():
        alike.setdefault(layout_of(choices), []).append(name)
    found: dict[str, Strategy] = {}
    for layout, names in alike.items():
        found |= zip(names, _alike(trials, layout, [people[name] for name in names], profiled), strict=True)
    return found


def _alike(
    trials: Trials, layout: Layout, people: list[Choices], profiled: Collection[str] | None
) -> Iterator[Strategy]:
    model, has_rivals = cue_model(trials, layout.fitted), bool(set(layout.fitted) - {NUMBER})
    fits = fit_people(model, people, among((*layout.apart, "bias", "lapse"), profiled) if has_rivals else ())
    # A cue that rests on something unknown cannot be named.
    unknown = [index for index, name in enumerate(WEIGHTS) if name != NUMBER and name not in trials.known]
    cues = [cue for cue in SINGLE_CUES if not any(cue.axis[index] for index in unknown)]
    rivals = _rivals(trials, cues, layout, people, fits) if has_rivals else {}
    named = has_rivals and layout.apart == layout.varied and NUMBER in layout.apart
    for index, (choices, fit) in enumerate(zip(people, fits, strict=True)):
        slopes = standardised(model, choices, fit.values[None])[1][0]
        # A bound limits a parameter that the answers leave open.
        information = slopes @ slopes.T + np.diag(model.penalty(fit.values)[2] + (model.high - model.low) ** -2)
        rival = rivals.get(index, "")
        nearest = rival or (_nearest(_weights(fit), cues) if named else "")
        angle_deg = _angle_deg(fit) if named else np.nan
        yield Strategy(choices, layout, fit, np.linalg.inv(information), rival, nearest, angle_deg)


def _rivals(
    trials: Trials, cues: list[Cue], layout: Layout, people: list[Choices], fits: list[ChoiceFit]
) -> dict[int, str]:
    """A cue stands in for number if it surely fits better and leaves nothing over, or if the weights are far off."""
    by_number = _alone(trials, cues[0], people)
    gains = [2 * (alone.loss - fit.loss) for alone, fit in zip(by_number, fits, strict=True)]
    suspects = [
        index
        for index, gain in enumerate(gains)
        if gain > max(SURE_LEAD, MISSED_SHARE * _explained(people[index], fits[index]))
    ]
    by_cue = [_alone(trials, cue, [people[index] for index in suspects]) for cue in cues[1:]]
    freedom, found = max(len(layout.fitted) - 1, 1), {}
    for index, own in zip(suspects, zip(*by_cue, strict=True), strict=True):
        # Of cues that the design cannot tell apart, the more usual one is named.
        losses = np.array([fit.loss for fit in own])
        place = int(np.argmax(losses < losses.min() + 0.01))
        best, cue = own[place], cues[place + 1]
        leads = 2 * (by_number[index].loss - best.loss) > SURE_LEAD
        suffices = 2 * (best.loss - fits[index].loss) < chdtri(freedom, 0.01)
        far = gains[index] > chdtri(freedom, 0.001) and FAR_DEG < _angle_deg(fits[index]) < 180 - FAR_DEG
        if (leads and suffices) or far:
            found[index] = cue.name if best.values[0] > 0 else cue.opposite
    return found


def _explained(choices: Choices, fit: ChoiceFit) -> float:
    """The deviance that a fit explains beyond a bias."""
    counts = np.array([choices.chose_a.sum(), (choices.trials - choices.chose_a).sum()])
    return float(-2 * (xlogy(counts, counts / counts.sum()).sum() + fit.loss))


def _alone(trials: Trials, cue: Cue, people: list[Choices]) -> list[ChoiceFit]:
    """The model `cues` with one weight, whose predictor is this cue."""
    along = [replace(one, cues={**one.cues, "size": _log_ratios(one) @ cue.axis}) for one in people]
    along = [replace(one, cues={**one.cues, "spacing": np.zeros(len(one.n_a))}) for one in along]
    return fit_each(cue_model(trials, ["size"]), along, ())


def _log_ratios(choices: Choices) -> Floats:
    return np.column_stack([np.log2(choices.n_a / choices.n_b), choices.cues["size"], choices.cues["spacing"]])


def _weights(fit: ChoiceFit) -> Floats:
    return np.array([fit.parameters[name].estimate if name in fit.parameters else 0.0 for name in WEIGHTS])


def _angle_deg(fit: ChoiceFit) -> float:
    number, size, spacing = _weights(fit)
    return float(np.degrees(np.arctan2(np.hypot(size, spacing), number)))


def _nearest(weights: Floats, cues: list[Cue]) -> str:
    projections = np.array([weights @ cue.axis / np.linalg.norm(cue.axis) for cue in cues])
    place = int(np.abs(projections).argmax())
    return cues[place].name if projections[place] > 0 else cues[place].opposite
