"""Many small bounded fits at once, by Levenberg–Marquardt. A bootstrap is one call, not a thousand."""

from collections.abc import Callable

import numpy as np

from dotlab.models.arrays import Floats, Ints
from dotlab.models.compiled import compiled, warm_up

# For rows of parameters, and which problems they belong to: loss, gradient and expected curvature.
Objective = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]


def minimise(objective: Objective, start: Floats, low: Floats, high: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The parameters and loss of each row. A parameter whose two bounds are equal stays fixed."""
    low, high = (np.ascontiguousarray(np.broadcast_to(bound, start.shape)) for bound in (low, high))
    values, active = np.clip(start, low, high), np.arange(len(start))
    loss, gradient, curvature = objective(values, active)
    loss, gradient, curvature, values = map(np.ascontiguousarray, (loss, gradient, curvature, values))
    damping = np.full(len(start), 1e-6)
    for _ in range(200):
        here, slope = values[active], gradient[active]
        step, share = np.empty_like(here), np.ones(len(active))
        _bounded_steps(slope, curvature[active], damping[active], low[active] - here, high[active] - here, step, share)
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


@compiled
def _bounded_steps(
    gradient: Floats, curvature: Floats, damping: Floats, down: Floats, up: Floats, step: Floats, share: Floats
) -> None:
    """The damped Newton step in the parameters that are free to move, and the share of it that reaches a bound."""
    size = gradient.shape[1]
    held, system = np.zeros(size, np.bool_), np.zeros((size, size + 1))
    for row in range(len(gradient)):
        for i in range(size):
            held[i] = _pushes_on_a_bound(-gradient[row, i], down[row, i], up[row, i])
        again = True
        while again:
            for i in range(size):
                for j in range(size):
                    system[i, j] = 0.0 if held[i] or held[j] else curvature[row, i, j]
                system[i, i] += curvature[row, i, i] * max(damping[row], 1e-12) + 1e-12
                system[i, size] = 0.0 if held[i] else -gradient[row, i]
            _solve(system)
            again = False
            for i in range(size):
                step[row, i] = system[i, size]
                if not held[i] and step[row, i] != 0 and _pushes_on_a_bound(step[row, i], down[row, i], up[row, i]):
                    held[i] = again = True
        for i in range(size):
            room = down[row, i] if step[row, i] < 0 else up[row, i]
            if abs(step[row, i]) > abs(room):
                share[row] = min(share[row], room / step[row, i])


@compiled
def _pushes_on_a_bound(direction: float, down: float, up: float) -> bool:
    return (down > -1e-10 and direction <= 0) or (up < 1e-10 and direction >= 0)


@compiled
def _solve(system: Floats) -> None:
    """Gauss's elimination, which leaves the solution in the last column. A positive matrix needs no pivoting."""
    size = len(system)
    for i in range(size):
        for j in range(i + 1, size):
            factor = system[i, j] / system[i, i]
            for k in range(j, size + 1):
                system[j, k] -= factor * system[i, k]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            system[i, size] -= system[i, j] * system[j, size]
        system[i, size] /= system[i, i]


@warm_up
def _warm_up() -> None:
    def bowl(values: Floats, problems: Ints) -> tuple[Floats, Floats, Floats]:
        return values[:, 0] ** 2, 2 * values, np.full((len(values), 1, 1), 2.0)

    minimise(bowl, np.ones((1, 1)), np.array([-2.0]), np.array([2.0]), 1e-3)
