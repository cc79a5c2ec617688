"""Tables of sums of products Σ f(x) g(y), with shape (x features, y features, permutations)."""

import numpy as np

from .arrays import FloatArray, Floats, namespace, to_device


def transformed(tables: FloatArray, of_x: Floats | None, of_y: Floats | None) -> FloatArray:
    """A T Bᵀ for each table T: the tables of linear combinations. None stands for the identity."""
    xp = namespace(tables)
    _, width, draws = tables.shape
    if of_x is not None:
        flat = in_precision_of(tables, of_x) @ xp.reshape(tables, (-1, width * draws))
        tables = xp.reshape(flat, (-1, width, draws))
    return tables if of_y is None else in_precision_of(tables, of_y) @ tables


def in_precision_of(tables: FloatArray, values: Floats) -> FloatArray:
    """Host values on the tables' device, in a dtype that does not promote them."""
    single = tables.dtype == namespace(tables).float32
    return to_device(values.astype(np.float32) if single else values, tables)


def largest(tables: FloatArray) -> FloatArray:
    """The largest absolute entry of each table."""
    xp = namespace(tables)
    return xp.maximum(xp.max(tables, axis=(0, 1)), -xp.min(tables, axis=(0, 1)))
