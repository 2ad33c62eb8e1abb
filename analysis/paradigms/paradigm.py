"""A paradigm: all that the analysis knows of one kind of task, in one record."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from dotlab.analysis.dataset import Dataset
from dotlab.analysis.findings import Claim, Estimate, Finding
from dotlab.analysis.section import Plot, Section
from dotlab.experiments.analysis_settings import Exclusions
from dotlab.experiments.config import Config
from dotlab.experiments.session.records import SessionRecord
from dotlab.experiments.tasks.task import Condition
from dotlab.tables import Table


@dataclass(frozen=True)
class Reading:
    """How a paradigm's rows become tidy trials.

    `read` turns the rows into columns, and names a wrong cell through the table. It gives `n_dots`, and the column
    `answer`, which is NaN where there was none. `columns` explains what a bare table may hold beyond the columns
    that all tasks share, and `derived` what else `read` gives. `signal` is what sensible answers rise with.
    `exclude` sees one person's trials at one level of the factors, and gives each a reason or "".
    `sides` has an ending for each array of a trial: with ("_a", "_b"), `array_a` gets `hull_area_deg2_a` and so on.
    Unless `signal_is_only_cue`, answers that do not follow the signal are the fit's to judge, and not taken as guesses.
    """

    columns: Mapping[str, str]
    read: Callable[[Table, SessionRecord | None], Mapping[str, Any]]
    signal: Callable[[pd.DataFrame], pd.Series]
    answer: str = "response"
    derived: Mapping[str, str] = field(default_factory=dict)
    exclude: Callable[[pd.DataFrame, Exclusions], Sequence[str]] | None = None
    features: tuple[str, ...] = ()
    sides: tuple[str, ...] = ("",)
    signal_is_only_cue: bool = True


@dataclass(frozen=True)
class Cell[Fit]:
    """One dataset, its fit, and the verdicts on its claims."""

    data: Dataset
    fit: Fit
    findings: list[Finding]


@dataclass(frozen=True)
class Measures:
    """What is compared between levels, groups and tasks: `labels` names each (model, parameter) in plain words.

    `estimate` gives each participant's own values, as the default fit would but with no intervals. It must be quick,
    since it also runs on each half of the trials and on each study that `plan` simulates. Where it gives values at each
    level of `own_factors`, it may give those from all levels together too. `across_tasks` is the measure
    to set first against those of other tasks, if that is not the first of `labels`.
    """

    labels: Mapping[tuple[str, str], str]
    estimate: Callable[[Dataset], Iterable[Estimate]]
    across_tasks: tuple[str, str] | None = None


@dataclass(frozen=True)
class Question:
    """`trials` counts a session's main trials; by default a quarter, a half and all of the configured ones.

    `spread` is the SD between participants of the observer's main parameter, or of its log if it is positive.
    `search` ranks other designs in place of trying sizes of the configured one.
    """

    participants: Sequence[int] = (1, 5, 10, 20)
    trials: Sequence[int] = ()
    runs: int = 200
    spread: float = 0.05
    effect: float | None = None
    seed: int = 0
    search: bool = False


@dataclass(frozen=True)
class Plan:
    """A record for each size or design, and what its measured columns mean. By default they are drawn by size."""

    records: list[dict[str, Any]]
    meanings: Mapping[str, str]
    plot: Plot | None = None


@dataclass(frozen=True)
class Demo:
    """`truth` is what a task's observer was given, as the estimates that should recover it.

    `shortened` is the config with as little of the task as still shows each analysis.
    """

    participants: int
    truth: Callable[[Config, str], Iterable[Estimate]]
    shortened: Callable[[Config, str], Config] = lambda config, task: config


@dataclass(frozen=True)
class Paradigm[Fit]:
    """`name` is also the task's name in a bare table. `instruction` completes "Participants were asked to".

    `fit` computes every number, into a typed result, and touches no file. `estimates`, `claims`, `describe` and
    `overview` only restate it. Each dataset is fitted alone, but `own_factors` never split one, since the fit keeps
    their levels apart itself. `overview` is the figure of the report's first screen, with all levels in it; where
    there are several, `describe`'s tables are joined and its figures are not drawn. `looks_at` names the other
    paradigms whose datasets its fit reads, through `peers`.
    """

    name: str
    title: str
    reading: Reading
    fit: Callable[[Dataset], Fit]
    estimates: Callable[[Fit], Iterable[Estimate]]
    claims: Callable[[Fit], Iterable[Claim]]
    describe: Callable[[Cell[Fit]], Section]
    overview: Callable[[Sequence[Cell[Fit]]], Plot | None] = lambda cells: None
    own_factors: tuple[str, ...] = ()
    instruction: str = ""
    looks_at: tuple[str, ...] = ()
    measures: Measures | None = None
    plan: Callable[[Config, str, Question, Condition], Plan] | None = None
    demo: Demo | None = None
