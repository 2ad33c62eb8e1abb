"""The whole product on simulated observers, checked against the parameters that they were given."""

from dataclasses import dataclass
from pathlib import Path

from dotlab.analysis.analyze import Results, analyze
from dotlab.analysis.study.reading import ESTIMATION_TASKS, POOLED
from dotlab.experiments.config import Config
from dotlab.experiments.session.enrolment import condition_label, stored_sessions
from dotlab.experiments.session.simulate import simulate
from dotlab.experiments.tasks.estimation import Estimation
from dotlab.experiments.tasks.proportion import Proportion, proportion_recipe
from dotlab.models.statistics.intervals import Interval
from dotlab.workers import in_background

_OBSERVERS = {"groups": 6, "number": 8, "number-feedback": 8, "proportion": 3}


@dataclass(frozen=True)
class Recovered:
    what: str
    given: float
    found: Interval


def run_demo(config: Config, out: Path) -> tuple[Results, list[Recovered]]:
    """Everything goes under `out`. Observers from an earlier demo there are used again."""
    config = _shortened(config).in_folder(out.resolve())
    slowest = in_background(_fill, config, "proportion")
    for task in ESTIMATION_TASKS:
        _fill(config, task)
    slowest.result()
    results = analyze(config, out=out)
    pooled = results.estimates[(results.estimates.participant == POOLED) & (results.estimates.method == "default")]
    recovered = []
    for task, detail, model, parameter, given in _given(config):
        rows = pooled[(pooled.task == task) & (pooled.model == model) & (pooled.parameter == parameter)]
        for row in rows[rows.condition.str.endswith(detail)].itertuples():
            recovered.append(
                Recovered(
                    " ".join(filter(None, (task, detail, parameter))), given, Interval(row.estimate, row.low, row.high)
                )
            )
    return results, recovered


def _shortened(config: Config) -> Config:
    """Every second total of the proportion task is enough to show each analysis."""
    task = config.tasks.get("proportion")
    if not isinstance(task, Proportion) or task.mix_totals:
        return config
    totals, recipes = task.totals[::2], dict(config.stimuli)
    for name in task.stimuli.values():
        levels = proportion_recipe(recipes, name).levels
        recipes[name] = recipes[name].model_copy(update={"levels": {total: levels[total] for total in totals}})
    tasks = config.tasks | {"proportion": task.model_copy(update={"totals": totals})}
    return config.model_copy(update={"stimuli": recipes, "tasks": tasks})


def _fill(config: Config, task: str) -> None:
    sessions = config.data("sessions")
    present = {record.participant for record in stored_sessions(sessions, task, "simulated").values()}
    if task in config.tasks and len(present) < _OBSERVERS[task]:
        simulate(config, task, _OBSERVERS[task] - len(present), sessions)


def _given(config: Config) -> list[tuple[str, str, str, str, float]]:
    given = []
    for name, task in config.tasks.items():
        if isinstance(task, Proportion):
            for condition in task.conditions():
                for parameter, beta in zip(("beta_a", "beta_b"), task.true_betas(condition), strict=True):
                    given.append((name, condition_label(condition), "binomial", parameter, float(beta)))
        elif isinstance(task, Estimation) and task.asks == "groups":
            given.append((name, "", "window", "window_deg", task.observer.window_deg))
        elif isinstance(task, Estimation):
            given += [(name, "", "power_law", key, getattr(task.observer, key)) for key in ("alpha", "beta", "cv")]
            given.append((name, "", "clustering", "effect", task.observer.effect))
    return given
