"""Every model of proportions, fitted to each participant, attribute and total, and to all participants."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dotlab.analysis.dataset import Dataset, stream
from dotlab.analysis.findings import POOLED
from dotlab.models.arrays import Floats
from dotlab.models.choice.binomial import BETA_HIGH, BINOMIAL, SYMMETRIC_BINOMIAL
from dotlab.models.choice.comparison import Comparison, compare, compare_as_published
from dotlab.models.choice.fitting import (
    ChoiceFit,
    Choices,
    fit_each,
    fit_least_squares,
    fit_likelihood,
)
from dotlab.models.choice.gaussian import CUMULATIVE_NORMAL, GAUSSIAN, SYMMETRIC_CUMULATIVE_NORMAL, SYMMETRIC_GAUSSIAN
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.noisy_binomial import NOISY_BINOMIAL, SYMMETRIC_NOISY_BINOMIAL
from dotlab.models.choice.search import PROFILE_DROP, refit
from dotlab.models.statistics.intervals import Interval

MIXED = 0
REVERSED_Z, CHANCE_Z = -2.33, 1.64
_LEVELS_FOR_GAUSSIAN = 4
_LEVELS_FOR_AICC = 5


@dataclass(frozen=True)
class Fits:
    """`paper` and `default` are empty when `caveat` says why nothing could be fitted."""

    caveat: str = ""
    paper: dict[str, ChoiceFit] = field(default_factory=dict)
    default: dict[str, ChoiceFit] = field(default_factory=dict)
    comparison: Comparison | None = None
    paper_comparison: Comparison | None = None


@dataclass(frozen=True)
class Cell:
    """`total` is MIXED where totals varied within a session."""

    participant: str
    attribute: str
    total: int
    choices: Choices
    fits: Fits

    @property
    def label(self) -> str:
        return f"{self.attribute} {self.total or 'mixed'}"

    @property
    def key(self) -> dict[str, str | int]:
        return {"attribute": self.attribute, "total": self.total or "mixed", "participant": self.participant}


def fit_cells(data: Dataset) -> list[Cell]:
    """Reversed answers would cancel other participants', so they stay out of the pooled fit."""
    cells = []
    for (attribute, total), rows in data.trials.groupby([data.trials.attribute, _totals(data.trials)]):
        own = {name: _tally(trials) for name, trials in rows.groupby("participant")}
        sound = rows[rows.participant.isin([name for name, choices in own.items() if choices.trend_z() > REVERSED_Z])]
        pooled = {POOLED: _tally(sound)} if len(sound) else {}
        cells += [Cell(name, attribute, int(total), choices, Fits()) for name, choices in (own | pooled).items()]
    settings = data.settings
    jobs = [
        (cell.choices, f"{cell.participant} {cell.label}", settings.bootstraps, settings.recovery_runs, settings.seed)
        for cell in cells
    ]
    return [
        replace(cell, fits=fits)
        for cell, fits in zip(cells, data.cache.run(fit_cell, jobs, "Fitting proportions"), strict=True)
    ]


def _tally(trials: pd.DataFrame) -> Choices:
    return Choices.tally(trials.n_a, trials.n_b, trials.chose_a)


def _totals(trials: pd.DataFrame) -> pd.Series:
    """β depends on the total, so each is fitted alone, unless totals were mixed or have too few trials each."""
    totals = trials.n_dots.astype(int)
    for _, rows in trials.groupby("attribute"):
        by_total = rows.groupby("n_dots")
        levels, trials_each = by_total.n_a.nunique(), by_total.size() / by_total.participant.nunique()
        alone = (levels >= _LEVELS_FOR_GAUSSIAN) & (trials_each >= 40)
        if (rows.groupby(["session", "participant"]).n_dots.nunique() > 1).any() and not alone.mean() > 0.5:
            totals[rows.index] = MIXED
    return totals


