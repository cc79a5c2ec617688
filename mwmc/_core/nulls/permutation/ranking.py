"""The p-value of every permutation in each of several statistics, from their ranks.

Any function of these that treats all permutations alike is again an exact permutation statistic:
the nonparametric combination of Pesarin and Salmaso (2010), Permutation tests for complex data.
"""

import math

import numpy as np

from ...arrays import Floats, Mask

# Statistics are squared z-scores, computed to about 1e-12. Closer than this share, they are ties.
TIE = 1e-8
# The same for the logarithm of their combination, in which the tails magnify rounding.
COMBINED_TIE = 1e-7
# The top hundredth of a statistic's values are placed on an exponential tail, fitted to the top
# tenth. Overwhelming evidence in one statistic then outranks chance records in the others.
TAIL_SHARE = 0.01
GREATEST_EXPONENT = 600.0
# A Pareto tail of this index starts as the exponential one does.
PARETO_INDEX = 4.0


def inverse_pvalues(statistics: Floats, heavy: Mask | bool = False) -> Floats:
    """1 / p for every entry, where p is the share of its row that is at least as large.

    The rows that are `heavy` get a Pareto tail: two outliers that meet by chance can make such a
    statistic huge, and must not outrank all evidence in the others.
    """
    count, draws = statistics.shape
    order = np.argsort(statistics, axis=1)
    order += np.arange(count)[:, None] * draws
    ordered = statistics.take(order)
    rises = np.diff(ordered, axis=1) > TIE * (1 + np.abs(ordered[:, 1:]))
    smaller = np.zeros((count, draws))
    np.maximum.accumulate(rises * np.arange(1.0, draws), axis=1, out=smaller[:, 1:])
    inverse = draws / (draws - smaller)
    top = math.ceil(TAIL_SHARE * draws) + 1
    if 10 * top < draws:
        rows = np.arange(count)[:, None]
        start = ordered[:, -top, None]
        scale = (start - ordered[:, -10 * top, None]) / math.log(10)
        # A tie takes the value of its lowest member, so that rounding cannot part it.
        excess = ordered[rows, smaller[:, -top:].astype(np.int64)] - start
        spread_out = scale > 1e3 * TIE * (1 + np.abs(start))
        exponent = np.clip(excess / np.where(spread_out, scale, np.inf), 0, GREATEST_EXPONENT)
        pareto = PARETO_INDEX * np.log1p(exponent / PARETO_INDEX)
        exponent = np.where(np.reshape(heavy, (-1, 1)), pareto, exponent)
        fitted = inverse[:, -top, None] * np.exp(exponent)
        inverse[:, -top:] = np.where(spread_out, fitted, inverse[:, -top:])
    placed = np.empty(count * draws)
    placed[order] = inverse
    return placed.reshape(count, draws)
