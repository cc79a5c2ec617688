"""Rules that join the p-values of several statistics, each with a weight, into one.

The statistics run along the first axis.

References
----------
Hochberg and Liberman (1994), An extended Simes' test, Statistics & Probability Letters 21.
Šidák (1967), Rectangular confidence regions for the means of multivariate normal distributions,
JASA 62.
Wilson (2019), The harmonic mean p-value for combining dependent tests, PNAS 116.
"""

import numpy as np

from .arrays import Floats

# Below this log p-value, Šidák's bound is Bonferroni's to within rounding.
_SIDAK_LIMIT = 40


def harmonic_mean_statistic(inverse_pvalues: Floats, weights: Floats) -> Floats:
    """log(Σ w / p / Σ w): minus the log of the weighted harmonic mean of the p-values.

    It is a statistic and not a p-value: the omnibus test ranks it among its permutations.
    """
    statistic: Floats = np.log(weights / weights.sum() @ inverse_pvalues)
    return statistic


def bonferroni_penalties(weights: Floats) -> Floats:
    """-log w for weights that add up to 1; infinite for a weight of 0.

    The least log p + penalty is the log p-value of the weighted Bonferroni test.
    """
    with np.errstate(divide="ignore"):
        return -np.log(weights)


def sidak(log_bonferroni: Floats, largest_weight: Floats) -> Floats:
    """The log of Šidák's bound 1 - (1 - w p)^(1 / w), from the weighted Bonferroni p-value p.

    It treats every statistic as if it had the largest weight w, which is conservative. Unlike
    Bonferroni's bound it stays below 1, and so still orders weak evidence.
    """
    single = np.exp(np.clip(log_bonferroni, -_SIDAK_LIMIT, _SIDAK_LIMIT)) * largest_weight
    with np.errstate(divide="ignore"):
        logs = np.log(-np.expm1(np.log1p(-np.minimum(single, 1)) / largest_weight))
    return np.where(log_bonferroni < -_SIDAK_LIMIT, log_bonferroni, logs)


def simes(pvalues: Floats, weights: Floats) -> Floats:
    """The weighted Simes p-value: the least (p Σ w / w)₍ₖ₎ / k over the weights above 0, or 1."""
    scaled = np.full(pvalues.shape, np.inf)
    np.divide(pvalues * weights.sum(axis=0), weights, out=scaled, where=weights > 0)
    least: Floats = np.min(np.sort(scaled.T) / np.arange(1, len(scaled) + 1), axis=-1, initial=1.0)
    return least
