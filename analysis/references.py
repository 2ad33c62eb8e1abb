"""The works that the methods text cites."""

IM = (
    "Im, H. Y., Zhong, S., & Halberda, J. (2016). Grouping by proximity and the visual impression of approximate "
    "number in random dot arrays. Vision Research, 126."
)
CODE = (
    "van Oeffelen, M. P., & Vos, P. G. (1982). Configurational effects on the enumeration of dots: Counting by "
    "groups. Memory & Cognition, 10, 396–404."
)
ODIC = (
    "Odic, D., Im, H. Y., Eisinger, R., Ly, R., & Halberda, J. PsiMLE: A maximum-likelihood approach to estimating "
    "psychophysical scaling and variability more reliably, efficiently, and flexibly. Behavior Research Methods."
)
ALLIK = (
    "Allik, J., & Tuulmets, T. (1991). Occupancy model of perceived numerosity. Perception & Psychophysics, 49, "
    "303–314."
)
DEWIND = (
    "DeWind, N. K., Adams, G. K., Platt, M. L., & Brannon, E. M. (2015). Modeling the approximate number system to "
    "quantify the contribution of visual stimulus features. Cognition, 142, 247–265."
)
RAIDVEE = (
    "Raidvee, A., Lember, J., & Allik, J. (2017). Discrimination of numerical proportions: A comparison of binomial "
    "and Gaussian models. Attention, Perception, & Psychophysics, 79."
)
PSYCHOPY = (
    "Peirce, J., et al. (2019). PsychoPy2: Experiments in behavior made easy. Behavior Research Methods, 51, 195."
)
QUEST_PLUS = (
    "Watson, A. B. (2017). QUEST+: A general multidimensional Bayesian adaptive psychometric method. Journal of "
    "Vision, 17(3), 10."
)
HOLM = "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scand. J. Statistics, 6, 65–70."
