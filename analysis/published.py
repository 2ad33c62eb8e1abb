"""The published results that the report sets its own beside."""

# Im, Zhong and Halberda (2016)
WINDOW_DEG = 3.9
AGREEMENT_R2 = (0.10, 0.69)
MODEL_R2 = 0.99
ALPHA_CONTROL_R2 = 0.90
SLOPE_R = {"number": -0.86, "number-feedback": -0.43}
CV_R = 0.81
TRIAL_R = {
    ("clustering", "prediction_r"): 0.75,
    ("occupancy", "prediction_r"): 0.485,
    ("clustering", "partial_r"): 0.643,
    ("occupancy", "partial_r"): 0.15,
}
OCCUPANCY_RADIUS_DEG = 0.34

# Raidvee, Lember and Allik (2017): the pooled rows of Table 1, and the text
BETAS = {
    "color 9": (0.858, 0.787),
    "color 13": (0.763, 0.668),
    "color 33": (0.583, 0.504),
    "color 65": (0.381, 0.342),
    "orientation 9": (0.532, 0.485),
    "orientation 13": (0.454, 0.415),
    "orientation 33": (0.296, 0.261),
    "orientation 65": (0.193, 0.160),
}
AICC_ADVANTAGE = 9.13
ASYMMETRY = {"color": 0.07, "orientation": 0.04}
