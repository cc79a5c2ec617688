"""Statistics of tables with shape (x features, y features, permutations)."""

import numpy as np

from .arrays import FloatArray, Floats, Indices, namespace, to_device


def mapped(tables: FloatArray, of_x: Floats | None, of_y: Floats | None) -> FloatArray:
    """The tables of other features: the rows of `of_x` and `of_y`, or for None the same ones."""
    xp = namespace(tables)
    _, width, draws = tables.shape
    if of_x is not None:
        flat = to_device(of_x, tables) @ xp.reshape(tables, (-1, width * draws))
        tables = xp.reshape(flat, (-1, width, draws))
    return tables if of_y is None else to_device(of_y, tables) @ tables


def largest(tables: FloatArray) -> FloatArray:
    """The largest absolute entry."""
    xp = namespace(tables)
    return xp.maximum(xp.max(tables, axis=(0, 1)), -xp.min(tables, axis=(0, 1)))


def by_level(sizes: Floats, x_levels: Indices, y_levels: Indices) -> Floats:
    """The largest of a matrix of wavelet pairs within each pair of levels (Eq. 4)."""
    maxima = np.zeros((x_levels.max() + 1, y_levels.max() + 1))
    np.maximum.at(maxima, np.ix_(x_levels, y_levels), sizes)
    return maxima
