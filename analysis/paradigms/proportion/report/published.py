"""The results of Raidvee, Lember and Allik (2017): the pooled rows of Table 1, and the text."""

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
TOTALS = {9, 13, 33, 65}
