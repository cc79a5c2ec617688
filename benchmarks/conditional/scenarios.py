"""Samples for the conditional test.

In each null, x and y follow the *same* function of z with separate noise. That is the worst case:
whatever a regression misses looks like dependence.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

import mwmc
from mwmc._core.conditional.pairs import pair_statistics
from mwmc._core.execution import Execution
from mwmc._core.regression.confounders import prepare


@dataclass(frozen=True)
class Sample:
    """Arrays with a row for each observation. `coded` names the columns that hold categories."""

    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    coded: tuple[str, ...] = ()

    def columns(self, name):
        values = np.array(getattr(self, name), dtype=float).reshape(len(self.z), -1).T
        flags = tuple(f"{name}{j}" in self.coded for j in range(len(values)))
        return list(np.ascontiguousarray(values)), flags

    def variable(self, name):
        """The columns by name, with categories as an array of text."""
        each = enumerate(zip(*self.columns(name), strict=True))
        return {
            f"{name}{j}": np.char.add("c", c.astype(int).astype(str)) if coded else c
            for j, (c, coded) in each
        }

    def result(self):
        """From `independence_test`, which may choose the exact test."""
        x, y, z = map(self.variable, "xyz")
        with warnings.catch_warnings(action="ignore"):  # some real tables repeat rows
            return mwmc.independence_test(x, y, given=z, rng=0)

    def statistics(self):
        """Those of the regression test, before the allowance; None if x or y is constant."""
        variables, z = dict(enumerate(map(self.columns, "xy"))), prepare(*self.columns("z"))
        return next(
            (found for _, found in pair_statistics(variables, [(0, 1)], z, Execution())), None
        )


Scenario = Callable[[int, int, np.random.Generator], Sample]


def diagonal(z):
    return z.sum(axis=1) / np.sqrt(z.shape[1])


def column(z, j):
    return z[:, j % z.shape[1]]


def pair(z):
    return z[:, 0] * column(z, 1)


def oblique(z, rng, count):
    return (z @ rng.standard_normal((z.shape[1], count))).T / np.sqrt(z.shape[1])


CURVES = (
    lambda t: 1.4 * np.sin(2 * t),
    lambda t: (t * t - 1) / 1.4,
    lambda t: 1.2 * np.tanh(2 * t),
    lambda t: (abs(t) - 0.8) / 0.6,
    lambda t: 2 * np.cos(1.5 * t),
)


def curves(z):
    return diagonal(np.column_stack([CURVES[j % 5](t) for j, t in enumerate(z.T)]))


def normal(n, d, rng):
    return rng.standard_normal((n, d))


def shared(law, z_law=normal) -> Scenario:
    """x and y are two draws of law(z, noise, rng)."""

    def draw(n, d, rng):
        z = z_law(n, d, rng)
        return Sample(*law(z, rng.standard_normal((2, len(z))), rng), z)

    return draw


def mean(function, noise=0.5, z_law=normal) -> Scenario:
    return shared(lambda z, e, rng: function(z) + noise * e, z_law)


def two_index(z, e, rng):
    a, b = oblique(z, rng, 2)
    return np.sin(2 * a) + a * np.tanh(b) + 0.5 * e


def three_index(z, e, rng):
    a, b, c = oblique(z, rng, 3)
    return np.sin(2 * a) + abs(b) + a * np.tanh(2 * c) / 2 + 0.5 * e


def friedman(z):
    a, b, c, g, h = (column(z, j) for j in range(5))
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * g + 5 * h


def counts(z, e, rng):
    return rng.poisson(np.exp(0.8 * diagonal(z))), diagonal(z) + e[1] > 0


def one_of_many(z, e, rng):
    x, inner = z[:, 0] ** 3 / 3 + 0.3 * e
    return x, np.tanh(inner)


def postnonlinear(z, e, rng):
    a, b = diagonal(z) + 0.5 * e
    return np.exp(a), b**3


STANDARD: dict[str, Scenario] = {
    "linear": mean(diagonal, 1.0),
    "additive": mean(curves),
    "interaction": mean(pair),
    "hetero": shared(lambda z, e, rng: diagonal(z) + (0.3 + abs(z[:, 0])) * e),
    "postnonlinear": shared(postnonlinear),
    "heavy": shared(
        lambda z, e, rng: diagonal(z) + rng.standard_t(2, e.shape),
        lambda n, d, rng: rng.standard_t(3, (n, d)),
    ),
    "discrete": mean(
        lambda z: diagonal(np.array([1, -1.4, 0.4])[z]) + (z[:, 0] == z[:, -1]),
        z_law=lambda n, d, rng: rng.integers(3, size=(n, d)),
    ),
    "strong": mean(lambda z: diagonal(z) + 0.5 * np.tanh(2 * diagonal(z)), 0.1),
    "index_sine": mean(lambda z: 1.4 * np.sin(2 * diagonal(z))),
    "radial": mean(lambda z: 4 * np.exp(-np.mean(z * z, axis=1))),
    "counts": shared(counts),
    "skewed": shared(
        lambda z, e, rng: diagonal(np.sqrt(z)) * rng.gamma(2, size=e.shape),
        lambda n, d, rng: np.exp(0.7 * normal(n, d, rng) + 0.5 * normal(n, 1, rng)),
    ),
    "one_of_many": shared(one_of_many),
    "hetero_interaction": shared(lambda z, e, rng: np.exp(np.tanh(pair(z))) * e),
    "step": mean(lambda z: 2.0 * (diagonal(z) > 0.3)),
    "strong_rough": mean(curves, 0.1),
    "friedman": mean(friedman, 1.0, lambda n, d, rng: rng.random((n, d))),
    "maximum": mean(lambda z: 1.5 * abs(z).max(axis=1)),
    "clusters": mean(
        lambda z: diagonal(np.sin(z)),
        z_law=lambda n, d, rng: normal(n, d, rng) / 2 + 2 * rng.choice(normal(4, d, rng), n),
    ),
    "two_index": shared(two_index),
}

SHAPES: dict[str, Scenario] = {
    "three_index": shared(three_index),
    "curves_and_index": shared(
        lambda z, e, rng: curves(z) + np.cos(2 * oblique(z, rng, 1)) + 0.5 * e
    ),
    "minimum": mean(lambda z: 1.5 * z.min(axis=1)),
    "median": mean(lambda z: 1.5 * np.median(z, axis=1)),
    "kinks": mean(lambda z: abs(z[:, 0] - column(z, 1)) + np.minimum(column(z, 1), column(z, 2))),
    "box": mean(lambda z: 2.0 * ((z[:, 0] > 0) & (column(z, 1) > -0.4))),
    "signs": mean(lambda z: np.sign(pair(z))),
    "switch": mean(lambda z: np.where(z[:, 0] > 0.2, column(z, 1), -column(z, 2))),
    "stairs": mean(lambda z: np.floor(z[:, 0]) + np.floor(column(z, 1))),
    "disc": mean(lambda z: 1.5 * (z[:, 0] ** 2 + column(z, 1) ** 2 < 1.4)),
    "sine_of_product": mean(lambda z: np.sin(2 * pair(z))),
    "fast_wave": mean(lambda z: np.sin(25 * z[:, 0])),
    "checkerboard": mean(lambda z: np.sin(3 * z[:, 0]) * np.sin(3 * column(z, 1))),
}


@cache
def _table(name):
    return getattr(mwmc.datasets, name)().to_numpy().astype(float)


def rows_of(name):
    """Random columns of a real table, at random rows (repeated only if it has too few)."""

    def draw(n, d, rng):
        table = _table(name)
        rows = rng.choice(len(table), n, replace=n > len(table))
        return table[rows][:, rng.permutation(table.shape[1])[:d]]

    return draw


def scaled(z):
    return (z - z.mean(axis=0)) / z.std(axis=0)


REAL: dict[str, Scenario] = {
    f"{table}_{name}": scenario
    for table in ("sachs", "auto_mpg")
    for name, scenario in {
        "linear": mean(lambda z: diagonal(scaled(z)), z_law=rows_of(table)),
        "logs": mean(lambda z: curves(scaled(np.log(z))), z_law=rows_of(table)),
        "ratio": shared(lambda z, e, rng: z[:, 0] / z[:, -1] * np.exp(0.3 * e), rows_of(table)),
    }.items()
}


def classes(z, levels, rng):
    """Categories whose chances depend on z."""
    scores = np.outer(curves(z), np.linspace(-1.5, 1.5, levels))
    return np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def vectors(n, d, rng):
    z = normal(n, d, rng)
    means = np.column_stack([curves(z), diagonal(z), pair(z)])
    return Sample(means + normal(n, 3, rng) + normal(n, 1, rng), means + normal(n, 3, rng), z)


def factors(levels) -> Scenario:
    def draw(n, d, rng):
        z = normal(n, d, rng)
        return Sample(classes(z, levels, rng), classes(z, levels, rng), z, ("x0", "y0"))

    return draw


def mixed(n, d, rng):
    numeric, group = normal(n, d, rng), rng.integers(6, size=n)
    level = rng.standard_normal(6)[group] + rng.standard_normal(6)[group] * numeric[:, 0]
    x = np.column_stack([level + 0.5 * rng.standard_normal(n), classes(numeric, 3, rng)])
    y = level + 0.5 * rng.standard_normal(n)
    return Sample(x, y, np.column_stack([group, numeric]), ("x1", "z0"))


def many_groups(n, d, rng):
    numeric, group = normal(n, d, rng), rng.integers(min(n // 5, 100), size=n)
    level = rng.standard_normal(100)[group] + diagonal(numeric)
    return Sample(*(level + normal(2, n, rng)), np.column_stack([group, numeric]), ("z0",))


TYPES: dict[str, Scenario] = {
    "vectors": vectors,
    "factors_4": factors(4),
    "factors_40": factors(40),
    "mixed": mixed,
    "many_groups": many_groups,
    "binary": shared(lambda z, e, rng: 2 * diagonal(z) + e > 0),
    "rare_events": shared(lambda z, e, rng: 0.5 * diagonal(z) + e > 2),
    "mostly_zeros": shared(lambda z, e, rng: np.maximum(diagonal(z) + e - 1.5, 0)),
    "ratings": shared(lambda z, e, rng: np.clip(np.round(curves(z) + e), -2, 2)),
    "cauchy": shared(
        lambda z, e, rng: diagonal(z) + rng.standard_cauchy(e.shape),
        lambda n, d, rng: rng.standard_cauchy((n, d)),
    ),
}

NULLS = {"standard": STANDARD, "shapes": SHAPES, "real": REAL, "types": TYPES}

# y less its confounding, from x, x's noise e, y's noise f, z and the strength a.
EFFECTS = {
    "linear": lambda x, e, f, z, a: 0.2 * a * x + f,
    "quadratic": lambda x, e, f, z, a: 0.12 * a * x * x + f,
    "sine": lambda x, e, f, z, a: 0.5 * a * np.sin(2.5 * x) + f,
    "variance": lambda x, e, f, z, a: np.exp(0.35 * a * np.tanh(x)) * f,
    "sign_flip": lambda x, e, f, z, a: 0.4 * a * np.sign(z[:, 0]) * e + f,
    "hidden_scale": lambda x, e, f, z, a: f,
}
CONFOUNDING = {
    "linear": diagonal,
    "additive": curves,
    "index_sine": lambda z: 1.4 * np.sin(2 * diagonal(z)),
}


def correlated(rho) -> Scenario:
    """Linear confounding, and noises with this correlation."""
    return shared(lambda z, e, rng: diagonal(z) + np.linalg.cholesky([[1, rho], [rho, 1]]) @ e)


def alternative(effect, confounding="linear") -> Scenario:
    """A dependent sample. The effect shrinks as n grows, so that power stays informative."""

    def draw(n, d, rng):
        z, (e, f), a = normal(n, d, rng), normal(2, n, rng), np.sqrt(250 / n)
        if effect == "hidden_scale":
            e, f = np.exp(0.5 * np.sqrt(a) * rng.standard_normal(n)) * [e, f]
        level = CONFOUNDING[confounding](z)
        return Sample(level + e, level + EFFECTS[effect](level + e, e, f, z, a), z)

    return draw
