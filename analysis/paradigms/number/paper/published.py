"""The results of Im, Zhong and Halberda (2016), Exp. 2 and 3."""

SLOPE_R = {"number": -0.86, "number-feedback": -0.43}
CV_R = 0.81
TRIAL_R = {
    ("clustering", "prediction_r"): 0.75,
    ("occupancy", "prediction_r"): 0.485,
    ("clustering", "partial_r"): 0.643,
    ("occupancy", "partial_r"): 0.15,
}
OCCUPANCY_RADIUS_DEG = 0.34
NUMBERS, WINDOW_DEG = (5, 35), 4
