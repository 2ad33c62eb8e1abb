"""Planning a study of proportions: the precision of β, and designs that tell the two models apart."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dotlab.analysis.dataset import stream
from dotlab.analysis.figures import COLOURS
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.section import Plot
from dotlab.experiments.config import Config
from dotlab.experiments.session.enrolment import condition_label, matching
from dotlab.experiments.tasks.proportion import Proportion, proportion_recipe
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats
from dotlab.models.choice.binomial import BETA_HIGH, BINOMIAL
from dotlab.models.choice.comparison import Comparison, simulated_advantages
from dotlab.models.choice.fitting import Choices
from dotlab.models.choice.search import refit
from dotlab.workers import run_all

Levels = tuple[tuple[int, int], ...]
SEARCH_TRIALS = 800
_SMALL_PAIRS = ((1, 0), (2, 0), (3, 0), (8, 0), (2, 1), (3, 1), (4, 1), (5, 2), (7, 3))
_MIXES_SHOWN = 6
_MAX_PEOPLE = 20


MEANINGS = {
    "beta_error": "95% of mean βs fall within this of the truth",
    "binomial_recovery": "Studies in which AIC favours a true binomial model (share)",
    "gaussian_recovery": "Studies in which AIC favours a true Gaussian model (share)",
    "verdicts": "Studies whose report names the true model, for the harder one (share)",
    "participants_for_90": "Participants, one session each, with whom both shares reach 90%",
}


def plan(config: Config, name: str, question: Question, condition: Condition) -> Plan:
    task, q = cast(Proportion, config.task(name)), question
    if not question.search:
        return Plan(
            plan_proportions(config, task, condition, q.participants, q.trials, q.runs, q.spread, q.seed), MEANINGS
        )
    records = search_designs(config, task, max(q.trials or [SEARCH_TRIALS]), q.runs, q.seed)
    return Plan(
        records, MEANINGS, Plot("plan", "", (7.2, 1 + 0.25 * len(records)), _draw_designs, (pd.DataFrame(records),))
    )


def _draw_designs(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.add_subplot(xlabel="Sessions in which the true model is found (share)", xlim=(0, 1.02))
    for model, colour, marker in zip(("binomial", "gaussian"), COLOURS, "os", strict=False):
        axes.plot(table[f"{model}_recovery"], table.design, marker, color=colour, label=f"True model: {model}")
    axes.axvline(0.9, color="black", linestyle=":")
    axes.invert_yaxis()
    axes.legend(loc="upper left")


def _design(levels: Levels, trials: int) -> Choices:
    n_a, n_b = np.array(levels).T.copy()
    return Choices(n_a, n_b, np.full(len(levels), max(1, trials // len(levels))), np.zeros(len(levels), np.int64))


def _levels(config: Config, task: Proportion, condition: Condition) -> Levels:
    counts = proportion_recipe(config.stimuli, task.set_name(condition)).levels
    return tuple((n_a, total - n_a) for total in task.totals_in(condition) for n_a in counts[total])


def _truth(task: Proportion, condition: Condition) -> Floats:
    return np.r_[task.true_betas(condition).clip(0.001, BETA_HIGH), task.observer.lapse]


def plan_proportions(
    config: Config,
    task: Proportion,
    asked: Condition,
    participants: Sequence[int],
    trials: Sequence[int],
    runs: int,
    spread: float,
    seed: int,
) -> list[dict[str, Any]]:
    jobs = []
    for condition in matching("proportion", task.conditions(), asked):
        levels = _levels(config, task, condition)
        full = len(levels) * proportion_recipe(config.stimuli, task.set_name(condition)).repeats
        for count in trials or (full // 4, full // 2, full):
            jobs.append(
                (
                    condition_label(condition),
                    _design(levels, count),
                    _truth(task, condition),
                    participants,
                    runs,
                    spread,
                    seed,
                )
            )
    return [record for records in run_all(_studies, jobs, "Simulating studies") for record in records]


def _studies(
    label: str, design: Choices, truth: Floats, participants: Sequence[int], runs: int, spread: float, seed: int
) -> list[dict[str, Any]]:
    """Sessions are simulated once, and each study draws its participants from them."""
    rng, model, sessions = stream(seed, label), BINOMIAL.with_lapse(), 10 * runs
    shares = design.simulate(model.p_a(truth, design.n_a, design.n_b), sessions, rng)
    errors = refit(model, design, shares, truth, likelihood=True)[0][:, 0] - truth[0]
    advantages = np.array(simulated_advantages(design, truth, sessions, rng))
    records = []
    for people in participants:
        drawn = rng.integers(sessions, size=(sessions, people))
        between = truth[0] * rng.normal(0, spread * (people > 1), drawn.shape)
        study = Comparison(np.nan, *(tuple(row[drawn].sum(axis=1)) for row in advantages))
        records.append(
            {
                "condition": label,
                "participants": people,
                "trials": int(design.trials.sum()),
                "beta_error": float(np.percentile(np.abs((errors[drawn] + between).mean(axis=1)), 95)),
                "binomial_recovery": study.binomial_recovery,
                "gaussian_recovery": study.gaussian_recovery,
                "verdicts": study.power,
            }
        )
    return records


def search_designs(config: Config, task: Proportion, trials: int, runs: int, seed: int) -> list[dict[str, Any]]:
    """One session of each design, best first, scored on its worse attribute.

    Showing a display twice is no separate design: in both models the two answers are independent, just as
    they are for two displays.
    """
    small = [(total, tuple((n_a, total - n_a) for n_a in range(total + 1))) for total in (3, 4, 5)]
    designs = {f"all levels of the total {total}": levels for total, levels in small}
    first = [one for one in task.conditions() if one["attribute"] == next(iter(task.stimuli))]
    designs |= {f"as configured, total {one['total']}": _levels(config, task, one) for one in first}
    designs["all configured totals mixed"] = tuple(level for one in first for level in _levels(config, task, one))
    mixes = {
        "mixed " + ", ".join(f"{a}:{b}" for a, b in pairs): tuple(
            level for pair in pairs for level in (pair, pair[::-1])
        )
        for size in (2, 3, 4)
        for pairs in combinations(_SMALL_PAIRS, size)
    }

    def scored(candidates: dict[str, Levels], count: int, stage: str) -> list[dict[str, Any]]:
        jobs = [(name, levels, task, trials, count, stream(seed, stage, name)) for name, levels in candidates.items()]
        return sorted(
            run_all(_recovery, jobs, "Trying designs"),
            key=lambda record: -min(record["binomial_recovery"], record["gaussian_recovery"]),
        )

    # The winners of a wide search owe something to luck, so they are measured again on new simulations.
    best = {record["design"]: mixes[record["design"]] for record in scored(mixes, runs, "search")[:_MIXES_SHOWN]}
    return scored(designs | best, 10 * runs, "measure")


def _recovery(
    name: str, levels: Levels, task: Proportion, trials: int, runs: int, rng: np.random.Generator
) -> dict[str, Any]:
    design, rates = _design(levels, trials), []
    for attribute in task.stimuli:
        betas = task.observer.betas_at(attribute, float(np.mean(design.n_a + design.n_b))).clip(0.001, BETA_HIGH)
        advantages = np.array(simulated_advantages(design, np.r_[betas, task.observer.lapse], runs, rng))
        # Studies of 1 to _MAX_PEOPLE participants, who are drawn from the simulated sessions.
        sums = advantages[:, rng.integers(runs, size=(runs, _MAX_PEOPLE))].cumsum(axis=2)
        sums[:, :, 0] = advantages
        rates.append([np.mean(sums[0] > 0, axis=0), np.mean(sums[1] < 0, axis=0)])
    binomial, gaussian = np.min(rates, axis=0)
    enough = np.flatnonzero(np.minimum(binomial, gaussian) >= 0.9)
    found = {
        "binomial_recovery": binomial[0],
        "gaussian_recovery": gaussian[0],
        "participants_for_90": str(enough[0] + 1) if len(enough) else f"over {_MAX_PEOPLE}",
    }
    return {"design": name, "trials": int(design.trials.sum()), **found}
