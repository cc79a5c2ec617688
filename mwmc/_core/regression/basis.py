"""Scalings and smooth bases for one variable."""

import sys
from collections.abc import Sequence

import numpy as np

from mwmc._core.arrays import Array, Indices, as_floats, namespace, to_device, to_host
from mwmc._core.regression.span import centred, orthonormal, standardised

# Beyond this many interquartile ranges a value is an outlier, which gets a term of its own.
FAR = 30.0
# Keeps the square of an outlier finite.
_LARGEST = 1e100


def clipped(values: Array, bound: float) -> Array:
    xp = namespace(values)
    return xp.minimum(xp.maximum(values, -bound), bound)


def located(column: Array) -> tuple[Array, float]:
    """The column less its median over a scale that ignores outliers, and that scale.

    A constant gives zeros and 0.
    """
    xp = namespace(column)
    n = column.shape[0]
    halves = column / 2  # so that differences cannot overflow
    ordered = xp.sort(halves, stable=False)
    # The quartiles, then ever wider pairs of quantiles in case those tie.
    depths = np.array([(n - 1) // 2, *(n >> np.arange(2, n.bit_length() + 2))])
    ends = to_device(np.concatenate([depths, n - 1 - depths]), column)
    low, high = to_host(xp.take(ordered, ends)).reshape(2, -1)
    widths = (high - low)[1:]
    if widths[-1] == 0:
        return xp.zeros_like(column), 0.0
    scale = max(float(widths[widths > 0][0]), float(widths[-1]) / _LARGEST)
    return (halves - float(low[0] / 2 + high[0] / 2)) / scale, min(2 * scale, sys.float_info.max)


def unit_ranks(column: Array) -> Array:
    xp = namespace(column)
    order = xp.argsort(column, stable=False)
    s = xp.take(column, order)
    r = as_floats(xp.searchsorted(s, s) + xp.searchsorted(s, s, side="right")) / (
        2 * column.shape[0]
    )
    return xp.take(r, xp.argsort(order, stable=False))


def normal_scores(u: Array) -> Array:
    from scipy.special import ndtri

    return to_device(ndtri(to_host(u)), u)


def smooth_basis(scores: Array, size: int) -> Array:
    """t, t², cos(πu), cos(2πu), ... made orthonormal, for each row t of robustly scaled values.

    u is a smooth map of t onto [0, 1] that resolves both the bulk and the tails. Ranks would not
    do: their jitter is an error of regression that x and y share.
    """
    xp = namespace(scores)
    t = clipped(scores, FAR)
    rows = [standardised(t), standardised(t * t)]
    if size > 2:
        u = _unit_interval(xp.tanh(t)) + _unit_interval(xp.asinh(t))
        previous, current = xp.ones_like(t), xp.cos(u * (np.pi / 2))
        doubled = 2 * current
        for _ in range(size - 2):
            rows.append(current)
            previous, current = current, doubled * current - previous
    return orthonormal(centred(xp.stack(rows[:size], axis=-2)))


def _unit_interval(rows: Array) -> Array:
    xp = namespace(rows)
    rows = rows - xp.min(rows, axis=-1, keepdims=True)
    return rows / xp.maximum(xp.max(rows, axis=-1, keepdims=True), 1 / _LARGEST)


def index_basis(index: Array, size: int) -> Array:
    """The smooth basis of a fitted function of z, whose scale is at most about 1."""
    scores, scale = located(index)
    # A fit that is constant but for rounding error has no shape to expand.
    return smooth_basis(scores * float(scale > 1e-9), size)


def category_terms(codes: Array) -> Array:
    """The standardised indicator of each category that occurs."""
    xp = namespace(codes)
    return standardised(as_floats(codes[None, :] == xp.unique_values(codes)[:, None]))


def stacked(rows: Sequence[Array], like: Array) -> Array:
    """`stack` that also takes no rows."""
    return namespace(like).stack(list(rows)) if rows else like[None, :][:0, :]


def picked(rows: Array, positions: Indices) -> Array:
    return namespace(rows).take(rows, to_device(positions, rows), axis=0)
