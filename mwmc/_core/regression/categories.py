"""Counting and ordering categories, in ways that do not depend on how they are numbered."""

import numpy as np

from ..arrays import Array, as_floats, namespace, to_device, to_host


def runs(ordered: Array) -> Array:
    """The places at which each run of equal values starts, and the end."""
    xp = namespace(ordered)
    ends = [to_device([end], ordered) for end in (0, ordered.shape[0])]
    return xp.concat([ends[0], xp.nonzero(ordered[1:] != ordered[:-1])[0] + 1, ends[1]])


def totals(values: Array, edges: Array) -> Array:
    """The sums of the values between consecutive edges, along the last axis."""
    xp = namespace(values)
    running = xp.take(xp.cumulative_sum(values, axis=-1, include_initial=True), edges, axis=-1)
    return running[..., 1:] - running[..., :-1]


def by_frequency(codes: Array, signature: Array) -> Array:
    """New codes 0, 1, ... for the categories that occur, commonest first.

    Equally common ones are ordered by their total `signature`, and only then by their old code.
    """
    xp = namespace(codes)
    order = xp.argsort(codes, stable=False)
    ordered = xp.take(codes, order)
    edges = runs(ordered)
    # Whole numbers add up exactly, in any order.
    marks = to_host(totals(xp.round(xp.take(signature, order) * 2.0**16), edges))
    ranking = np.lexsort((marks, -np.diff(to_host(edges))))
    level = xp.searchsorted(xp.take(ordered, edges[:-1]), codes)
    return as_floats(xp.take(to_device(np.argsort(ranking), codes), level))


def shares(codes: Array) -> Array:
    """For each row, the share of all rows that are in its category."""
    xp = namespace(codes)
    ordered = xp.sort(codes, stable=False)
    counts = xp.searchsorted(ordered, codes, side="right") - xp.searchsorted(ordered, codes)
    return as_floats(counts) / int(codes.shape[0])


def count(codes: Array) -> int:
    return int(namespace(codes).unique_values(codes).shape[0])


def alike(codes: Array, other: Array) -> bool:
    """Whether two columns group the rows in the same way."""
    return count(codes) == count(other) == count(codes * (namespace(other).max(other) + 1) + other)
