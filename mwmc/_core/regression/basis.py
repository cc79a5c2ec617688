"""Scalings and smooth bases for one variable."""

import operator
from functools import reduce

from ..arrays import Array, namespace, to_device
from ..arrays import rows_at as picked
from ..arrays import stacked as stacked
from ..bases.scaling import OUTLIER_DISTANCE as FAR
from ..bases.scaling import robustly_standardised as located
from ..groups import indicators
from ..linalg import orthonormal, standardised

__all__ = ["picked", "stacked"]

# Computed values of about unit size that are this close are equal but for rounding error.
ROUNDING = 1e-9
# Keeps the square of an outlier finite.
_LARGEST = 1e100


def clipped(values: Array, bound: float) -> Array:
    xp = namespace(values)
    return xp.minimum(xp.maximum(values, -bound), bound)


def smooth_basis(scores: Array, size: int, *, skewed: bool = False) -> Array:
    """t, t² and ever faster waves, made orthonormal, for each row t of robustly scaled values.

    The waves are Chebyshev polynomials, close to cos(kπu) for a smooth map u of t onto [0, 1] that
    resolves both the bulk and the tails. Ranks would not do for u: their jitter is an error of
    regression that x and y share. With `skewed`, u also resolves values that crowd at one end.
    """
    xp = namespace(scores)
    t = clipped(scores, FAR)
    rows = [xp.ones_like(t), standardised(t), standardised(t * t)]
    if size > 2:
        maps = (xp.tanh(t), t / xp.sqrt(xp.sqrt(1 + t * t)), *([_log_odds(t)] if skewed else []))
        v = reduce(operator.add, map(_unit_interval, maps)) * (2 / len(maps)) - 1
        doubled = v * (3 - v * v)  # about 2 sin(πv / 2)
        previous, current = rows[0], doubled / 2
        rows.append(current)
        for _ in range(size - 3):
            previous, current = current, doubled * current - previous
            rows.append(current)
    return orthonormal(xp.stack(rows, axis=-2), skip=1)


def _log_odds(t: Array) -> Array:
    """The log of the ratio of the distances to just beyond either end: log t, for an amount."""
    xp = namespace(t)
    n = t.shape[-1]
    places = to_device([0, n // 20, n - 1 - n // 20, n - 1], t)
    ends = xp.take(xp.sort(t, axis=-1, stable=False), places, axis=-1)
    least, low, high, most = (ends[..., j : j + 1] for j in range(4))
    return xp.log((t - least + (low - least) / 2 + 0.01) / (most - t + (most - high) / 2 + 0.01))


def _unit_interval(rows: Array) -> Array:
    xp = namespace(rows)
    rows = rows - xp.min(rows, axis=-1, keepdims=True)
    return rows / xp.maximum(xp.max(rows, axis=-1, keepdims=True), 1 / _LARGEST)


def index_basis(index: Array, size: int) -> Array:
    """The smooth basis of a computed function of z."""
    return smooth_basis(located(index, ROUNDING)[0], size)


def category_terms(codes: Array) -> Array:
    """The standardised indicator of each category that occurs."""
    return standardised(indicators(codes))
