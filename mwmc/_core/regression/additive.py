"""A column's least-squares residuals on z, in its own units, from a linear or additive model.

They are exact zeros if the fit leaves only rounding error.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, as_floats, namespace, to_device, to_host
from ..bases.scaling import robustly_standardised
from ..linalg import RIDGE, mean_squares, whitener
from .basis import TIED_WITHIN, winsorised
from .confounders import Confounders

# A column of z, and the terms of any stretch of its values.
_Effect: TypeAlias = tuple[FloatArray, Callable[[FloatArray], FloatArray]]

_CHUNK_ROWS = 8192
_DEGREE = 3


def linear_residuals(column: FloatArray, z: Confounders) -> FloatArray:
    """Residuals of least squares on a constant, the numeric columns and each category."""
    lines = [_line(values) for values in namespace(column).unstack(z.numeric)]
    return _additive_residuals(column, [*lines, *map(_factor, z.codes)])


def spline_residuals(column: FloatArray, z: Confounders) -> FloatArray:
    """Residuals of least squares on a cubic spline of each numeric column, and each category.

    The knots are quantiles, about 2·n^(1/4) of them: more than is best for prediction, since
    what the spline misses is shared by x and y. Small samples get fewer.
    """
    d, n = z.numeric.shape
    pieces = max(1, min(int(2 * n**0.25), n // (4 * max(d, 1)) - _DEGREE))
    rows = namespace(column).unstack(z.numeric)
    splines = [_spline(values, pieces) for values in rows]
    return _additive_residuals(column, [*map(_line, rows), *splines, *map(_factor, z.codes)])


def is_rounding_error(residuals: FloatArray, values: FloatArray) -> bool:
    """Whether the residuals of values whose bulk is of unit size are too small to mean anything."""
    xp = namespace(values)
    size = float(mean_squares(residuals)) ** 0.5
    return bool(size <= TIED_WITHIN / 10 + 1e-15 * float(xp.max(xp.abs(values))))


def _line(values: FloatArray) -> _Effect:
    return values, lambda stretch: stretch[None, :]


def _factor(codes: FloatArray) -> _Effect:
    levels = namespace(codes).unique_values(codes)[:, None]
    return codes, lambda stretch: as_floats(stretch[None, :] == levels)


def _spline(values: FloatArray, pieces: int) -> _Effect:
    xp = namespace(values)
    depths = np.linspace(0, values.shape[0] - 1, pieces + 1).round().astype(np.int64)
    breaks = np.unique(to_host(xp.take(xp.sort(values, stable=False), to_device(depths, values))))
    return values, partial(_b_splines, np.pad(breaks, _DEGREE, mode="edge"))


def _b_splines(knots: Floats, values: FloatArray) -> FloatArray:
    """The B-splines on these knots, by the recursion of Cox and de Boor."""
    t = to_device(knots[:, None], values)
    # The last interval is closed on the right.
    starts = to_device(np.where(knots == knots[-1], np.inf, knots)[:, None], values)
    rows = as_floats((starts[:-1, :] <= values) & (values < starts[1:, :]))
    for k in range(1, _DEGREE + 1):
        widths = knots[k:] - knots[:-k]
        rising = (values - t[:-k, :]) / to_device(np.where(widths > 0, widths, 1)[:, None], values)
        rows = (rising * rows)[:-1, :] + ((1 - rising) * rows)[1:, :]
    return rows


def _additive_residuals(column: FloatArray, effects: Sequence[_Effect]) -> FloatArray:
    """Least squares by the normal equations, a stretch of rows at a time."""
    xp = namespace(column)
    n = column.shape[0]

    def stretches() -> Iterator[tuple[slice, FloatArray]]:
        for start in range(0, n, _CHUNK_ROWS):
            rows = slice(start, min(start + _CHUNK_ROWS, n))
            constant = xp.ones_like(column[rows])[None, :]
            yield rows, xp.concat([constant, *(terms(z[rows]) for z, terms in effects)])

    gram = reduce(np.add, (to_host(terms @ terms.mT) for _, terms in stretches()))
    sizes = np.sqrt(gram.diagonal() + RIDGE)
    weights = whitener(gram / np.outer(sizes, sizes)) / sizes

    scores, scale = robustly_standardised(column)
    residuals = scores
    for _ in range(2):  # the second pass removes what the ridge left
        shared = sum(to_host(terms @ residuals[rows]) for rows, terms in stretches())
        coefficients = to_device(weights.T @ (weights @ shared), column)
        residuals = residuals - xp.concat([coefficients @ terms for _, terms in stretches()])
    return (
        xp.zeros_like(column)
        if is_rounding_error(residuals, scores)
        else in_units(residuals, scale)
    )


def in_units(residuals: FloatArray, scale: float) -> FloatArray:
    """The residuals times their scale, kept finite."""
    return winsorised(residuals, 0.99 * float(np.finfo(np.float64).max) / max(scale, 1.0)) * scale
