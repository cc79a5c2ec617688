"""Level and power for wide vectors, with and without permuting their wavelets.

Run `python -m benchmarks.wide_power [REPLICATES]`; it prints Markdown. Past 128 columns a side the
test does without them. The comparison is at 40 a side, in 300 rows, where both ways are quick.
"""

import sys
from unittest.mock import patch

import numpy as np

import mwmc
from mwmc._core.omnibus import vectors

from .power import print_row, rejection_rate
from .timing import header

ROWS, WIDTH = 300, 40


def pairs(count, link):
    """The first `count` columns of y each follow one of x."""

    def draw(rng):
        x, y = rng.normal(size=(2, ROWS, WIDTH))
        y[:, :count] = link(x[:, :count], y[:, :count])
        return x, y

    return draw


SCENARIOS = {
    "null": pairs(0, np.add),
    "one line": pairs(1, lambda x, e: 0.28 * x + e),
    "one parabola": pairs(1, lambda x, e: 0.24 * x**2 + e),
    "one threshold": pairs(1, lambda x, e: 0.9 * (x > 1) + e),
    "one spread": pairs(1, lambda x, e: e * (0.5 + np.abs(x))),
    "all lines": pairs(WIDTH, lambda x, e: 0.1 * x + e),
    "all parabolas": pairs(WIDTH, lambda x, e: 0.1 * x**2 + e),
}


def main(replicates=100):
    def test(x, y, rng):
        return mwmc.independence_test(x, y, n_resamples=299, rng=rng).pvalue

    header("", "with wavelets", "without")
    for name, draw in SCENARIOS.items():
        rates = []
        for most in (WIDTH**2, 0):
            with patch.object(vectors, "MOST_PAIRS_WITH_WAVELETS", most):
                rates.append(rejection_rate(test, name, draw, replicates))
        print_row(name, rates)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
