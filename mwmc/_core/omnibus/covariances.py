"""Covariances of functions of a binned column, overall or within strata."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Indices
from ..execution import CPU_CHUNK, spans

# A table of functions with mean 0 (a row each, a column for each bin) -> their covariance matrix.
Covariance: TypeAlias = Callable[[Floats], Floats]


def overall(counts: Indices) -> Covariance:
    """The sample covariance, for bins of these sizes."""
    weights = counts / (counts.sum() - 1)
    return lambda table: (table * weights) @ table.T


def within(codes: Indices, counts: Indices, strata: Indices) -> Covariance:
    """The pooled covariance about the strata's means. Permuting in strata does not change it."""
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
