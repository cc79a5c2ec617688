"""Spearman's correlation of incomplete columns, which are ranked anew within each pair's rows."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from ..arrays import FloatArray, IntArray, as_floats, namespace, to_device
from ..execution import cache_sized, spans

# Ranks that are held at once, for each side.
HELD_RANKS = 2**19


def reranked(x_ranks: Sequence[IntArray], y_ranks: Sequence[IntArray]) -> FloatArray:
    """Each pair's correlation, or 0 if undefined, from doubled mid-ranks (-1 if missing)."""
    xp = namespace(x_ranks[0])
    width = math.isqrt(cache_sized(HELD_RANKS, x_ranks[0]) // x_ranks[0].shape[0])

    def batches(ranks: Sequence[IntArray]) -> list[_SortedColumns]:
        return [_SortedColumns(ranks[start:stop]) for start, stop in spans(len(ranks), width)]

    of_x = batches(x_ranks)
    of_y = of_x if y_ranks is x_ranks else batches(y_ranks)
    found: dict[tuple[_SortedColumns, _SortedColumns], FloatArray] = {}
    for x, y in product(of_x, of_y):
        found[x, y] = found[y, x].T if (y, x) in found else _correlations(x, y)
    return xp.concat([xp.concat([found[x, y] for y in of_y], axis=1) for x in of_x])


class _SortedColumns:
    """A few columns: which rows they have, and where each row's run of ties lies once sorted."""

    def __init__(self, columns: Sequence[IntArray]) -> None:
        xp = self.xp = namespace(columns[0])
        self.present = xp.stack([xp.astype(ranks >= 0, xp.int32) for ranks in columns], axis=1)
        self.sorted = []
        for ranks in columns:
            order = xp.argsort(ranks, stable=False)
            order = order[int(xp.count_nonzero(ranks < 0)) :]
            ordered = xp.take(ranks, order)
            # Half a doubled mid-rank is a place in its run. A missing row's run is the whole
            # column, which gives it the middle rank.
            places = xp.where(ranks < 0, order.shape[0], ranks // 2)
            first = [xp.searchsorted(ordered, ordered, side="left"), to_device([0], order)]
            last = [xp.searchsorted(ordered, ordered, side="right"), to_device(order.shape, order)]
            self.sorted.append((order, *(xp.take(xp.concat(end), places) for end in (first, last))))

    def within(self, other: "_SortedColumns") -> FloatArray:
        """Centred doubled ranks among the rows that `other` has: shape (own, other's, rows)."""
        xp, parts = self.xp, []
        for order, first, last in self.sorted:
            kept = xp.take(other.present, order, axis=0)
            below = xp.cumulative_sum(kept, axis=0, dtype=xp.int32, include_initial=True)
            ranks = xp.take(below, first, axis=0)
            ranks += xp.take(below, last, axis=0)
            ranks -= below[-1, :]
            ranks *= other.present
            parts.append(xp.reshape(ranks.T, (-1,)))  # this copy makes the rows contiguous
        return xp.reshape(as_floats(xp.concat(parts)), (len(parts), *other.present.shape[::-1]))


def _correlations(x: _SortedColumns, y: _SortedColumns) -> FloatArray:
    xp = x.xp
    a, b = x.within(y), xp.permute_dims(y.within(x), (1, 0, 2))
    scatter = xp.vecdot(a, a) * xp.vecdot(b, b)
    return xp.vecdot(a, b) / xp.sqrt(xp.where(scatter > 0, scatter, np.inf))
