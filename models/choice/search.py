"""Finding a choice model's best parameters, and their profile intervals, for many rows of answers at once."""

from collections.abc import Sequence

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.choice.choices import Choices
from dotlab.models.choice.model import ChoiceModel
from dotlab.models.statistics.optimiser import minimise

Z_95 = 1.959964
PROFILE_DROP = Z_95**2 / 2
SURE = 1e-12  # no answer is taken to be less likely than this
_VALUES_AT_ONCE = 40_000  # so that a step's arrays stay in the processor's cache


def refit(
    model: ChoiceModel,
    design: Choices,
    shares: Floats,
    start: Floats,
    likelihood: bool = True,
    fixed: Ints | int | None = None,
    tolerance: float = 1e-4,
) -> tuple[Floats, Floats]:
    """Fit each row of `shares` from its row of `start`, holding its parameter `fixed`. Returns values and losses.

    The loss is the negative log of likelihood × prior or, without `likelihood`, the squared error.
    """
    displays, size = design.displays, len(model.parameters)
    rows = max(len(np.atleast_2d(shares)), len(np.atleast_2d(start)))
    shares = np.broadcast_to(shares, (rows, len(displays)))
    trials = np.broadcast_to(design.trials.astype(float), shares.shape)
    start = np.broadcast_to(start, (rows, size))
    low, high = np.tile(model.low, (rows, 1)), np.tile(model.high, (rows, 1))
    if fixed is not None:
        held = np.arange(rows), fixed
        low[held] = high[held] = start[held]

    def some(values: Floats, problems: Ints) -> tuple[Floats, Floats, Floats]:
        p, slopes = model.curve(values, displays)
        y = shares[problems]
        if likelihood:
            p, n = p.clip(SURE, 1 - SURE), trials[problems]
            weighted = slopes * (n / (p * (1 - p)))[:, None]
            loss = -np.einsum("rl,rl->r", y * np.log(p) + (1 - y) * np.log(1 - p), n)
        else:
            weighted, loss = 2 * slopes, np.einsum("rl,rl->r", p - y, p - y)
        gradient, curvature = np.einsum("rpl,rl->rp", weighted, p - y), weighted @ slopes.transpose(0, 2, 1)
        if likelihood:
            penalty, pull, stiffness = model.penalty(values)
            loss, gradient = loss + penalty, gradient + pull
            np.einsum("rpp->rp", curvature)[:] += stiffness
        return loss, gradient, curvature

    def objective(values: Floats, problems: Ints) -> tuple[Floats, Floats, Floats]:
        step = max(1, _VALUES_AT_ONCE // len(displays))
        if len(values) <= step:
            return some(values, problems)
        parts = [some(values[at : at + step], problems[at : at + step]) for at in range(0, len(values), step)]
        loss, gradient, curvature = map(np.concatenate, zip(*parts, strict=True))
        return loss, gradient, curvature

    return minimise(objective, np.ascontiguousarray(start), low, high, tolerance)


def best_starts(model: ChoiceModel, batch: Choices, count: int) -> Floats:
    """The likeliest of the model's starting points: [observer, start, parameter]."""
    p = model.curve(model.starts, batch.displays)[0].clip(5e-3, 1 - 5e-3)
    loss = -np.atleast_2d(batch.chose_a @ np.log(p).T + (batch.trials - batch.chose_a) @ np.log(1 - p).T)
    return model.starts[np.argsort(loss.round(6), axis=1, kind="stable")[:, :count]]


def best_fits(
    model: ChoiceModel, batch: Choices, starts: Floats, likelihood: bool = True, tolerance: float = 1e-4
) -> tuple[Floats, Floats]:
    """For each observer, the best of the fits from their `starts`."""
    people, count, size = starts.shape
    each = batch.rows(np.repeat(np.arange(people), count))
    values, loss = refit(model, each, each.share_a, starts.reshape(-1, size), likelihood, tolerance=tolerance)
    best = loss.reshape(people, count).argmin(axis=1) + count * np.arange(people)
    return values[best], loss[best]


def standardised(model: ChoiceModel, batch: Choices, values: Floats) -> tuple[Floats, Floats, Floats]:
    """P(A); and its slopes and the residuals, each in standard errors of its level's share."""
    p, slopes = model.curve(values, batch.displays)
    p = p.clip(SURE, 1 - SURE)
    scale = np.sqrt(batch.trials / (p * (1 - p)))
    return p, slopes * scale[:, None], (batch.share_a - p) * scale


def profile_limits(model: ChoiceModel, batch: Choices, values: Floats, loss: Floats, wanted: Sequence[int]) -> Floats:
    """How far each wanted parameter can move, with the others refitted, within the 95% limit: [row, wanted, end].

    The root of twice the rise in loss is nearly straight in the parameter, so a secant soon finds where it is 1.96.
    """
    row, which, end = (part.ravel() for part in np.indices((len(values), len(wanted), 2)))
    index, sign = np.array(wanted)[which], 2 * end - 1
    centre = values[row, index]
    room = np.where(end, model.high[index] - centre, centre - model.low[index])
    slopes = standardised(model, batch, values)[1]
    information = np.einsum("rpl,rpl->rp", slopes, slopes) + model.penalty(values)[2] + 1e-12
    usual = np.array([parameter.usual[1] - parameter.usual[0] for parameter in model.parameters])
    step = np.minimum(np.minimum(1.2 * Z_95 / np.sqrt(information), usual / 4)[row, index], room)
    # In a short session the likelihood ratio runs larger than chi-square. This factor was found by simulation.
    shortness = 1 + 2 * len(model.parameters) / np.maximum(np.atleast_2d(batch.trials).sum(axis=1), 20)
    inner, inner_z, outer, outer_z = np.zeros((4, len(row)))
    start, active = values[row], np.flatnonzero(room > 1e-9)
    for _ in range(30):
        if not len(active):
            break
        tried, own = start[active], batch.rows(row[active])
        tried[np.arange(len(active)), index[active]] = (centre + sign * step)[active]
        fitted, reached = refit(model, own, own.share_a, tried, fixed=index[active], tolerance=3e-3)
        z = np.sqrt(2 * np.maximum(reached - loss[row[active]], 0)) / shortness[row[active]]
        inside, beyond = active[z <= Z_95], active[z > Z_95]
        inner[inside], inner_z[inside], start[inside] = step[inside], z[z <= Z_95], fitted[z <= Z_95]
        outer[beyond], outer_z[beyond] = step[beyond], z[z > Z_95]
        share = (Z_95 - inner_z) / np.maximum(outer_z - inner_z, 1e-9)
        close = np.zeros(len(row), bool)
        close[active] = np.abs(z - Z_95) < 0.05
        between = inner + (outer - inner) * np.where(close, share, share.clip(0.1, 0.9))
        onward = np.minimum(inner * Z_95 / np.maximum(inner_z, Z_95 / 5), room)
        step[active] = np.where(outer > 0, between, onward)[active]
        settled = close | (inner >= room) | ((outer > 0) & (outer - inner < 0.01 * outer))
        active = active[~settled[active]]
    return (centre + sign * step).clip(model.low[index], model.high[index]).reshape(len(values), len(wanted), 2)
