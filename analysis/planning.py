"""What a design will be able to show, simulated before anyone is tested."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from dotlab.analysis.contrasts.planning import compared_in, plan_contrasts
from dotlab.analysis.figures import COLOURS, PAGE_IN, draw_picture
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.report.output import publish
from dotlab.analysis.report.tables import table_csv
from dotlab.analysis.section import Plot
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.task import Condition


def plan(config: Config, task: str, question: Question | None = None, condition: Condition | None = None) -> Plan:
    """Simulate studies of a task: the power of its contrasts if it has any, and else of its paradigm's claims."""
    question = question or Question()
    paradigm = paradigms().get(config.task(task).paradigm)
    if min(question.participants) < 1 or max(question.participants) > 200 or min(question.trials, default=20) < 20:
        raise InputError("Plan for 1 to 200 participants, with 20 or more trials each.")
    if paradigm and paradigm.measures and compared_in(config, task):
        return plan_contrasts(config, task, paradigm.measures, question, condition or {})
    if not paradigm or not paradigm.plan:
        raise InputError(f"There is no planning for the task {task}.")
    return paradigm.plan(config, task, question, condition or {})


def plan_text(planned: Plan) -> str:
    table = pd.DataFrame(planned.records)
    legend = [f"{name}: {meaning}" for name, meaning in planned.meanings.items() if name in table]
    return "\n".join([table.to_string(index=False, float_format="{:.3f}".format), "", *legend])


def save_plan(planned: Plan, out: Path) -> list[str]:
    """Write plan.csv, plan.png and plan.svg, and say which of them was kept as it had been edited."""
    table = pd.DataFrame(planned.records)
    rows = table.condition.nunique() if "condition" in table else 1
    plot = planned.plot or Plot("plan", "", (PAGE_IN, 0.5 + 2.2 * rows), _draw_sizes, (table, planned.meanings))
    picture = draw_picture(plot.draw, plot.arguments, plot.size_in, "simulated")
    files = {
        "plan.csv": table_csv(planned.records, "simulated").encode(),
        "plan.png": picture.png,
        "plan.svg": picture.svg,
    }
    return publish(out, files)


def _draw_sizes(figure: Figure, table: pd.DataFrame, meanings: Mapping[str, str]) -> None:
    measures = [name for name in meanings if name in table]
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
            axes.set_ylabel(textwrap.fill(meanings[measure], 30))
        panels[0].legend()
