"""Covariances of functions of a binned column, overall or within strata, and whitening."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Indices
from ..execution import CPU_CHUNK, spans
from ..wavelet_correlation import LEAST_VARIANCE

# A table of functions with mean 0 (a row each, a column for each bin) -> their covariance matrix.
Spread: TypeAlias = Callable[[Floats], Floats]

# Ties make features collinear. With this ridge, a redundant one comes out as nearly zero.
RIDGE = 1e-12


def overall(counts: Indices) -> Spread:
    shares = counts / (counts.sum() - 1)
    return lambda table: (table * shares) @ table.T


def within(codes: Indices, counts: Indices, strata: Indices) -> Spread:
    """About each stratum's own mean. Permuting within strata does not change it."""
    from scipy.sparse import csr_array

    sizes = np.bincount(strata)
    crossed = csr_array((1 / np.sqrt(sizes[strata]), (strata, codes)))

    def covariance(table: Floats) -> Floats:
        scatter: Floats = (table * counts) @ table.T
        for start, stop in spans(len(sizes), CPU_CHUNK // len(table)):
            sums = np.asarray(crossed[start:stop] @ table.T)
            scatter -= sums.T @ sums
        return scatter / (len(codes) - len(sizes))

    return covariance


def centre(table: Floats, counts: Indices) -> Floats:
    means: Floats = table @ (counts / counts.sum())
    return table - means[:, None]


def inverse_deviations(variances: Floats) -> Floats:
    """Zero for a function that is constant."""
    return 1 / np.sqrt(np.where(variances > LEAST_VARIANCE, variances, np.inf))


def whitening(covariance: Floats, ridge: float = RIDGE) -> Floats:
    """Weights that make the functions orthonormal in their order, as Gram-Schmidt would."""
    scales = inverse_deviations(covariance.diagonal())
    correlation = covariance * scales * scales[:, None]
    # Rounding in the covariance is absolute, so it weighs most on functions of little variance.
    correlation.flat[:: len(scales) + 1] += ridge + 1e-14 * scales**2
    return np.multiply(np.linalg.inv(np.linalg.cholesky(correlation)), scales)
