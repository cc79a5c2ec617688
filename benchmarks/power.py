"""Power of `independence_test` at alpha = 0.05 beside dCor, HSIC and xi.

Run `python -m benchmarks.power [FAMILY ...] [--replicates N]`; it prints Markdown. dCor and HSIC
are hyppo's statistics with 999 permutations, like ours, computed here on the whole matrix.
"""

import argparse
import zlib
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import chatterjeexi

import mwmc

from .scenarios import SHAPES, SMALL_REAL, VECTORS, hyppo_simulations
from .timing import header, row

ALPHA = 0.05
PERMUTATIONS = 999


def distances(values):
    return squareform(pdist(values.reshape(len(values), -1)))


def gaussian(values):
    """One minus the kernel with the median bandwidth."""
    d = distances(values)
    width = np.median(d[np.triu_indices(len(d), 1)]) or 1.0
    return 1 - np.exp(-(d**2) / (2 * width**2))


def by_permutation(dissimilarity, x, y, rng):
    n, a, b = len(x), dissimilarity(x).astype(np.float32), dissimilarity(y).astype(np.float32)
    b = b - (b.sum(0) + b.sum(1)[:, None]) / (n - 2) + b.sum() / ((n - 1) * (n - 2))
    np.fill_diagonal(b, 0)
    orders = [np.arange(n)] + [rng.permutation(n) for _ in range(PERMUTATIONS)]
    statistics = np.array([np.vdot(a.take(order, 0).take(order, 1), b) for order in orders])
    return np.mean(statistics >= statistics[0] - 1e-5 * statistics.std())


TESTS = {
    "mwmc": lambda x, y, rng: mwmc.independence_test(x, y, rng=rng).pvalue,
    "dCor": partial(by_permutation, distances),
    "HSIC": partial(by_permutation, gaussian),
    "xi": lambda x, y, rng: chatterjeexi(x, y).pvalue if x.ndim == 1 else np.nan,
}
FAMILIES = {
    "shapes": lambda: SHAPES,
    "real": lambda: SMALL_REAL,
    "hyppo": lambda: hyppo_simulations(50, 1),
    "hyppo5": lambda: hyppo_simulations(100, 5),
    "vectors": lambda: VECTORS,
}


def rejection_rate(test, name, draw, replicates):
    """Every test sees the same samples."""
    samples, rng = np.random.default_rng(zlib.crc32(name.encode())), np.random.default_rng(0)
    pvalues = np.array([test(*draw(samples), rng) for _ in range(replicates)])
    return np.nan if np.isnan(pvalues).all() else np.mean(pvalues <= ALPHA)


def print_row(label, values):
    row(label, *(f"{value:.3f}" for value in values))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--tests", nargs="+", default=list(TESTS), choices=TESTS)
    options = parser.parse_args()
    for family in options.families:
        header(family, *options.tests)
        rows = []
        for name, draw in FAMILIES[family]().items():
            tests = (TESTS[test] for test in options.tests)
            rows.append([rejection_rate(test, name, draw, options.replicates) for test in tests])
            print_row(name, rows[-1])
        print_row("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
