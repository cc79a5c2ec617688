"""Spearman's correlation of incomplete columns, which are ranked anew within each pair's rows."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Array, as_floats, namespace
from ..execution import spans

# Ranks that are held at once, for each side.
HELD_RANKS = 2**21


def reranked(x_ranks: Sequence[Array], y_ranks: Sequence[Array]) -> Array:
    """From doubled mid-ranks, with -1 where missing: shape (x, y), and 0 where undefined."""
    xp = namespace(x_ranks[0])
    width = math.isqrt(HELD_RANKS // x_ranks[0].shape[0])
    of_x, of_y = (
        [_Group(ranks[start:stop]) for start, stop in spans(len(ranks), width)]
        for ranks in (x_ranks, y_ranks)
    )
    return xp.concat([xp.concat([_correlations(x, y) for y in of_y], axis=1) for x in of_x])


class _Group:
    """A few columns: which rows they have, and where each row's run of ties lies once sorted."""

    def __init__(self, columns: Sequence[Array]) -> None:
        xp = self.xp = namespace(columns[0])
        self.present = xp.stack([xp.astype(ranks >= 0, xp.int32) for ranks in columns], axis=1)
        self.sorted = []
        for ranks in columns:
            order = xp.argsort(ranks, stable=False)
            ordered = xp.take(ranks, order)
            ends = [xp.searchsorted(ordered, ranks, side=side) for side in ("left", "right")]
            absent = int(xp.count_nonzero(ranks < 0))
            # A missing row's run is the whole column, which gives it the middle rank.
            first = xp.where(ranks < 0, 0, ends[0] - absent)
            last = xp.where(ranks < 0, ranks.shape[0], ends[1]) - absent
            self.sorted.append((order[absent:], first, last))

    def within(self, other: "_Group") -> Array:
        """Centred doubled ranks among the rows that `other` has: shape (own, rows, other's)."""
        xp, parts = self.xp, []
        for order, first, last in self.sorted:
            kept = xp.take(other.present, order, axis=0)
            below = xp.cumulative_sum(kept, axis=0, dtype=xp.int32, include_initial=True)
            ranks = xp.take(below, first, axis=0)
            ranks += xp.take(below, last, axis=0)
            ranks -= below[-1, :]
            ranks *= other.present
            parts.append(as_floats(ranks.T))
        return xp.stack(parts)


def _correlations(x: _Group, y: _Group) -> Array:
    xp = x.xp
    a, b = x.within(y), xp.permute_dims(y.within(x), (1, 0, 2))
    scatter = xp.vecdot(a, a) * xp.vecdot(b, b)
    return xp.vecdot(a, b) / xp.sqrt(xp.where(scatter > 0, scatter, np.inf))
