"""The results of Im, Zhong and Halberda (2016), Exp. 1, and whether a study may stand beside them."""

import numpy as np

from dotlab.analysis.dataset import Dataset

TRIAL_WINDOW_MEAN_DEG, TRIAL_WINDOW_MEDIAN_DEG = 3.91, 3.93
AGREEMENT_R2 = (0.10, 0.69)
MODEL_R2 = 0.99
ALPHA_CONTROL_R2 = 0.90
_FIELD_DEG = np.array([20, 16])


def comparable(data: Dataset) -> bool:
    """Most of the range of 5 to 35 dots, in a field of about the paper's size, shown no longer than a glance."""
    n_dots = data.per_array.n_dots
    if not data.arrays or not (5 <= n_dots.min() <= 10 and 30 <= n_dots.max() <= 35):
        return False
    field_deg = np.ptp(np.vstack([array.xy for array in data.arrays]), axis=0)
    too_long = "duration_ms" in data.trials and (data.trials.duration_ms > 500).any()
    return bool(np.allclose(field_deg, _FIELD_DEG, rtol=0.2)) and not too_long
