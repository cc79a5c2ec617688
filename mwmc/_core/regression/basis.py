"""A smooth basis for functions of one variable."""

from ..arrays import FloatArray, namespace
from ..bases.scaling import OUTLIER_DISTANCE, robustly_standardised
from ..linalg import orthonormal

# Computed values of about unit size that are this close are equal but for rounding error.
TIED_WITHIN = 1e-9


def winsorised(values: FloatArray, bound: float) -> FloatArray:
    xp = namespace(values)
    return xp.minimum(xp.maximum(values, -bound), bound)


def smooth_basis(scores: FloatArray, size: int) -> FloatArray:
    """t, t² and then ever faster waves, made orthonormal, for each row t of robust scores.

    The waves are the Chebyshev polynomials cos(k arccos w), for a smooth map w of t onto [-1, 1]
    that resolves both the bulk and the tails. Ranks would not do for w: they are a jagged
    function of t, and the jags would be an error of regression that x and y share.
    """
    xp = namespace(scores)
    t = winsorised(scores, OUTLIER_DISTANCE)
    line = t / (1 + xp.max(xp.abs(t), axis=-1, keepdims=True))
    rows = [xp.ones_like(t), line, line * line]
    if size > 2:
        v = xp.tanh(t) + t / xp.sqrt(xp.sqrt(1 + t * t)) / 2
        v -= xp.min(v, axis=-1, keepdims=True)
        v = v * (2 / xp.maximum(xp.max(v, axis=-1, keepdims=True), TIED_WITHIN)) - 1
        doubled = v * (3 - v * v)  # 2w, with w near sin(πv / 2), so that waves are even in v
        previous, current = rows[0], doubled / 2
        rows.append(current)
        for _ in range(size - 3):
            previous, current = current, doubled * current - previous
            rows.append(current)
    return orthonormal(xp.stack(rows[: size + 1], axis=-2), skip=1)


def curves_of(index: FloatArray, size: int) -> FloatArray:
    """The smooth basis of a computed function of z, such as a fitted mean."""
    return smooth_basis(robustly_standardised(index, TIED_WITHIN)[0], size)
