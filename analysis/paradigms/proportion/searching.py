"""The design that best tells the whole family of choice models apart."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import stream
from dotlab.analysis.figures import PAGE_IN, level_colours
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.paradigms.proportion.fits import CLAIMS_EACH
from dotlab.analysis.paradigms.proportion.series import can_stand_alone
from dotlab.analysis.paradigms.proportion.words import label, title
from dotlab.analysis.section import Plot
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.proportion import Proportion, proportion_recipe
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.designs import best_pairs, naming_rates, pools
from dotlab.models.choice.registry import choice_models, only_shipped_models
from dotlab.models.statistics.testing import ALPHA
from dotlab.workers import run_all

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TRIALS = 1200  # the paper's longest session
_SMALL_TOTALS = (1, 2, 3, 4, 5, 7, 9, 13, 21)
_DIFFERENCES = (1, 2, 3, 4, 5, 7, 9, 13, 21, 33)
_PAIRS = (6, 7, 8)  # with fewer, too little is left to test the winner's fit
_STUDY_SIZES = (1, 2, 5, 10, 15, 20, 30, 40)


def design_of(n_a: Ints, n_b: Ints, trials: float) -> Choices:
    """One session, whose totals are kept apart just where the analysis would keep them so."""
    each = max(1, int(trials // len(n_a)))
    _, block, levels = np.unique(n_a + n_b, return_inverse=True, return_counts=True)
    apart = can_stand_alone(levels.tolist(), (levels * each).tolist())
    return Choices(n_a, n_b, np.full(len(n_a), each), 0 * n_a, {"block": np.where(apart, block, 0.0)})


def configured(config: Config, task: Proportion, condition: Condition, trials: int, share: float = 1) -> Choices:
    """A session with so many trials or, with 0, that share of the configured ones."""
    recipe = proportion_recipe(config.stimuli, task.set_name(condition))
    n_a, total = np.array(
        [(n_a, total) for total in task.totals_in(condition) for n_a in recipe.levels[total]]
    ).T.copy()
    return design_of(n_a, total - n_a, trials or share * len(n_a) * recipe.repeats)


def search(config: Config, task: Proportion, attributes: Sequence[str], question: Question) -> Plan:
    """One session of each design, best first, scored on its worse attribute.

    Showing a display twice is no separate design: in every model the two answers are independent.
    """
    trials, people = max(question.trials or [_TRIALS]), max(question.participants)
    totals = sorted({*_SMALL_TOTALS, *task.totals})
    pairs = np.array([(t + d, t - d) for t in totals for d in _DIFFERENCES if d <= t and (t - d) % 2 == 0]) // 2
    truths = np.array([_truths(task, one, *_both_ways(pairs)) for one in attributes])
    designs = {
        "mixed " + ", ".join(f"{a}:{b}" for a, b in found): design_of(*_both_ways(found), trials)
        for found in best_pairs(list(choice_models().values()), pairs, truths, trials, _PAIRS)
    }
    for one in task.conditions():
        if one["attribute"] == attributes[0]:
            designs[f"as configured, total {one['total']}"] = configured(config, task, one, trials)
    jobs = [(name, design, task, attributes, people, question) for name, design in designs.items()]
    records = run_all(_measure, jobs, "Simulating designs", alone=not only_shipped_models())
    rates = {f"{name}_recovery": name for name in choice_models()}
    records.sort(key=lambda record: sorted(record[column] for column in rates), reverse=True)
    meanings = {column: f"Studies that name {title(name)} when it is true (share)" for column, name in rates.items()}
    meanings["participants_for_80"] = "Participants, one session each, with whom every true model is named in 80%"
    arguments = pd.DataFrame(records), {column: label(name) for column, name in rates.items()}
    return Plan(records, meanings, Plot("plan", "", (PAGE_IN, 1.4 + 0.35 * len(records)), _draw, arguments))


def _both_ways(pairs: Ints) -> tuple[Ints, Ints]:
    return np.r_[pairs[:, 0], pairs[:, 1]], np.r_[pairs[:, 1], pairs[:, 0]]


def _truths(task: Proportion, attribute: str, n_a: Ints, n_b: Ints) -> Floats:
    """The observer as each model in turn, with the βs of the smallest configured total."""
    observers = [
        task.observer if name == task.observer.model else task.observer.model_copy(update={"model": name, "values": {}})
        for name in choice_models()
    ]
    return np.array([observer.chances(attribute, [min(task.totals)], n_a, n_b) for observer in observers])


def _measure(
    name: str, design: Choices, task: Proportion, attributes: Sequence[str], people: int, question: Question
) -> dict[str, Any]:
    """At the strictest level that the correction of the task's claims can ask for."""
    models, rng = list(choice_models().values()), stream(question.seed, name)
    alpha, size = ALPHA / (CLAIMS_EACH * len(attributes)), max(2 * question.runs, 3 * max(people, *_STUDY_SIZES))
    simulated = [pools(models, design, _truths(task, one, design.n_a, design.n_b), size, rng) for one in attributes]

    def rate(index: int, count: int) -> float:
        found = (naming_rates(models, own[index], count, question.runs, alpha, rng) for own in simulated)
        return min(one[models[index].name] for one in found)

    rates = [rate(index, people) for index in range(len(models))]
    hardest_first = np.argsort(rates).tolist()
    enough = (count for count in _STUDY_SIZES if all(rate(index, count) >= 0.8 for index in hardest_first))
    return {
        "design": name,
        "trials": int(design.trials.sum()),
        "participants": people,
        **{f"{model.name}_recovery": one for model, one in zip(models, rates, strict=True)},
        "participants_for_80": str(next(enough, f"over {_STUDY_SIZES[-1]}")),
    }


def _draw(figure: Figure, table: pd.DataFrame, models: dict[str, str]) -> None:
    axes = figure.add_subplot(xlabel="Studies that name the true model (share)", xlim=(-0.02, 1.02))
    shifts = np.linspace(-0.25, 0.25, len(models))
    for (column, name), colour, shift in zip(models.items(), level_colours(len(models)), shifts, strict=True):
        axes.plot(table[column], table.index + shift, "o", color=colour, label=name)
    axes.axvline(0.8, color="black", linestyle=":")
    axes.set_yticks(table.index, table.design)
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3)
