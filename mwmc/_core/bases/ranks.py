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
    on_host,
    to_device,
    to_host,
)
from ..execution import spans
from ..groups import run_edges, run_starts, scattered

# Up to this many rows, each distinct value has a bin to itself.
RANK_BINS = 4096
# Past that, this many quantiles each have a bin, and so do the values between each two of them.
QUANTILES = 1024
BISECTED_AT_ONCE = 2**15


def mid_ranks(values: Array) -> FloatArray:
    """Ranks from 0 to n - 1 of a vector or of each row. Tied values share their mean rank."""
    xp, n = namespace(values), values.shape[-1]
    order = xp.argsort(values, stable=False)
    if values.ndim == 1:
        doubled = _doubled_ranks(run_starts(xp.take(values, order)))
    else:  # the rows are laid end to end, and no run reaches into the next
        places = arange(0, values.size, values)
        firsts = places - places % n
        order = xp.reshape(order, (-1,)) + firsts
        starts = run_starts(xp.take(xp.reshape(values, (-1,)), order)) | run_starts(firsts)
        doubled = _doubled_ranks(starts) - 2 * firsts
    order <<= 32
    order += doubled
    del doubled  # each of these is as large as the column
    order = scattered(order)
    ranks = as_floats(order)
    ranks /= 2
    return xp.reshape(ranks, values.shape)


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
    if n <= RANK_BINS or not merge:
        order = xp.argsort(values, stable=False)
        ordered = xp.take(values, order)
        starts = run_starts(ordered)
        cuts = to_host(xp.nonzero(starts)[0]) + 1
        order <<= 32
        order += xp.cumulative_sum(xp.astype(starts, xp.int64), include_initial=True)
        codes = scattered(order)
    else:
        ordered = xp.sort(values, stable=False)
        cuts = _cuts(ordered)
        codes = _bisected(xp.take(ordered, to_device(np.append(0, cuts), values)), values)
    edges = np.concatenate([[0], cuts, [n]])
    ends = to_device(np.concatenate([edges[:-1], edges[1:] - 1]), values)
    lowest, highest = to_host(as_floats(xp.take(ordered, ends))).reshape(2, -1)
    return Bins(values, codes, edges[1:] - edges[:-1], lowest, highest)


def _bisected(lowest: Array, values: Array) -> IntArray:
    """Each value's bin, given the `lowest` value of each."""
    xp, count = namespace(values), lowest.shape[0]
    if not on_host(values):
        return xp.searchsorted(lowest, values, side="right") - 1
    # NumPy's search waits on a branch at every step. Bisecting many values at once does not.
    steps = (count - 1).bit_length()
    marks, codes = to_host(lowest)[np.arange(2**steps).clip(max=count - 1)], list[Indices]()
    for span in spans(values.shape[0], BISECTED_AT_ONCE):
        some = to_host(values)[slice(*span)]
        found = np.zeros(len(some), dtype=np.int64)
        for step in reversed(range(steps)):
            above = marks[2**step :: 2 ** (step + 1)].take(found) <= some
            found += found
            found += above
        codes.append(np.minimum(found, count - 1))
    return np.concatenate(codes)


def _cuts(ordered: Array) -> Indices:
    """Where sorted values are cut into bins: at Chebyshev points, which crowd in the tails."""
    xp, n = namespace(ordered), ordered.shape[0]
    quantiles = (1 - np.cos(np.linspace(0, np.pi, QUANTILES))) / 2
    marks = xp.take(ordered, to_device(np.rint(quantiles * (n - 1)).astype(np.int64), ordered))
    starts = xp.searchsorted(ordered, marks, side="left")
    stops = xp.searchsorted(ordered, marks, side="right")
    return np.union1d(to_host(starts), to_host(stops))[1:-1]
