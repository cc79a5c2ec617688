"""Dependent pairs for the power benchmarks. Each maps a generator to one sample (x, y)."""

from functools import cache, partial
from inspect import signature

import numpy as np

from mwmc import datasets

NOISES = {
    "uniform": lambda rng, shape: rng.uniform(-0.5, 0.5, shape),
    "chi2": lambda rng, shape: rng.chisquare(1, shape),
    "beta": lambda rng, shape: rng.beta(0.2, 0.4, shape),
    "laplace": lambda rng, shape: rng.laplace(size=shape),
    "exponential": lambda rng, shape: rng.exponential(0.5, shape),
}
LINKS = {
    "linear": lambda v: v,
    "sin": np.sin,
    "exp": lambda v: np.exp(-np.abs(v)),
    "log": lambda v: np.log(v**2),
    "square": np.square,
}


def table1(noise, link, rng, n=1000, dependent=True):
    """Ren et al., Eq. 13, with each noise divided by its range and centred."""
    e = NOISES[noise](rng, (7, n))
    e = (e - e.mean(axis=1, keepdims=True)) / np.ptp(e, axis=1, keepdims=True)
    shared = e[0] - e[1] if dependent else e[4] - e[5]
    return LINKS[link](e[0] + e[1]) + e[2] + e[3], LINKS[link](shared) + e[6]


TABLE_1 = {f"{noise}-{link}": partial(table1, noise, link) for noise in NOISES for link in LINKS}


def regression(mean, noise, n, draw_x=lambda rng, n: rng.uniform(-1, 1, n)):
    def draw(rng):
        x = draw_x(rng, n)
        return x, mean(x) + noise * rng.normal(size=n)

    return draw


def clayton(rng, n=200, theta=0.22):
    return tuple((1 + rng.exponential(size=(2, n)) / rng.gamma(1 / theta, size=n)) ** (-1 / theta))


def cross(rng, n=150):
    x = rng.normal(size=n)
    return x, 0.7 * rng.choice([-1, 1], n) * x + rng.normal(size=n)


def clusters(rng, n=200):
    centres = rng.normal(size=(5, 2))[rng.integers(5, size=n)]
    return tuple((centres + 0.75 * rng.normal(size=(n, 2))).T)


def subgroup(rng, n=600):
    x, y = rng.normal(size=(2, n))
    return x, np.where(rng.random(n) < 0.1, x, y)


def hole(rng, n=600):
    points = rng.uniform(-1, 1, (2 * n, 2))
    return tuple(points[np.hypot(*(points - [0.3, -0.2]).T) > 0.3][:n].T)


def likert(rng, n=120):
    common = 0.55 * rng.normal(size=n)
    return tuple(np.digitize(common + rng.normal(size=(2, n)), [-1.5, -0.5, 0.3, 1.2]) * 1.0)


def zero_inflated(rng, n=400):
    x = rng.gamma(2, size=n)
    return x, (rng.random(n) < 0.12 + 0.04 * x) * rng.lognormal(size=n)


def logistic(rng, n=200):
    x = rng.normal(size=n)
    return x, 1.0 * (rng.logistic(size=n) < 0.35 * x**2 - 0.5)


def volatility(rng, n=300):
    x = rng.standard_t(4, n)
    return x, np.sqrt(1 + 0.25 * x**2) * rng.normal(size=n)


def helix(rng, n=250):
    angle = rng.uniform(0, 4 * np.pi, n)
    return tuple(angle * [np.cos(angle), np.sin(angle)] + 1.5 * rng.normal(size=(2, n)))


def skewed(rng, n):
    return rng.exponential(size=n)


