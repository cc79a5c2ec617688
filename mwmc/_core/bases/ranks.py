"""Ranks, exact or gathered into a bounded number of bins."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Indices, arange, as_floats, namespace, to_device, to_host

# Up to this many rows, each distinct value has a bin to itself.
RANK_BINS = 4096
# Past that, the rows at this many ranks each mark off a bin, with another between each two.
MARKS = 1024


def mid_ranks(values: Array) -> Array:
    """Ranks from 0 to n - 1, in which tied values share their mean rank."""
    xp = namespace(values)
    order = xp.argsort(values, stable=False)
    doubled = _doubled_ranks(_rises(xp.take(values, order)))
    order <<= 32
    order += doubled
    del doubled  # each of these is as large as the column
    order = _unsorted(order)
    ranks = as_floats(order)
    ranks /= 2
    return ranks


def _rises(ordered: Array) -> Array:
    """Whether each of the sorted values but the first exceeds the one before."""
    return ordered[1:] > ordered[:-1]


def _doubled_ranks(rises: Array) -> Array:
    """For each of the sorted values, the sum of the first and the last place that it takes."""
    xp, n = namespace(rises), rises.shape[0] + 1
    if bool(xp.all(rises)):
        places = arange(0, n, rises)
        places *= 2
        return places
    ends = [to_device([end], rises) for end in (0, n)]
    edges = xp.concat([ends[0], xp.nonzero(rises)[0] + 1, ends[1]])
    run = xp.cumulative_sum(xp.astype(rises, xp.int32), dtype=xp.int32, include_initial=True)
    return xp.take(edges[:-1] + edges[1:] - 1, run)


def _unsorted(keys: Array) -> Array:
    """The low halves of (row << 32) + value, by row: a scatter, which the array API lacks."""
    values = namespace(keys).sort(keys, stable=False)
    values &= 2**32 - 1
    return values


@dataclass(frozen=True)
class Bins:
    """Each row's value and bin, on the device; each bin's size and extremes, on the host."""

    values: Array
    codes: Array
    counts: Indices
    lowest: Floats
    highest: Floats

    @property
    def ranks(self) -> Floats:
        """Each bin's mean rank, from 0 to n - 1."""
        return np.cumsum(self.counts) - (self.counts + 1) / 2


def rank_bins(values: Array, *, merge: bool = True) -> Bins:
    """Bins in ascending order that never split a tie. Categories' codes must not `merge`."""
    xp, n = namespace(values), values.shape[0]
    order = xp.argsort(values, stable=False)
    ordered = xp.take(values, order)
    if n <= RANK_BINS or not merge:
        rises = _rises(ordered)
        cuts = to_host(xp.nonzero(rises)[0]) + 1
        codes = xp.cumulative_sum(xp.astype(rises, xp.int64), include_initial=True)
    else:
        cuts = _cuts(ordered)
        codes = xp.searchsorted(to_device(cuts, values), arange(0, n, values), side="right")
    edges = np.concatenate([[0], cuts, [n]])
    ends = to_device(np.concatenate([edges[:-1], edges[1:] - 1]), values)
    lowest, highest = as_floats(to_host(xp.take(ordered, ends))).reshape(2, -1)
    del ordered
    order <<= 32
    order += codes
    return Bins(values, _unsorted(order), edges[1:] - edges[:-1], lowest, highest)


def _cuts(ordered: Array) -> Indices:
    """Places that part sorted values into bins, finest in the tails."""
    xp, n = namespace(ordered), ordered.shape[0]
    shares = (1 - np.cos(np.linspace(0, np.pi, MARKS))) / 2
    marks = xp.take(ordered, to_device(np.rint(shares * (n - 1)).astype(np.int64), ordered))
    sides = [to_host(xp.searchsorted(ordered, marks, side=side)) for side in ("left", "right")]
    return np.union1d(*sides)[1:-1]
