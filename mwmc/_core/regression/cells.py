"""A check for lack of fit: residuals should not resemble those of their neighbours in z."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mwmc._core.arrays import Array, as_floats, gather, namespace, to_host

_ROWS_IN_A_SLICE = 4
# In standard errors. Several groupings are tried, and a false alarm costs nearly all power.
_SIGNIFICANT = 4.0


@dataclass(frozen=True)
class Cells:
    """Several groupings of the rows: thin slices of each numeric column, and a joint grid.

    Along a grouping's `order`, a row's group runs from `first` up to `stop`. Those two are
    positions in the groupings laid end to end.
    """

    order: Array
    first: Array
    stop: Array


def cells(scores: Array, codes: Sequence[Array]) -> Cells:
    """The groupings for robustly scaled numeric columns (as rows) and columns of codes."""
    xp = namespace(scores)
    d, n = scores.shape
    bounded = xp.tanh(scores) / 2
    slices = xp.round(bounded * (n / _ROWS_IN_A_SLICE))
    # About two cells a row, so that rows which share one are among the closest pairs.
    steps = max((2 * n) ** (1 / max(d, 1)) - 1, 1.5)
    grid = xp.zeros_like(xp.sum(scores, axis=0))
    for label in (*xp.unstack(xp.round(bounded * steps)), *codes):
        # Any irrational multiplier keeps whole labels apart.
        grid = grid * np.pi + label
    labels = xp.concat([slices if d > 1 or codes else slices[:0, :], grid[None, :]])
    order = xp.argsort(labels, axis=1, stable=False)
    ordered = xp.unstack(xp.take_along_axis(labels, order, axis=1))
    first, stop = (
        xp.stack([xp.searchsorted(row, row, side=side) + i * n for i, row in enumerate(ordered)])
        for side in ("left", "right")
    )
    return Cells(order, first, stop)


def resemblance(residuals: Array, groups: Cells) -> float:
    """The largest correlation of bounded residuals within groups, or 0 if none is significant."""
    xp = namespace(residuals)
    ordered = gather(residuals, groups.order)
    sums = xp.cumulative_sum(xp.reshape(ordered, (-1,)), include_initial=True)
    others = as_floats(groups.stop - groups.first - 1)
    own = ordered * xp.minimum(others, 1.0)
    rest = gather(sums, groups.stop) - gather(sums, groups.first) - ordered
    products = own * rest / xp.maximum(others, 1.0)
    shared = to_host(xp.sum(products, axis=1))
    error = np.sqrt(2 * to_host(xp.vecdot(products, products)))
    clear = shared > _SIGNIFICANT * error
    return float(np.max(shared[clear] / to_host(xp.vecdot(own, own))[clear], initial=0.0))
