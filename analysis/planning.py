"""What a design will be able to show, simulated before anyone is tested."""

import math
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from dotlab.analysis.contrasts.planning import compared_in, plan_contrasts
from dotlab.analysis.figures import PAGE_IN, level_colours
from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.paradigms.paradigm import Plan, Question
from dotlab.analysis.report.output import publish
from dotlab.analysis.report.pictures import draw_picture
from dotlab.analysis.report.tables import table_csv
from dotlab.analysis.section import Plot
from dotlab.errors import InputError
from dotlab.experiments.config import Config
from dotlab.experiments.tasks.task import Condition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 3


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
    plot = planned.plot or _by_size(pd.DataFrame(planned.records), planned.meanings)
    picture = draw_picture(plot.draw, plot.arguments, plot.size_in, "simulated")
    files = {
        "plan.csv": table_csv(planned.records, "simulated").encode(),
        "plan.png": picture.png,
        "plan.svg": picture.svg,
    }
    return publish(out, files)


def _by_size(table: pd.DataFrame, meanings: Mapping[str, str]) -> Plot:
    """A panel for each condition and measure."""
    conditions = table.groupby("condition", sort=False) if "condition" in table else [("", table)]
    panels = [(name, rows, one, meanings[one]) for name, rows in conditions for one in meanings if one in table]
    return Plot("plan", "", (PAGE_IN, 0.6 + 2.2 * math.ceil(len(panels) / _PANELS_ACROSS)), _draw_sizes, (panels,))


def _draw_sizes(figure: Figure, panels: list[tuple[str, pd.DataFrame, str, str]]) -> None:
    for place, (condition, rows, measure, meaning) in enumerate(panels, start=1):
        axes = figure.add_subplot(math.ceil(len(panels) / _PANELS_ACROSS), min(len(panels), _PANELS_ACROSS), place)
        sizes = rows.groupby("trials")
        for (trials, own), colour in zip(sizes, level_colours(len(sizes)), strict=True):
            axes.plot(own.participants, own[measure], "o-", color=colour, label=f"{trials} trials")
        axes.set(xlabel="Participants", title=condition, xticks=rows.participants.unique())
        axes.set(ylabel=textwrap.fill(meaning, 32), ylim=(0, 1.03 if "(share)" in meaning else None))
        if measure == panels[0][2]:
            axes.legend(handlelength=1)
