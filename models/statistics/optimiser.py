"""Many small bounded fits at once, by Levenberg–Marquardt. A bootstrap is one call, not a thousand."""

from collections.abc import Callable

import numpy as np

from dotlab.models.arrays import Floats, Ints

# For rows of parameters, and which problems they belong to: loss, gradient and expected curvature.
Objective = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]


def minimise(objective: Objective, start: Floats, low: Floats, high: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The parameters and loss of each row. A parameter whose two bounds are equal stays fixed."""
    low, high = np.broadcast_to(low, start.shape), np.broadcast_to(high, start.shape)
    values, active = np.clip(start, low, high), np.arange(len(start))
    loss, gradient, curvature = objective(values, active)
    damping = np.full(len(start), 1e-6)
    for _ in range(200):
        here, slope = values[active], gradient[active]
        step, share = _bounded_step(slope, curvature[active], damping[active], low[active] - here, high[active] - here)
        # The whole step says whether there is more to gain: one that a bound cuts short may gain next to nothing.
        expected = -np.einsum("rp,rp->r", slope, step)
        going = (expected > tolerance) & (damping[active] < 1e12)
        step *= share[:, None]
        active, expected = active[going], (expected * share)[going]
        if not len(active):
            break
        tried = np.clip(here[going] + step[going], low[active], high[active])
        new_loss, new_gradient, new_curvature = objective(tried, active)
        gain = (loss[active] - new_loss) / expected
        better = gain > 0
        moved = active[better]
        values[moved], loss[moved] = tried[better], new_loss[better]
        gradient[moved], curvature[moved] = new_gradient[better], new_curvature[better]
        damping[active] *= np.where(gain > 0.3, 0.2, np.where(gain > 0.1, 2.0, 10.0))
    return values, loss


def _bounded_step(
    gradient: Floats, curvature: Floats, damping: Floats, down: Floats, up: Floats
) -> tuple[Floats, Floats]:
    """The damped Newton step in the parameters that are free to move, and the share of it that reaches a bound."""
    size = gradient.shape[1]
    ridge = np.einsum("rpp->rp", curvature) * np.maximum(damping, 1e-12)[:, None] + 1e-12
    at_low, at_high = down > -1e-10, up < 1e-10
    held = (at_low & (gradient >= 0)) | (at_high & (gradient <= 0))
    step, rows = np.zeros_like(gradient), np.arange(len(gradient))
    while len(rows):
        free = ~held[rows]
        matrix = curvature[rows] * (free[:, :, None] & free[:, None, :])
        matrix[:, range(size), range(size)] += ridge[rows]
        step[rows] = np.linalg.solve(matrix, -(gradient[rows] * free)[:, :, None])[:, :, 0]
        pushing = (at_low & (step < 0)) | (at_high & (step > 0))
        held |= pushing
        rows = np.flatnonzero(pushing.any(axis=1))
    room = np.where(step < 0, down, up)
    share = np.divide(room, step, out=np.ones_like(step), where=np.abs(step) > np.abs(room))
    return step, share.min(axis=1)
