"""Statistics of tables with shape (x features, y features, permutations)."""

import numpy as np

from .arrays import Array, Floats, Indices, namespace, to_device


def mapped(tables: Array, of_x: Floats, of_y: Floats) -> Array:
    """The tables of other features, which are the rows of `of_x` and `of_y` in terms of these."""
    xp = namespace(tables)
    _, width, draws = tables.shape
    half = to_device(of_x, tables) @ xp.reshape(tables, (-1, width * draws))
    return to_device(of_y, tables) @ xp.reshape(half, (-1, width, draws))


def largest(tables: Array) -> Array:
    """The largest absolute entry."""
    xp = namespace(tables)
    return xp.maximum(xp.max(tables, axis=(0, 1)), -xp.min(tables, axis=(0, 1)))


def by_level(sizes: Floats, x_levels: Indices, y_levels: Indices) -> Floats:
    """The largest of a matrix of wavelet pairs within each pair of levels (Eq. 4)."""
    rows = [np.max(sizes[x_levels == level], axis=0) for level in range(x_levels.max() + 1)]
    starts = np.searchsorted(y_levels, np.arange(y_levels.max() + 1))
    return np.maximum.reduceat(np.array(rows), starts, axis=1)
