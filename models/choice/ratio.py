"""Models in which only ratios matter: Weber's law, DeWind et al.'s (2015) cues, and a point of equality."""

import numpy as np

from dotlab.models.arrays import Floats
from dotlab.models.choice.model import BIAS, ChoiceModel, Displays, Parameter, probit


def _weber(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """z = (n_a − n_b) / (w·√(n_a² + n_b²)) + bias."""
    w, bias = values.T[:, :, None]
    signal = (displays.n_a - displays.n_b) / np.maximum(np.hypot(displays.n_a, displays.n_b), 1) / w
    return probit(signal + bias, -signal / w, 1.0)


def _log_ratio(displays: Displays) -> Floats:
    """An empty side counts as a tenth of an element, to keep the ratio finite."""
    return np.log(np.maximum(displays.n_a, 0.1) / np.maximum(displays.n_b, 0.1))


def _cues(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """z is linear in the log₂ of A over B. The cues `size` and `spacing` hold those logs."""
    x = [_log_ratio(displays) / np.log(2), displays.cues["size"], displays.cues["spacing"], np.ones(len(displays))]
    return probit(values @ np.array(x), *x)


def _point_of_equality(values: Floats, displays: Displays) -> tuple[Floats, Floats]:
    """z = (log probe − log PSE) / σ, where A is the probe, B the standard, and PSE = pse_ratio × standard."""
    ratio, sigma = values.T[:, :, None]
    z = (_log_ratio(displays) - np.log(ratio)) / sigma
    return probit(z, -1 / (ratio * sigma), -z / sigma)


WEBER = ChoiceModel("weber", (Parameter("w", 0.005, 10.0, (0.05, 1.0)), BIAS), _weber, "Weber's law")
CUES = ChoiceModel(
    "cues",
    (
        Parameter("number", -60.0, 60.0, (0.0, 8.0)),
        Parameter("size", -60.0, 60.0, (-2.0, 2.0), neutral=0.0),
        Parameter("spacing", -60.0, 60.0, (-2.0, 2.0), neutral=0.0),
        BIAS,
    ),
    _cues,
    "the model of number, size and spacing",
)
POINT_OF_EQUALITY = ChoiceModel(
    "point_of_equality",
    (Parameter("pse_ratio", 0.1, 10.0, (0.6, 1.5)), Parameter("sigma", 0.005, 10.0, (0.05, 1.0))),
    _point_of_equality,
    "a cumulative normal on the log of the probe",
)
