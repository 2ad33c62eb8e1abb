"""The results of Im, Zhong and Halberda (2016), Exp. 1."""

WINDOW_DEG = 3.9
AGREEMENT_R2 = (0.10, 0.69)
MODEL_R2 = 0.99
ALPHA_CONTROL_R2 = 0.90
