"""Simulated judges of proportions, who act trial by trial and share no code with the fitted models.

Each takes the counts [person, trial] and returns who answered A.
"""

import numpy as np
from scipy import stats

PAPER = {9: range(1, 9), 13: range(1, 13), 33: range(13, 21), 65: (23, 26, 32, 33, 39, 42)}
FALLING = {9: 0.82, 13: 0.72, 33: 0.54, 65: 0.36}


def varied(n_a, rng, spread):
    """A factor for each person, which averages 1 and is drawn anew for each session."""
    return np.exp(rng.normal(-(spread**2) / 2, spread, (len(n_a), 1)))


def counter(beta_a, beta_b=None, ties=0.5, noise=0.0, head_start=0, spread=0.05):
    """Notices each element with a chance, which may be a function of the total."""

    def answer(n_a, n_b, rng):
        own = varied(n_a, rng, spread)
        a, b = (np.minimum(own * (x(n_a + n_b) if callable(x) else x), 1) for x in (beta_a, beta_b or beta_a))
        k_a, k_b = rng.binomial(n_a, a), rng.binomial(n_b, b)
        lead = k_a - k_b + head_start + noise * np.sqrt(k_a + k_b) * rng.standard_normal(n_a.shape)
        return np.where(lead == 0, rng.random(n_a.shape) < ties, lead > 0)

    return answer


def falling(total):
    return np.interp(total, list(FALLING), list(FALLING.values()))


def shifted(beta, shift, spread=0.05):
    """Equal βs, with the criterion moved by so many SDs."""

    def answer(n_a, n_b, rng):
        pairs, level = np.unique(1000 * n_a[0] + n_b[0], return_inverse=True)
        chances, person = np.unique((beta * varied(n_a, rng, spread)[:, 0]).round(2).clip(max=1), return_inverse=True)
        a, b, k, chance = pairs // 1000, pairs % 1000, np.arange(66)[:, None, None], chances[:, None]
        beats = stats.binom.cdf(k - 1, b, chance) + stats.binom.pmf(k, b, chance) / 2
        z = stats.norm.ppf(np.sum(stats.binom.pmf(k, a, chance) * beats, axis=0).clip(0, 1))
        return z[person][:, level] + shift > rng.standard_normal(n_a.shape)

    return answer


def noisy(sd, shift=0.0, spread=0.05):
    """Sees everything. `sd(n_a, n_b)` is the noise on the difference."""

    def answer(n_a, n_b, rng):
        return (n_a - n_b) / (varied(n_a, rng, spread) * sd(n_a, n_b)) + shift > rng.standard_normal(n_a.shape)

    return answer


def gaussian(sigma, **more):
    return noisy(lambda a, b: sigma * np.sqrt(a + b), **more)


def weber(w, **more):
    return noisy(lambda a, b: w * np.hypot(a, b), **more)


def constant(sigma, **more):
    return noisy(lambda a, b: sigma, **more)


def logarithmic(sigma, added=1e-9):
    return lambda n_a, n_b, rng: np.log((n_a + added) / (n_b + added)) > sigma * rng.standard_normal(n_a.shape)


def power_law(sigma, scale=1.0, noise=0.0):
    """Each number is felt as number^scale, with an SD of sigma × number^noise."""

    def answer(n_a, n_b, rng):
        own = sigma * varied(n_a, rng, 0.05)
        a, b = (rng.normal(n**scale, own * n**noise) for n in (n_a, n_b))
        return a > b

    return answer


def logistic(scale):
    return lambda n_a, n_b, rng: (n_a - n_b) / np.sqrt(n_a + n_b) > scale * rng.logistic(size=n_a.shape)


def flickering(beta, concentration):
    """Notices both kinds with a chance that is drawn anew for each trial."""

    def answer(n_a, n_b, rng):
        chance = rng.beta(beta * concentration, (1 - beta) * concentration, n_a.shape)
        return rng.binomial(n_a, chance) - rng.binomial(n_b, chance) + rng.uniform(-0.5, 0.5, n_a.shape) > 0

    return answer


def by_area(variation, w):
    """Compares the summed areas of elements whose sizes vary, with noise in proportion to each sum."""

    def answer(n_a, n_b, rng):
        a, b = (rng.gamma(n / variation**2, variation**2) * rng.normal(1, w, n.shape) for n in (n_a, n_b))
        return a > b

    return answer


def sampler(*sizes):
    """Looks at one of these numbers of elements."""

    def answer(n_a, n_b, rng):
        size = np.minimum(rng.choice(sizes, n_a.shape), n_a + n_b)
        return 2 * rng.hypergeometric(n_a, n_b, size) - size + rng.uniform(-0.5, 0.5, n_a.shape) > 0

    return answer


def lapsing(observer, rate=0.02, to_a=0.5):
    def answer(n_a, n_b, rng):
        return np.where(rng.random(n_a.shape) < rate, rng.random(n_a.shape) < to_a, observer(n_a, n_b, rng))

    return answer


def repeating(observer, rate):
    """Sometimes gives the last trial's judgement again."""

    def answer(n_a, n_b, rng):
        own = observer(n_a, n_b, rng)
        return np.where(rng.random(n_a.shape) < rate, np.roll(own, 1, axis=1), own)

    return answer


def drifting(first, last):
    """Turns from one observer into the other as the session goes on."""

    def answer(n_a, n_b, rng):
        late = rng.random(n_a.shape) < np.linspace(0, 1, n_a.shape[1])
        return np.where(late, last(n_a, n_b, rng), first(n_a, n_b, rng))

    return answer


def half_and_half(first, second):
    def answer(n_a, n_b, rng):
        return np.where(np.arange(len(n_a))[:, None] % 2, first(n_a, n_b, rng), second(n_a, n_b, rng))

    return answer


def session(observer, levels, people, rng, repeats=100):
    """How often each person answered A at each (n_a, n_b) of `levels`, which are shown in a random order."""
    level = rng.permutation(np.repeat(np.arange(len(levels)), repeats))
    n_a, n_b = (np.tile(counts[level], (people, 1)) for counts in np.array(levels).T)
    return observer(n_a, n_b, rng)[:, np.argsort(level)].reshape(people, len(levels), repeats).sum(axis=2)
