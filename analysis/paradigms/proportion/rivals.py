"""What the answers for one attribute say across all totals: which model, and whether the two kinds differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dotlab.analysis.cache import Cache
from dotlab.analysis.dataset import stream
from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.alternatives import alternatives_to, weigh_with_alternatives
from dotlab.models.choice.asymmetry import Asymmetries, asymmetries, weighted_mean
from dotlab.models.choice.blocks import blocks_in
from dotlab.models.choice.choices import Choices, batches
from dotlab.models.choice.comparison import Standing, rank
from dotlab.models.choice.designs import expected_answers, fitted_chances, naming_rates, pools
from dotlab.models.choice.evidence import Evidence, bins_of
from dotlab.models.choice.fitting import fit_each
from dotlab.models.choice.gaussian import CONSTANT_NOISE, SYMMETRIC_GAUSSIAN
from dotlab.models.choice.ratio import WEBER
from dotlab.models.choice.registry import choice_models, only_shipped_models
from dotlab.models.choice.search import Z_95
from dotlab.models.statistics.intervals import Interval
from dotlab.models.statistics.testing import Test

_CURVES_FOR_BIAS = (WEBER, SYMMETRIC_GAUSSIAN.with_bias(), CONSTANT_NOISE)
_LEVELS_SIMULATED = 1500
_LARGEST_ERROR = 0.15  # of β_a − β_b; beyond it the estimate says nothing


@dataclass(frozen=True)
class Observers:
    """All that the claims need of each participant, so that simulated studies can draw theirs from one pool."""

    evidence: Evidence
    asymmetries: Asymmetries
    bias: Floats
    bias_error: Floats
    alternatives: Sequence[str]

    def __getitem__(self, rows: Ints) -> Observers:
        return Observers(
            self.evidence[rows], self.asymmetries[rows], self.bias[rows], self.bias_error[rows], self.alternatives
        )


def observe(people: Sequence[Choices], cache: Cache | None = None) -> Observers:
    models, blocks, bins = list(choice_models().values()), max(map(blocks_in, people)), bins_of(people)
    others = alternatives_to(models, blocks)
    if cache and only_shipped_models():
        rows = _decoded(cache.run_together(_stored_observations, people, (blocks, bins), "Comparing choice models"))
    else:
        rows = _observations(people, blocks, bins)
    difference, error, bias, bias_error = rows[:, :4].T
    evidence = Evidence.from_rows(rows[:, 4:], len(models) + len(others), len(bins))
    return Observers(evidence, Asymmetries(difference, error), bias, bias_error, [one.title for one in others])


def _observations(people: Sequence[Choices], blocks: int, bins: Ints) -> Floats:
    """A row for each participant: the asymmetry and the bias, each with its error, and then the evidence."""
    models, stacks = list(choice_models().values()), [batch for batch, _ in batches(people)]
    # The bias of a curve that fits badly is noisy, so each participant's comes from the curve that suits them.
    curves = zip(*(fit_each(model, people, ["bias"]) for model in _CURVES_FOR_BIAS), strict=True)
    best = [min(fits, key=lambda fit: fit.deviance).parameters["bias"] for fits in curves]
    bias, low, high = np.array([(one.estimate, one.low, one.high) for one in best]).T
    uneven, evidence = asymmetries(stacks), weigh_with_alternatives(models, stacks, blocks, bins)
    return np.column_stack([uneven.difference, uneven.error, bias, (high - low) / (2 * Z_95), evidence.as_rows()])


def _stored_observations(people: list[Choices], blocks: int, bins: Ints) -> list[bytes]:
    return [row.tobytes() for row in _observations(people, blocks, bins)]


def _decoded(rows: Sequence[bytes]) -> Floats:
    return np.frombuffer(b"".join(rows)).reshape(len(rows), -1)


@dataclass(frozen=True)
class Conclusions:
    """`standings` has the leading model first. `asymmetry` is β_a − β_b beyond any bias, and `bias` is in SDs.

    There is no asymmetry where the binomial model is ruled out, or where the design leaves it open.
    `lookalike` describes a curve outside the family that the leading model does not beat, if there is one.
    """

    people: int
    standings: list[Standing]
    lookalike: str
    asymmetry: Interval | None
    asymmetry_test: Test | None
    bias: Interval
    bias_test: Test | None

    def standing(self, model: str) -> Standing:
        return next(one for one in self.standings if one.model == model)


def conclude(observers: Observers) -> Conclusions:
    asymmetry, test = weighted_mean(observers.asymmetries.difference, observers.asymmetries.error)
    standings = rank(list(choice_models()), observers.evidence)
    lookalike = "" if (place := standings[0].lookalike) is None else observers.alternatives[place]
    bias = weighted_mean(observers.bias, observers.bias_error)
    error = np.sum(observers.asymmetries.error**-2.0) ** -0.5
    if error > _LARGEST_ERROR or not any(one.model == "binomial" and one.remains for one in standings):
        return Conclusions(len(observers.bias), standings, lookalike, None, None, *bias)
    within = Interval(*np.clip([asymmetry.estimate, asymmetry.low, asymmetry.high], -1, 1).tolist())
    return Conclusions(len(observers.bias), standings, lookalike, within, test, *bias)


@dataclass(frozen=True)
class Recovery:
    """How often each model, were it true, would be named in a study of so many `people`, drawn from a `pool`."""

    people: int
    pool: int
    rates: Mapping[str, float]


def recovery(typical: Choices, leader: str, people: int, runs: int, alpha: float, seed: int, cache: Cache) -> Recovery:
    """Each model is simulated as it comes nearest to the model that best fits a typical participant, the `leader`.

    Its own fit to that participant would have followed their noise, and make the models look easier to separate.
    """
    models = list(choice_models().values())
    size = min(runs, max(20, _LEVELS_SIMULATED // len(typical.n_a)))
    job = typical, leader, size, seed
    stored = cache.run(_simulated, [job], "Simulating the design")[0] if only_shipped_models() else _simulated(*job)
    shape = len(models) + len(alternatives_to(models, blocks_in(typical))), len(bins_of([typical]))
    people, rng, rates = min(people, size // 2), stream(seed, "recovery", "studies"), {}
    for model, rows in zip(models, _decoded(stored), strict=True):
        pool = Evidence.from_rows(rows.reshape(size, -1), *shape)
        rates[model.name] = naming_rates(models, pool, people, min(runs, 100), alpha, rng)[model.name]
    return Recovery(people, size, rates)


def _simulated(typical: Choices, leader: str, size: int, seed: int) -> list[bytes]:
    """For each model, the evidence of so many observers who follow it."""
    models = list(choice_models().values())
    leading = fitted_chances([choice_models()[leader]], typical.rows(np.array([0])))[0]
    truths = fitted_chances(models, expected_answers(typical, leading))[:, 0]
    return [pool.as_rows().tobytes() for pool in pools(models, typical, truths, size, stream(seed, "recovery"))]
