"""Which displays tell a family of choice models apart, and how often a design would name each of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.alternatives import weigh_with_alternatives
from dotlab.models.choice.binomial import BINOMIAL
from dotlab.models.choice.blocks import blocks_in, fit_across_totals
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.comparison import leads, rank
from dotlab.models.choice.evidence import Evidence
from dotlab.models.choice.goodness import deviances
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.choice.search import best_fits, best_starts, standardised

_TRIED_ONE_BY_ONE, _EXCHANGES = 14, 4


def expected_answers(design: Choices, p_a: Floats) -> Choices:
    """A batch without sampling noise, with an observer for each row of `p_a`."""
    trials = np.broadcast_to(design.trials, np.atleast_2d(p_a).shape)
    return replace(design, trials=trials, chose_a=trials * p_a)  # type: ignore[arg-type]


def simulated_answers(design: Choices, p_a: Floats, rng: np.random.Generator) -> Choices:
    trials = np.broadcast_to(design.trials, p_a.shape).astype(np.int64)
    return replace(design, trials=trials, chose_a=rng.binomial(trials, p_a))


def like_the_binomial(model: ChoiceModel, total: int, beta: float) -> dict[str, float]:
    """The parameters with which a model answers most like the binomial one, with none that favours a side."""
    neutral = {one.name: one.neutral for one in model.parameters if one.neutral is not None}
    plain, n_a = model.tied(model.name, **neutral), np.arange(1, total)
    design = Choices(n_a, total - n_a, np.full(len(n_a), 100), 0 * n_a)
    answers = expected_answers(design, BINOMIAL.p_a([beta, beta], n_a, total - n_a))
    values = best_fits(plain, answers, best_starts(plain, answers, 4), likelihood=False, tolerance=1e-10)[0][0]
    return neutral | dict(zip(plain.names, values.tolist(), strict=True))


def fitted_chances(models: Sequence[ChoiceModel], batch: Choices) -> Floats:
    """P(A) by each model's fit to each observer: [model, observer, level]."""
    fits = [fit_across_totals(model, batch, also_apart=["bias"]) for model in models]
    return np.array([standardised(model, batch, values)[0] for model, values in fits])


def naming_rates(
    models: Sequence[ChoiceModel], pool: Evidence, people: int, studies: int, alpha: float, rng: np.random.Generator
) -> dict[str, float]:
    """How often each model is named, in studies that draw their observers from the pool."""
    names = [model.name for model in models]
    named = []
    for drawn in draws(len(pool.deviance), people, studies, rng):
        study = pool[drawn]
        # The tests of fit cost most, and only a study with a sure leader needs them.
        sure = ndtr(-leads(study, len(names))[1][:, : len(names)].min(axis=1).max()) < alpha
        if sure and (best := rank(names, study)[0]).can_be_named:
            named.append(best.model)
    return {name: named.count(name) / studies for name in names}


def draws(pool: int, people: int, studies: int, rng: np.random.Generator) -> Ints:
    """No study has an observer twice, since equal residuals would look like a pattern."""
    return rng.random((studies, pool)).argsort(axis=1)[:, :people]


def pools(
    models: Sequence[ChoiceModel], design: Choices, truths: Floats, size: int, rng: np.random.Generator
) -> list[Evidence]:
    """The evidence of `size` simulated observers for each row of `truths`."""
    answers = simulated_answers(design, np.repeat(truths, size, axis=0), rng)
    evidence = weigh_with_alternatives(models, [answers], blocks_in(design))
    return [evidence[rows] for rows in np.arange(len(truths) * size).reshape(-1, size)]


def best_pairs(
    models: Sequence[ChoiceModel], pairs: Ints, truths: Floats, trials: int, sizes: Sequence[int]
) -> list[Ints]:
    """For each of the `sizes`, that many of the `pairs` of counts, each to be shown both ways round.

    `truths` is P(A) [setting, model, level], with the pairs as given and then reversed. A design costs the sum,
    over true models and their rivals, of 1 / (the deviance that parts them)², so the closest rivals decide. The pair
    that is least missed is dropped until few are left, and then pairs are exchanged while that helps.
    """
    n_a, n_b = np.vstack([pairs, pairs[:, ::-1]]).T.copy()
    rivalry = ~np.eye(len(models), dtype=bool)

    def partings(kept: Ints, shown: Floats) -> Floats:
        """[design, setting, true model and rival, level]"""
        levels = np.r_[kept, kept + len(pairs)]
        p_a = np.broadcast_to(truths[..., levels], (len(shown), *truths.shape[:2], len(levels)))
        each = np.tile(shown * trials / (2 * shown.sum(axis=1, keepdims=True)), 2)
        counts = np.broadcast_to(each[:, None, None], p_a.shape).reshape(-1, len(levels))
        batch = Choices(n_a[levels], n_b[levels], counts, counts * p_a.reshape(counts.shape))
        parts = deviances(batch.trials, batch.chose_a, fitted_chances(models, batch))
        return np.moveaxis(parts.reshape(len(models), *p_a.shape), 0, 3)[:, :, rivalry]

    def cheapest(kept: Ints, shown: Floats) -> int:
        return int(np.sum((partings(kept, shown).sum(axis=3) + 0.1) ** -2, axis=(1, 2)).argmin())

    def less_one(kept: Ints) -> Ints:
        return np.delete(kept, cheapest(kept, 1 - np.eye(len(kept))))

    every = kept = np.arange(len(pairs))
    while len(kept) > _TRIED_ONE_BY_ONE:
        parts = partings(kept, np.ones((1, len(kept))))[0]
        worth = np.sum(parts / (parts.sum(axis=2, keepdims=True) + 0.1) ** 3, axis=(0, 1))
        kept = np.delete(kept, worth.reshape(2, -1).sum(axis=0).argmin())
    found = []
    while len(kept) > min(sizes):
        kept = less_one(kept)
        if len(kept) in sizes:
            for _ in range(_EXCHANGES):
                others = np.setdiff1d(every, kept)
                added = others[cheapest(every, np.isin(every, kept) + np.eye(len(pairs))[others])]
                kept = less_one(np.union1d(kept, added))
                if added not in kept:
                    break
            found.append(pairs[kept])
    return found