# The default test's weights were not optimised on these, so they show how it carries over.
SHAPES = {
    "bump": regression(lambda x: np.exp(-50 * (x - 0.3) ** 2), 1.2, 300),
    "doppler": regression(lambda x: np.sin(6 / (x + 1.3)), 2.6, 300),
    "sawtooth": regression(lambda x: (2.5 * x) % 1, 1, 400),
    "threshold": regression(lambda x: np.maximum(x - 1.5, 0), 2, 150, skewed),
    "saturation": regression(lambda x: x / (0.3 + x), 0.8, 80, skewed),
    "seasons": regression(lambda x: np.cos(7 * x), 5.5, 1500),
    **{
        draw.__name__.replace("_", " "): draw
        for draw in (
            *(clayton, cross, clusters, subgroup, hole),
            *(likert, zero_inflated, logistic, volatility, helix),
        )
    },
}


@cache
def real_pairs():
    """The pairs of columns of the example tables that are clearly dependent."""
    from scipy.stats import spearmanr

    pairs = []
    for table in (datasets.auto_mpg(), datasets.sachs(), datasets.sachs(pooled=True)):
        values = table.to_numpy().astype(float)
        strong = np.triu(np.abs(spearmanr(values).statistic) > 0.2, 1)
        pairs += [values[:, pair] for pair in np.argwhere(strong)]
    return pairs


def small_real(n, rng):
    pair = real_pairs()[rng.integers(len(real_pairs()))]
    return tuple(rng.choice(pair, n, replace=False).T)


SMALL_REAL = {f"{n} rows": partial(small_real, n) for n in (20, 25, 35, 50)}


def from_hyppo(name, n, dimensions, rng):
    from hyppo.tools import SIMULATIONS

    np.random.seed(rng.integers(2**31))  # noqa: NPY002 - hyppo draws from the global state
    options = {"noise": True} if "noise" in signature(SIMULATIONS[name]).parameters else {}
    pair = SIMULATIONS[name](n, dimensions, **options)
    return tuple(np.squeeze(values).astype(float) for values in pair)


def hyppo_simulations(n, dimensions):
    from hyppo.tools import SIMULATIONS

    names = [name for name in SIMULATIONS if name != "multimodal_independence"]
    return {name: partial(from_hyppo, name, n, dimensions) for name in names}


def parity(order, columns, n, rng):
    x = rng.normal(size=(n, columns))
    return x, 1.0 * ((np.prod(x[:, :order], axis=1) > 0) != (rng.random(n) < 0.2))


def rotated_circle(rng, n=300):
    """A circle with one coordinate in x and one in y, each turned into a column of noise."""
    angle = rng.uniform(0, 2 * np.pi, n)

    def hidden(signal):
        turn, _ = np.linalg.qr(rng.normal(size=(2, 2)))
        return np.column_stack([2**0.5 * signal, rng.normal(size=n)]) @ turn

    return hidden(np.cos(angle)), hidden(np.sin(angle))


def ridge(link, noise, rng, n=200):
    x = rng.normal(size=(n, 4))
    return x, link(x @ np.linalg.qr(rng.normal(size=(4, 1)))[0][:, 0]) + noise * rng.normal(size=n)


def one_of_many(rng, n=200):
    x, y = rng.normal(size=(2, n, 30))
    y[:, 3] += 0.35 * x[:, 7] ** 2
    return x, y


def difference(rng, n=100):
    x = rng.normal(size=(n, 1)) + 0.2 * rng.normal(size=(n, 5))
    return x, 1.5 * (x[:, 0] - x[:, 1]) + rng.normal(size=n)


def dense(rng, n=100):
    common = 0.25 * rng.normal(size=(n, 1))
    return common + rng.normal(size=(n, 20)), common + rng.normal(size=(n, 20))


VECTORS = {
    "XOR of 2 in 2": partial(parity, 2, 2, 60),
    "XOR of 2 in 20": partial(parity, 2, 20, 200),
    "XOR of 3 in 4": partial(parity, 3, 4, 200),
    "rotated circle": rotated_circle,
    "quadratic ridge": partial(ridge, np.square, 3),
    "sine ridge": partial(ridge, lambda t: np.sin(3 * t), 0.5),
    "one pair in 30 x 30": one_of_many,
    "small difference": difference,
    "common factor": dense,
}
