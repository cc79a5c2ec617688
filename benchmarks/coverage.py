"""How often the effect sizes' 95% intervals cover the truth, their bias and their width.

python -m benchmarks.coverage [SAMPLES [ROWS ...]]

The true slope and trend are computed from 400,000 rows, with the confounder's effect removed by
its exact cells or by 400 bins. The true strength is known, or is found there by canonical
correlations of 60 bins.
"""

import sys

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata

import mwmc

TRUTH_ROWS = 400_000


def normal(rho):
    def draw(rng, n):
        x, e = rng.normal(size=(2, n))
        return x, rho * x + (1 - rho**2) ** 0.5 * e, None

    return draw


def mapped(draw, f, g):
    def transformed(rng, n):
        x, y, z = draw(rng, n)
        return f(x), g(y), z

    return transformed


def model(of_x, of_y):
    def draw(rng, n):
        x = of_x(rng, n)
        return x, of_y(x, rng.normal(size=n)), None

    return draw


def confounded(of_x, of_y, levels=None):
    def draw(rng, n):
        z = rng.uniform(-2, 2, n) if levels is None else rng.integers(levels, size=n) - levels / 2
        x = of_x(z, rng.normal(size=n))
        return x, of_y(x, z, rng.normal(size=n)), z

    return draw


def gauss(rng, n):
    return rng.normal(size=n)


def coin(p):
    return lambda rng, n: 1.0 * (rng.random(n) < p)


# The second entry is the maximal correlation, where it is known.
SCENARIOS = {
    "independent": (normal(0), 0),
    "normal 0.3": (normal(0.3), 0.3),
    "normal 0.6": (normal(0.6), 0.6),
    "normal 0.95": (normal(0.95), 0.95),
    "lognormal": (mapped(normal(0.5), np.exp, np.exp), 0.5),
    "skewed noise": (model(lambda r, n: r.exponential(size=n), lambda x, e: x + np.exp(e)), None),
    "skewed line": (model(lambda r, n: r.exponential(size=n) ** 1.5, lambda x, e: x + e), None),
    "five-point scales": (mapped(normal(0.5), *[lambda v: v.round().clip(-2, 2)] * 2), None),
    "mostly zeros": (mapped(normal(0.6), *[lambda v: np.maximum(v - 0.5, 0)] * 2), None),
    "binary pair": (mapped(normal(0.5), lambda v: 1.0 * (v > 0), lambda v: 1.0 * (v > 0)), 1 / 3),
    "uncommon events": (mapped(normal(0.6), *[lambda v: 1.0 * (v > 1.1)] * 2), None),
    "independent events": (mapped(normal(0), *[lambda v: 1.0 * (v > 1.3)] * 2), 0),
    "unequal groups": (model(coin(0.2), lambda x, e: x + (1 + 2 * x) * e), None),
    "binary outcome": (model(gauss, lambda x, e: 1.0 * (x + 1.5 * e > 1)), None),
    "funnel": (model(lambda r, n: r.uniform(0.2, 2, n), lambda x, e: x + x * e), None),
    "parabola": (model(lambda r, n: r.uniform(-2, 2, n), lambda x, e: x * x + e), None),
    "wave": (model(lambda r, n: r.uniform(-2, 2, n), lambda x, e: np.sin(3 * x) + e / 2), None),
    "linear confounding": (confounded(lambda z, e: z + e, lambda x, z, e: x / 2 + z + e), 0.2**0.5),
    "curved, null": (confounded(lambda z, e: z * z + e, lambda x, z, e: z * z + e), 0),
    "curved": (confounded(lambda z, e: z * z + e, lambda x, z, e: x / 2 + z * z + e), 0.2**0.5),
    "wavy": (
        confounded(lambda z, e: np.sin(2 * z) + e, lambda x, z, e: x / 2 + 2 * np.sin(2 * z) + e),
        0.2**0.5,
    ),
    "curved, treatment": (
        confounded(
            lambda z, e: 1.0 * (expit(1.7 * e) < expit(z * z - 1.5)), lambda x, z, e: x + z * z + e
        ),
        None,
    ),
    "curved, skewed": (
        confounded(
            lambda z, e: np.abs(z) + np.exp(e / 2), lambda x, z, e: x + np.cos(2 * z) + np.exp(e)
        ),
        None,
    ),
    "five strata": (confounded(lambda z, e: z + e, lambda x, z, e: x / 2 - z + e, 5), 0.2**0.5),
}


def binned(values, count):
    """Bins at Chebyshev points of the ranks, which are finest in the tails."""
    angles = np.arccos(1 - 2 * rankdata(values, "min") / (len(values) + 1))
    return np.unique((angles * count / np.pi).astype(int), return_inverse=True)[1]


def truth(draw, known):
    x, y, z = draw(np.random.default_rng(0), TRUTH_ROWS)
    cells = np.zeros(len(x), int) if z is None else binned(z, 400)
    sizes = np.bincount(cells)

    def freed(values):
        return values - (np.bincount(cells, values) / sizes)[cells]

    def covariance(a, b):
        """Of the indicators of two sets of codes, within the cells, less each one's first."""
        table, left, right = (
            np.histogram2d(u, v, [np.arange(w.max() + 2) for w in (u, v)])[0]
            for u, v in ((a, b), (a, cells), (b, cells))
        )
        return (table - left / sizes @ right.T)[1:, 1:]

    if known is None:
        a, b = binned(x, 60), binned(y, 60)
        left, right = (np.linalg.inv(np.linalg.cholesky(covariance(c, c))) for c in (a, b))
        known = np.linalg.norm(left @ covariance(a, b) @ right.T, 2)
    return {
        "strength": known,
        "trend": np.corrcoef(freed(rankdata(x)), freed(rankdata(y)))[0, 1],
        "slope": freed(x) @ freed(y) / (freed(x) @ freed(x)),
    }


def measured(draw, true, n, samples, seed=1):
    """For each effect size: the share of intervals that cover, the median bias and width."""
    rng, found = np.random.default_rng(seed), {name: [] for name in true}
    for _ in range(samples):
        x, y, z = draw(rng, n)
        result = mwmc.independence_test(x, y, given=z, n_resamples=99, rng=rng)
        for name, value in true.items():
            if each := getattr(result, name):
                covered = each.low - 1e-3 <= value <= each.high + 1e-3
                found[name].append((covered, each.estimate - value, each.high - each.low))
    return {
        name: (np.mean(np.array(rows)[:, 0]), *np.median(rows, axis=0)[1:])
        for name, rows in found.items()
    }


def main(samples=400, *sizes):
    print(
        f"{'':20}{'n':>5}"
        + "".join(
            f"{name + ': true, cover, bias, width':>38}" for name in ("strength", "trend", "slope")
        )
    )
    for name, (draw, known) in SCENARIOS.items():
        true = truth(draw, known)
        for n in sizes or (50, 200, 1000):
            cells = (
                f"{true[size]:17.2f}{cover:7.2f}{bias:+7.2f}{width:7.2f}"
                for size, (cover, bias, width) in measured(draw, true, n, samples).items()
            )
            print(f"{name:20}{n:5}" + "".join(cells), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
