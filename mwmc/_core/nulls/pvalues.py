"""From resampled statistics to a p-value."""

import numpy as np
from scipy.special import betaincinv

from ..arrays import Floats


def exceedances(statistics: Floats, tolerance: float) -> int:
    """How many permutations at least tie with the sample's statistic, which comes first."""
    return int(np.count_nonzero(statistics[1:] >= statistics[0] - tolerance))


def pvalue(count: int, n_resamples: int) -> float:
    """(1 + count) / (1 + B): the sample counts as a permutation (Ren et al., Algorithm 1)."""
    return (1 + count) / (1 + n_resamples)


def pvalue_interval(count: int, n_resamples: int, confidence: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval for the p-value that all permutations would give."""
    tail, below = (1 - confidence) / 2, n_resamples - count
    low = float(betaincinv(count, below + 1, tail)) if count else 0.0
    high = float(betaincinv(count + 1, below, 1 - tail)) if below else 1.0
    return low, high
