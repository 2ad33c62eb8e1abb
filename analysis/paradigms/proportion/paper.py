"""The procedures of Raidvee et al.: least squares at each total, AICc, and the JND against the total."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from dotlab.analysis.dataset import Dataset, stream
from dotlab.analysis.findings import POOLED
from dotlab.analysis.paradigms.proportion.series import Series
from dotlab.analysis.paradigms.proportion.totals import models_for, reported
from dotlab.models.choice.aicc import (
    PAPER_PARAMETERS,
    PaperComparison,
    compare_as_published,
    paper_scores,
    relative_likelihood,
)
from dotlab.models.choice.binomial import BINOMIAL, SYMMETRIC_BINOMIAL
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.fitting import ChoiceFit, fit_least_squares
from dotlab.models.choice.gaussian import CUMULATIVE_NORMAL, GAUSSIAN, SYMMETRIC_CUMULATIVE_NORMAL, SYMMETRIC_GAUSSIAN
from dotlab.models.statistics.intervals import Interval, mean_interval
from dotlab.models.statistics.regression import correlation
from dotlab.workers import Job

_MODELS = (BINOMIAL, GAUSSIAN, CUMULATIVE_NORMAL, SYMMETRIC_BINOMIAL, SYMMETRIC_GAUSSIAN, SYMMETRIC_CUMULATIVE_NORMAL)
_LEVELS_FOR_AICC = 5


@dataclass(frozen=True)
class LeastSquares:
    """`scores` are each model's adjusted R², AIC and AICc."""

    fits: dict[str, ChoiceFit]
    scores: dict[str, dict[str, float]]
    comparison: PaperComparison | None

    @property
    def differences(self) -> dict[str, float]:
        """Table 2: the binomial model's scores less the Gaussian's."""
        if not self.comparison:
            return {}
        return {
            f"delta_{name}": own - self.scores["gaussian"][name] for name, own in self.scores["binomial"].items()
        } | {
            "relative_likelihood": relative_likelihood(self.comparison.advantage),
            "binomial_recovery": self.comparison.binomial_recovery,
            "gaussian_recovery": self.comparison.gaussian_recovery,
        }


@dataclass(frozen=True)
class JndLine:
    """JND = `fraction` × total, through the JND in elements at each total."""

    participant: str
    attribute: str
    jnds: Mapping[int, Interval]
    fraction: float
    r: float


@dataclass(frozen=True)
class PaperFit:
    """`overall` averages Table 2 over participants' series. `asymmetry` is the mean β_a − β_b, by attribute."""

    series: list[tuple[Series, LeastSquares]]
    overall: Mapping[str, float]
    lines: list[JndLine]
    asymmetry: Mapping[str, Interval]


def begin_as_published(data: Dataset, series: Sequence[Series]) -> None:
    """Workers can do this while the default fits are made."""
    data.cache.begin(least_squares, _jobs(data, series))


def _jobs(data: Dataset, series: Sequence[Series]) -> list[Job]:
    sizes = data.settings.bootstraps, data.settings.recovery_runs, data.settings.seed
    return [(one.choices, models_for(one), f"{one.participant} {one.label}", *sizes) for one in series]


def fit_as_published(data: Dataset, series: Sequence[Series]) -> PaperFit:
    found = data.cache.run(least_squares, _jobs(data, series), "Repeating the paper's fits")
    fitted = list(zip(series, found, strict=True))
    own = [pair for pair in fitted if pair[0].participant != POOLED]
    return PaperFit(fitted, _overall([one for _, one in own]), list(_lines(fitted)), _asymmetry(own))


def least_squares(choices: Choices, wanted: list[str], name: str, resamples: int, runs: int, seed: int) -> LeastSquares:
    rng, levels, fits, scores = stream(seed, "proportion", name), len(choices.n_a), {}, {}
    for model in _MODELS:
        if model.name in wanted:
            resampled = not model.name.endswith("symmetric") and levels > len(model.parameters) + 1
            fits[model.name] = fit = fit_least_squares(model, choices, resamples if resampled else 0, rng)
            counted = PAPER_PARAMETERS.get(model.name, len(model.parameters))
            scores[model.name] = asdict(paper_scores(fit.loss, choices.share_a, counted))
    if "gaussian" in fits and levels >= _LEVELS_FOR_AICC and min(fits["binomial"].loss, fits["gaussian"].loss) > 1e-9:
        return LeastSquares(fits, scores, compare_as_published(choices, fits["binomial"], fits["gaussian"], runs, rng))
    return LeastSquares(fits, scores, None)


def _overall(fitted: list[LeastSquares]) -> dict[str, float]:
    compared = [(one.comparison.advantage, one.comparison.gaussian_recovery) for one in fitted if one.comparison]
    if not compared:
        return {}
    advantage, recovery = np.mean(compared, axis=0).tolist()
    return {
        "delta_aicc": -advantage,
        "relative_likelihood": relative_likelihood(advantage),
        "gaussian_recovery": recovery,
    }


def _lines(fitted: list[tuple[Series, LeastSquares]]) -> Iterator[JndLine]:
    groups: dict[tuple[str, str], dict[int, Interval]] = {}
    for series, one in fitted:
        if (fit := one.fits.get("cumulative_normal")) and not fit.at_bound:
            jnd = reported(fit, series.total)["jnd"]
            groups.setdefault((series.participant, series.attribute), {})[series.total] = jnd
    for key, jnds in groups.items():
        if len(jnds) > 1:
            totals, values = np.array(list(jnds)), np.array([jnd.estimate for jnd in jnds.values()])
            yield JndLine(*key, jnds, float(totals @ values / (totals @ totals)), correlation(totals, values))


def _asymmetry(fitted: list[tuple[Series, LeastSquares]]) -> dict[str, Interval]:
    groups: dict[str, dict[str, list[float]]] = {}
    for series, one in fitted:
        if not series.at_chance and not one.fits["binomial"].at_bound:
            beta_a, beta_b = one.fits["binomial"].values
            groups.setdefault(series.attribute, {}).setdefault(series.participant, []).append(beta_a - beta_b)
    return {name: mean_interval([np.mean(own) for own in people.values()]) for name, people in groups.items()}
