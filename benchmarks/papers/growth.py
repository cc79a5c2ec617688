"""Ren et al.'s efficiency, consistency and sensitivity experiments."""

from functools import partial

import numpy as np

from ..scenarios import LINKS, NOISES, table1
from ..timing import duration, seconds
from .baselines import BASELINES
from .rates import PERMUTATIONS, print_table, rejections, wit

# The kernel tests hold several n x n matrices: 200 MB each at this size.
MOST_KERNEL_ROWS = 5000


def timed(test, n):
    rng = np.random.default_rng(n)
    x, y = table1("uniform", "linear", rng, n)
    test(x[:100], y[:100], rng)  # imports
    return duration(seconds(partial(test, x, y, rng)))


def efficiency(quick=False):
    sizes = (100, 500, 1000) if quick else (100, 500, 1000, 5000, 10**4, 10**5, 10**6)
    tests = {"WIT": wit, **BASELINES}

    def cell(name, n):
        too_large = name in ("HSIC", "KCI") and n > MOST_KERNEL_ROWS
        return "not run" if too_large else timed(tests[name], n)

    print_table(
        f"Median time of a test (WIT and RDC with {PERMUTATIONS} permutations)",
        ["rows", *tests],
        ([f"{n:,}", *(cell(name, n) for name in tests)] for n in sizes),
    )


def type_ii(noise, link, n, replicates, test=wit):
    draw = partial(table1, noise, link, n=n)
    return 1 - rejections(test, draw, replicates, f"{noise} {link} {n}")


def consistency(quick=False):
    replicates, sizes = 3 if quick else 100, (500, 1000, 1500, 2000, 2500)

    def mean(noise, n):
        return np.mean([type_ii(noise, link, n, replicates) for link in LINKS])

    print_table(
        f"WIT's type II error by rows, averaged over the links, from {replicates} samples a case",
        ["noise", *(f"{n:,}" for n in sizes)],
        ([noise, *(mean(noise, n) for n in sizes)] for noise in NOISES),
    )
    sizes = (2500, 5000, 10_000, 20_000, 50_000)
    print_table(
        "The hardest case",
        ["case", *(f"{n:,}" for n in sizes)],
        [["laplace, square", *(type_ii("laplace", "square", n, replicates) for n in sizes)]],
    )


def sensitivity(quick=False):
    replicates, counts = 10 if quick else 1000, (100, 200, 300, 400, 500)
    tests = [partial(wit, n_resamples=count) for count in counts]
    null = partial(table1, "uniform", "linear", dependent=False)
    print_table(
        f"WIT's error rates by permutations: uniform noise, linear link, {replicates:,} samples",
        ["error", *counts],
        [
            ["type I", *(f"{rejections(test, null, replicates, 'null'):.3f}" for test in tests)],
            [
                "type II",
                *(f"{type_ii('uniform', 'linear', 1000, replicates, t):.3f}" for t in tests),
            ],
        ],
    )
