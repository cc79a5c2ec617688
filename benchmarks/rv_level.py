"""Level and power of conditional_rv_test: python -m benchmarks.rv_level [level|hard|power]."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import mwmc

from .papers.rates import ALPHA, print_table

# (confounders, rows). The first size for each is the smallest that the test answers.
SIZES = [(1, 28), (1, 200), (3, 44), (3, 200), (10, 100), (10, 200)]


def independent(n, d, rng):
    return rng.standard_normal((n, d))


def one_factor(n, d, rng):
    return (rng.standard_normal((n, d)) + rng.standard_normal((n, 1))) / np.sqrt(2)


def skewed(n, d, rng):
    return rng.exponential(size=(n, d)) - 1


def index(z):
    return z.sum(axis=1) / z.sum(axis=1).std()


MEANS = {
    "linear": lambda z, rng: z @ rng.standard_normal(z.shape[1]),
    "squares": lambda z, rng: (z * z).sum(axis=1),
    "squared sum": lambda z, rng: index(z) ** 2,
    "one product": lambda z, rng: z[:, 0] * z[:, -1],
    "all products": lambda z, rng: np.vecdot(z @ rng.standard_normal([z.shape[1]] * 2), z),
}


def confounded(draw_z, mean, n, d, rng, noise=1.0, correlation=0.0):
    """x and y share one function of z, of variance 1: whatever is missed looks like dependence."""
    z = draw_z(n, d, rng)
    shared = MEANS[mean](z, rng)
    e, f = noise * rng.standard_normal((2, n))
    f = correlation * e + np.sqrt(1 - correlation**2) * f
    return shared / shared.std() + e, shared / shared.std() + f, z


def vectors(n, d, rng):
    x, _, z = confounded(independent, "squared sum", n, d, rng, noise=0.0)
    return *(x[:, None] + rng.standard_normal((2, n, 3))), z


def shared_spread(n, d, rng):
    z = independent(n, d, rng)
    return *(index(z) + (0.3 + np.abs(z[:, 0])) * rng.standard_normal((2, n))), z


def heavy_tails(n, d, rng):
    z = rng.standard_t(3, (n, d))
    return *(index(z) + rng.standard_t(2, (2, n))), z


def rare_events(n, d, rng):
    z = independent(n, d, rng)
    return *(index(z) / 2 + rng.standard_normal((2, n)) > 1.8), z


def counts(n, d, rng):
    z = independent(n, d, rng)
    return *rng.poisson(np.exp(0.8 * index(z)), (2, n)), z


def discrete(n, d, rng):
    z = rng.integers(3, size=(n, d))
    return *(index(z - 1.0) ** 2 + rng.standard_normal((2, n))), z


def sine(n, d, rng):
    z = independent(n, d, rng)
    return *(1.4 * np.sin(2 * index(z)) + 0.5 * rng.standard_normal((2, n))), z


def uncorrelated(n, d, rng):
    """Dependent given z, but with no conditional covariance."""
    z = independent(n, d, rng)
    e, f = rng.standard_normal((2, n))
    return index(z) + e, index(z) + 0.3 * e * e + f, z


# A row of a table: how to draw a sample, and the test's options.
Case = tuple[Callable, dict]
TABLES: dict[str, dict[str, Case]] = {
    "level": {
        f"{mean}, {draw_z.__name__.replace('_', ' ')}": (partial(confounded, draw_z, mean), {})
        for draw_z in (independent, one_factor)
        for mean in MEANS
    },
    "hard": {
        "strong squared sum": (partial(confounded, independent, "squared sum", noise=0.3), {}),
        "strong products": (partial(confounded, independent, "all products", noise=0.3), {}),
        "strong products, skewed z": (partial(confounded, skewed, "all products", noise=0.3), {}),
        "vectors, squared sum": (vectors, {}),
        "shared spread": (shared_spread, {}),
        "heavy tails": (heavy_tails, {}),
        "rare events": (rare_events, {}),
        "discrete z, squared sum": (discrete, {}),
        "sine of the sum": (sine, {}),
        "`level=1`, counts": (counts, {"level": 1}),
        "`level=1`, squared sum": (partial(confounded, independent, "squared sum"), {"level": 1}),
        "`level=1`, shared spread": (shared_spread, {"level": 1}),
    },
    "power": {
        "correlation 0.3": (partial(confounded, independent, "linear", correlation=0.3), {}),
        "the same, squared sum": (
            partial(confounded, independent, "squared sum", correlation=0.3),
            {},
        ),
        "uncorrelated": (uncorrelated, {}),
        "uncorrelated, `level=0`": (uncorrelated, {"level": 0}),
    },
}


def rejections(case: Case, d: int, n: int, replicates: int) -> list[bool]:
    """One for each sample that the test answers."""
    draw, options = case
    rng = np.random.default_rng([d, n])
    rejected = []
    for _ in range(replicates):
        x, y, z = draw(n, d, rng)
        try:
            result = mwmc.conditional_rv_test(x, y, given=z, n_resamples=199, rng=rng, **options)
        except ValueError as error:
            if "coefficient alone" not in str(error):
                raise
        else:
            rejected.append(result.pvalue <= ALPHA)
    return rejected


def cell(rejected: list[bool], replicates: int) -> str:
    if not rejected:
        return "refused"
    refused = replicates - len(rejected)
    return f"{np.mean(rejected):.3f}" + (f" ({refused} refused)" if refused else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--sizes", nargs="+", metavar="DxL", default=[f"{d}x{n}" for d, n in SIZES])
    options = parser.parse_args()
    sizes = [tuple(map(int, size.split("x"))) for size in options.sizes]
    count = options.replicates
    rows = (
        [name, *(cell(rejections(case, d, n, count), count) for d, n in sizes)]
        for name, case in TABLES[options.table].items()
    )
    header = ["confounders, rows", *(f"{d}, {n}" for d, n in sizes)]
    print_table(f"Rejection rates at {ALPHA}, from {count} samples each", header, rows)


if __name__ == "__main__":
    main()
