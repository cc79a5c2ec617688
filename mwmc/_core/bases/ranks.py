"""Ranks, exact or gathered into a bounded number of bins."""

from dataclasses import dataclass

import numpy as np

from ..arrays import (
    Array,
    BoolArray,
    FloatArray,
    Floats,
    Indices,
    IntArray,
    arange,
    as_floats,
    namespace,
    to_device,
    to_host,
)
from ..groups import run_edges, run_starts, scattered

# Up to this many rows, each distinct value has a bin to itself.
RANK_BINS = 4096
# Past that, this many quantiles each have a bin, and so do the values between each two of them.
QUANTILES = 1024


def mid_ranks(values: Array) -> FloatArray:
    """Ranks from 0 to n - 1, in which tied values share their mean rank."""
    xp = namespace(values)
    order = xp.argsort(values, stable=False)
    doubled = _doubled_ranks(run_starts(xp.take(values, order)))
    order <<= 32
    order += doubled
    del doubled  # each of these is as large as the column
    order = scattered(order)
    ranks = as_floats(order)
    ranks /= 2
    return ranks


def _doubled_ranks(starts: BoolArray) -> IntArray:
    """Twice the mid-rank of each sorted value: the first place of its run plus the last."""
    xp, n = namespace(starts), starts.shape[0] + 1
    if bool(xp.all(starts)):
        places = arange(0, n, starts)
        places *= 2
        return places
    edges = run_edges(starts)
    run = xp.cumulative_sum(xp.astype(starts, xp.int32), dtype=xp.int32, include_initial=True)
    return xp.take(edges[:-1] + edges[1:] - 1, run)


@dataclass(frozen=True)
class Bins:
    """Each row's value and bin, on the device; each bin's size and extremes, on the host."""

    values: Array
    codes: IntArray
    counts: Indices
    lowest: Floats
    highest: Floats

    @property
    def ranks(self) -> Floats:
        """Each bin's mean rank, from 0 to n - 1."""
        return np.cumsum(self.counts) - (self.counts + 1) / 2


def rank_bins(values: Array, *, merge: bool = True) -> Bins:
    """Bins in ascending order that never split a tie. Without `merge`, each value has its own."""
    xp, n = namespace(values), values.shape[0]
    order = xp.argsort(values, stable=False)
    ordered = xp.take(values, order)
    if n <= RANK_BINS or not merge:
        starts = run_starts(ordered)
        cuts = to_host(xp.nonzero(starts)[0]) + 1
        codes = xp.cumulative_sum(xp.astype(starts, xp.int64), include_initial=True)
    else:
        cuts = _cuts(ordered)
        codes = xp.searchsorted(to_device(cuts, values), arange(0, n, values), side="right")
    edges = np.concatenate([[0], cuts, [n]])
    ends = to_device(np.concatenate([edges[:-1], edges[1:] - 1]), values)
    lowest, highest = to_host(as_floats(xp.take(ordered, ends))).reshape(2, -1)
    del ordered
    order <<= 32
    order += codes
    return Bins(values, scattered(order), edges[1:] - edges[:-1], lowest, highest)


def _cuts(ordered: Array) -> Indices:
    """Where sorted values are cut into bins: at Chebyshev points, which crowd in the tails."""
    xp, n = namespace(ordered), ordered.shape[0]
    quantiles = (1 - np.cos(np.linspace(0, np.pi, QUANTILES))) / 2
    marks = xp.take(ordered, to_device(np.rint(quantiles * (n - 1)).astype(np.int64), ordered))
    starts = xp.searchsorted(ordered, marks, side="left")
    stops = xp.searchsorted(ordered, marks, side="right")
    return np.union1d(to_host(starts), to_host(stops))[1:-1]
