"""Planning a study of number estimates, with the config's observer and the very tests that `analyze` runs."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import stream
from dotlab.analysis.findings import CANNOT_TELL, judge
from dotlab.analysis.paradigms.number.claims import clustering_claim, feedback_claim
from dotlab.analysis.paradigms.number.effects import Analysis
from dotlab.analysis.paradigms.number.feedback import Untestable, compare_feedback, unlike_recipes
from dotlab.analysis.paradigms.number.trials import INDEX, Cues, Trials, cues_of, rival_occupancies
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.sizes import simulate_sizes, study_sizes, within_95
from dotlab.experiments.config import Config
from dotlab.experiments.observers.number import NumberObserver
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats
from dotlab.models.estimation.slips import Line, slips
from dotlab.stimuli.features import measure
from dotlab.stimuli.recipes import DotsRecipe
from dotlab.workers import run_all

MEANINGS = {
    "power": "Studies that claim a clustering effect (share)",
    "cannot_tell": "Studies that cannot tell whether there is one (share)",
    "effect_error": "95% of estimated effects fall within this of the observer's",
    "feedback_power": "Studies that claim that feedback changes it (share)",
}


@dataclass(frozen=True)
class Simulated:
    """A task with a value for each array. `felt_index` and `rival_sway` are as its observer sees them."""

    observer: NumberObserver
    limits: tuple[float, float]
    line: Line
    keys: list[str]
    n_dots: Floats
    cues: Cues
    felt_index: Floats
    rival_sway: Floats
    slip_factor: float

    def study(self, names: list[str], effects: Floats, trials: int, rng: np.random.Generator) -> Analysis:
        shown = rng.permutation(len(self.keys))[:trials]
        person, array = np.repeat(np.arange(len(names)), len(shown)), np.tile(shown, len(names))
        n_dots, sway = self.n_dots[array], effects[person] * self.felt_index[array] + self.rival_sway[array]
        response = self.observer.answers(n_dots, sway, self.limits, rng)
        kept = ~np.concatenate(
            [slips(self.n_dots[shown], own, self.slip_factor) for own in np.split(response, len(names))]
        )
        columns = person[kept], array[kept], n_dots[kept], response[kept]
        return Analysis(Trials(names, self.keys, *columns, self.line, self.cues))


def plan(config: Config, task: str, question: Question, condition: Condition) -> Plan:
    settings, simulated = cast(Estimation, config.task(task)), _simulated(config, task)
    sizes = study_sizes(question, settings.stimuli, len(simulated.keys))
    control: Simulated | Untestable | None = None
    within = False
    if settings.paradigm == "number-feedback":
        plain = [name for name, other in config.tasks.items() if other.paradigm == "number"]
        control = Untestable("there is no task without feedback")
        if name := "number" if "number" in plain else next(iter(plain), ""):
            recipes = [cast(DotsRecipe, config.stimuli[config.task(one).set_name(condition)]) for one in (name, task)]
            control = Untestable(reason) if (reason := unlike_recipes(recipes)) else _simulated(config, name)
            within = {name, task} <= set(config.protocol.all_tasks)
    jobs = [(simulated, control, within, question, *size) for size in sizes]
    return Plan(simulate_sizes(_studies, jobs), MEANINGS)


def _simulated(config: Config, task: str) -> Simulated:
    settings, analysis = cast(Estimation, config.task(task)), config.analysis
    arrays, observer = config.stimulus_set(settings.stimuli).main, cast(NumberObserver, settings.observer)
    jobs = [(array, analysis.window_deg, analysis.occupancy_radius_deg) for array in arrays]
    features = pd.DataFrame(run_all(measure, jobs, "Measuring arrays"))
    return Simulated(
        observer,
        settings.limits,
        Line(*settings.line) if settings.response == "line" else Line(),
        [f"{settings.stimuli} {array.name}" for array in arrays],
        features.n_dots.to_numpy(float),
        cues_of(features, list(map(rival_occupancies, arrays))),
        observer.relative(INDEX, arrays),
        observer.rival_sway(arrays),
        analysis.exclude.slip_factor,
    )


def _studies(
    task: Simulated, control: Simulated | Untestable | None, within: bool, question: Question, people: int, trials: int
) -> dict[str, float]:
    """The control task has as many people, and the same share of its arrays."""
    rng, names = stream(question.seed, f"{people} {trials}"), [f"p{place}" for place in range(people)]
    truth, spread = task.observer.effect if question.effect is None else question.effect, question.spread * (people > 1)
    shown, untold, errors = [], [], []
    for _ in range(question.runs):
        own = rng.normal(0, spread, people)
        study = task.study(names, truth + own, trials, rng)
        claims = [clustering_claim(study.clustering, has_positions=True)]
        if isinstance(control, Simulated):
            others, own = (names, own) if within else ([f"q{name}" for name in names], rng.normal(0, spread, people))
            length = round(trials * len(control.keys) / len(task.keys))
            plain = control.study(others, control.observer.effect + own, length, rng)
            claims.append(feedback_claim(compare_feedback(plain, study)))
        elif control:
            claims.append(feedback_claim(control))
        findings = judge(claims)
        shown.append([finding.shown for finding in findings])
        untold.append(findings[0].verdict.word == CANNOT_TELL)
        if claims[0].estimate:
            errors.append(claims[0].estimate.estimate - truth)
    record = {"participants": people, "trials": trials, "effect": truth}
    record |= dict(zip(("power", "feedback_power"), np.mean(shown, axis=0).tolist(), strict=False))
    return record | {"cannot_tell": float(np.mean(untold)), "effect_error": within_95(errors or np.nan)}
