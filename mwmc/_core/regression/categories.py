"""An order for categories that does not depend on how they are numbered."""

import numpy as np

from mwmc._core.arrays import Array, as_floats, namespace, to_device, to_host


def by_frequency(codes: Array, signature: Array) -> Array:
    """New codes 0, 1, ... for the categories that occur, commonest first.

    Equally common ones are ordered by their total `signature`, and only then by their old code.
    """
    xp = namespace(codes)
    order = xp.argsort(codes, stable=False)
    levels = xp.sort(xp.unique_values(codes))
    stops = xp.searchsorted(xp.take(codes, order), levels, side="right")
    # Whole numbers add up exactly, in any order.
    running = xp.cumulative_sum(xp.round(xp.take(signature, order) * 2.0**16))
    totals = np.diff(to_host(xp.take(running, stops - 1)), prepend=0.0)
    ranking = np.lexsort((totals, -np.diff(to_host(stops), prepend=0)))
    return as_floats(xp.take(to_device(np.argsort(ranking), codes), xp.searchsorted(levels, codes)))


def shares(codes: Array) -> Array:
    """For each row, the share of all rows that are in its category."""
    xp = namespace(codes)
    ordered = xp.sort(codes, stable=False)
    counts = xp.searchsorted(ordered, codes, side="right") - xp.searchsorted(ordered, codes)
    return as_floats(counts) / codes.shape[0]


def count(codes: Array) -> int:
    return int(namespace(codes).unique_values(codes).shape[0])


def alike(codes: Array, other: Array) -> bool:
    """Whether two columns group the rows in the same way."""
    return count(codes) == count(other) == count(codes * (namespace(other).max(other) + 1) + other)
