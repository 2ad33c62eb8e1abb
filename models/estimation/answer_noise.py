"""How likely each estimate is: noise in proportion to its mean, a line whose ends stop it, and lapses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from dotlab.models.arrays import Floats, Ints
from dotlab.models.estimation.slips import Line

_LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)


@dataclass(frozen=True)
class Terms:
    """Each trial's log likelihood, with derivatives by the log centre (m), the log spread (s) and the logit lapse (l).

    `attended` is the probability that the trial was no lapse.
    """

    log_likelihood: Floats
    attended: Floats
    m: Floats
    s: Floats
    l: Floats  # noqa: E741
    mm: Floats
    ms: Floats
    ml: Floats
    ss: Floats
    sl: Floats
    ll: Floats


@dataclass(frozen=True)
class Answers:
    """`side` is -1 or 1 for an answer at an end of the line, which stands for any estimate beyond it."""

    response: Floats
    side: Floats
    lapse_density: Floats
    lognormal: bool = False

    @classmethod
    def on(cls, line: Line, participant: Ints, n_dots: Floats, response: Floats) -> Self:
        """A lapse lands anywhere on the line or, where it has no end, anywhere among the person's own answers."""
        side = 1.0 * (response >= line.highest - 1e-6) - (response <= line.lowest + 1e-6)
        highest = np.zeros(participant.max() + 1)
        np.maximum.at(highest, participant, np.maximum(response, n_dots) if np.isinf(line.highest) else line.highest)
        density = 1 / np.maximum(highest[participant] - max(line.lowest, 0), 1)
        # Otherwise someone who is mostly exact would be fitted with no noise, and every miss by one as a lapse.
        near = (response % 1 == 0) & (np.abs(response - n_dots) <= 1)
        return cls(response, side, np.where(near, 1e-300, density))

    def of(self, rows: NDArray[np.bool_] | Ints) -> Self:
        return replace(self, response=self.response[rows], side=self.side[rows], lapse_density=self.lapse_density[rows])

    def terms(self, log_centre: Floats, log_spread: Floats, lapse: Floats) -> Terms:
        """Normal noise has the centre as its mean and the spread as its cv; log-normal, as its median and log SD."""
        precision, normal = np.exp(-log_spread), float(not self.lognormal)
        if self.lognormal:
            log_unit = np.log(np.maximum(self.response, 1e-3))
            rate, z = precision, (log_unit - log_centre) * precision
        else:
            log_unit, rate = log_centre, self.response * np.exp(-log_centre) * precision
            z = rate - precision
        log_f, first, second = -0.5 * z * z - _LOG_ROOT_2PI - log_unit - log_spread, -z, np.full(len(z), -1.0)
        if len(ends := np.flatnonzero(self.side)):
            beyond = self.side[ends] * z[ends]
            log_f[ends] = log_ndtr(-beyond)
            hazard = np.exp(-0.5 * beyond**2 - _LOG_ROOT_2PI - log_f[ends])
            first[ends], second[ends] = -self.side[ends] * hazard, -hazard * (hazard - beyond)
        inside = 1 - np.abs(self.side)
        m, s = -first * rate - inside * normal, -first * z - inside
        explained = (1 - lapse) * np.exp(log_f)
        likelihood = explained + lapse * self.lapse_density
        attended = explained / likelihood
        doubt = attended * (1 - attended)
        return Terms(
            np.log(likelihood),
            attended,
            m=attended * m,
            s=attended * s,
            l=1 - attended - lapse,
            mm=attended * rate * (second * rate + first * normal) + doubt * m * m,
            ms=attended * rate * (second * z + first) + doubt * m * s,
            ml=-doubt * m,
            ss=attended * z * (second * z + first) + doubt * s * s,
            sl=-doubt * s,
            ll=doubt - lapse * (1 - lapse),
        )
