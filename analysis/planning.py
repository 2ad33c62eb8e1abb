"""What a design will be able to show, simulated before anyone is tested."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dotlab.analysis.figures import COLOURS, draw_picture
from dotlab.analysis.paradigms.proportion.planning import SEARCH_TRIALS, plan_proportions, search_designs
from dotlab.analysis.report.output import publish
from dotlab.analysis.report.page import table_csv
from dotlab.analysis.section import stream
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.proportion import Proportion
from dotlab.experiments.tasks.task import Condition
from dotlab.models.arrays import Floats
from dotlab.models.estimation.clustering import Estimates, clustering_effect, simulate_estimates
from dotlab.models.estimation.group_counts import (
    Counts,
    Predictions,
    best_index,
    count_only_predictions,
    gain_over_number,
    held_out_counts,
    held_out_number_curve,
    simulate_counts,
    summed_errors,
    window_predictions,
)
from dotlab.models.geometry.window.search import count_curve, group_dots
from dotlab.models.statistics.held_out import deal_folds
from dotlab.workers import run_all

Record = dict[str, Any]
MEANINGS = {
    "own_window_error_deg": "95% of participants' own windows fall within this of the truth (°)",
    "window_error_deg": "95% of pooled windows fall within this of the truth (°)",
    "beats_count_only": "Studies whose report says that the window model beats count only (share)",
    "power": "Studies that find the clustering effect (share)",
    "effect_error": "95% of estimated effects fall within this of the truth",
    "beta_error": "95% of mean βs fall within this of the truth",
    "binomial_recovery": "Studies in which AIC favours a true binomial model (share)",
    "gaussian_recovery": "Studies in which AIC favours a true Gaussian model (share)",
    "verdicts": "Studies whose report names the true model, for the harder one (share)",
    "participants_for_90": "Participants, one session each, with whom both shares reach 90%",
}


@dataclass(frozen=True)
class Question:
    """`trials` counts a session's main trials; by default a quarter, a half and all of the configured ones.

    `spread` is the SD between participants: of the log window, of the clustering effect, or of log β.
    `search` ranks designs for the proportion task in place of trying sizes of the configured one.
    """

    participants: Sequence[int] = (1, 5, 10, 20)
    trials: Sequence[int] = ()
    runs: int = 200
    spread: float = 0.05
    effect: float | None = None
    seed: int = 0
    search: bool = False


def plan(config: Config, task: str, question: Question, condition: Condition | None = None) -> list[Record]:
    settings = config.task(task)
    if (
        not 1 <= min(question.participants) <= max(question.participants) <= 200
        or min(question.trials, default=20) < 20
    ):
        raise InputError("Plan for 1 to 200 participants, with 20 or more trials each.")
    if question.search:
        if not isinstance(settings, Proportion):
            raise InputError("--search looks for designs of the task proportion only.")
        return search_designs(config, settings, max(question.trials or [SEARCH_TRIALS]), question.runs, question.seed)
    if isinstance(settings, Proportion):
        return plan_proportions(
            config,
            settings,
            condition or {},
            question.participants,
            question.trials,
            question.runs,
            question.spread,
            question.seed,
        )
    if not isinstance(settings, Estimation):
        raise InputError(f"There is no planning for the task {task}.")
    arrays = config.stimulus_set(settings.stimuli).main
    n_dots = np.array([len(array) for array in arrays], dtype=float)
    if max(question.trials, default=0) > len(arrays):
        raise InputError(
            f"The set {settings.stimuli} has {len(arrays)} arrays. To plan for more trials, give a larger set in the "
            "config."
        )
    sizes = [
        (people, count)
        for count in question.trials or [len(arrays) // 4, len(arrays) // 2, len(arrays)]
        for people in question.participants
    ]
    if settings.asks == "groups":
        window = window_predictions(run_all(count_curve, [(array.xy,) for array in arrays], "Grouping arrays"))
        return run_all(
            _window_study, [(settings, question, window, n_dots, *size) for size in sizes], "Simulating studies"
        )
    windows = settings.observer.window_deg, config.analysis.window_deg
    indices = [n_dots / [group_dots(array.xy, window).n_groups for array in arrays] for window in windows]
    return run_all(
        _clustering_study, [(settings, question, *indices, n_dots, *size) for size in sizes], "Simulating studies"
    )


def _within_95(errors: Any) -> float:
    return float(np.percentile(np.abs(errors), 95))


def _window_study(
    task: Estimation, question: Question, window: Predictions, n_dots: Floats, people: int, trials: int
) -> Record:
    rng, truth = stream(question.seed, f"{people} {trials}"), task.observer.window_deg
    # Windows far from the truth never win, and leaving them out makes the many fits quick.
    near = np.flatnonzero(np.abs(np.log(window.grid / truth)) < 0.4 + 4 * question.spread)
    window, count_only = Predictions(window.grid[near], window.counts[:, near]), count_only_predictions(n_dots)
    count_only = Predictions(count_only.grid[::4], count_only.counts[:, ::4])
    own, pooled, wins = [], [], []
    for _ in range(question.runs):
        person, array = np.repeat(np.arange(people), trials), np.tile(rng.permutation(len(n_dots))[:trials], people)
        index = np.searchsorted(window.grid, truth * np.exp(rng.normal(0, question.spread, people))).clip(
            0, len(near) - 1
        )
        response = simulate_counts(window.counts[array, index[person]], task.observer.noise, rng).clip(*task.line)
        study, everything = Counts(person, array, response), np.ones((1, len(n_dots)))
        own.append(
            window.grid[best_index(summed_errors(window, study.where(person == 0), everything))] - window.grid[index[0]]
        )
        pooled.append(window.grid[best_index(summed_errors(window, study, everything))] - truth)
        fold = deal_folds(n_dots, 5, rng)
        predicted, *blind = (held_out_counts(model, study, fold).astype(float) for model in (window, count_only))
        gain = gain_over_number(predicted, [*blind, held_out_number_curve(n_dots, study, fold)], study, 200, rng)
        wins.append(gain.high < 0)
    found = {
        "own_window_error_deg": _within_95(own),
        "window_error_deg": _within_95(pooled),
        "beats_count_only": float(np.mean(wins)),
    }
    return {"participants": people, "trials": trials, **found}


def _clustering_study(
    task: Estimation, question: Question, felt: Floats, measured: Floats, n_dots: Floats, people: int, trials: int
) -> Record:
    """`felt` is the clustering index at the observer's window, and `measured` at the analysis's."""
    rng, observer = stream(question.seed, f"{people} {trials}"), task.observer
    truth = observer.effect if question.effect is None else question.effect
    found, errors = 0, []
    for _ in range(question.runs):
        shown = rng.permutation(len(n_dots))[:trials]
        own_effects = rng.normal(truth, question.spread * (people > 1), people)
        response = np.concatenate(
            [simulate_estimates(task.observer.law, own, n_dots[shown], felt[shown], rng) for own in own_effects]
        )
        array = np.tile(shown, people)
        study = Estimates(
            np.repeat(np.arange(people), trials), array, n_dots[array], measured[array], response.clip(*task.line)
        )
        if effect := clustering_effect(study, 200, rng):
            found += effect.found
            errors.append(effect.slope.estimate - truth)
    return {
        "participants": people,
        "trials": trials,
        "effect": truth,
        "power": found / question.runs,
        "effect_error": _within_95(errors or np.nan),
    }


def plan_text(records: list[Record]) -> str:
    table = pd.DataFrame(records)
    legend = [f"{name}: {meaning}" for name, meaning in MEANINGS.items() if name in table]
    return "\n".join([table.to_string(index=False, float_format="{:.3f}".format), "", *legend])


def save_plan(records: list[Record], out: Path) -> None:
    """Write plan.csv, plan.png and plan.svg."""
    table = pd.DataFrame(records)
    rows = table.condition.nunique() if "condition" in table else 1
    draw, size = (
        (_draw_designs, (7.5, 1 + 0.25 * len(table))) if "design" in table else (_draw_sizes, (11, 0.5 + 2.4 * rows))
    )
    picture = draw_picture(draw, (table,), size, "simulated")
    publish(
        out, {"plan.csv": table_csv(records, "simulated").encode(), "plan.png": picture.png, "plan.svg": picture.svg}
    )


def _draw_sizes(figure: Figure, table: pd.DataFrame) -> None:
    measures = [name for name in MEANINGS if name in table]
    conditions = list(table.groupby("condition", sort=False)) if "condition" in table else [("", table)]
    for panels, (condition, rows) in zip(
        figure.subplots(len(conditions), len(measures), squeeze=False), conditions, strict=True
    ):
        for axes, measure in zip(panels, measures, strict=True):
            for index, (trials, own) in enumerate(rows.groupby("trials")):
                axes.plot(
                    own.participants, own[measure], "o-", color=COLOURS[index % len(COLOURS)], label=f"{trials} trials"
                )
            axes.set(
                xlabel="Participants",
                title=condition,
                xticks=rows.participants.unique(),
                ylim=(0, None if "error" in measure else 1.03),
            )
            axes.set_ylabel(textwrap.fill(MEANINGS[measure], 34), size=7.5)
        panels[0].legend()


def _draw_designs(figure: Figure, table: pd.DataFrame) -> None:
    axes = figure.add_subplot(xlabel="Sessions in which the true model is found (share)", xlim=(0, 1.02))
    for model, colour, marker in zip(("binomial", "gaussian"), COLOURS, "os", strict=False):
        axes.plot(table[f"{model}_recovery"], table.design, marker, color=colour, label=f"True model: {model}")
    axes.axvline(0.9, color="black", linestyle=":")
    axes.invert_yaxis()
    axes.legend(loc="upper left")
