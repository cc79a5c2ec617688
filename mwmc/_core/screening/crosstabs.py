"""The G test of two nominal columns, corrected by its mean and variance over permutations.

With a few rows in each of many cells, G is larger than chi-squared by several standard
deviations, and with fewer still it is much smaller.
"""

from functools import cache

import numpy as np
from scipy.special import gammaln

from ..arrays import Floats
from ..nulls.large_deviations import log_chi2_tail

# Functions of a Poisson mean e are computed at this many even steps of e / (1 + e), and looked up
# among finer ones.
STEPS, FINE_STEPS = 256, 2**14


def log_pvalue(cells: Floats, rows: Floats, columns: Floats) -> Floats:
    """The tail of G = 2 Σ O log(O / E), as a chi-squared law with its mean and variance.

    The first axes of the counts are the categories: (x, y), (x) and (y).
    """
    n = np.maximum(rows.sum(axis=0), 3)
    margins = _x_log_x(rows).sum(axis=0) + _x_log_x(columns).sum(axis=0) - _x_log_x(n)
    g = 2 * (sum(_x_log_x(row).sum(axis=0) for row in cells) - margins)
    mean = 2 * (sum(expected_x_log_x(row, columns, n).sum(axis=0) for row in rows) - margins)
    freedom = (np.count_nonzero(rows, axis=0) - 1) * (np.count_nonzero(columns, axis=0) - 1)
    # An excess scales G, as in Bartlett's correction. Scaling it up for a shortfall would make
    # its tail too heavy, so the law is shifted instead.
    scale = np.maximum(mean / np.maximum(freedom, 1), 1)
    degrees = np.clip(_variance(rows, columns, n) / (2 * scale**2), 1, None)
    # In a sparse table, G moves by about this much when two rows come to share a cell.
    step = 4 * np.log(2) * np.clip(1 - degrees / np.maximum(freedom, 1), 0, 1)
    return log_chi2_tail((g - step / 2 - mean) / scale + degrees, degrees)


def _x_log_x(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1))


def expected_x_log_x(row: Floats, column: Floats, n: Floats) -> Floats:
    """For a hypergeometric count x, E[x log x] = E[x] E[log(1 + y)], where y has one row less.

    y is taken for Poisson, with the first correction for its smaller variance (Charlier's).
    """
    others = np.maximum(row - 1, 0) * np.maximum(column - 1, 0) / (n - 1)
    narrowing = others * ((n - row) * (n - column) / ((n - 1) * (n - 2)) - 1)
    shortfall, bend, _, _ = _poisson(others)
    correction = (shortfall + narrowing / 2 * bend / (1 + others)) / (1 + others)
    expected: Floats = row * column / n * (np.log1p(others) + correction)
    return expected


def _variance(rows: Floats, columns: Floats, n: Floats) -> Floats:
    """The variance of G for Poisson counts, less the part that is linear in the margins."""
    probabilities, curved, squares, by_column = columns / n, 0.0, 0.0, 0.0
    for row in rows:
        means = row * probabilities
        _, _, slopes, variances = _poisson(means)
        slopes += np.log1p(means)
        slopes -= np.sum(slopes * probabilities, axis=0)
        curved += np.sum(variances * (1 - probabilities), axis=0) * (1 - row / n)
        squares += np.sum(means * slopes**2, axis=0)
        by_column += slopes * row / n
    variance: Floats = 4 * (curved + squares - np.sum(columns * by_column**2, axis=0))
    return variance


def _poisson(means: Floats) -> Floats:
    """The functions of `_poisson_table` at these means."""
    return _poisson_table().take((FINE_STEPS * means / (1 + means) + 0.5).astype(np.int64), axis=1)


@cache
def _poisson_table() -> Floats:
    """Four functions of the mean e of a Poisson count y, scaled so that their limits are finite.

    1. (E[log(1 + y)] - log(1 + e)) (1 + e);
    2. the mean second difference of log(1 + y), times (1 + e)²;
    3. the slope of y log y regressed on y, less log(1 + e);
    4. the residual variance of that regression.
    """
    grid = np.linspace(0, 1, STEPS + 1)
    e, y = np.maximum(grid[:-1] / (1 - grid[:-1]), 1e-300), np.arange(2.0 * STEPS)[:, None]
    chances = np.exp(y * np.log(e) - e - gammaln(y + 1))

    def mean(values: Floats) -> Floats:
        means: Floats = np.sum(chances * values, axis=0)
        return means

    slope = mean(_x_log_x(y + 1) - _x_log_x(y))
    table = [
        [*(mean(np.log1p(y)) - np.log1p(e)) * (1 + e), -1 / 2],
        [*mean(np.log((y + 1) * (y + 3) / (y + 2) ** 2)) * (1 + e) ** 2, -1],
        [*slope - np.log1p(e), 1],
        [*mean((_x_log_x(y) - mean(_x_log_x(y)) - slope * (y - e)) ** 2), 1 / 2],
    ]
    return np.array([np.interp(np.linspace(0, 1, FINE_STEPS + 1), grid, row) for row in table])