def fit_cell(choices: Choices, name: str, resamples: int, runs: int, seed: int) -> Fits:
    trend, levels = choices.trend_z(), len(choices.n_a)
    if len(np.unique(choices.n_a / (choices.n_a + choices.n_b))) < 2:
        return Fits("not fitted, as only one proportion was shown")
    if choices.chose_a.sum() in (0, choices.trials.sum()):
        return Fits("not fitted, as every answer was the same")
    if trend <= REVERSED_Z:
        return Fits("not fitted or pooled, as the answers run against the stimulus. The keys or codes may be swapped")
    rng = stream(seed, "proportion", name)
    models, symmetric = [BINOMIAL], [SYMMETRIC_BINOMIAL, SYMMETRIC_GAUSSIAN]
    caveat = f"the Gaussian model needs {_LEVELS_FOR_GAUSSIAN} or more levels"
    if trend < CHANCE_Z:
        symmetric, caveat = symmetric[:1], "the answers are no better than chance, so only β is given"
    elif levels >= _LEVELS_FOR_GAUSSIAN:
        models, caveat = [BINOMIAL, GAUSSIAN], ""
    if trend >= CHANCE_Z and np.ptp(choices.n_a + choices.n_b) == 0:
        models.append(CUMULATIVE_NORMAL)
        symmetric.append(SYMMETRIC_CUMULATIVE_NORMAL)
    paper, default = {}, {}
    for model in [*models, *symmetric]:
        wanted = resamples * (model in models)
        paper[model.name] = fit_least_squares(model, choices, wanted * (levels > len(model.parameters) + 1), rng)
        default[model.name] = fit_likelihood(model, choices, wanted, rng)
    if GAUSSIAN not in models:
        return Fits(caveat, paper, default)
    default |= _both_principles(choices, rng)
    comparison = compare(choices, default["binomial"], default["gaussian"], runs, rng)
    scored = levels >= _LEVELS_FOR_AICC and min(paper["binomial"].loss, paper["gaussian"].loss) > 1e-9
    as_published = compare_as_published(choices, paper["binomial"], paper["gaussian"], runs, rng) if scored else None
    return Fits(caveat, paper, default, comparison, as_published)


def _both_principles(choices: Choices, rng: np.random.Generator) -> dict[str, ChoiceFit]:
    """β and σ trade off. If both pure models lie within the 95% limit, no value of either is given."""
    fits = {}
    for model in (NOISY_BINOMIAL, SYMMETRIC_NOISY_BINOMIAL):
        fit, full = fit_likelihood(model, choices, 0, rng), model.with_lapse()
        if _reaches_both_pure_models(full, choices, fit.values):
            fits[model.name] = replace(fit, at_bound=(), parameters=dict.fromkeys(model.names, Interval(np.nan)))
            continue
        found = fit_each(model, [choices])[0].parameters
        fits[model.name] = replace(fit, parameters=fit.parameters | found)
    return fits


def _reaches_both_pure_models(model: ChoiceModel, choices: Choices, values: Floats) -> bool:
    """Whether a fit with no noise, and one that notices every element of a kind, are both within the limit."""

    def loss(fixed: int, start: Floats) -> float:
        return refit(model, choices, choices.share_a, start, likelihood=True, fixed=fixed)[1][0]

    betas, (sigma, lapse) = values[:-2], values[-2:]
    # Both ends start where they keep the fitted ratio of signal to noise.
    beta, noisiness = betas.max(), (1 + sigma**2) / betas.max()
    no_noise = np.r_[betas / beta / noisiness, model.low[-2], lapse]
    all_noticed = np.r_[betas / beta * BETA_HIGH, np.sqrt(noisiness - 1), lapse]
    ends = loss(len(betas), no_noise), loss(int(betas.argmax()), all_noticed)
    return max(ends) <= loss(len(betas), values) + PROFILE_DROP


def reported(fit: ChoiceFit, total: int) -> dict[str, Interval]:
    """Parameters in the paper's terms: SDs for variances, and the JND in elements."""
    values = {}
    for name, value in fit.parameters.items():
        ends = np.array([value.estimate, value.low, value.high])
        values[name.replace("variance", "sigma")] = Interval(*np.sqrt(ends).tolist()) if "variance" in name else value
        if name == "sigma" and fit.model.startswith("cumulative_normal"):
            values["jnd"] = Interval(*(total * ends).tolist())
    return values


def bounded(fit: ChoiceFit) -> list[str]:
    return [name.replace("variance", "sigma") for name in fit.at_bound]
